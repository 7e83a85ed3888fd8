package api

import (
	"time"

	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

// PriceSource is a vendor that pfin can fetch prices from.
type PriceSource struct {
	Name         string    `json:"name"`
	On           bool      `json:"on"`
	Key          string    `json:"key" enum:"none,own,broker" doc:"own is typed when the source is added, and broker is that of a linked broker."`
	KeyPage      string    `json:"key_page,omitempty"`
	Learns       string    `json:"learns" doc:"What the vendor learns once the source is on."`
	Capabilities []string  `json:"capabilities"`
	Limits       []string  `json:"limits,omitempty" doc:"Those that pfin keeps to."`
	Problem      string    `json:"problem,omitempty"`
	RetryAt      time.Time `json:"retry_at,omitzero"`
}

// PriceSourceList is every source, on or off.
type PriceSourceList struct {
	Sources  []PriceSource `json:"sources"`
	NextSync time.Time     `json:"next_sync,omitzero"`
}

// SourceChoice names a source.
type SourceChoice struct {
	Name string `json:"name" min:"1" max:"40"`
}

// NewSource turns a source on.
type NewSource struct {
	SourceChoice
	Key  ops.Secret `json:"key,omitempty" max:"200"`
	Paid bool       `json:"paid,omitempty" doc:"The key is of a paid plan, so the free plan's limits do not apply."`
}

// StaleReason says why a symbol's prices are behind.
type StaleReason string

// The reasons.
const (
	// StaleFromFile is a series that only another file brings up to date, and StaleCanMove one that a source could.
	StaleFromFile StaleReason = "from_file"
	StaleCanMove  StaleReason = "can_move"
	// StaleNoSource is a symbol that none of the sources which are on deals in.
	StaleNoSource StaleReason = "no_source"
	StaleUnknown  StaleReason = "unknown_symbol"
	// StaleUnsure waits for the owner to choose a listing.
	StaleUnsure      StaleReason = "unsure_listing"
	StaleKeyRefused  StaleReason = "key_refused"
	StaleLocked      StaleReason = "locked"
	StaleLimit       StaleReason = "limit"
	StaleUnavailable StaleReason = "unavailable"
	// StaleDue comes with the next sync, and StaleNoNewBars had nothing newer at the last one.
	StaleDue       StaleReason = "due"
	StaleNoNewBars StaleReason = "no_new_bars"
)

// StalePrices is a symbol whose daily prices are behind or missing.
type StalePrices struct {
	Symbol     Symbol          `json:"symbol"`
	Last       calendar.Date   `json:"last,omitzero"`
	Reason     StaleReason     `json:"reason"`
	Message    string          `json:"message"`
	ExpectedAt time.Time       `json:"expected_at,omitzero" doc:"When it will be fetched, or tried again."`
	Choices    []SourceListing `json:"choices,omitempty"`
}

// SourceListing is one of a source's series.
type SourceListing struct {
	ID       string `json:"id" doc:"SOURCE:CODE."`
	Name     string `json:"name,omitempty"`
	ISIN     string `json:"isin,omitempty"`
	Currency string `json:"currency"`
}

// NoListing is the answer that keeps a symbol from being fetched.
const NoListing = "none"

// ListingChoice is the owner's word on where a symbol's prices come from.
type ListingChoice struct {
	Symbol   Symbol `json:"symbol"`
	Listing  string `json:"listing" min:"1" max:"80" doc:"SOURCE:CODE, or none to fetch nothing for it."`
	Currency string `json:"currency,omitempty" max:"3" doc:"The listing's, if it was not among the choices. GBX is pence."`
}

// The sources of prices. None is on until the owner adds it.
var (
	ListPriceSources = &ops.Op[None, PriceSourceList]{
		Name: "list_price_sources", Pack: PackAdmin, Effect: ops.Read,
		Description: "List the sources of prices, and which are on.",
	}
	AddPriceSource = &ops.Op[NewSource, PriceSource]{
		Name: "add_price_source", Pack: PackAdmin, Effect: ops.Control,
		Description: "Check and seal a source's key, and let the service fetch from it by itself. The vendor learns the symbols.",
	}
	RemovePriceSource = &ops.Op[SourceChoice, None]{
		Name: "remove_price_source", Pack: PackAdmin, Effect: ops.Write,
		Description: "Turn a source off and destroy its key. Its prices stay.",
	}
	ChooseListing = &ops.Op[ListingChoice, None]{
		Name: "choose_listing", Pack: PackAdmin, Effect: ops.Write,
		Description: "Say which listing a symbol is. The next sync replaces its series with that one's.",
	}
	WatchPrices = &ops.Op[SymbolChoice, None]{
		Name: "watch_prices", Pack: PackAdmin, Effect: ops.Write,
		Description: "Have the sources keep a symbol current from now on, though it is not held or traded.",
	}
)
