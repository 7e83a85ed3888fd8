package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/ops"
)

func (a *app) changePassword() error {
	o, err := a.asOwner()
	if err != nil {
		return err
	}
	a.say("Changing the password ends every grant and session. Passkeys stay: see pfin owner passkeys list.")
	var next api.NewPassword
	// A person gives the code last, so that it is still fresh. A script's lines have a fixed order.
	if a.interactive() {
		if next.Password, err = a.askNewPassword(); err != nil {
			return err
		}
		a.say("Now your present password, and a code.")
	}
	c, err := o.clientFor(api.ChangePassword.Spec())
	if err != nil {
		return err
	}
	if next.Password == "" {
		if next.Password, err = a.askNewPassword(); err != nil {
			return err
		}
	}
	if _, err := client.Call(a.ctx, c, api.ChangePassword, next); err != nil {
		return err
	}
	return a.done(map[string]bool{"changed": true}, "The password is changed. To sign your agents in again, run: pfin agent signin --all")
}

func (a *app) replaceAuthenticator() error {
	o, err := a.asOwner()
	if err != nil {
		return err
	}
	if !a.interactive() {
		return usage("changing the authenticator needs a terminal").WithHint("A script can use: pfin call replace_authenticator")
	}
	a.say("Changing the authenticator ends every grant and session.")
	var next api.NewAuthenticator
	if next.OTPAuthURL, err = auth.NewOTPAuthURL(cmp.Or(o.session.Profile.Owner, "owner")); err != nil {
		return err
	}
	if next.Code, err = o.askNewCode(next.OTPAuthURL); err != nil {
		return err
	}
	a.say("Now your password, and a code from the old authenticator or a recovery code.")
	codes, err := call(o, api.ReplaceAuthenticator, next)
	if err != nil {
		return err
	}
	return a.show(codes, func() { a.printRecoveryCodes(codes.RecoveryCodes) })
}

// askNewCode checks the code before the call does, since a call that fails spends the recovery code that came with it.
func (o *ownerCalls) askNewCode(otpauthURL ops.Secret) (ops.Secret, error) {
	code, err := o.askToScan(otpauthURL)
	for err == nil {
		var info api.ServiceInfo
		if info, err = o.session.Client.Service.Info(o.ctx); err != nil {
			break
		}
		problem := auth.CheckNewCode(otpauthURL, code, info.Now)
		if problem == nil {
			break
		}
		o.say("Not yet: %s.", problem)
		code, err = o.askSecret("code that it shows", false)
	}
	return code, err
}

func (a *app) replaceRecoveryCodes() error {
	return run(a, api.ReplaceRecoveryCodes, api.None{}, func(codes api.RecoveryCodes) { a.printRecoveryCodes(codes.RecoveryCodes) })
}

func (a *app) showSpareCode(code ops.Secret) {
	a.warnOfRecoveryCodes(api.SignedIn{SpareRecoveryCode: code})
}

// warnOfRecoveryCodes follows every sign-in.
func (a *app) warnOfRecoveryCodes(signedIn api.SignedIn) {
	switch {
	case signedIn.SpareRecoveryCode != "":
		a.say("You have used your last recovery code. Save this spare, which is not shown again:\n\n  %s\n", signedIn.SpareRecoveryCode.Reveal())
	case signedIn.RecoveryCodesLeft <= api.FewRecoveryCodes:
		a.say("Recovery codes left: %d.", signedIn.RecoveryCodesLeft)
	default:
		return
	}
	a.say("For ten new ones, run: pfin owner recovery-codes\nIf the authenticator is lost, run: pfin owner passwd --authenticator")
}

func (a *app) passkeysCommand() *cobra.Command {
	var noBrowser bool
	add := a.simple("add", "Open the page that adds one", func() error { return a.openConsole("#/security", noBrowser) })
	add.Flags().BoolVar(&noBrowser, "no-browser", false, "print the link without opening it")
	list := a.simple("list", "List your passkeys", func() error { return run(a, api.ListPasskeys, api.None{}, a.printPasskeys) })
	remove := a.command("remove ID", "Remove one, which ends every grant and session", cobra.ExactArgs(1), func(args []string) error {
		a.say("Removing a passkey ends every grant and session.")
		return run(a, api.RemovePasskey, api.ByID{ID: args[0]}, func(api.None) {
			a.line("The passkey is removed. To sign your agents in again, run: pfin agent signin --all")
		})
	})
	return group("passkeys", "Sign in and approve in the browser with one touch", add, list, remove)
}

func (a *app) printPasskeys(list api.PasskeyList) {
	if len(list.Passkeys) == 0 {
		a.line("You have no passkey. To add one, run: pfin owner passkeys add")
		return
	}
	rows := []row{{"ID", "NAME", "SITE", "ADDED", "LAST USED"}}
	for _, p := range list.Passkeys {
		rows = append(rows, row{p.ID, p.Name, p.Site, p.CreatedAt, p.LastUsedAt})
	}
	a.rows(rows...)
}
