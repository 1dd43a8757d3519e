package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A browser fails its test on any console message, exception, or request for more than the page.
type browser struct {
	*testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on PATH")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1400, 900),
		chromedp.WSURLReadTimeout(3*time.Minute), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx)
	var lock sync.Mutex
	var complaints []string
	pages := 0
	err = chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, fmt.Sprintf("%s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
		case *runtime.EventConsoleAPICalled:
			complaints = append(complaints, "console."+string(e.Type))
		case *log.EventEntryAdded:
			complaints = append(complaints, e.Entry.Text)
		case *network.EventRequestWillBeSent:
			if strings.HasPrefix(e.Request.URL, "file:") && e.Type == network.ResourceTypeDocument {
				pages++
			} else if !strings.HasPrefix(e.Request.URL, "data:") {
				complaints = append(complaints, "a request for "+e.Request.URL)
			}
		}
	})
	t.Cleanup(func() {
		stop()
		cancel()
		lock.Lock()
		defer lock.Unlock()
		if len(complaints) > 0 || pages == 0 {
			t.Errorf("the browser reports %d pages, and %q", pages, complaints)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return browser{t, ctx}
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// open shows what olmsim prints, and returns its size.
func (b browser) open(format, fragment string, args ...string) int {
	b.Helper()
	out, errs, code := olmsim(b, append(args, "-o", format)...)
	if code != 0 {
		b.Fatal(errs)
	}
	page := url.URL{Scheme: "file", Path: filepath.ToSlash(write(b, filepath.Join(b.TempDir(), "page."+format), out))}
	b.do(chromedp.Navigate(page.String() + "#" + fragment))
	return len(out)
}

// expect waits until an expression has a value. The wait is long, so that a busy machine fails no test.
func (b browser) expect(expression, want string) {
	b.Helper()
	var got string
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		var err error
		if got, err = chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")); err != nil {
			b.Fatal(err)
		} else if got == want {
			return
		}
		time.Sleep(25 * time.Millisecond)
	}
	b.Fatalf("%s is %q, want %q", expression, got, want)
}

func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector)
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

const example = "../../scenarios/example"

// resize sets the size of the window.
func (b browser) resize(width, height int64, options ...chromedp.EmulateViewportOption) {
	b.Helper()
	b.do(chromedp.EmulateViewport(width, height, options...))
	b.expect("[innerWidth, innerHeight]", fmt.Sprintf("%d,%d", width, height))
}

// phone makes the window that of a phone, with a touch screen.
func (b browser) phone() {
	b.Helper()
	b.resize(390, 700, chromedp.EmulateMobile, chromedp.EmulateTouch)
}

// tap touches an element, which must be in view.
func (b browser) tap(selector string) {
	b.Helper()
	b.expect(inView(selector), "true")
	middle := fmt.Sprintf(`(r => ({x: r.x + Math.min(r.width / 2, 40), y: r.y + r.height / 2}))(document.querySelector(%q).getBoundingClientRect())`, selector)
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[input.TouchPoint](middle))
	if err != nil {
		b.Fatal(err)
	}
	for _, event := range []input.DispatchTouchEventParams{
		{Type: input.DispatchTouchEventTypeTouchStart, TouchPoints: []*input.TouchPoint{&at}},
		{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}},
	} {
		if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, event); err != nil {
			b.Fatal(err)
		}
	}
}

// prefer sets the colour scheme that the reader prefers.
func (b browser) prefer(scheme string) {
	b.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.Fatal(err)
	}
}

// run runs a statement in the page.
func (b browser) run(statement string) {
	b.Helper()
	b.expect("(() => {"+statement+"; return true})()", "true")
}

// inView is an expression that is true if the middle of an element can be seen, with nothing over it.
func inView(selector string) string {
	return fmt.Sprintf(`(e => {
		const r = e.getBoundingClientRect(), top = document.elementFromPoint(r.x + Math.min(r.width / 2, 40), r.y + r.height / 2);
		return (e.closest(".bundle") ?? e).contains(top);
	})(document.querySelector(%q))`, selector)
}

// accessible runs axe-core on the page as it is now.
func (b browser) accessible() {
	b.Helper()
	script, err := os.ReadFile(os.Getenv("AXE_SCRIPT"))
	if err != nil {
		b.Skip("needs AXE_SCRIPT to name axe.min.js, which .ci/web installs")
	}
	b.run(`if (!window.axe) {` + string(script) + "\n}")
	b.run(`window.violations = undefined;
		axe.run().then(r => window.violations = r.violations.map(v => v.impact + " " + v.id + " " + v.nodes[0].html).join("; "))`)
	b.expect("window.violations", "")
}
