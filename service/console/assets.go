package console

import (
	"io"
	"net/http"
	"sync"

	"github.com/pfin/pfin/chart"
	"github.com/pfin/pfin/internal/web"
)

var (
	// styleSheets are served as one, in this order.
	styleSheets = []string{"console.css", "components.css", "money.css", "security.css", "workspace.css"}
	// preloaded are the modules that nearly every page needs. The browser would find each only once it has read another.
	preloaded = []string{"account.js", "address.js", "dom.js", "format.js", "frame.js", "recovery.js", "routes.js", "section.js", "service.js", "table.js"}
)

// version is the name of the folder that the shell loads its files from. Modules import each other
// by relative addresses, so all of them can be kept by the browser until the program changes.
var version = sync.OnceValue(func() string { return web.Version(files, chart.Module) })

// serveAsset answers for any version, so that a tab which outlives an upgrade can still open a page.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	web.KeepIfCurrent(w, r.PathValue("version"), version())
	switch r.PathValue("file") {
	case "chart.js":
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		_, _ = io.WriteString(w, chart.Module)
	case "all.css":
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		for _, name := range styleSheets {
			sheet, _ := files.ReadFile("static/" + name) // it is embedded
			_, _ = w.Write(sheet)
		}
	default:
		web.ServeFile(w, r, files)
	}
}
