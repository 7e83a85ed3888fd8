package calc

import (
	"github.com/pfin/pfin/api"
	"github.com/pfin/pfin/quant/calendar"
	"github.com/pfin/pfin/quant/performance"
)

// chartPoints returns the report's days that a chart needs.
func (r replayed) chartPoints(growth History, benchmark shadow) (points []api.ChartPoint) {
	paidIn := r.Start
	counted := 0
	for _, i := range r.chartDays(growth) {
		for _, day := range r.Days[counted+1 : i+1] {
			if !day.PaidIn.IsZero() || !day.PaidOut.IsZero() {
				paidIn = paidIn.Add(day.PaidIn).Sub(day.PaidOut)
			}
		}
		counted = i
		day := r.Days[i]
		point := api.ChartPoint{Day: day.Date, Equity: exactly(day.Value), PaidIn: exactly(paidIn)}
		if growth.Dates != nil {
			point.Return = new(returnBy(growth, day.Date))
		}
		if benchmark.values != nil {
			point.BenchmarkValue = new(cents(benchmark.values[i]))
			point.BenchmarkReturn = new(roundTo(benchmark.growth[i]-1, 6))
		}
		points = append(points, point)
	}
	return points
}

// chartDays returns the indexes of some of the days, with the peak and the trough of both the value and the return.
// The first day is taken apart from the rest: it is often empty, and would then hide the true trough.
func (r replayed) chartDays(growth History) []int {
	const most = 120
	rest := r.Days[1:]
	values := make([]float64, len(rest))
	returns := make([]float64, len(rest))
	for i, day := range rest {
		values[i] = day.Cents()
		returns[i] = returnBy(growth, day.Date)
	}
	picked := []int{0}
	for _, i := range performance.Outline(values, most-1, returns) {
		picked = append(picked, i+1)
	}
	return picked
}

// returnBy is 0 before the portfolio had any capital.
func returnBy(growth History, day calendar.Date) float64 {
	if growth.Dates == nil || day < growth.Dates[0] {
		return 0
	}
	level, _ := growth.closeOn(day)
	return roundTo(level-1, 6)
}
