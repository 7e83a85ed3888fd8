package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/market/source/sourcetest"
	"github.com/pfin/pfin/portfolio/ibkr/ibkrtest"
	"github.com/pfin/pfin/quant/calendar"
	st "github.com/pfin/pfin/service/servicetest"
)

// withTiingo returns an owner who has added a source, on the night of 2 March 2026.
func withTiingo(t *testing.T) (*st.Trader, *sourcetest.Server) {
	var vendors *sourcetest.Server
	tr := st.Start(t, func(r *st.Rig) {
		r.Clock.Set(calendar.Close(calendar.NewDate(2026, 3, 2)).Add(5 * time.Hour))
		vendors = sourcetest.New(t, r.Clock.Now)
		r.Options.SourceHost = vendors.URL
	}).NewTrader()
	st.Call(t, tr.Person(), api.AddPriceSource, api.NewSource{SourceChoice: api.SourceChoice{Name: "tiingo"}, Key: sourcetest.Key})
	return tr, vendors
}

// pressInRow clicks a button in the last row of a table that starts with a text.
func (b *tab) pressInRow(row, text string) {
	b.t.Helper()
	control := fmt.Sprintf(`[...document.querySelectorAll("tr button")].findLast((e) => e.innerText === %q && e.closest("tr").innerText.startsWith(%q))`, text, row)
	b.waits(control + " !== undefined")
	evaluate[bool](b, control+".click(), true")
}

// downloads returns the text of a file that some steps make the browser save.
func (b *tab) downloads(name string, steps func()) string {
	b.t.Helper()
	folder := b.t.TempDir()
	_, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	testenv.Must(b.t, err)
	steps()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if text, err := os.ReadFile(filepath.Join(folder, name)); err == nil && len(text) > 0 {
			return string(text)
		}
	}
	b.t.Fatalf("%s was not saved", name)
	return ""
}

func TestWhatIsBehindIsSettledOnThePricesPage(t *testing.T) {
	tr, vendors := withTiingo(t)
	first := calendar.NewDate(2026, 1, 2)
	for _, code := range []string{"ODD.US", "FILE.US", "JUMP.US", "NEW.US"} {
		vendors.SetPrice(code, first, tr.Today(), 40)
	}
	vendors.SetPrice("JUMP.US", calendar.NewDate(2026, 2, 2), tr.Today(), 10)
	st.Call(t, tr.Client, api.ImportPrices, api.PriceFile{Symbol: "FILE", Text: "date,close\n2026-01-13,40\n"})
	st.Call(t, tr.Client, api.ImportPortfolio, api.PortfolioFile{Name: "main", Text: "date,type,symbol,quantity,price\n" +
		"2026-01-13,buy,ODD,1,15\n2026-01-13,buy,FILE,1,40\n2026-01-13,buy,JUMP,1,40\n2026-01-13,buy,GONE,1,40\n"})
	b := consoleAt(t, tr, "prices")
	b.press("Fetch now")
	b.sees("Fetched 1 symbol.")
	b.lacks("pfin data", "0 new prices")
	b.fits("prices-fetched")
	b.press("Done")
	b.sees("do not fit the ledger's trades", "FILE comes from file", "Tiingo has no prices for GONE", "Not trusted")
	b.lacks("pfin data", "open Prices")
	b.looksRight("prices-behind")

	b.pressInRow("ODD", "Choose a listing")
	b.sees("Which listing is ODD?", "tiingo:ODD")
	b.looksRight("choose-listing")
	b.press("Use this listing")
	b.closed()
	b.pressInRow("GONE", "Choose a listing")
	b.sees("Which listing is GONE?")
	b.fill("listing", "NEW\r")
	b.sees("is not a listing")
	b.fill("listing", "tiingo:NEW\r")
	b.closed()
	b.press("Use the source")
	b.press("Replace")
	b.closed()
	b.press("Confirm the move")
	b.press("It was real")
	b.closed()
	b.sees("Nothing is behind")
	b.lacks("Not trusted")
	for _, series := range st.Call(t, tr.Client, api.ListPrices, api.None{}).Series {
		st.WantText(t, series, "Source:tiingo", "Last:2026-03-02")
	}

	b.press("Turn off")
	b.press("Turn it off")
	b.closed()
	b.lacks("Turn off")
	if next := st.Call(t, tr.Client, api.ListPriceSources, api.None{}).NextSync; !next.IsZero() {
		t.Errorf("a sync is still due at %s", next)
	}
}

