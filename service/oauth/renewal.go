package oauth

import (
	"net/http"
	"slices"
	"strings"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/grants"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/web"
	"github.com/pfin/pfin/ops"
)

var renewalPage = web.NewPage(files, "templates/renewal.html", "templates/proof.html")

// renewalForm is what the page that renews several grants shows.
type renewalForm struct {
	proofFields
	Problem *ops.Error
	// Codes are the requests' user codes, as the link lists them.
	Codes    string
	Owner    string
	Requests []consentForm
	ticked   []string
}

// IsTicked reports whether a request's box starts ticked.
func (f renewalForm) IsTicked(id string) bool { return slices.Contains(f.ticked, id) }

// listedRequests returns the requests whose codes a link or its form lists.
func (s *Server) listedRequests(r *http.Request) (consents []grants.Consent, err error) {
	codes := slices.Compact(slices.Sorted(strings.FieldsFuncSeq(r.Form.Get("codes"), isSeparator)))
	if len(codes) == 0 || len(codes) > api.MaxRenewals {
		return nil, ops.Invalid("codes", "the link must list from 1 to %d codes", api.MaxRenewals).WithHint("Use the whole link from your terminal")
	}
	for _, code := range codes {
		consent, err := s.Grants.ConsentByCode(r.Context(), code, s.Site.Sender(r))
		if err != nil {
			return nil, err
		}
		consents = append(consents, consent)
	}
	slices.SortFunc(consents, func(a, b grants.Consent) int { return strings.Compare(a.Agent, b.Agent) })
	return consents, nil
}

func (s *Server) askRenewals(w http.ResponseWriter, r *http.Request) error {
	consents, err := s.listedRequests(r)
	if err != nil {
		return err
	}
	return s.showRenewals(w, r, consents, nil)
}

func (s *Server) showRenewals(w http.ResponseWriter, r *http.Request, consents []grants.Consent, problem error) (err error) {
	form := renewalForm{Codes: r.Form.Get("codes"), Owner: consents[0].Owner}
	if form.proofFields, err = store.Get(r.Context(), s.DB, s.proofFields); err != nil {
		return err
	}
	for _, consent := range consents {
		form.Requests = append(form.Requests, consentForm{Consent: consent})
		if consent.RenewsByDefault() {
			form.ticked = append(form.ticked, consent.ID)
		}
	}
	status := http.StatusOK
	if problem != nil {
		form.Problem, status = web.Explain(w, problem)
		form.ticked = r.PostForm["request"]
	}
	renewalPage.Render(w, status, "", form)
	return nil
}

// decideRenewals approves the ticked requests, and refuses the others so that their clients stop waiting.
func (s *Server) decideRenewals(w http.ResponseWriter, r *http.Request) error {
	consents, err := s.listedRequests(r)
	if err != nil {
		return err
	}
	var renewed api.Renewed
	var spare ops.Secret
	if r.PostForm.Get("decision") != "deny" {
		if renewed, spare, err = s.renew(r, consents[0].Owner); err != nil {
			return s.showRenewals(w, r, consents, err)
		}
	}
	for _, consent := range consents {
		// One that has just been approved is a conflict.
		if err := s.Grants.Deny(r.Context(), consent.ID); err != nil && ops.CodeOf(err) != ops.Conflict {
			return err
		}
	}
	if len(renewed.Grants) == 0 {
		showRefused(w, r)
		return nil
	}
	if spare != "" {
		return s.showSpare(w, spare, grants.ClientRequest{}, api.Approved{})
	}
	var agents []string
	for _, grant := range renewed.Grants {
		agents = append(agents, grant.Agent)
	}
	web.Notice(w, http.StatusOK, "Renewed", "These are being signed in: "+strings.Join(agents, ", "), "You can close this tab")
	return nil
}

func (s *Server) renew(r *http.Request, owner string) (renewed api.Renewed, spare ops.Secret, err error) {
	renewals, err := renewalsOf(r)
	if err != nil {
		return renewed, "", err
	}
	proof, err := proofOf(r.PostForm, owner)
	if err != nil {
		return renewed, "", err
	}
	renewed, err = callAsPerson(s, r, proof, api.RenewGrants, renewals)
	if err != nil {
		return renewed, "", err
	}
	return renewed, s.spareAfter(r, proof), nil
}

func renewalsOf(r *http.Request) (api.Renewals, error) {
	renewals := api.Renewals{Requests: r.PostForm["request"], Session: web.BrowserSession(r)}
	if r.PostForm.Get("decision") != "approve" || len(renewals.Requests) == 0 {
		return renewals, ops.Invalid("request", "tick at least one agent and choose Renew, or choose Deny")
	}
	return renewals, nil
}
