package web

import (
	"net/http"
	"strings"

	"github.com/pfin/pfin/api"
)

// BrowserSession describes the session of the browser that sent a request,
// in words that its owner will recognise in a list.
func BrowserSession(r *http.Request) api.NewSession {
	first := func(fallback string, pairs ...string) string {
		for i := 0; i < len(pairs); i += 2 {
			if strings.Contains(r.UserAgent(), pairs[i]) {
				return pairs[i+1]
			}
		}
		return fallback
	}
	label := first("A browser", "Edg/", "Edge", "Firefox/", "Firefox", "Chrome/", "Chrome", "Safari/", "Safari") +
		first("", "Android", " on Android", "iPhone", " on iPhone", "Windows", " on Windows", "Mac OS", " on macOS", "Linux", " on Linux")
	return api.NewSession{Kind: api.SessionBrowser, Label: api.Label(label)}
}
