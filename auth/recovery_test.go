package auth_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/internal/drive"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/ops"
	st "github.com/pfin/pfin/service/servicetest"
)

func TestTheLastRecoveryCodeLeavesASpare(t *testing.T) {
	st.Each(t, func(t *testing.T, r *rig) {
		owner := r.Enrol("")
		var last api.SignedIn
		for i, code := range owner.RecoveryCodes {
			last = st.Call(t, owner.Presenting(owner.Password, code), api.CreateSession, st.Terminal)
			if last.RecoveryCodesLeft != max(1, 9-i) || (last.SpareRecoveryCode != "") != (i == 9) {
				t.Errorf("after code %d: %d left, a spare: %v", i+1, last.RecoveryCodesLeft, last.SpareRecoveryCode != "")
			}
		}
		st.Refused(t, ops.InvalidCredentials, owner.Presenting(owner.Password, owner.RecoveryCodes[9]), api.ReplaceRecoveryCodes, none)
		codes := st.Call(t, owner.Presenting(owner.Password, last.SpareRecoveryCode), api.ReplaceRecoveryCodes, none).RecoveryCodes
		if left := st.Call(t, r.With(last.Token), api.GetOwner, none).RecoveryCodesLeft; left != 10 {
			t.Errorf("%d codes are left", left)
		}
		st.Call(t, owner.Presenting(owner.Password, codes[0]), api.ReplaceRecoveryCodes, none)
		st.WantCode(t, ops.InvalidCredentials, st.SignIn(t, owner.Presenting(owner.Password, codes[1])))
	})
}

func TestTheLastRecoveryCodeLeavesASpareWhateverItIsSpentOn(t *testing.T) {
	st.Each(t, func(t *testing.T, r *rig) {
		owner := r.Enrol("")
		var spares []ops.Secret
		presenting := func(password, code ops.Secret) *client.Client {
			c := owner.Presenting(password, code)
			c.Person.KeepSpare = func(spare ops.Secret) { spares = append(spares, spare) }
			return c
		}
		for _, code := range owner.RecoveryCodes[:9] {
			st.Call(t, presenting(owner.Password, code), api.UnlockService, none)
		}
		last := owner.RecoveryCodes[9]
		st.Refused(t, ops.InvalidCredentials, presenting("not the password", last), api.UnlockService, none)
		st.Call(t, presenting(owner.Password, last), api.UnlockService, none)
		if len(spares) != 1 {
			t.Fatalf("%d spares", len(spares))
		}
		st.Call(t, presenting(owner.Password, spares[0]), api.ChangePassword, api.NewPassword{Password: "another long password"})
		st.Refused(t, ops.InvalidCredentials, presenting("another long password", spares[0]), api.UnlockService, none)
		st.Call(t, presenting("another long password", spares[1]), api.ReplaceRecoveryCodes, none)
		if len(spares) != 2 {
			t.Errorf("%d spares, though there are ten new codes", len(spares))
		}
	})
}

func TestANewAuthenticatorsCodeWaitsForARecoveryCodeToBeFound(t *testing.T) {
	r := st.Start(t)
	owner := r.Enrol("")
	next := r.Enrolled(owner.Enrolment)
	var err error
	next.OTPAuthURL, err = auth.NewOTPAuthURL("owner")
	testenv.Must(t, err)
	typedAgo := func(age time.Duration) api.NewAuthenticator {
		return api.NewAuthenticator{OTPAuthURL: next.OTPAuthURL, Code: next.CodeAt(r.Clock.Now().Add(-age))}
	}
	st.Refused(t, ops.InvalidInput, owner.Presenting(owner.Password, owner.RecoveryCodes[0]), api.ReplaceAuthenticator, typedAgo(time.Hour))
	st.Call(t, owner.Presenting(owner.Password, owner.RecoveryCodes[1]), api.ReplaceAuthenticator, typedAgo(14*time.Minute))
	st.Works(t, next.Session())
}

func TestReloadingAnInvitationKeepsItsKey(t *testing.T) {
	st.Each(t, func(t *testing.T, r *rig) {
		invitation := invite(t, r, api.EnrolmentRequest{Name: "alice"})
		visit := func() drive.Page {
			page, err := drive.Visit(r.Browser, invitation.Server+api.EnrolPath)
			testenv.Must(t, err)
			return page
		}
		seedAfter := func(form drive.Page) string {
			page, err := form.Submit(url.Values{"invitation": {invitation.Secret.Reveal()}})
			testenv.Must(t, err)
			seed, _ := page.Factors()
			return seed
		}
		form := visit()
		scanned := seedAfter(form)
		if scanned == "" || seedAfter(form) != scanned {
			t.Error("a reload changed the key")
		}
		if seedAfter(visit()) == scanned {
			t.Error("whoever has the invitation can read the key")
		}
	})
}
