package bench

import (
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/grants"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/service/servicetest"
)

// passkeyRows end sessions and grants, as removing a passkey does.
var passkeyRows = []row{
	{op: api.OpenApproval, shows: "ticket", input: fixed(`{"proposal": "proposal_1", "session": {"kind": "browser"}}`)},
	{op: api.RenewGrants, size: size{5, "grants"}, input: renewals},
	{op: api.ReplaceRecoveryCodes},
	{op: api.AddPasskey, input: func(w *world, _ int) string {
		w.removePasskeys()
		input, err := json.Marshal(w.NewPasskey().Registration())
		testenv.Must(w.b, err)
		return string(input)
	}},
	{op: api.ListPasskeys, shows: "Laptop", input: func(w *world, _ int) string {
		w.removePasskeys()
		w.owner.AddPasskey()
		w.signInOwner()
		return `{}`
	}},
	{op: api.RemovePasskey, input: func(w *world, _ int) string { return byID(w.owner.AddPasskey().ID) }},
}

// removePasskeys keeps the owner below the most that they can have.
func (w *world) removePasskeys() {
	for _, passkey := range servicetest.Call(w.b, w.owner.Person(), api.ListPasskeys, api.None{}).Passkeys {
		servicetest.Call(w.b, w.owner.Person(), api.RemovePasskey, api.ByID{ID: passkey.ID})
	}
}

// renewals makes all the grants first. Each moves the clock, and a request would expire meanwhile.
func renewals(w *world, n int) string {
	var grantIDs, ids []string
	for range n {
		grantIDs = append(grantIDs, w.newGrant().ID)
	}
	for _, grantID := range grantIDs {
		var device grants.Device
		var request api.ConsentRequest
		w.PostForm("/oauth/device", url.Values{"client_id": {api.ClientID}, "renews": {grantID}}, &device)
		testenv.Must(w.b, w.Socket.Get(w.b.Context(), "/v1/consent/"+device.UserCode, &request))
		ids = append(ids, fmt.Sprintf("%q", request.ID))
	}
	return fmt.Sprintf(`{"requests": [%s], "session": {"kind": "terminal"}}`, api.Join(ids, ", "))
}
