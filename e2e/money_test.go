package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/pquerna/otp/totp"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/market/source/sourcetest"
	"github.com/pfin/pfin/quant/calendar"
	st "github.com/pfin/pfin/service/servicetest"
)

// drop gives a file to the last drop zone, which is a dialog's if one is open.
func (b *tab) drop(name, text string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	testenv.Must(b.t, os.WriteFile(path, []byte(text), 0o600))
	const input = `[...document.querySelectorAll(".drop input")].findLast((e) => !e.closest("[inert]"))`
	b.waits(`!document.querySelector("[aria-busy]") && ` + input + " !== undefined")
	b.do(chromedp.SetUploadFiles(chromedp.JSPath(input), []string{path}))
}

// choose picks the option that starts with a text, in the list whose label does.
func (b *tab) choose(label, option string) {
	b.t.Helper()
	list := fmt.Sprintf(`[...document.querySelectorAll("select")].findLast((e) =>
	  !e.closest("[inert]") && (e.ariaLabel ?? e.labels[0].textContent).startsWith(%q))`, label)
	b.waits(list + " !== undefined")
	evaluate[bool](b, fmt.Sprintf(`((list) => {
	  list.value = [...list.options].find((e) => e.text.trim().startsWith(%q)).value;
	  return list.dispatchEvent(new Event("change", { bubbles: true }));
	})(%s)`, option, list))
}

// settled waits until nothing is loading.
func (b *tab) settled() { b.waits(`!document.querySelector("[aria-busy]")`) }

// looksRight checks that the page is accessible, and fits a phone.
func (b *tab) looksRight(name string) {
	b.t.Helper()
	b.accessible(name)
	b.fits(name)
}

func closesFile(from, to calendar.Date, first, last float64) string {
	days := calendar.Sessions(from, to)
	text := "date,close\n"
	for i, day := range days {
		text += fmt.Sprintf("%s,%.4f\n", day, first+(last-first)*float64(i)/float64(len(days)-1))
	}
	return text
}

func TestANewOwnerReachesABenchmarkedPortfolioWithNoTerminal(t *testing.T) {
	var vendors *sourcetest.Server
	today, bought, risen := calendar.NewDate(2026, 3, 2), calendar.NewDate(2026, 1, 6), calendar.NewDate(2026, 2, 2)
	rig := st.Start(t, func(r *st.Rig) {
		r.Clock.Set(calendar.Close(today).Add(5 * time.Hour))
		vendors = sourcetest.New(t, r.Clock.Now)
		r.Options.SourceHost = vendors.URL
	})
	for code, prices := range map[string][2]float64{"AAA.US": {100, 110}, "SPY.US": {500, 520}} {
		vendors.SetPrice(code, bought.AddDays(-30), today, prices[0])
		vendors.SetPrice(code, risen, today, prices[1])
	}
	var invitation api.Invitation
	testenv.Must(t, rig.Socket.Post(t.Context(), "/local/invitations", api.EnrolmentRequest{Name: "ada"}, &invitation))

	b := newTab(t)
	b.open(rig.Site.URL + api.EnrolPath)
	b.fill("invitation", invitation.Secret.Reveal()+"\r")
	b.sees("Welcome to pfin")
	recoveryCodes := evaluate[[]string](b, `[...document.querySelectorAll(".recovery code")].map((e) => e.textContent)`)
	code, err := totp.GenerateCode(evaluate[string](b, `document.getElementById("seed").textContent`), rig.Clock.Now())
	testenv.Must(t, err)
	b.fill("password", password, "password_again", password, "code", code+"\r")
	b.sees("You are enrolled")
	b.open(rig.Site.URL)
	b.sees("Sign in")
	b.fill("password", password, "code", recoveryCodes[0]+"\r")
	b.sees("First steps", "Drop an export here")
	b.looksRight("first-steps")

	b.drop("Individual_XXX417_Transactions.csv", "Date,Action,Symbol,Quantity,Price,Fees & Comm,Amount\n"+
		"01/06/2026,Buy,AAA,80,$100.00,,-$8000.00\n01/06/2026,MoneyLink Transfer,,,,,$10000.00\n")
	b.sees("Which portfolio does this file belong to?")
	b.fill("name", "My Schwab\r")
	b.sees("This is a preview", "my-schwab will have 2 entries", "my-schwab/417 · Individual · Taxable")
	b.press("Import")
	b.sees("$10,000.00")

	b.settled()
	b.press("Add a price source")
	b.sees("tiingo learns the US symbols")
	b.looksRight("add-source")
	b.fill("key", sourcetest.Key, "password", password, "code", recoveryCodes[1]+"\r")
	b.sees("Fetched 1 symbol")
	b.press("Done")
	b.sees("$10,800.00")

	b.settled()
	b.press("Choose a benchmark")
	b.press("Compare")
	b.sees("+$800.00", "+8.00%", "SPY", "+4.00%", "Would be $10,400.00", "Cash", "$2,000.00")
	b.lacks("First steps")
	b.looksRight("first-portfolio")
	b.visit(&st.Trader{Rig: rig}, "portfolios/my-schwab")
	b.sees("my-schwab, from", "+4.00%")
}

