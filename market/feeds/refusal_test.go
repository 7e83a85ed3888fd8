package feeds_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/broker/alpaca/alpacatest"
	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/market/source/sourcetest"
	st "github.com/pfin/pfin/service/servicetest"
)

// forbidding answers 403 to the requests whose address has a part, and counts them.
func forbidding(part string, count *int) testenv.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if !strings.Contains(r.URL.String(), part) {
			serve(w)
			return
		}
		*count++
		http.Error(w, `{"message": "forbidden"}`, http.StatusForbidden)
	}
}

func TestARefusedSymbolIsToldFromARefusedKey(t *testing.T) {
	for _, name := range []string{"tiingo", "eodhd", "alpaca"} {
		t.Run(name, func(t *testing.T) {
			var vendors *sourcetest.Server
			var alpaca *alpacatest.Server
			r := st.Start(t, withVendors(&vendors), st.WithAlpaca(&alpaca))
			w := world{r.NewTrader(), r, vendors}
			intercept := vendors.Intercept
			if name == "alpaca" {
				st.Call(t, w.Person(), api.LinkBroker, alpaca.Open(api.ModePaperAlpaca, 0).Keys)
				intercept = alpaca.Intercept
			}
			for _, symbol := range []string{"AAA", "BAD", "CCC"} {
				vendors.SetPrice(symbol+".US", longAgo, future, 100)
				alpaca.SetPrice(symbol, longAgo, future, 100)
			}
			// The most valuable is asked for first, when nothing has yet shown that the key works.
			w.hold("2025-12-10,buy,BAD,9,100,USD,", "2025-12-10,buy,AAA,5,100,USD,", "2025-12-10,buy,CCC,1,100,USD,")
			w.add(name)
			fetched := fmt.Sprintf("AAA %[1]s USD 2025-12-03 2026-01-05; CCC %[1]s USD 2025-12-03 2026-01-05; ", name)

			var refused int
			intercept(forbidding("BAD", &refused))
			w.work()
			st.WantText(t, w.wantLibrary(fetched+"BAD is unknown_symbol").Stale, "accepts the key but refuses BAD")

			refused = 0
			intercept(forbidding("", &refused))
			w.workAt(night(monday.AddDays(1)))
			w.wantLibrary(fetched + "AAA is key_refused; BAD is unknown_symbol; CCC is key_refused")
			if refused != 2 {
				t.Errorf("a refused key cost %d requests: one symbol's and one check would do", refused)
			}
		})
	}
}

func TestASymbolThatIsRefusedOnceComesTheNextDay(t *testing.T) {
	w := newWorld(t)
	w.vendors.SetPrice("AAA.US", longAgo, future, 100)
	w.add("tiingo")
	w.sync("AAA")
	w.vendors.Intercept(forbidding("AAA", new(int)))
	w.workAt(night(monday.AddDays(1)))
	w.wantLibrary("AAA tiingo USD 2025-06-02 2026-01-05; AAA is unknown_symbol")
	w.vendors.Intercept(nil)
	w.workAt(night(monday.AddDays(2)).Add(time.Hour))
	w.wantLibrary("AAA tiingo USD 2025-06-02 2026-01-07")
}
