// Package httpapi serves the operations over HTTP: POST /v1/ops/NAME.
package httpapi

import (
	"cmp"
	"net/http"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/auth"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/web"
	"github.com/pfin/pfin/ops"
)

// API is the HTTP surface of a gate.
type API struct {
	Site web.Site
	Gate *ops.Gate[*store.Tx]
	Auth *auth.Service
}

// Routes adds the API's routes.
func (a API) Routes(router web.Router) {
	router.HandleFunc("POST /v1/ops/{name}", a.call)
	router.HandleFunc("POST /v1/uploads/{name}", a.upload)
	router.HandleFunc("GET /v1/ops", func(w http.ResponseWriter, _ *http.Request) {
		web.WriteJSON(w, http.StatusOK, map[string]any{"operations": api.Catalog()})
	})
	router.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, r *http.Request) {
		web.WriteJSON(w, http.StatusOK, openAPI(a.Site.Origin(r)))
	})
}

func (a API) call(w http.ResponseWriter, r *http.Request) {
	request, err := a.readHeaders(r)
	if err == nil {
		request.Input, err = web.ReadBody(r)
	}
	if err != nil {
		web.WriteError(w, err)
		return
	}
	a.answer(w, r, request)
}

func (a API) answer(w http.ResponseWriter, r *http.Request, request ops.Request) {
	result, err := a.Gate.Call(r.Context(), request)
	if err != nil {
		err = request.Reader.Word(ops.Public(err))
	} else if spare := a.Auth.SpareAfter(r.Context(), request.Credential.Proof); spare != "" {
		w.Header().Set(api.HeaderSpareCode, spare.Reveal())
	}
	web.Answer(w, result, err)
}

// readHeaders reads all of a request but its input, for calls and uploads alike.
func (a API) readHeaders(r *http.Request) (ops.Request, error) {
	request := a.Site.Request(r, r.PathValue("name"), credential(r))
	request.Account = r.Header.Get(api.HeaderAccount)
	switch r.Header.Get(api.HeaderSurface) {
	case "":
	case "mcp":
		request.OverMCP = true
	case "page":
		request.ForAgent = true
	default:
		return request, ops.Errorf(ops.InvalidInput, `%s must be "mcp", "page" or absent`, api.HeaderSurface)
	}
	if r.URL.RawQuery != "" {
		return request, ops.Errorf(ops.InvalidInput, "arguments go in the JSON body, not in the URL")
	}
	return request, nil
}

// credential reads headers only. Cookies ignore ports, so none carries authority.
func credential(r *http.Request) ops.Credential {
	if token := web.BearerToken(r); token != "" {
		return ops.Credential{Token: token}
	}
	owner, password, _ := r.BasicAuth()
	factor, answer := r.Header.Get(api.HeaderFactor), r.Header.Get(api.HeaderCode)
	if password == "" && factor == "" {
		return ops.Credential{}
	}
	proof := &ops.Proof{Owner: owner, Password: ops.Secret(password)}
	if factor != "" || answer != "" {
		proof.Factor = &ops.FactorAnswer{Name: cmp.Or(factor, ops.CodeFactor), Answer: ops.Secret(answer)}
	}
	return ops.Credential{Proof: proof}
}
