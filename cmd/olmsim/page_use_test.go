package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/olmsim/olmsim/catalog/fbctest"
)

// openSeries shows the page of one catalog for each Kubernetes minor from 1.30 on.
func (b browser) openSeries(fragment string, specs ...string) {
	b.Helper()
	dir := b.TempDir()
	for i, spec := range specs {
		write(b, filepath.Join(dir, fmt.Sprintf("1.%d.json", 30+i)), fbctest.JSON(spec))
	}
	b.open("html", fragment, "graph", "c="+filepath.Join(dir, "{version}.json"), "--kube", fmt.Sprintf("1.30..1.%d", 29+len(specs)))
}

func TestPageOnAPhone(t *testing.T) {
	scenario := pageScenarios(t)

	scenario("a tap on a result while the details are open", "package=dock&channel=v3.11", func(b browser) {
		b.phone()
		b.tap(box("dock.v3.11.1"))
		b.expect(texts("aside h2"), "dock.v3.11.1")
		b.tap("#search")
		b.expect("document.activeElement.id", "search")
		b.do(chromedp.KeyEvent("new 1.0"))
		b.tap("nav a")
		b.expect(texts("aside h2"), "new.v1.0.0")
		b.tap("#close")
		b.expect(texts("aside"), "")
	})

	scenario("the best result is in view", "package=torn", func(b browser) {
		b.phone()
		b.run("packages.scrollTo(0, 9999)")
		b.search("1.0")
		b.expect("packages.scrollTop +"+inView("nav a")+".toString()", "0true")
	})

	scenario("the list stays while the focus moves", "package=dock&bundle=dock.v3.9.0", func(b browser) {
		b.phone()
		for _, text := range []string{"", "long"} {
			b.search(text)
			for range 4 { // The slider, the filter and the channel come first.
				b.do(chromedp.KeyEvent(kb.Tab))
				b.expect("packages.checkVisibility()", "true")
			}
			b.expect(`document.activeElement.closest("nav") !== null &&`+inView("nav a:focus"), "true")
		}
	})

	scenario("the legend and the notes wrap", "package=long", func(b browser) {
		b.phone()
		b.expect(`[...new Set([...document.querySelectorAll("#legend .key")].map(e => getComputedStyle(e).fontSize))]`, "12px")
		b.expect(`Math.min(...[...document.querySelectorAll("#legend .box")].map(e => e.getBoundingClientRect().height))`, "22")
		b.expect("main.scrollWidth <= main.clientWidth", "true")
	})
}

func TestPageSearch(t *testing.T) {
	scenario := pageScenarios(t)

	scenario("words for a package, a channel and a version", "", func(b browser) {
		quay := writeCatalog(b.T, "c.json", "project-quay/stable-3.16: 3.16.0\nproject-quay/stable-3.15: 3.15.0 3.15.1\nother/fast: 3.15.0")
		b.open("html", "", "graph", quay)
		for text, want := range map[string]string{
			"project-quay 3.15.0": "project-quay.v3.15.0",
			"v3.15.0 Quay":        "project-quay.v3.15.0",
			"quay 3.15":           "project-quay / stable-3.15|project-quay.v3.15.1|project-quay.v3.15.0",
			"stable-3.15":         "project-quay / stable-3.15",
			"project quay":        "project-quay",
			"other/fast":          "other / fast",
			"fast 3.15.0":         "other.v3.15.0",
			"quay fast":           "",
		} {
			b.search(text)
			b.expect(texts(listNames), want)
		}
		b.search("stable-3.15" + kb.Enter)
		b.expect(texts("#title")+`.split(" on ")[0]`, "project-quay / stable-3.15")
	})

	scenario("every cluster counts", "", func(b browser) {
		b.openSeries("view=matrix&search=a.v1.0.0", "a/old: 1.0.0\nb/s: 1.0.0", "a/new: 2.0.0\nb/s: 1.0.0")
		b.expect(texts("tbody th"), "a / old*")
		b.run(`location.hash = "view=matrix&cluster=1.30&search=new"`)
		b.expect(texts("tbody th"), "a / new*")
		b.run(`location.hash = "search=a+1.0"`)
		b.expect(texts(listNames), "a.v1.0.0 on 1.30")
		b.do(click("nav a"))
		b.expect(texts("#title, aside h2"), "a / old on Kubernetes 1.30|a.v1.0.0")
	})
}

