package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/internal/shared"
)

const (
	chosenBox = "#picture .chosen .box"
	listNames = "nav .name"
	focused   = "(document.activeElement.dataset.name ?? document.activeElement.textContent)"
)

func box(name string) string { return fmt.Sprintf("[data-name=%q] .box", name) }

func writeCatalog(t *testing.T, name, spec string) string {
	return write(t, filepath.Join(t.TempDir(), name), fbctest.JSON(spec))
}

// series gives "1.0.0 1.0.1 ..." for the prefix "1.0.".
func series(prefix string, count int) string {
	var versions []string
	for patch := range count {
		versions = append(versions, fmt.Sprint(prefix, patch))
	}
	return strings.Join(versions, " ")
}

// shop has a package with last exits, one with long channels, one that needs a new cluster, and one that is broken.
func shop(t *testing.T) string {
	spec := fmt.Sprintf(`dock/v3.11: 3.11.0 3.11.1
dock/v3.9: %s
dock/v3.10: 3.10.0 3.10.1 3.10.2
dock/v3.10 3.10.0: replaces 3.9.2
dock/v3.11 3.11.0: replaces 3.10.1
a-long/s: %s
long/s: %[2]s
long/s 1.0.59: skips %s
new/s: 1.0.0 2.0.0
new 2.0.0: kube 1.30.0
`, series("3.9.", 9), series("1.0.", 60), series("0.9.", 12))
	return write(t, filepath.Join(t.TempDir(), "shop.json"), fbctest.JSON(spec)+`{"schema":"olm.package","name":"torn","defaultChannel":"s"}`)
}

// pageScenarios returns a function that runs steps on the page of the shop, opened at a fragment.
func pageScenarios(t *testing.T) func(name, fragment string, steps func(b browser)) {
	first, catalog := startBrowser(t), shop(t)
	return func(name, fragment string, steps func(b browser)) {
		t.Run(name, func(t *testing.T) {
			b := first
			b.T = t
			b.resize(1280, 700)
			b.open("html", fragment, "graph", catalog, "--kube", "1.20..1.34")
			steps(b)
		})
	}
}

// search types a text in the place of what the search box has.
func (b browser) search(text string) {
	b.Helper()
	b.run("search.select()")
	b.do(chromedp.KeyEvent(text))
}

