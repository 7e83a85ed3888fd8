package source

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/pfin/pfin/config"
	"github.com/pfin/pfin/market"
	"github.com/pfin/pfin/ops"
	"github.com/pfin/pfin/quant/calendar"
)

const maxReplyBytes = 64 << 20

// A redirect would carry the key to another host.
var httpClient = &http.Client{
	Timeout:       30 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// KeyRefused is a failure that only another key mends.
type KeyRefused struct {
	Cause *ops.Error
	// Doubtful marks a 403, which vendors also give for one listing that a good key's plan lacks.
	Doubtful bool
}

func (e KeyRefused) Error() string { return e.Cause.Error() }
func (e KeyRefused) Unwrap() error { return e.Cause }

// Limited is a request that a plan's limit keeps back for a while.
type Limited struct {
	Title string
	Wait  time.Duration
	// OnlyNew says that listings which have been fetched lately still can be.
	OnlyNew bool
}

func (e Limited) Error() string { return e.Unwrap().Error() }
func (e Limited) Unwrap() error {
	return ops.TooSoon(e.Wait, "the limit of requests to "+e.Title+" is reached")
}

// Reply is a vendor's answer. Its body may echo the key, so none of it belongs in an error.
type Reply struct {
	Status int
	Body   []byte

	vendor     Description
	retryAfter time.Duration
}

// Get asks the source's host for a path. It follows no redirect.
func (d Description) Get(ctx context.Context, path string, header http.Header) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.Host+path, nil)
	if err != nil {
		return Reply{}, d.noAnswer(err)
	}
	if header != nil {
		request.Header = header
	}
	request.Header.Set("User-Agent", "pfin/"+config.Version)
	response, err := httpClient.Do(request)
	if err != nil {
		return Reply{}, d.noAnswer(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return Reply{}, d.Malformed()
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return Reply{response.StatusCode, body, d, time.Duration(seconds) * time.Second}, nil
}

// noAnswer leaves the cause's text out, since it holds the address and so perhaps the key.
func (d Description) noAnswer(cause error) error {
	var timed interface{ Timeout() bool }
	if errors.As(cause, &timed) && timed.Timeout() {
		return ops.Errorf(ops.Unavailable, "%s did not answer in time", d.Title)
	}
	return ops.Errorf(ops.Unavailable, "%s could not be reached", d.Title)
}

// Malformed is the failure for an answer that cannot be read.
func (d Description) Malformed() error {
	return ops.Errorf(ops.Unavailable, "the answer from %s was cut short, or is not as its API describes", d.Title)
}

// Err gives a status its usual meaning. code is the listing that was asked for, if any.
func (r Reply) Err(code string) error {
	d := r.vendor
	switch {
	case r.Status == http.StatusOK:
		return nil
	case d.Key == OwnKey && (r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden):
		cause := ops.Invalid("key", "%s refused the key", d.Title).WithAdvice(ops.Run("pfin data source add " + d.Name).To("give another"))
		return KeyRefused{Cause: cause, Doubtful: r.Status == http.StatusForbidden}
	case r.Status == http.StatusTooManyRequests && r.retryAfter > 0:
		return Limited{Title: d.Title, Wait: r.retryAfter}
	case r.Status == http.StatusTooManyRequests:
		return Limited{Title: d.Title, Wait: time.Hour}
	case r.Status == http.StatusNotFound && code != "":
		return d.Unknown(code)
	}
	return ops.Errorf(ops.Unavailable, "%s answered %d (%s)", d.Title, r.Status, http.StatusText(r.Status))
}

// Unknown is the failure for a listing that the source lacks.
func (d Description) Unknown(code string) error {
	return ops.Errorf(ops.NotFound, "%s has no prices for %s", d.Title, code)
}

// Decode reads a JSON reply, after [Reply.Err].
func (r Reply) Decode(code string, out any) error {
	if err := r.Err(code); err != nil {
		return err
	}
	if json.Unmarshal(r.Body, out) != nil {
		return r.vendor.Malformed()
	}
	return nil
}

// NewBar returns a daily bar. A price of zero is missing.
func NewBar(day calendar.Date, open, high, low, closing, volume float64) market.Bar {
	return market.Bar{Unix: day.Time().Unix(), Open: open, High: high, Low: low, Close: closing, AdjClose: math.NaN(), Volume: volume}
}
