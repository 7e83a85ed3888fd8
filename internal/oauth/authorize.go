package oauth

import (
	"net/http"
	"net/url"

	"github.com/pfin/pfin/grants"
	"github.com/pfin/pfin/ops"
)

// authorize starts the authorization code flow. A bad request is shown to the
// person and never redirected, so the route is no open redirector.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request) error {
	ask, err := askOf(r.Form)
	if err != nil {
		return err
	}
	ask.RedirectURI, ask.State, ask.Challenge = r.Form.Get("redirect_uri"), r.Form.Get("state"), r.Form.Get("code_challenge")
	switch {
	case !redirectMatches("http://127.0.0.1/callback", ask.RedirectURI):
		return ops.Invalid("redirect_uri", "redirect_uri must be http://127.0.0.1:PORT/callback")
	case r.Form.Get("response_type") != "code":
		return ops.Invalid("response_type", `response_type must be "code"`)
	case r.Form.Get("code_challenge_method") != "S256" || len(ask.Challenge) != 43:
		return ops.Invalid("code_challenge", "the request needs a PKCE code_challenge, with the method S256")
	}
	consent, err := s.Grants.Request(r.Context(), ask, s.Site.Source(r))
	if err != nil {
		return err
	}
	return s.showConsent(w, r, consent, nil)
}

// redirectMatches compares exactly, except for a loopback port (RFC 8252, section 7.3).
func redirectMatches(registered, given string) bool {
	want, _ := url.Parse(registered)
	got, err := url.Parse(given)
	if err != nil {
		return false
	}
	if want.Scheme == "http" && got.Port() != "" {
		want.Host = want.Hostname() + ":" + got.Port()
	}
	return want.String() == given || registered == given
}

// redirectBack sends the browser to the client, with the answer in one parameter.
func (s *Server) redirectBack(w http.ResponseWriter, r *http.Request, ask grants.Ask, name, value string) error {
	target, err := url.Parse(ask.RedirectURI)
	if err != nil {
		return err
	}
	query := target.Query()
	query.Set(name, value)
	query.Set("iss", s.Site.URL)
	if ask.State != "" {
		query.Set("state", ask.State)
	}
	target.RawQuery = query.Encode()
	// 303, since 307 would send the password on to the client.
	http.Redirect(w, r, target.String(), http.StatusSeeOther)
	return nil
}

// originOf returns the CSP source that lets a form's answer redirect to the client.
func originOf(redirectURI string) string {
	target, err := url.Parse(redirectURI)
	if err != nil || redirectURI == "" {
		return ""
	}
	return target.Scheme + "://" + target.Host
}