func TestAnUnknownExportIsMappedPreviewedImportedAndUndone(t *testing.T) {
	_, tr := onRig(t)
	stored := func() string { return fmt.Sprintf("%+v", st.Call(t, tr.Client, api.ListPortfolios, api.None{})) }
	const export = "Datum;Vorgang;Kürzel;Stück;Betrag;Saldo\n" +
		"13.01.2026;Einlage;;;1.000,00;1.000,00\n14.01.2026;Kauf;ORBL;2;-200,50;799,50\n" +
		"15.01.2026;\"<b>Bonus</b> \"\"A\"\"\";;;5,00;804,50\n16.01.2026;Hinweis;;;0,00;804,50\n"
	b := consoleAt(t, tr, "imports")
	b.drop("letter.pdf", "%PDF-1.7\x00")
	b.sees("Export it as CSV")
	b.press("Cancel")

	b.drop("Umsätze 2026 €.csv", export)
	b.sees("pfin does not know this kind of export")
	b.fill("broker", "Hausbank", "currency", "EUR")
	for _, choice := range [][2]string{
		{"Action", "Vorgang"}, {"Symbol", "Kürzel"}, {"Quantity", "Stück"}, {"Amount", "Betrag"}, {"Cash after", "Saldo"},
		{"Money that leaves", "Negative"}, {"Fees and taxes", "Part"}, {"“Einlage”", "Deposit"}, {"“Kauf”", "Purchase"},
	} {
		b.choose(choice[0], choice[1])
	}
	b.looksRight("import-layout")
	b.press("Preview")
	b.sees("Which portfolio")
	b.fill("name", "bank\r")
	b.sees("bank will have 2 entries", "Hausbank", "The EUR cash agrees", "<b>Bonus</b>")
	b.looksRight("import-preview")
	b.choose("“<b>Bonus</b> \"A\"”", "Interest")
	b.sees("bank will have 3 entries")
	if strings.Contains(stored(), "bank") {
		t.Fatalf("a preview stored %s", stored())
	}
	b.press("Import")
	b.sees("1 row not understood", "Tax treatment unknown")
	b.looksRight("imports")

	b.press("bank")
	b.sees("Rows not understood", "Hinweis", "1. Umsätze 2026 €.csv")
	b.looksRight("imports-of-one")
	b.press("Change")
	b.choose("Tax treatment", "Tax-exempt")
	b.choose("Lots are sold", "Highest")
	b.press("Save")
	b.waits(`!document.querySelector("dialog")`)
	st.WantText(t, stored(), "Tax:exempt Lots:hifo")
	b.sees("Tax-exempt")
	b.press("Dismiss")
	b.press("Dismiss the row")
	b.sees("2. dismissed rows")
	b.lacks("Rows not understood")

	// The layout is remembered, with the action that was added to it.
	b.drop("again.csv", export)
	b.sees("This is a preview", "Hausbank", "bank will have 3 entries")
	b.press("Cancel")

	b.press("Undo")
	b.sees("This removes 3 entries")
	b.press("Undo the import")
	b.sees("A file goes to the portfolio")
	if strings.Contains(stored(), "Entries:3") {
		t.Errorf("after the undo there is %s", stored())
	}
}