func TestPage(t *testing.T) {
	scenario := pageScenarios(t)

	scenario("opens on what is wrong", "", func(b browser) {
		b.expect(texts("#title, #problems a"), "Problems on Kubernetes 1.34: 2 of 5 packages|torn|dock")
		b.do(click("#only-problems"))
		b.expect(texts(listNames), "dock|torn")
		b.do(chromedp.Focus(chromedp.CSS("#cluster")), chromedp.KeyEvent(strings.Repeat(kb.ArrowLeft, 5)))
		b.expect(texts("nav a:has(.error) .name"), "new|torn")
		b.do(click("#problems a"), click(box("new.v2.0.0")))
		b.expect(texts("#channel option"), "s (default) ✖ error")
		b.expect(texts("#picture .chosen .notes div")+`.includes("⚑ error: min-kube-version")`, "true")
		b.expect(texts("aside .finding strong")+`.includes("error: min-kube-version")`, "true")
		b.do(click(box("new.v1.0.0")))
		b.expect(texts("#path, #staying .warn"), "1.0.0|At 1.0.0: Stock OLM would move it to 2.0.0, which stays Pending.")
		b.do(click("nav a:last-child"))
		b.expect(texts("#notes > .bad"), "torn is broken, and OLM would not get to see it:")
	})

	scenario("routes", "package=dock", func(b browser) {
		b.expect(texts(".heading .title"), "v3.9|v3.10|v3.11")
		b.do(click("#findings summary"))
		b.expect(texts("#findings [open] p")+`.includes("from v3.9 at 3.9.2 to v3.10")`, "true")
		b.expect(texts("#picture .exit .label, #picture .fold .label"), "⋮ 5 more|○ 3.9.2 ↗|○ 3.10.1 ↗")
		b.do(click(box("dock.v3.9.0")))
		b.expect(texts("#furthest > p:first-of-type"), "From here the furthest release is 3.11.1, with 2 changes of channel.")
		b.expect(`document.querySelectorAll("#route .wire").length`, "6")
		b.do(click("#picture .fold .box"), click(box("dock.v3.9.2")), click("aside .exit a"))
		b.expect(texts("#title, aside h2, #path"), "dock / v3.10 on Kubernetes 1.34|dock.v3.10.0|3.10.0 → 3.10.1 → 3.10.2")
		b.expect(texts("#furthest li"), "At 3.10.1 and no later, change to v3.11, which moves it to 3.11.0. Otherwise it ends at 3.10.2.")
		b.do(chromedp.KeyEvent(kb.ArrowUp), chromedp.Focus(chromedp.CSS("#channel")), chromedp.KeyEvent(kb.ArrowDown))
		b.expect(texts("#title, aside h2"), "dock / v3.11 on Kubernetes 1.34|dock.v3.11.0")
	})

	scenario("a route that a dependency ends", "", func(b browser) {
		needy := writeCatalog(t, "needy.json", `a/s: 1.0.0 2.0.0 3.0.0
a/t: 1.0.0
a 2.0.0: needs b >=1.0.0
a 3.0.0: needs b >=1.0.0
b/s: 1.0.0 2.0.0
b 2.0.0: kube 1.30.0`)
		b.open("html", "package=a&bundle=a.v1.0.0", "graph", needy, "--kube", "1.29")
		b.expect(texts("#furthest .warn")+`.includes("only together with b.v2.0.0")`, "true")
		b.expect(`document.querySelectorAll("#route .wire").length`, "1")
	})

	scenario("history and scroll position", "package=dock", func(b browser) {
		b.do(click(`nav a[href$="=long"]`), click(box("long.v1.0.1")), click(box("long.v1.0.58")))
		b.expect(inView(box("long.v1.0.1")), "false")
		b.run("history.back()")
		b.expect(texts("aside h2"), "long.v1.0.1")
		b.expect(inView(chosenBox), "true")
		b.do(chromedp.Reload())
		b.expect(inView(chosenBox)+"&&"+inView("aside h2"), "true")
		b.expect(inView("#title"), "false")
		b.run("history.back()")
		b.expect(focused+"+"+inView("#title"), "long / s on Kubernetes 1.34true")
		b.do(click(box("long.v1.0.1")), click(`nav a[href$="=a-long"]`))
		b.expect(texts("#title"), "a-long / s on Kubernetes 1.34")
		b.expect(inView("#title"), "true")
	})

	scenario("narrow windows", "package=long", func(b browser) {
		for _, width := range []int64{390, 940} {
			b.resize(width, 700)
			b.do(click(box("long.v1.0.59")))
			for patch := 58; patch > 42; patch-- {
				b.do(chromedp.KeyEvent(kb.ArrowDown))
				b.expect(focused+"+"+inView(chosenBox), fmt.Sprintf("long.v1.0.%dtrue", patch))
			}
			b.expect("document.documentElement.scrollWidth", fmt.Sprint(width))
			b.do(click("#close"))
			b.expect(texts("aside")+"+"+focused, "long.v1.0.43")
		}
	})

	scenario("a wide package opens at its newest channel", "", func(b browser) {
		b.resize(340, 700)
		b.do(click(`#problems a[href$="=dock"]`))
		b.expect(texts("#title"), "dock on Kubernetes 1.34")
		b.expect("main.scrollLeft > 0 &&"+inView(box("dock.v3.11.1"))+"&&"+inView("#title"), "true")
	})

	scenario("long texts", "package=long&bundle=long.v1.0.59", func(b browser) {
		b.expect("main.scrollWidth <= main.clientWidth", "true")
		b.expect(texts("aside li")+`.match(/0\.9\.\d+/g).length`, "12")
	})

	scenario("search and focus", "", func(b browser) {
		b.do(chromedp.KeyEvent("/"))
		b.expect("document.activeElement.id", "search")
		b.search("Long")
		b.expect(texts(listNames), "long|a-long")
		b.search("3.10.1")
		b.expect(texts(listNames), "dock.v3.10.1")
		b.do(chromedp.KeyEvent(kb.Enter))
		b.expect(focused, "dock.v3.10.1")
		b.do(chromedp.Focus(chromedp.CSS("aside .exit a")), chromedp.KeyEvent(kb.Enter))
		b.expect(focused, "dock.v3.11.0")
		b.search("new.v")
		b.expect(texts(listNames), "new.v2.0.0|new.v1.0.0")
		b.do(chromedp.Focus(chromedp.CSS("nav a")), chromedp.KeyEvent(kb.ArrowDown+kb.Enter))
		b.expect(focused, "new.v1.0.0")
	})

	scenario("table of heads", "view=matrix", func(b browser) {
		b.expect(texts("tbody .channel"), "s*|v3.9|v3.10|v3.11*|s*|s*|(no channel)")
		b.expect(`document.querySelectorAll('table a:not([tabindex="-1"])').length`, "1")
		b.expect(texts("#matrix-legend .differs"), "Bold and shaded")
		b.resize(700, 380)
		b.run("matrix.scrollTo(9999, 9999)")
		b.expect("matrix.scrollTop > 0 && matrix.scrollLeft > 0", "true")
		b.run("main.scrollTo(0, 9999); matrix.scrollTop = 40")
		b.expect(inView("thead th:last-child")+"&&"+inView("tbody tr:nth-child(3) th"), "true")
		b.resize(1280, 700)
		b.do(click("#only-differing"))
		b.expect(texts("tbody th"), "new / s*")
		b.do(chromedp.Focus(chromedp.CSS("table a")), chromedp.KeyEvent(kb.ArrowRight+kb.Enter))
		b.expect(focused, "new / s on Kubernetes 1.21")
		b.run("history.back()")
		b.expect(`document.activeElement.closest("td")?.cellIndex`, "2")
	})

	scenario("a link to what is not there", "package=gone", func(b browser) {
		b.expect(texts("#notes .bad"), "The link names gone, which is not on this page.")
	})

	scenario("a change", "", func(b browser) {
		before := writeCatalog(t, "old.json", "a/s: 1.0.0 1.1.0 1.2.0\nb/s: 1.0.0")
		after := writeCatalog(t, "new.json", "a/s: 1.0.0 1.2.0 2.0.0\nb/s: 1.0.0")
		b.open("html", "", "graph", after, "--base", before, "--kube", "1.30")
		b.expect(texts(listNames+", #picture .added .label, #picture .removed .label"), "a|+ ● 2.0.0|− ! 1.1.0 ⚑")
		b.do(click("#to-problems"))
		b.expect(texts("#changes a, #changes p"), "a|s gains 2.0.0; loses 1.1.0; differs for 1.0.0 and 1.2.0.")
		const ranged = "a/s: 1.0.0 1.1.0 1.2.0 2.0.0\na/s 2.0.0: range <2.0.0\na/s 1.2.0: range "
		narrow, wide := writeCatalog(t, "old.json", ranged+"1.1.0"), writeCatalog(t, "new.json", ranged+"<1.2.0")
		b.open("html", "", "graph", wide, "--base", narrow, "--kube", "1.30")
		b.expect(`[...document.querySelectorAll("#picture .skipRange")].map(e => e.className).sort()`, "wire skipRange,wire skipRange added")
		b.open("html", "", "graph", after, "--base", after, "--kube", "1.30")
		b.expect(texts("#title"), "The graph is the same as that of the base.")
	})

	scenario("a default channel for each catalog", "", func(b browser) {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "1.30.json"), fbctest.JSON("a/one: 1.0.0\na/two: 1.0.0 2.0.0"))
		write(t, filepath.Join(dir, "1.31.json"), fbctest.JSON("a/two: 1.0.0 2.0.0\na/one: 1.0.0"))
		b.open("html", "cluster=1.30", "graph", "c="+filepath.Join(dir, "{version}.json"), "--kube", "1.30..1.31")
		b.expect(texts("#channel option"), "All channels|one (default)|two")
		b.do(click("#to-matrix"))
		b.expect(texts("table a"), "1.0.0?*|1.0.0?|2.0.0?|2.0.0?*")
	})

	scenario("accessibility", "", func(b browser) {
		for _, scheme := range []string{"light", "dark"} {
			b.prefer(scheme)
			for _, view := range [][2]string{
				{"view=problems", "Problems"},
				{"package=dock&bundle=dock.v3.9.0", "dock"},
				{"package=new&cluster=1.29&bundle=new.v2.0.0", "new"},
				{"view=matrix", "Heads"},
			} {
				b.run(fmt.Sprintf("location.hash = %q", view[0]))
				b.expect(`document.title.split(" ")[0]`, view[1])
				b.accessible()
			}
		}
	})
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
	b.expect(texts("tbody .channel")+".slice(0, -2)", shown)
	b.expect(`document.querySelectorAll("img, script").length`, "2")
	b.open("svg", "", "graph", file)
	b.expect(texts(".title")+".slice(4, 4 + "+fmt.Sprint(len(shown))+")", shown)
	b.expect(`document.querySelectorAll("img, script, parsererror").length`, "0")
}

