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

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/olmsim/olmsim/internal/shared"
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
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1400, 900),
		chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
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

// expect waits until an expression has a value.
func (b browser) expect(expression, want string) {
	b.Helper()
	var got string
	for range 200 {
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

func TestPageIsExploredByMouseAndKeys(t *testing.T) {
	b := startBrowser(t)
	b.open("html", "", "graph", example, "--kube", "1.18..1.21")
	b.expect(texts("nav a"), "app|db|testoperatora")
	b.do(chromedp.KeyEvent("/"+kb.Backspace), chromedp.KeyEvent("TESTop"))
	b.expect(texts("nav a"), "testoperatora")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.expect(texts("#title"), "testoperatora / stable on Kubernetes 1.21")
	b.expect(texts("#picture .head .label"), "● 1.0.0")

	b.do(click(`[data-name="testoperatora.v0.8.0"] .box`))
	b.expect(texts("#path"), "0.8.0 → 0.9.0 → 1.0.0")
	b.do(chromedp.Focus(chromedp.CSS("#cluster")), chromedp.KeyEvent(kb.ArrowLeft+kb.ArrowLeft))
	b.expect(texts("#picture .head .label, #picture .excluded .label"), "✗ 1.0.0|● 0.9.0")
	b.expect(texts("#path"), "0.8.0 → 0.9.0")
	b.expect(texts("aside .warn"), "At 0.9.0: Stock OLM would move it to 1.0.0, which stays Pending.")

	b.do(chromedp.KeyEvent(kb.Tab+kb.Tab), chromedp.KeyEvent(kb.Home))
	b.expect(texts("aside li"), "needs Kubernetes 1.20.0, cluster is 1.19|Kubernetes 1.20.0 or later")
	b.expect("location.hash", "#search=TESTop&package=testoperatora&bundle=testoperatora.v1.0.0&cluster=1.19")
	b.do(chromedp.Reload())
	b.expect(texts("#title, aside h2"), "testoperatora / stable on Kubernetes 1.19|testoperatora.v1.0.0")

	b.open("html", "", "matrix", example)
	b.expect(`document.querySelectorAll("thead th").length`, "12")
	b.do(click("tbody tr:nth-child(2) td:last-child a"))
	b.do(click(`[data-name="app.v1.8.3"] .box`))
	b.expect(texts("aside li:has(a)"), "stable → 2.0.0")
	b.do(click("aside li a"))
	b.expect(`document.getElementById("channel").value`, "stable")

	b.open("html", "package=gone", "graph", example)
	b.expect(texts("#notes .bad")+".split('|')[0]", "The link names gone, which is not on this page.")
}

func TestCatalogTextStaysTextInABrowser(t *testing.T) {
	const name = `</script><img src=x onerror=\"console.log(1)\">'--> {{script}} ]]>|\n\u001b[2J\uffff`
	file := write(t, filepath.Join(t.TempDir(), "c.json"), strings.ReplaceAll(`{"schema":"olm.package","name":"a","defaultChannel":"NAME"}
{"schema":"olm.channel","package":"a","name":"NAME","entries":[{"name":"NAME"}]}
{"schema":"olm.bundle","package":"a","name":"NAME","image":"example.com/a","properties":[{"type":"olm.package","value":{"packageName":"a","version":"1.0.0"}},
  {"type":"olm.label.required","value":{"label":"NAME"}}]}
{"schema":"olm.deprecations","package":"a","entries":[{"reference":{"schema":"olm.package"},"message":"NAME"}]}`, "NAME", name))
	const shown = `</script><img src=x onerror="console.log(1)">'--> {{script}} ]]>|\n\x1b[2J`
	b := startBrowser(t)
	b.open("html", "", "graph", file)
	b.do(click(".bundle .box"))
	b.expect(texts("aside h2")+".slice(0, -1)", shown)
	b.do(click("#to-matrix"))
	b.expect(texts("tbody th:nth-child(2)")+".slice(0, -2)", shown)
	b.expect(`document.querySelectorAll("img, script").length`, "2")
	b.open("svg", "", "graph", file)
	b.expect(texts(".title")+".slice(4, 4 + "+fmt.Sprint(len(shown))+")", shown)
	b.expect(`document.querySelectorAll("img, script, parsererror").length`, "0")
}

// collisions counts the texts that run into another, into a wire, out of their box or off the sheet.
const collisions = `(() => {
	const sheet = document.documentElement.getBoundingClientRect(), rect = e => e.getBoundingClientRect();
	const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
	const all = [...document.querySelectorAll("text")], rects = all.map(rect), wires = [...document.querySelectorAll(".line")].map(rect);
	return all.filter((text, i) => rects[i].right > sheet.right || rects.some((other, j) => j < i && meet(other, rects[i])) ||
		wires.some(wire => meet(wire, rects[i])) || text.matches(".label") && rects[i].right > rect(text.previousSibling).right).length;
})()`

func TestCorpusIsDrawnWithoutOverlap(t *testing.T) {
	dir := shared.Path(t, "corpus/community/v4.18")
	b := startBrowser(t)
	b.open("svg", "", "graph", dir, "--kube", "1.24")
	b.expect(`document.querySelectorAll(".box").length > 700`, "true")
	b.expect(collisions, "0")
	if size := b.open("html", "package=infinispan", "graph", dir); size > 3e6 {
		t.Errorf("the page has %d bytes", size)
	}
	b.do(click(`[data-name="infinispan-operator.v2.5.0"] .box`))
	b.expect(texts("#path"), "2.5.0 → 2.5.14")
}

func TestReadmePictureIsCurrent(t *testing.T) {
	t.Chdir("../..")
	_, command, _ := strings.Cut(readDoc(t, "Makefile"), "picture:\n\tgo run ./cmd/olmsim ")
	command, _, _ = strings.Cut(command, ">")
	want, err := os.ReadFile("docs/example.svg")
	if got, _, _ := olmsim(t, strings.Fields(command)...); err != nil || got != string(want) {
		t.Error("docs/example.svg is out of date: run make picture")
	}
}
