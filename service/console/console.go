// Package console serves the owner's pages. They are one shell and plain ES
// modules, which call the HTTP API with a session token from sessionStorage.
package console

import (
	"embed"
	"net/http"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/web"
	"github.com/pfin/pfin/ops"
)

//go:embed templates static
var files embed.FS

var shell = web.NewPage(files, "templates/console.html")

// Console answers the console's routes.
type Console struct {
	DB   *store.DB
	Auth *auth.Service
}

// Routes adds the console's routes.
func (c Console) Routes(router web.Router) {
	router.HandleFunc("GET /console/{version}/{file}", serveAsset)
	router.HandleFunc("GET /{$}", http.RedirectHandler("/console/", http.StatusSeeOther).ServeHTTP)
	router.HandleFunc("GET /console/{$}", c.show)
	router.HandleFunc("POST /console/claim", web.JSON(c.claim))
}

func (c Console) show(w http.ResponseWriter, r *http.Request) {
	owners, err := store.Get(r.Context(), c.DB, auth.CountOwners)
	if err != nil {
		web.ErrorPage(w, err)
		return
	}
	passkeys, err := store.Get(r.Context(), c.DB, c.Auth.OffersPasskeys)
	switch {
	case err != nil:
		web.ErrorPage(w, err)
	case owners == 0:
		web.Notice(w, http.StatusOK, "Nobody owns this service yet", "The console opens once you have enrolled", "In a terminal, run: pfin owner init")
	default:
		settings := map[string]any{"SeveralOwners": owners > 1, "Passkeys": passkeys, "Session": web.BrowserSession(r), "Scopes": api.Scopes}
		shellFor(r).Render(w, http.StatusOK, "", map[string]any{"Settings": settings, "Version": version(), "Preloaded": preloaded})
	}
}

type claim struct {
	Handoff ops.Secret `json:"handoff" max:"100"`
}

// claim signs in the tab that has just approved a grant, to that approval's session.
func (c Console) claim(r *http.Request, in claim) (api.SignedIn, error) {
	return c.Auth.ClaimSession(r.Context(), in.Handoff)
}