// collisions counts the texts that run into another, into a wire, out of their box or off the sheet.
const collisions = `(() => {
	const sheet = document.documentElement.getBoundingClientRect(), rect = e => e.getBoundingClientRect();
	const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
	const all = [...document.querySelectorAll("text")], rects = all.map(rect), wires = [...document.querySelectorAll(".wire:not(.crossing) .line")].map(rect);
	return all.filter((text, i) => rects[i].right > sheet.right || rects.some((other, j) => j < i && meet(other, rects[i])) ||
		wires.some(wire => meet(wire, rects[i])) || text.matches(".label") && rects[i].right > rect(text.previousSibling).right).length;
})()`

func TestCorpusIsDrawnWithoutOverlap(t *testing.T) {
	dir := shared.Path(t, "corpus/community/v4.18")
	b := startBrowser(t)
	b.open("svg", "", "graph", dir, "--kube", "1.24")
	b.expect(`document.querySelectorAll(".crossing").length > 15`, "true")
	b.expect(collisions, "0")
	b.open("svg", "", "graph", dir, "--kube", "1.24", "--edges")
	b.expect(`document.querySelectorAll(".box").length > 700`, "true")
	b.expect(collisions, "0")
	if size := b.open("html", "package=infinispan&channel=stable", "graph", dir); size > 1e6 {
		t.Errorf("the page has %d bytes", size)
	}
	b.do(click(`[data-name="infinispan-operator.v2.5.0"] .box`))
	b.expect(texts("#path"), "2.5.0 → 2.5.14")
}

func TestPicturesOfTheDocsAreCurrent(t *testing.T) {
	t.Chdir("../..")
	recipe := regexp.MustCompile(`go run ./cmd/olmsim (graph .*) > (docs/\w+\.svg)\.new`)
	pictures := recipe.FindAllStringSubmatch(readDoc(t, "Makefile"), -1)
	if len(pictures) == 0 {
		t.Fatal("the Makefile draws no picture")
	}
	for _, picture := range pictures {
		t.Run(picture[2], func(t *testing.T) {
			args := strings.Fields(picture[1])
			if name, isShared := strings.CutPrefix(args[1], "$(SHARED)/"); isShared {
				args[1] = shared.Path(t, name)
			}
			want, err := os.ReadFile(picture[2])
			if got, _, _ := olmsim(t, args...); err != nil || got != string(want) {
				t.Error("it is out of date: run make picture")
			}
		})
	}
}
