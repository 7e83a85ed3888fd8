package drive

import (
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
)

// Page is a page as a browser without scripts gets it.
type Page struct {
	URL    *url.URL
	Status int
	Header http.Header
	HTML   string

	browser *http.Client
}

// Visit opens a page.
func Visit(browser *http.Client, address string) (Page, error) {
	response, err := browser.Get(address)
	if err != nil {
		return Page{}, err
	}
	defer response.Body.Close()
	return read(browser, response)
}

func read(browser *http.Client, response *http.Response) (Page, error) {
	body, err := io.ReadAll(response.Body)
	return Page{response.Request.URL, response.StatusCode, response.Header, string(body), browser}, err
}

// Find returns the first group of each match of a pattern.
func (p Page) Find(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.HTML, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// Submit sends the page's form, with its hidden fields and the given ones.
func (p Page) Submit(fields url.Values) (Page, error) {
	actions := p.Find(`<form method="post" action="([^"]+)"`)
	if len(actions) != 1 {
		return Page{}, fmt.Errorf("the page has no form: status %d, %q", p.Status, p.Find(`<p>([^<]+)`))
	}
	form := url.Values{}
	for _, name := range p.Find(`type="hidden" name="([^"]+)"`) {
		form[name] = p.Find(`type="hidden" name="` + name + `" value="([^"]*)"`)
	}
	maps.Copy(form, fields)
	response, err := p.browser.PostForm(p.URL.ResolveReference(&url.URL{Path: actions[0]}).String(), form)
	if err != nil {
		return Page{}, err
	}
	defer response.Body.Close()
	return read(p.browser, response)
}

// Problem returns what the page says is wrong, if anything.
func (p Page) Problem() string { return append(p.Find(`role="alert"><strong>([^<]+)`), "")[0] }

// Factors returns the TOTP seed and the recovery codes of an enrolment page.
func (p Page) Factors() (seed string, recoveryCodes []string) {
	return append(p.Find(`id="seed">([^<]+)`), "")[0], p.Find(`<li><code>([^<]+)`)
}
