package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/internal/testenv/browsertest"
)

// consolePage is a route of the console, or with an id one of its records.
type consolePage struct {
	route string
	id    func(*world) string
}

// signIn is what every route shows to a tab with no session.
const signIn = "sign-in"

var consolePages = []consolePage{
	{route: signIn}, {route: "home"}, {route: "prices"},
	{route: "overview"}, {route: "positions"}, {route: "orders"}, {route: "strategy"}, {route: "workspace"}, {route: "portfolios"},
	{"portfolios", func(*world) string { return "main" }}, {route: "plans"},
	{route: "portfolios?view=allocation"}, {route: "portfolios?view=income"}, {route: "portfolios?view=gains"}, {route: "portfolios?view=transactions"},
	{route: "imports"}, {"imports", func(*world) string { return "main" }},
	{route: "approvals"}, {"approvals", func(w *world) string { return w.proposal }},
	{route: "research"}, {"research", func(w *world) string { return w.findings[0] }},
	{route: "grants"}, {"grants", func(w *world) string { return w.grant }},
	{route: "notices"}, {route: "security"}, {route: "sessions"}, {route: "activity"}, {route: "feedback"},
}

func (p consolePage) name() string {
	if p.id != nil {
		return "console: " + p.route + ", one"
	}
	return "console: " + p.route
}

// drawn resolves, after the frame that shows the page, to its heading and any problem on it.
const drawn = `new Promise((resolve) => {
  const read = () => resolve({ Heading: document.querySelector("h1")?.textContent, Problem: document.querySelector("main .problem")?.textContent });
  const wait = () => requestAnimationFrame(document.querySelector("h1") && !document.querySelector("[aria-busy]") ? () => setTimeout(read) : wait);
  wait();
})`

// load returns the milliseconds from a blank tab to the drawn page.
func (p consolePage) load(w *world) float64 {
	address, session := w.Site.URL+"/console/#/"+p.route, `sessionStorage.clear()`
	if p.id != nil {
		address += "/" + p.id(w)
	}
	if p.route != signIn {
		token, err := w.asOwner.http.Tokens.Token(w.b.Context(), client.Refusal{})
		testenv.Must(w.b, err)
		session = fmt.Sprintf(`sessionStorage.setItem("pfin.session", %q)`, token.Reveal())
	}
	testenv.Must(w.b, chromedp.Do(w.browser(), chromedp.Navigate(w.Site.URL+"/attach/adapter.js")))
	_, err := chromedp.Run(w.tab, chromedp.Evaluate[bool](session+", true"))
	testenv.Must(w.b, err)

	start := time.Now()
	testenv.Must(w.b, chromedp.Do(w.tab, chromedp.Navigate(address)))
	shown, err := chromedp.Run(w.tab, chromedp.Evaluate[struct{ Heading, Problem string }](drawn, chromedp.EvalAwaitPromise))
	took := millisecondsSince(start)
	if err != nil || shown.Problem != "" || (shown.Heading == "Sign in") != (p.route == signIn) {
		w.b.Fatalf("it shows %+v: %v", shown, err)
	}
	return took
}

// browser starts another before the time that a test's browser is given runs out.
func (w *world) browser() context.Context {
	if w.tab == nil || time.Since(w.tabOpened) > 2*time.Minute {
		w.tabOpened = time.Now()
		w.tab = browsertest.Chromium(w.b)
		testenv.Must(w.b, chromedp.Do(w.tab, chromedp.EmulateViewport(1200, 800)))
	}
	return w.tab
}

// widgetsPage has more targets, controls, events and pixels at a larger scale. Its controls take no time.
const widgetsPage = `<script type="module">
  import { Adapter, object } from "%s/attach/adapter.js";
  const [scale, adapter] = [%d, new Adapter({ access: "write" })];
  const canvas = Object.assign(document.createElement("canvas"), { width: 120 * scale, height: 600 });
  for (let x = 0; x < canvas.width; x += 4) canvas.getContext("2d").fillRect(x, 300 + 250 * Math.sin(x), 2, 40);
  for (let i = 0; i < 3 * scale; i++) {
    const control = (id) => ({ id, class: "write", schema: object({ values: { type: "array" } }), run: () => target.changed("calls", id) });
    const target = adapter.target({
      id: "widget" + i, kind: "widget", channels: ["calls"], state: () => ({ i }), snapshot: () => canvas, controls: ["add", "move", "remove"].map(control),
    });
    for (let event = 0; event < 8; event++) target.emit("calls", event);
  }
  await adapter.connect({ code: location.hash.slice(1) });
  document.body.id = "attached";
</script>`

// attach opens a page that pairs with the service.
func (w *world) attach() {
	host := httptest.NewServer(http.HandlerFunc(func(page http.ResponseWriter, _ *http.Request) { fmt.Fprintf(page, widgetsPage, w.Site.URL, w.scale) }))
	defer host.Close()
	tab := w.browser()
	code := do(w, api.PairPage, `{"origin": %q}`, host.URL).Code
	testenv.Must(w.b, chromedp.Do(tab, chromedp.Navigate(host.URL+"#"+code.Reveal()), chromedp.WaitReady(chromedp.CSS("#attached"))))
	w.attached = true
}

// onPage is an input that needs an attached page.
func onPage(then input) input {
	return func(w *world, n int) string {
		if !w.attached {
			w.attach()
		}
		return then(w, n)
	}
}

var appRows = []row{
	{op: api.ListPages, shows: "page_", input: onPage(fixed(`{}`))},
	{op: api.AppGetContext, size: size{3, "targets"}, input: onPage(fixed(`{}`))},
	{op: api.AppListControls, size: size{9, "controls"}, input: onPage(fixed(`{"limit": 90}`))},
	{op: api.AppSubscribe, size: size{24, "events"}, input: onPage(fixed(`{"limit": 240}`))},
	{op: api.AppSnapshot, size: size{120, "pixels wide"}, input: onPage(fixed(`{}`))},
	{op: api.AppCall, size: size{1000, "values"}, input: onPage(func(w *world, n int) string {
		return `{"target": "widget0", "control": "add", "arguments": {"values": ` + w.returns(n) + "}}"
	})},
	{op: api.AppBatch, size: size{6, "calls"}, shows: `"status":"ok"`, input: onPage(func(_ *world, n int) string {
		return `{"stop_on_error": true, "calls": ` + list(n, func(int) string { return `{"target": "widget0", "control": "add"}` }) + "}"
	})},
	{op: api.DetachPage, input: onPage(func(w *world, _ int) string {
		w.attached = false
		return byID(do(w, api.ListPages, `{}`).Sessions[0].ID)
	})},
	{op: api.PairPage, input: fixed(`{"origin": "https://charts.example"}`)},
}
