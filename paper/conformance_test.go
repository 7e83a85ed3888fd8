package paper_test

import (
	"fmt"
	"testing"

	"github.com/pfin/pfin/internal/broker/brokertest"
	"github.com/pfin/pfin/internal/market"
	"github.com/pfin/pfin/internal/store"
	"github.com/pfin/pfin/internal/store/storetest"
	"github.com/pfin/pfin/quant/calendar"
)

func TestConformance(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		a := newAccount(t, db)
		file := "date,open,close"
		for _, day := range calendar.Sessions(monday, monday.AddDays(14)) {
			file += fmt.Sprintf("|%s,100,100", day)
		}
		a.prices(market.Raw, false, file)
		brokertest.Run(t, a.Simulator, monday, a.play)
	})
}
