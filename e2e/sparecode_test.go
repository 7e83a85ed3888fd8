package e2e

import (
	"net/url"
	"regexp"
	"testing"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/grants"
	"github.com/pfin/pfin/ops"
	st "github.com/pfin/pfin/service/servicetest"
)

var spareCode = regexp.MustCompile(`Save this spare, which is not shown again:\s+([a-z2-7-]{19})`)

// Each spare is the last code in its turn, so one is carried through every surface.
func TestEverySurfaceShowsASpareForTheLastRecoveryCode(t *testing.T) {
	m, tr := onRig(t)
	b := consoleAt(t, tr, "overview")
	for _, code := range tr.RecoveryCodes[:9] {
		st.Call(t, tr.Presenting(password, code), api.UnlockService, api.None{})
	}
	spareIn := func(text string) string {
		t.Helper()
		found := spareCode.FindStringSubmatch(text)
		if found == nil {
			t.Fatalf("no spare in:\n%s", text)
		}
		return found[1]
	}
	shownSpare := func() string {
		t.Helper()
		b.sees("Save this spare")
		return spareIn(evaluate[string](b, `document.body.innerText`))
	}

	m.ok("profile", "create", "me", "--owner", "--server", tr.Site.URL)
	m.codes = m.codes[9:]
	spare := spareIn(m.asPerson("owner", "unlock").want(t, 0).err)

	b.press("Start trading")
	b.sees("Cash that it may manage")
	b.fill("amount", "1000\r")
	b.sees("Authenticator code")
	b.fill("password", password, "code", spare+"\r")
	spare = shownSpare()
	b.looksRight("spare-in-console")

	var device grants.Device
	tr.PostForm("/oauth/device", url.Values{"client_id": {api.ClientID}, "renews": {tr.GrantOn("default").Grant.ID}}, &device)
	b.open(tr.Site.URL + api.RenewPath + "?codes=" + device.UserCode)
	b.fill("password", password, "code", spare+"\r")
	spare = shownSpare()

	b.scripts(false)
	b.open(tr.Site.URL + "/oauth/authorize?" + tr.Ask(nil).Query.Encode())
	b.fill("password", password, "code", spare+"\r")
	spare = shownSpare()
	b.sees("continue to a program on this computer")
	b.scripts(true)
	b.fits("spare-after-consent")
	st.Call(t, tr.Presenting(password, ops.Secret(spare)), api.ReplaceRecoveryCodes, api.None{})
}