func TestPageDetails(t *testing.T) {
	scenario := pageScenarios(t)
	const answers = "#furthest > p:first-of-type, #path, #staying .faint"

	scenario("an upgrade that stock OLM never offers", "", func(b browser) {
		skipping := writeCatalog(b.T, "c.json", `a/s: 1.0.0 1.1.0 2.0.0
a/t: 1.1.0 2.0.0
a/s 2.0.0: skips 1.0.0
a/t 1.1.0: skips 1.0.0
a/t 2.0.0: skips 1.0.0
a 2.0.0: kube 1.30.0`)
		const never = "1.1.0, which would fit this cluster, but stock OLM never offers it"
		b.open("html", "channel=s&bundle=a.v1.0.0", "graph", skipping, "--kube", "1.29")
		b.expect(texts(answers), "From here no other release can be reached, in any channel.|1.0.0|It gets no further. An edge leads to "+never+".")
		b.expect(texts("aside .exit"), "t → "+never)
		b.expect(`document.querySelectorAll("#route .wire").length`, "0")

		b.open("html", "channel=s&bundle=a.v1.0.0", "graph", skipping, "--kube", "1.29", "--stock")
		b.expect(texts(answers), "From here no other release can be reached, in any channel.|1.0.0|It gets no further. An edge leads to 2.0.0, which cannot run.")
	})

	scenario("a path that a dependency ends", "", func(b browser) {
		needy := writeCatalog(b.T, "c.json", "a/s: 1.0.0 2.0.0 3.0.0\na 2.0.0 3.0.0: needs b >=1.0.0\nb/s: 1.0.0 2.0.0\nb 2.0.0: kube 1.30.0")
		b.open("html", "package=a&bundle=a.v1.0.0", "graph", needy, "--kube", "1.29")
		b.expect(texts(answers), "From here the furthest release is 2.0.0, with no change of channel.|1.0.0 → 2.0.0|"+
			"From 2.0.0 on, OLM offers an upgrade only together with b.v2.0.0, which cannot run.")
	})

	scenario("a skipRange leads out of each release that it holds", "", func(b browser) {
		ranged := writeCatalog(b.T, "c.json", "a/s: "+series("1.0.", 6)+"\na/t: 2.0.0\na/t 2.0.0: range >1.0.0 <1.0.5 !1.0.3")
		b.open("html", "channel=s", "graph", ranged)
		for patch, want := range []string{"", "t → 2.0.0", "t → 2.0.0", "", "t → 2.0.0", ""} {
			name := fmt.Sprint("a.v1.0.", patch)
			b.do(click(box(name)))
			b.expect(texts("aside h2")+"+"+texts("aside .exit"), name+want)
		}
	})

	scenario("Esc closes them wherever the focus is", "package=dock&search=dock", func(b browser) {
		for _, place := range []string{"#search", "#cluster", "#channel", "#to-graph", "nav a", "#title", "#findings summary", "#close", ".chosen"} {
			b.do(click(box("dock.v3.11.1")))
			b.expect(texts("aside h2"), "dock.v3.11.1")
			b.do(chromedp.Focus(chromedp.CSS(place)), chromedp.KeyEvent(kb.Escape))
			b.expect(texts("aside")+"+ search.value + (document.activeElement === document.body)", "dockfalse")
		}
		b.do(click(box("dock.v3.11.1")))
		b.run("document.activeElement.blur()")
		b.do(chromedp.KeyEvent(kb.Escape))
		b.expect(texts("aside"), "")
	})
}

func TestPageFindings(t *testing.T) {
	scenario := pageScenarios(t)

	scenario("what drops out of the next catalog", "", func(b browser) {
		b.openSeries("", "a/s: 1.0.0\na/t: 2.0.0\nb/s: 1.0.0\nc/s: 1.0.0", "a/s: 1.0.0\nc/s: 1.0.0")
		b.expect(texts("nav a:has(.error) .name"), "a|b")
		b.expect(texts("#title, #problems li"), "Problems on Kubernetes 1.31: 2 of 3 packages|✖ a: next-catalog-gap|✖ b: next-catalog-gap")
		b.do(click(`nav a[href$="=b"]`))
		b.expect(texts("#notes p, #findings strong"), "This package is not in the catalog for Kubernetes 1.31.|error: next-catalog-gap")
		b.do(click("#to-matrix"))
		b.expect(texts("tbody tr:has(td:last-child .error) th"), "a / t|b / s*")
	})

	scenario("what is not listed is counted", "", func(b browser) {
		dir := b.TempDir()
		write(b, filepath.Join(dir, "c.json"), fbctest.JSON("a/s: 1.0.0 2.0.0\na 1.0.0 2.0.0: kube 1.30.0\nb/s: 1.0.0\nb 1.0.0: kube 1.30.0"))
		write(b, filepath.Join(dir, ".olmsim.yaml"), "apiVersion: olmsim/v1\nkind: CheckConfig\nsuppress: [{rule: min-kube-version, package: b, reason: Known.}]")
		b.Chdir(dir)
		const lesser, suppressed = "Not listed: 1 lesser finding. See olmsim check --verbose.", "Suppressed: 1 finding."
		b.open("html", "", "graph", "c.json", "--kube", "1.29")
		b.expect(texts("#problems .unlisted"), lesser+" "+suppressed)
		b.do(click(`nav a[href$="=a"]`))
		b.expect(texts("#findings .unlisted"), lesser)
		b.do(click(`nav a[href$="=b"]`))
		b.expect(texts("#findings strong, #findings .unlisted"), suppressed)
	})

	scenario("a link stays in the channel", "", func(b browser) {
		two := writeCatalog(b.T, "c.json", "a/s: 1.0.0 2.0.0\na/t: 1.0.0 2.0.0\na/u: 1.0.0\na 2.0.0: kube 1.30.0")
		b.open("html", "", "graph", two, "--kube", "1.29")
		for _, channel := range []string{"s", "t"} {
			b.run(fmt.Sprintf(`location.hash = "channel=%s"`, channel))
			b.expect(texts("#title, aside h2"), "a / "+channel+" on Kubernetes 1.29")
			b.do(click("#findings .finding a"))
			b.expect(texts("#title, aside h2"), "a / "+channel+" on Kubernetes 1.29|a.v2.0.0")

			b.run(fmt.Sprintf(`location.hash = "in=%s&bundle=a.v1.0.0"`, channel))
			b.expect(texts("aside h2"), "a.v1.0.0")
			b.do(click("#findings .finding a"))
			b.expect(texts("aside h2, #staying h3"), "a.v2.0.0|If it stays in "+channel)
		}
		b.run(`location.hash = "channel=u"`)
		b.expect(texts("#other-findings")+`.endsWith(" about the rest of the package")`, "true")
	})

	scenario("what was not read", "", func(b browser) {
		dir := b.TempDir()
		lost := filepath.Join(b.TempDir(), "state.yaml")
		profile := fmt.Sprintf("apiVersion: olmsim/v1\nkind: ClusterProfile\nunread: [{file: %q, message: %q}]", lost, "passed over "+lost)
		b.open("html", "", "graph", writeCatalog(b.T, "c.json", "a/s: 1.0.0"), "--profile", write(b, filepath.Join(dir, "p.yaml"), profile))
		b.expect(texts("#unread p"), "Not read, or not in full:|passed over state.yaml")
	})

	scenario("files are named without the author's directories", "package=torn", func(b browser) {
		b.expect(texts("#notes p:nth-child(2), .finding .faint")+`.split("|").map(text => text.split(":")[0])`, "shop.json,shop.json")
	})
}

