package ops

import "strings"

// consolePages has, for the commands that the console can stand in for, the page that does.
var consolePages = [...]struct{ command, page string }{
	{"pfin data ", "Prices"},
	{"pfin portfolio import", "Imports"},
	{"pfin portfolio link ", "Imports"},
	{"pfin portfolio undo ", "Imports"},
	{"pfin portfolio dismiss ", "Imports"},
	{"pfin portfolio remove ", "Imports"},
	{"pfin portfolio set ", "Imports"},
	{"pfin portfolio list", "Imports"},
	{"pfin portfolio classify ", "Portfolios, under Allocation"},
	{"pfin portfolio targets", "Portfolios, under Allocation"},
	{"pfin portfolio plans", "Plans"},
	{"pfin notify ", "Notices"},
	{"pfin audit list", "Activity"},
}

// page returns the console's page for the advice, or nothing if it takes a terminal.
func (a Advice) page() string {
	if a.Page != "" {
		return a.Page
	}
	for _, known := range consolePages {
		if strings.HasPrefix(a.Command, known.command) {
			return known.page
		}
	}
	return ""
}
