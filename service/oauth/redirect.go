package oauth

import (
	"html/template"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pfin/pfin/grants"
	"github.com/pfin/pfin/internal/web"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/ops/schema"
)

// apps are the only schemes besides http and https. Any other might run a script or start a program.
var apps = map[string]string{"cursor": "Cursor", "vscode": "VS Code", "vscode-insiders": "VS Code Insiders"}

// plainURL has no user, fragment or look-alike letter, and a host that is safe in a CSP.
// It takes a millisecond to compile, which every command would pay at its start.
var plainURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-z-]+://([A-Za-z0-9.-]{1,253}|\[::1\])(:\d{1,5})?([/?][!$-~]{0,500})?$`)
})

func isLoopback(target *url.URL) bool {
	return target.Scheme == "http" && slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, target.Hostname())
}

func checkRedirect(uri string) error {
	target, err := url.Parse(uri)
	if err != nil || !plainURL().MatchString(uri) || (target.Scheme != "https" && !isLoopback(target) && apps[target.Scheme] == "") {
		return ops.Invalid("redirect_uris", "%s cannot be a redirect URI", schema.Quote(uri)).
			WithHint("Use https://, http:// on localhost or 127.0.0.1, cursor:// or vscode://, in ASCII and with no user or fragment")
	}
	return nil
}

// redirectMatches compares exactly, except for a loopback port (RFC 8252, section 7.3).
func redirectMatches(registered, given string) bool {
	want, err := url.Parse(registered)
	got, badGiven := url.Parse(given)
	if err != nil || badGiven != nil {
		return false
	}
	if isLoopback(want) && got.Hostname() == want.Hostname() {
		want.Host = got.Host
	}
	return want.String() == given || registered == given
}

// destination is where a redirect leads, in words for the owner.
type destination struct {
	Name  string
	Local bool
}

func destinationOf(redirectURI string) destination {
	target, _ := url.Parse(redirectURI) // it was checked before it was stored
	switch {
	case isLoopback(target):
		return destination{"a program on this computer", true}
	case apps[target.Scheme] != "":
		return destination{apps[target.Scheme] + " on this computer", true}
	}
	return destination{Name: target.Hostname()}
}

// formTarget returns the CSP source that lets a form's answer redirect to the client.
func formTarget(redirectURI string) string {
	target, err := url.Parse(redirectURI)
	switch {
	case err != nil || redirectURI == "" || target.Hostname() == "::1": // a CSP cannot name an IPv6 address
		return ""
	case apps[target.Scheme] != "":
		return target.Scheme + ":"
	}
	return target.Scheme + "://" + target.Host
}

// ownPairs returns a redirect's query as it was registered (RFC 6749, section
// 3.1.2), less what would pass for a part of the answer.
func ownPairs(rawQuery string) []string {
	return slices.DeleteFunc(strings.Split(rawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		return pair == "" || slices.Contains([]string{"code", "error", "iss", "state"}, name)
	})
}

var returnPage = web.NewPage(files, "templates/return.html")

// answerURL is the client's address, with the answer in one parameter.
func (s *Server) answerURL(requested grants.ClientRequest, name, value string) (string, error) {
	target, err := url.Parse(requested.RedirectURI)
	if err != nil {
		return "", err
	}
	query := url.Values{name: {value}, "iss": {s.Site.URL}}
	if requested.State != "" {
		query.Set("state", requested.State)
	}
	target.RawQuery = strings.Join(append(ownPairs(target.RawQuery), query.Encode()), "&")
	return target.String(), nil
}

// redirectBack sends the browser to the client with an answer.
func (s *Server) redirectBack(w http.ResponseWriter, r *http.Request, requested grants.ClientRequest, name, value string) error {
	target, err := s.answerURL(requested, name, value)
	if err != nil {
		return err
	}
	// A browser holds every redirect after a form to form-action, and remote clients'
	// callbacks redirect onwards. A page ends that chain, and is what stays on
	// screen when an app opens.
	if requested.Remote() && inBrowser(r) {
		w.Header().Set("Refresh", "0; url="+target)
		returnPage.Render(w, http.StatusOK, "", map[string]any{
			"Approved": name == "code", "Destination": destinationOf(requested.RedirectURI).Name, "Link": template.URL(target),
		})
		return nil
	}
	// 303, since 307 would send the password on to the client.
	http.Redirect(w, r, target, http.StatusSeeOther)
	return nil
}
