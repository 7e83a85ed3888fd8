package web

import (
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

var staticVersion = sync.OnceValue(func() string { return Version(files) })

// Static serves the style sheet and the icon that pages share.
func Static(router Router) {
	router.HandleFunc("GET /static/{file}", func(w http.ResponseWriter, r *http.Request) {
		KeepIfCurrent(w, r.URL.Query().Get("v"), staticVersion())
		ServeFile(w, r, files)
	})
}

// ServeFiles serves the "static" folder of source under a path.
func ServeFiles(router Router, path string, source fs.FS) {
	router.HandleFunc("GET "+path+"{file}", func(w http.ResponseWriter, r *http.Request) { ServeFile(w, r, source) })
}

// ServeFile answers with the route's {file}, from the "static" folder of source.
func ServeFile(w http.ResponseWriter, r *http.Request, source fs.FS) {
	if strings.HasSuffix(r.URL.Path, ".js") {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8") // Windows' registry may say text/plain
	}
	http.ServeFileFS(w, r, source, "static/"+r.PathValue("file"))
}

// Version names the contents of some files and texts. An address that holds it changes whenever they do.
func Version(source fs.FS, texts ...string) string {
	digest := fnv.New64a()
	// Embedded files can always be read.
	_ = fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(source, path)
		_, _ = fmt.Fprintf(digest, "%s %d %s", path, len(content), content)
		return nil
	})
	for _, text := range texts {
		_, _ = io.WriteString(digest, text)
	}
	return fmt.Sprintf("%016x", digest.Sum64())
}

// KeepIfCurrent lets a browser keep a public file for good, if it was asked for by the current [Version].
func KeepIfCurrent(w http.ResponseWriter, asked, current string) {
	if asked == current {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
}
