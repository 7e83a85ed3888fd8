package bench

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/client"
	"github.com/pfin/pfin/internal/drive"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/quant/calendar"
)

// history is one ledger as a plain CSV, and as the journals of hledger and Beancount.
type history struct{ plain, hledger, beancount strings.Builder }

// newHistory has so many rows over twenty years, in 200 symbols. It sells only what it holds.
func newHistory(rows int) *history {
	const symbols = 200
	h, random, first := &history{}, rand.New(rand.NewPCG(1, 2)), calendar.NewDate(2005, time.January, 3)
	h.plain.WriteString("date,type,symbol,quantity,price,amount\n")
	h.beancount.WriteString("option \"booking_method\" \"FIFO\"\nplugin \"beancount.plugins.auto_accounts\"\n")
	var held, price [symbols]int
	for i := range rows {
		day, n := first.AddDays(i*7300/rows), random.IntN(symbols)
		shares := 1 + random.IntN(20)
		price[n] = max(5000, price[n]+random.IntN(201)-98)
		symbol, each := fmt.Sprintf("S%c%c", 'A'+n/26, 'A'+n%26), float64(price[n])/100
		switch {
		case i%4 == 0:
			fmt.Fprintf(&h.plain, "%s,deposit,,,,2000\n", day)
			h.post(day, "Assets:Cash  2000.00 USD", "Equity:Deposits")
		case i%4 == 3:
			fmt.Fprintf(&h.plain, "%s,dividend,%s,,,%.2f\n", day, symbol, each/10)
			h.post(day, fmt.Sprintf("Assets:Cash  %.2f USD", each/10), "Income:Dividends")
		case i%4 == 2 && held[n] >= shares:
			held[n] -= shares
			fmt.Fprintf(&h.plain, "%s,sell,%s,%d,%.2f,\n", day, symbol, shares, each)
			fmt.Fprintf(&h.hledger, "%s\n  Assets:Shares  -%d %s @ %.2f USD\n  Assets:Cash\n\n", day, shares, symbol, each)
			fmt.Fprintf(&h.beancount, "%s * \"\"\n  Assets:Shares  -%d %s {} @ %.2f USD\n  Assets:Cash  %.2f USD\n  Income:Gains\n\n", day, shares, symbol, each, each*float64(shares))
		default:
			held[n] += shares
			fmt.Fprintf(&h.plain, "%s,buy,%s,%d,%.2f,\n", day, symbol, shares, each)
			fmt.Fprintf(&h.hledger, "%s\n  Assets:Shares  %d %s @ %.2f USD\n  Assets:Cash\n\n", day, shares, symbol, each)
			fmt.Fprintf(&h.beancount, "%s * \"\"\n  Assets:Shares  %d %s {%.2f USD}\n  Assets:Cash\n\n", day, shares, symbol, each)
		}
	}
	return h
}

func (h *history) post(day calendar.Date, posting, against string) {
	fmt.Fprintf(&h.hledger, "%s\n  %s\n  %s\n\n", day, posting, against)
	fmt.Fprintf(&h.beancount, "%s * \"\"\n  %s\n  %s\n\n", day, posting, against)
}

// timed runs a command, and returns its milliseconds.
func timed(b *testing.B, command *exec.Cmd) float64 {
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%.500s", command, err, output)
	}
	return millisecondsSince(start)
}

func importLedger(home *installation, name api.Name, text string) {
	_, err := client.Upload(home.b.Context(), home.owner.Session(), api.ImportPortfolio, api.PortfolioFile{Name: name}, strings.NewReader(text))
	testenv.Must(home.b, err)
}

// serveBooks starts the real service, with profiles for the owner and for an agent that may read portfolios, and returns its process.
func serveBooks(home *installation) *os.Process {
	home.addProfile(api.ScopePortfolio)
	home.addOwnerProfile("owner")
	home.Stop()
	server := home.command("pfin", "serve", "--database", home.Options.Database)
	listen(home.b, server)
	return server.Process
}

func asOwner(home *installation, args ...string) *exec.Cmd {
	return home.command("pfin", append(args, "--profile", "owner")...)
}

func peakMegabytes(b *testing.B, process *os.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	testenv.Must(b, err)
	kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)[1]), 64)
	testenv.Must(b, err)
	return kilobytes / 1024
}

// firstAndRepeated times a call just after the ledger has changed, when the service must read and replay it, and then again.
type firstAndRepeated struct{ first, repeated []float64 }

func (times *firstAndRepeated) add(home *installation, call func() float64) {
	timed(home.b, asOwner(home, "portfolio", "set", "main", "--tax", "taxable"))
	times.first = append(times.first, call())
	times.repeated = append(times.repeated, call())
}

func (times *firstAndRepeated) report(what string, theirs float64, peer string, target float64) {
	report(what+", first", median(times.first), theirs, "ms", peer, "at most", target)
	report(what+", repeated", median(times.repeated), theirs, "ms", peer, "at most", target)
}

func (times *firstAndRepeated) String() string {
	return fmt.Sprintf("%.0f ms first and %.0f repeated", median(times.first), median(times.repeated))
}