func TestOnePortfolioThatCannotBeValuedLeavesTheOthers(t *testing.T) {
	_, tr := onRig(t)
	const head = "date,type,symbol,quantity,price,amount,currency,isin\n"
	st.Call(t, tr.Client, api.ImportPortfolio, api.PortfolioFile{Name: "sound", Text: head + "2026-01-05,deposit,,,,13741,USD,\n2026-01-06,buy,AAA,4,667,,USD,"})
	st.Call(t, tr.Client, api.ImportPortfolio, api.PortfolioFile{Name: "broken", Text: head +
		"2026-01-06,buy,BBB,4,10,,USD,US0378331005\n2026-01-07,sell,BBB,2,10,,CHF,US0378331005"})
	b := consoleAt(t, tr, "home")
	b.sees("Needs you", "There is no total", "$13,741.00", "BBB is traded in both")
	b.looksRight("cannot-be-valued")
	b.press("sound")
	b.sees("sound, from", "$2,668.00", "$11,073.00")
	b.choose("Portfolio", "broken")
	b.sees("BBB is traded in both", "Try again", "Imports and settings")

	for address, text := range map[string]string{
		"portfolios/nobody": "no portfolio called “nobody”", "portfolios/sound%2F9": "no broker’s account called “sound/9”", "imports/No%20one": "called “No one”",
	} {
		b.visit(tr, address)
		b.sees(text)
		b.lacks("$13,741.00")
	}
	b.visit(tr, "portfolios/sound?benchmark=NONESUCH&period=constructor")
	b.sees("$13,741.00", "There is no comparison with NONESUCH")
}

func TestAPriceFileIsImportedAndAPeriodCompared(t *testing.T) {
	_, tr := onRig(t)
	today := tr.Today()
	first := calendar.Next(today.AddDays(-800))
	st.Call(t, tr.Client, api.ImportPortfolio, api.PortfolioFile{Name: "main", Text: fmt.Sprintf(
		"date,type,symbol,quantity,price,amount\n%s,deposit,,,,1000\n%[1]s,buy,AAA,6,100,\n%s,buy,AAA,4,100,", first, calendar.Next(first))})
	b := consoleAt(t, tr, "prices")
	b.sees("The library is empty")
	b.press("Import a price file")
	b.drop("AAA.csv", closesFile(first, today, 100, 150))
	b.sees("new prices")
	b.drop("my download (1).csv", closesFile(first, today, 200, 240))
	b.sees("gives one symbol")
	b.lacks("--symbol")
	b.looksRight("price-file")
	b.fill("symbol", "SPY\r")
	b.waits(`!document.querySelector("dialog form")`)
	b.press("Done")
	b.sees("SPY", "Nothing is behind")

	b.visit(tr, "portfolios?period=All&chart=return")
	b.sees("$1,500.00", "+50.00%", "+20.00%", "since the start", "Return by year")
	b.sees("Low 0.00%, high 50.00%")
	b.press("1Y")
	b.sees("in the past year", "Return by month")
	b.lacks("+50.00%\nWithout")

	b.press("AAA")
	b.sees("Lots", "$600.00", "+$300.00", "$400.00", "+$200.00")
	b.looksRight("lots")
	b.press("Its transactions")
	b.sees("Only AAA")
	b.waits(`document.querySelector("tbody tr")?.innerText.includes("-$400.00") ?? false`)
}
