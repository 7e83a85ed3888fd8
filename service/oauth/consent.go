package oauth

import (
	"net/http"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/grants"
	"github.com/pfin/pfin/internal/web"
	"github.com/pfin/pfin/ops"
)

// decide takes the consent form. What was requested comes from the stored
// request, and the approval passes the gate like any other call.
func (s *Server) decide(w http.ResponseWriter, r *http.Request) error {
	consent, err := s.Grants.Consent(r.Context(), r.PathValue("request"))
	if err != nil {
		return err
	}
	if r.PostForm.Get("decision") == "deny" {
		return s.denyByForm(w, r, consent)
	}
	approved, spare, err := s.approve(r, consent)
	switch {
	case ops.CodeOf(err) == ops.Conflict:
		return err
	case err != nil:
		return s.showConsent(w, r, consent, err)
	case spare != "":
		return s.showSpare(w, spare, consent.Requested, approved)
	case approved.Code != "":
		return s.redirectBack(w, r, consent.Requested, "code", approved.Code.Reveal())
	case r.PostForm.Get("handoff") != "":
		http.Redirect(w, r, "/console/#/grants/"+approved.Grant.ID, http.StatusSeeOther)
	default:
		web.Notice(w, http.StatusOK, "Approved", "The agent is being signed in", "You can close this tab")
	}
	return nil
}

func (s *Server) denyByForm(w http.ResponseWriter, r *http.Request, consent grants.Consent) error {
	if err := s.Grants.Deny(r.Context(), consent.ID); err != nil {
		return err
	}
	// Refusing the agent does not undo an enrolment that was filled in. If it was not, the next page says so.
	if enrolment, err := s.Auth.Enrolment(r.Context(), secretOf(r.PostForm, "enrol")); err == nil {
		if err := s.completeEnrolment(r, enrolment); err != nil && ops.CodeOf(err) != ops.InvalidInput {
			return err
		}
	}
	if consent.Requested.RedirectURI != "" {
		return s.redirectBack(w, r, consent.Requested, "error", "access_denied")
	}
	showRefused(w, r)
	return nil
}

func showRefused(w http.ResponseWriter, r *http.Request) {
	hint := "You can close this tab"
	if enrolled := r.URL.Query().Get("enrolled"); enrolled != "" {
		hint = api.EnrolmentAfterRefusal(enrolled == "true")
	}
	web.Notice(w, http.StatusOK, "Request refused", "Nothing was granted", hint)
}

func showFailed(w http.ResponseWriter, _ *http.Request) {
	web.Notice(w, http.StatusOK, "The sign-in did not finish", "You approved, but the agent could not take the grant", "Your terminal says why")
}

// approvalToSign returns what the form would approve, for a passkey's challenge.
func (s *Server) approvalToSign(r *http.Request) (api.Approval, error) {
	consent, err := s.Grants.Consent(r.Context(), r.PathValue("request"))
	if err != nil {
		return api.Approval{}, err
	}
	return approvalOf(r, consent)
}

// approve first enrols the owner, if the form is also for that. It returns any spare recovery code to show.
func (s *Server) approve(r *http.Request, consent grants.Consent) (approved api.Approved, spare ops.Secret, err error) {
	approval, err := approvalOf(r, consent)
	if err != nil {
		return approved, "", err
	}
	proof, err := proofOf(r.PostForm, consent.Owner)
	if err != nil {
		return approved, "", err
	}
	if enrolment, err := s.Auth.Enrolment(r.Context(), secretOf(r.PostForm, "enrol")); err == nil {
		if err := s.completeEnrolment(r, enrolment); err != nil {
			return approved, "", err
		}
		proof.Owner = enrolment.Name
	}
	approved, err = callAsPerson(s, r, proof, api.ApproveGrant, approval)
	landsInConsole := approval.Handoff != "" && !consent.Requested.Remote() // whose sign-in gives the spare
	if err != nil || landsInConsole {
		return approved, "", err
	}
	return approved, s.spareAfter(r, proof), nil
}