func BenchmarkBooksBesidePeers(b *testing.B) {
	h, home, folder := newHistory(20_000), newInstallation(b), b.TempDir()
	importLedger(home, "main", h.plain.String())
	serveBooks(home)
	journal, beans := filepath.Join(folder, "main.journal"), filepath.Join(folder, "main.beancount")
	testenv.Must(b, os.WriteFile(journal, []byte(h.hledger.String()), 0o600))
	testenv.Must(b, os.WriteFile(beans, []byte(h.beancount.String()), 0o600))

	show := func() float64 { return timed(b, asOwner(home, "portfolio", "show", "main")) }
	fmt.Printf("show, as the service's first call: %.1f ms\n", show())
	for _, peer := range [][]string{
		{"hledger", "-f", journal, "balance", "Assets"},
		{"bean-query", beans, "SELECT currency, sum(number), sum(cost(position)) WHERE account ~ 'Assets' GROUP BY currency"},
	} {
		if _, err := exec.LookPath(peer[0]); err != nil {
			fmt.Println(peer[0], "is not installed")
			continue
		}
		var ours firstAndRepeated
		var theirs []float64
		for range 3 {
			theirs = append(theirs, timed(b, exec.Command(peer[0], peer[1:]...)))
			for range 3 {
				ours.add(home, show)
			}
		}
		ours.report("show, 20,000 rows", median(theirs), peer[0], 1.0/50)
	}

	server, err := drive.StartMCP(home.command("pfin-mcp"))
	testenv.Must(b, err)
	defer server.Close()
	analyze := func() float64 {
		start := time.Now()
		_, err := server.Call(api.PortfolioAnalyze.Name, api.LedgerChoice{Name: "main"})
		testenv.Must(b, err)
		return millisecondsSince(start)
	}
	var ours firstAndRepeated
	var theirs []float64
	for range 15 {
		start := time.Now()
		_, err := csv.NewReader(strings.NewReader(h.plain.String())).ReadAll()
		testenv.Must(b, err)
		theirs = append(theirs, millisecondsSince(start))
		ours.add(home, analyze)
	}
	ours.report("portfolio_analyze", median(theirs), "encoding/csv", 5)
}

func BenchmarkBooksWithManyPrices(b *testing.B) {
	const symbols = 500
	home, random, first := newInstallation(b), rand.New(rand.NewPCG(3, 4)), calendar.NewDate(2005, time.January, 3)
	ledger, owner := fmt.Sprintf("date,type,symbol,quantity,price,amount\n%s,deposit,,,,%d\n", first, symbols*1000), home.owner.Session()
	for n := range symbols {
		symbol, price := api.Symbol(fmt.Sprint("S", n)), 100.0
		ledger += fmt.Sprintf("%s,buy,%s,10,100,\n", first, symbol)
		bars := []byte("date,open,high,low,close,volume\n")
		for day := first; day < first.AddDays(7305); day++ {
			if day.Weekday() != time.Saturday && day.Weekday() != time.Sunday {
				bars = fmt.Appendf(bars, "%s,%.2[2]f,%.2[2]f,%.2[2]f,%.2[2]f,1000\n", day, price)
				price *= 1.0003 + random.NormFloat64()/100
			}
		}
		_, err := client.Upload(b.Context(), owner, api.ImportPrices, api.PriceFile{Symbol: symbol, Adjustment: "raw"}, strings.NewReader(string(bars)))
		testenv.Must(b, err)
	}
	importLedger(home, "main", ledger)
	service := serveBooks(home)
	for _, c := range []struct {
		command string
		most    float64
	}{{"show", 100}, {"returns", 500}} {
		var times firstAndRepeated
		for range 7 {
			times.add(home, func() float64 { return timed(b, asOwner(home, "portfolio", c.command, "main")) })
		}
		fmt.Printf("%s of 500 symbols with 20 years of prices: %s (target: under %.0f), and the service's peak is %.0f MiB\n",
			c.command, &times, c.most, peakMegabytes(b, service))
	}
}

func BenchmarkBooksAtTheLimit(b *testing.B) {
	home := newInstallation(b)
	importLedger(home, "main", newHistory(250_000).plain.String())
	service := serveBooks(home)
	for _, args := range [][]string{
		{"portfolio", "show", "main"}, {"portfolio", "pnl", "main"}, {"portfolio", "returns", "main"},
		{"portfolio", "income", "main"}, {"portfolio", "gains", "main"}, {"portfolio", "harvest", "main"},
		{"portfolio", "allocation", "main"}, {"portfolio", "calls", "main"}, {"portfolio", "rebalance", "main", "--weights", "SAA=1"},
		{"portfolio", "export", "main"},
		{"call", api.PortfolioInspect.Name, `{"name": "main", "show": "lots"}`},
	} {
		var times firstAndRepeated
		times.add(home, func() float64 { return timed(b, asOwner(home, args...)) })
		fmt.Printf("%s of 250,000 rows: %s, with a deadline of %s\n", args[1], &times, api.CalculationDeadline)
	}
	fmt.Printf("the service's peak is %.0f MiB\n", peakMegabytes(b, service))
}
