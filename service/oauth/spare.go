package oauth

import (
	"html/template"
	"net/http"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/grants"
	"github.com/pfin/pfin/internal/web"
	"github.com/pfin/pfin/ops"
)

var sparePage = web.NewPage(files, "templates/spare.html")

func inBrowser(r *http.Request) bool { return r.Header.Get("Sec-Fetch-Mode") == "navigate" }

// spareAfter returns a new recovery code if a form took the last, and a person is there to read it.
func (s *Server) spareAfter(r *http.Request, proof *ops.Proof) ops.Secret {
	if !inBrowser(r) {
		return ""
	}
	return s.Auth.SpareAfter(r.Context(), proof)
}

// showSpare stands in for the page that follows an approval. It does not redirect, so that the code stays on screen.
func (s *Server) showSpare(w http.ResponseWriter, spare ops.Secret, requested grants.ClientRequest, approved api.Approved) error {
	page := map[string]any{"Spare": spare.Reveal()}
	if approved.Code != "" {
		link, err := s.answerURL(requested, "code", approved.Code.Reveal())
		if err != nil {
			return err
		}
		page["Link"], page["Destination"] = template.URL(link), destinationOf(requested.RedirectURI).Name
	}
	sparePage.Render(w, http.StatusOK, "", page)
	return nil
}