func TestPageHasNoAbsolutePath(t *testing.T) {
	home := filepath.Join(t.TempDir(), "the author's <home> & co")
	const torn = `{"schema":"olm.package","name":"torn","defaultChannel":"s"}`
	for _, file := range []string{"catalogs/v4.16/a.json", "catalogs/v4.17/a.json", "old/a.json"} {
		write(t, filepath.Join(home, "work", file), fbctest.JSON("a/s: 1.0.0 +2.0.0\nb/"+filepath.Base(filepath.Dir(file))+": 1.0.0")+torn)
	}
	work := filepath.Join(home, "work")
	for _, args := range [][]string{
		{work},
		{filepath.Join(work, "catalogs", "v{version}"), "--openshift", "4.16..4.17"},
		{"one=" + filepath.Join(work, "old", "a.json"), "two=" + filepath.Join(work, "catalogs", "v4.16") + "/"},
		{filepath.Join(work, "catalogs", "v4.16"), "--base", filepath.Join(work, "old")},
	} {
		page, errs, code := olmsim(t, append([]string{"graph", "-o", "html"}, args...)...)
		if code != 0 || !strings.Contains(page, "a.json:") || strings.Contains(page, `home\u003e`) || strings.Contains(page, t.Name()) {
			t.Errorf("%q: the page lacks a position, or has a directory above it: %s", args, errs)
		}
	}
}

// rangedCatalog has packages of ten minors, with a channel for each and one for all. Every entry has a skipRange to the start.
func rangedCatalog(t *testing.T, packages, patches int) string {
	var spec strings.Builder
	for p := range packages {
		channel := func(name string, versions []string) {
			fmt.Fprintf(&spec, "op%d/%s: %s\n", p, name, strings.Join(versions, " "))
			for _, version := range versions {
				fmt.Fprintf(&spec, "op%d/%s %s: range >=4.0.0 <%[3]s\n", p, name, version)
			}
		}
		var all []string
		for minor := range 10 {
			own := series(fmt.Sprintf("4.%d.", minor), patches)
			all = append(all, strings.Fields(own)...)
			channel(fmt.Sprint("stable-4.", minor), all[max(minor-1, 0)*patches:])
			fmt.Fprintf(&spec, "op%d %s: kube 1.%d.0\n", p, own, 22+minor)
		}
		channel("stable", all)
	}
	return writeCatalog(t, "ranged.json", spec.String())
}

func TestPageGrowsInStepWithSkipRanges(t *testing.T) {
	size := func(packages, patches int, flags ...string) int {
		page, errs, code := olmsim(t, append([]string{"graph", rangedCatalog(t, packages, patches), "-o", "html"}, flags...)...)
		if code != 0 {
			t.Fatal(errs)
		}
		return len(page)
	}
	if got := size(15, 5); got > 2e6 {
		t.Errorf("15 packages of 50 releases take %d bytes", got)
	}
	frame := size(1, 1, "--kube", "1.27")
	if few, many := size(1, 4, "--kube", "1.27")-frame, size(1, 31, "--kube", "1.27")-frame; many > 11*few {
		t.Errorf("30 more releases take %d bytes, and 300 take %d", few, many)
	}
}
