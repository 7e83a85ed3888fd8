package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/pfin/pfin/internal/testenv"
	"github.com/pfin/pfin/internal/testenv/browsertest"
)

// tab is a tab of a real Chromium. A script error or a CSP violation fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func newTab(t *testing.T, flags ...chromedp.ExecAllocatorOption) *tab {
	var watcher sync.WaitGroup
	t.Cleanup(watcher.Wait)
	ctx := browsertest.Chromium(t, flags...)
	b := &tab{t, ctx}
	b.do(chromedp.EmulateViewport(1200, 800))
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for message, err := range messages {
			if err == nil && message.Source != "network" && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				t.Errorf("the page reported: %s", message.Text)
			}
		}
	})
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testenv.Must(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	testenv.Must(b.t, err)
	return value
}

func (b *tab) open(address string) { b.do(chromedp.Navigate(address)) }

// fill types into the named fields. Names and values alternate.
func (b *tab) fill(pairs ...string) {
	b.t.Helper()
	b.waits(`document.readyState === "complete"`) // until then, Chromium may renumber the nodes
	for i := 0; i < len(pairs); i += 2 {
		selector := "input[name=" + pairs[i] + "]"
		evaluate[string](b, fmt.Sprintf(`document.querySelector(%q).value = ""`, selector))
		b.do(chromedp.SendKeys(chromedp.CSS(selector), pairs[i+1]))
	}
}

// press clicks the last button or link with the text, which is a dialog's if one is open.
func (b *tab) press(text string) {
	b.t.Helper()
	b.sees(text)
	control := fmt.Sprintf(`[...document.querySelectorAll("button, a")].findLast((e) => e.innerText === %q && !e.closest("[inert]"))`, text)
	b.waits(control + " !== undefined")
	b.do(chromedp.Click(chromedp.JSPath(control)))
}

// sees waits until the page shows each text.
func (b *tab) sees(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		var shown string
		for deadline := time.Now().Add(30 * time.Second); !strings.Contains(shown, text); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				b.t.Fatalf("the page lacks %q:\n%s", text, shown)
			}
			shown, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.body.innerText`)) // it may be between two pages
		}
	}
}

// waits waits until an expression is true.
func (b *tab) waits(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !evaluate[bool](b, expression); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s", expression)
		}
	}
}

type screen struct {
	scheme string
	width  int64
}

func (b *tab) emulate(view screen) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(view.width, 800))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
	})
	testenv.Must(b.t, err)
}

// scripts turns the pages' scripts on or off.
func (b *tab) scripts(on bool) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !on})
	testenv.Must(b.t, err)
}

// fits checks that the page needs no sideways scrolling, on a phone too. It
// saves pictures in the folder that PFIN_TEST_SCREENSHOTS names, if set.
func (b *tab) fits(name string) {
	b.t.Helper()
	for _, view := range []screen{{"light", 375}, {"dark", 375}, {"dark", 1200}, {"light", 1200}} {
		b.emulate(view)
		if width := evaluate[int64](b, `document.documentElement.scrollWidth`); width > view.width {
			b.t.Errorf("%s is %d wide on a screen of %d", name, width, view.width)
		}
		if dir := os.Getenv("PFIN_TEST_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			testenv.Must(b.t, err)
			testenv.Must(b.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%s-%d.png", name, view.scheme, view.width)), picture, 0o600))
		}
	}
}