func TestOnlyWhatThePersonWatchesIsFetched(t *testing.T) {
	tr, vendors := withTiingo(t)
	vendors.SetPrice("BBB.US", tr.Today().AddDays(-30), tr.Today(), 40)
	tr.Import(tr.Today(), st.Prices{"AAA": 100, "CCC": 100})
	b := attachedWorkspace(t, tr)
	useControl(t, tr.Client, "watchlist", "watch", `{"symbol": "CCC"}`)
	for _, symbol := range []string{"AAA", "BBB"} {
		b.fill("watch", strings.ToLower(symbol)+"\r")
		b.waits(fmt.Sprintf(`document.querySelector("[aria-label=Watchlist] ul").innerText.includes(%q) && !document.querySelector("[name=watch]").value`, symbol))
	}
	b.fill("watch", "nope\r")
	b.sees("Tiingo has no prices for NOPE")

	tr.MoveTo(tr.Clock.Now().Add(24 * time.Hour))
	synced := st.Call(t, tr.Client, api.SyncPrices, api.PriceSync{})
	st.WantText(t, synced, "Symbol:BBB", "AAA comes from file")
	if strings.Contains(fmt.Sprint(synced), "CCC") {
		t.Errorf("an agent's symbol is in %+v", synced)
	}
}

func TestAFeedIsLinkedAndItsPortfolioExportedAndDeleted(t *testing.T) {
	flex := ibkrtest.Start(t)
	flex.SetStatement(ibkrtest.Statement("05", "06"))
	_, tr := onRig(t, func(r *st.Rig) { r.Options.Flex = flex.Service })
	b := consoleAt(t, tr, "imports")
	b.press("Link Interactive Brokers")
	b.sees("Flex token")
	b.looksRight("link-feed")
	b.fill("token", "123456789", "query", ibkrtest.Query)
	b.prove(tr)
	b.waits(`document.querySelector("dialog .problem") !== null`)
	b.lacks("pfin portfolio", "open Imports")
	b.fits("link-feed-refused")
	b.fill("token", ibkrtest.Token)
	b.prove(tr)
	b.closed()
	b.press("ibkr")
	b.sees("Interactive Brokers sends a statement each day", "2 entries")

	flex.Spoil(ibkrtest.Code("1012"))
	b.press("Sync now")
	b.sees("expired")
	b.lacks("pfin portfolio")
	b.looksRight("feed-failing")
	b.press("Home")
	b.sees("The feed of the portfolio ibkr in default is failing")
	b.lacks("pfin portfolio")
	b.press("Open")
	b.press("New token")
	b.sees("Flex token")
	b.fill("token", ibkrtest.Token, "query", ibkrtest.Query)
	b.prove(tr)
	b.closed()
	b.lacks("expired")
	flex.SetStatement(ibkrtest.Statement("05", "06", "07"))
	b.press("Sync now")
	b.sees("1 entry")
	b.press("Unlink")
	b.press("Unlink it")
	b.closed()
	b.lacks("Sync now")

	saved := b.downloads("ibkr.csv", func() { b.press("Export as CSV") })
	if want := st.Call(t, tr.Client, api.ExportPortfolio, api.PortfolioChoice{Name: "ibkr"}).CSV; saved != want {
		t.Errorf("the file has\n%s\nand not\n%s", saved, want)
	}
	b.press("Delete")
	b.sees("Its 3 entries")
	b.press("Delete the portfolio")
	b.sees("No portfolios yet")
}
