package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/portfolio/ibkr/ibkrtest"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/service/servicetest"
)

var liveGrants = size{100, "live grants"}

// ownerRows come after those of the agent, since they let days pass, which ends its grant.
var ownerRows = []row{
	{op: api.RunPipeline, size: heldSymbols, input: func(w *world, n int) string {
		do(w, api.UpdateStrategy, "%s", newWeights(w, n)) // so that the day rebalances
		w.moveTo(calendar.Next(w.today()))
		for i := range n {
			do(w, api.ImportPrices, "%s", w.priceFile(fmt.Sprint("S", i), 1))
		}
		return `{}`
	}},
	{op: api.AdoptFinding, shows: applied, input: func(w *world, _ int) string {
		finding := servicetest.Call(w.b, w.asOwner.http, api.RunStudy, api.Study{Symbol: "S0", Search: api.Search{Rule: "sma_cross"}})
		return fmt.Sprintf(`{"confirm": true, "finding": %q}`, finding.ID)
	}},

	{op: api.LinkPortfolio, size: flexTrades, input: flexKeys},
	{op: api.SyncPortfolios, size: flexTrades, shows: `"imported"`, input: func(w *world, n int) string {
		do(w, api.LinkPortfolio, "%s", flexKeys(w, n))
		return `{}`
	}},
	{op: api.UnlinkPortfolio, input: func(w *world, _ int) string {
		do(w, api.LinkPortfolio, "%s", flexKeys(w, 1))
		return `{"name": "linked"}`
	}},
	{op: api.LinkBroker, input: brokerKeys},
	{op: api.UnlinkBroker, input: func(w *world, _ int) string {
		w.link()
		return paperAlpaca
	}},
	{op: api.SyncPrices, size: size{200, "days"}, shows: `"source":"alpaca"`, input: func(w *world, n int) string {
		w.link()
		symbol := fmt.Sprint("NEW", w.next())
		w.alpaca.SetPrice(symbol, w.today().AddDays(-n), w.today(), 100)
		return fmt.Sprintf(`{"symbols": [%q]}`, symbol)
	}},
	{op: api.SetMode, shows: applied, input: func(w *world, _ int) string {
		w.link()
		do(w, api.SetMode, `{"confirm": true, "mode": "paper"}`)
		return `{"confirm": true, "mode": "paper-alpaca"}`
	}},

	{op: api.UnlockService},
	{op: api.UseKeyFile, input: fixed(`{"on": true}`)},
	{op: api.CreateSession, input: fixed(`{"kind": "terminal"}`)},
	{op: api.ApproveGrant, input: func(w *world, _ int) string {
		return fmt.Sprintf(`{"request": %q, "scopes": ["snapshot:read"], "session": {"kind": "terminal"}}`, w.Ask(nil).Find(`action="/consent/([^"]+)"`)[0])
	}},
	{op: api.RevokeGrant, shows: `"revoked":1`, input: func(w *world, _ int) string { return byID(w.newGrant().ID) }},
	{op: api.EndSession, shows: `"revoked":1`, input: func(w *world, _ int) string { return byID(w.newGrant().SessionID) }},
}

// lastRows end every session, and leave the owner with an authenticator that no other row knows.
var lastRows = []row{
	{op: api.RevokeAllGrants, size: liveGrants, input: func(w *world, n int) string {
		w.signInOwner()
		w.fill(n, 0)
		return `{}`
	}},
	{op: api.ChangePassword, size: liveGrants, input: func(w *world, n int) string {
		w.fill(n, 0)
		return fmt.Sprintf(`{"password": %q}`, w.owner.Password.Reveal())
	}},
	{op: api.ReplaceAuthenticator, size: liveGrants, input: newAuthenticator},
}

var flexTrades = size{500, "trades in a statement"}

func flexKeys(w *world, n int) string {
	w.flex.SetStatement(ibkrtest.Statement(slices.Repeat([]string{"05"}, n)...))
	return fmt.Sprintf(`{"name": "linked", "broker": "ibkr", "token": %q, "query": %q}`, ibkrtest.Token, ibkrtest.Query)
}

const paperAlpaca = `{"mode": "paper-alpaca"}`

func brokerKeys(w *world, _ int) string {
	return fmt.Sprintf(`{"mode": "paper-alpaca", "key_id": %q, "secret": %q}`, w.brokerKeys.KeyID.Reveal(), w.brokerKeys.Secret.Reveal())
}

func (w *world) link() { do(w, api.LinkBroker, "%s", brokerKeys(w, 0)) }

func (w *world) newGrant() api.Grant {
	return servicetest.Call(w.b, w.owner.Grant().Client(), api.GetOwnGrant, api.None{})
}

// newAuthenticator leaves the owner with the old seed, which the call itself needs.
func newAuthenticator(w *world, n int) string {
	w.fill(n, 0)
	if w.nextOwner != nil {
		w.owner = w.nextOwner
	}
	seed, err := auth.NewOTPAuthURL(w.owner.Name)
	testenv.Must(w.b, err)
	w.nextOwner = w.Enrolled(w.owner.Enrolment)
	w.nextOwner.OTPAuthURL = seed
	return fmt.Sprintf(`{"otpauth_url": %q, "code": %q}`, seed.Reveal(), w.nextOwner.CodeAt(w.Clock.Now().Add(30*time.Second)).Reveal())
}
