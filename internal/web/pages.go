package web

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"unicode"
)

//go:embed templates static
var files embed.FS

// Page is a template inside the common layout. It defines "title" and "main",
// and may define "head", "bar", and "first" for scripts that run before those of "head".
type Page struct {
	parse func() *template.Template
	// frames is the part of the policy that lets the page hold a frame, or empty.
	frames string
}

// Framing returns the page with leave to frame one origin. It can still be framed by none.
func (p Page) Framing(origin string) Page {
	p.frames = "frame-src " + origin + "; "
	return p
}

// NewPage returns a page, which is parsed when it is first shown.
func NewPage(source fs.FS, names ...string) Page {
	return Page{parse: sync.OnceValue(func() *template.Template {
		layout := template.New("layout.html").Funcs(template.FuncMap{"sentence": sentence, "staticVersion": staticVersion})
		return template.Must(template.Must(layout.ParseFS(files, "templates/layout.html")).ParseFS(source, names...))
	})}
}

// Render shows the page. formTarget is the one other origin that its form's
// answer may redirect to, or empty.
func (p Page) Render(w http.ResponseWriter, status int, formTarget string, data any) {
	var page bytes.Buffer
	if err := p.parse().Execute(&page, data); err != nil {
		WriteError(w, err)
		return
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "+
		p.frames+"base-uri 'none'; frame-ancestors 'none'; form-action "+strings.TrimSpace("'self' "+formTarget))
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "same-origin") // no-referrer would make a form's Origin null
	w.WriteHeader(status)
	_, _ = page.WriteTo(w)
}

var notice = NewPage(files, "templates/notice.html")

// Notice shows a page that only says something.
func Notice(w http.ResponseWriter, status int, title, text, hint string) {
	notice.Render(w, status, "", map[string]string{"Title": title, "Text": text, "Hint": hint})
}

// ErrorPage shows an error to a person.
func ErrorPage(w http.ResponseWriter, err error) {
	public, status := Explain(w, err)
	Notice(w, status, "This cannot go ahead", public.Message, public.Hint)
}

// sentence makes a message, written to follow "pfin:", stand on its own.
func sentence(text string) string {
	letters := []rune(text)
	if len(letters) == 0 || strings.HasPrefix(text, "pfin") {
		return text
	}
	letters[0] = unicode.ToUpper(letters[0])
	if strings.Contains(text, ": pfin ") { // ends in a command
		return string(letters)
	}
	return strings.TrimSuffix(string(letters), ".") + "."
}
