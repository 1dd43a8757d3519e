package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

var (
	//go:embed web/page.html
	pageHTML string
	//go:embed web/page.css
	pageCSS string
	//go:embed web/page.js
	pageJS string
)

// The types below are those of web/page.js.

type webData struct {
	// Start is the view that the page opens with: graph or matrix.
	Start    string        `json:"start"`
	Setting  string        `json:"setting"`
	Legend   []string      `json:"legend"`
	Clusters []webCluster  `json:"clusters"`
	Packages []*webPackage `json:"packages"`
}

type webCluster struct {
	Minor     string `json:"minor"`
	Name      string `json:"name"`
	Unchecked string `json:"unchecked"`
}

type webPackage struct {
	Name     string        `json:"name"`
	Channels []*webChannel `json:"channels"`
}

type webChannel struct {
	Name    string `json:"name"`
	Default bool   `json:"default"`
	// On has, for each cluster, the index of its view, or -1 if its catalog lacks the channel.
	On    []int     `json:"on"`
	Views []webView `json:"views"`
	Heads []string  `json:"heads"`
}

type webView struct {
	Picture picture.Picture `json:"picture"`
	// Bundles is in the order of the picture's boxes.
	Bundles []webBundle    `json:"bundles"`
	Notes   []picture.Line `json:"notes"`
}

type webBundle struct {
	Name     string   `json:"name"`
	Version  string   `json:"version"`
	Next     int      `json:"next"`
	Requires []string `json:"requires,omitempty"`
	Reasons  []string `json:"reasons,omitempty"`
	// End says why a path ends here.
	End      string      `json:"end,omitzero"`
	Stock    string      `json:"stock,omitzero"`
	Switches []webSwitch `json:"switches,omitempty"`
}

type webSwitch struct {
	Channel string `json:"channel"`
	Outcome string `json:"outcome"`
}

// Web gathers the graphs of a page, one for each cluster of a matrix.
type Web struct {
	data     webData
	packages map[[2]string]*webPackage
	channels map[[3]string]*webChannel
}

// NewWeb starts a page that opens with the matrix, or else with a graph.
func NewWeb(m *graph.Matrix, matrixFirst bool) *Web {
	w := &Web{packages: map[[2]string]*webPackage{}, channels: map[[3]string]*webChannel{}}
	w.data = webData{Start: "graph", Setting: strings.TrimLeft(setting(nil, m.Stock, m.V1), ", "), Legend: []string{matrixLegend, matrixLegendMore}}
	if matrixFirst {
		w.data.Start = "matrix"
	}
	several := slices.ContainsFunc(m.Rows, func(r *graph.Row) bool { return r.Catalog != m.Rows[0].Catalog })
	for _, r := range m.Rows {
		key := [2]string{r.Catalog, r.Package}
		if w.packages[key] == nil {
			w.packages[key] = &webPackage{Name: Plain(phrase.If(several, r.Catalog+":") + r.Package)}
			w.data.Packages = append(w.data.Packages, w.packages[key])
		}
		c := &webChannel{Name: Plain(r.Channel), Default: r.Default, On: slices.Repeat([]int{-1}, len(r.Cells)),
			Heads: group.Map(r.Cells, func(c graph.Cell) string { return Plain(cellText(c, false)) })}
		w.packages[key].Channels, w.channels[[3]string{r.Catalog, r.Package, r.Channel}] = append(w.packages[key].Channels, c), c
	}
	return w
}

// Add takes the graph of the next cluster. Clusters on which a channel looks the same share its view.
func (w *Web) Add(g *graph.Graph) {
	column := len(w.data.Clusters)
	unchecked := phrase.If(len(g.Unchecked) > 0, "Not checked: "+strings.Join(g.Unchecked, "; ")+".")
	w.data.Clusters = append(w.data.Clusters, webCluster{g.Cluster.Minor(), g.Cluster.String(), Plain(unchecked)})
	for _, pkg := range g.Packages {
		for _, c := range pkg.Channels {
			view, to := viewOf(g, pkg, c), w.channels[[3]string{pkg.Catalog, pkg.Source.Name, c.Source.Name}]
			if n := len(to.Views); n == 0 || !reflect.DeepEqual(to.Views[n-1], view) {
				to.Views = append(to.Views, view)
			}
			to.On[column] = len(to.Views) - 1
		}
	}
}

func viewOf(g *graph.Graph, pkg *graph.Package, c *graph.Channel) webView {
	if pkg.Source.Broken() {
		return webView{Notes: pictureLines(brokenNotes(g, pkg))}
	}
	p, nodes := pictureOf(g, c)
	view, wayOut, index := webView{Picture: p, Notes: pictureLines(channelNotes(g, pkg, c))}, waysOut(c), map[*graph.Node]int{nil: -1}
	for i, n := range nodes {
		index[n] = i
	}
	for _, n := range nodes {
		b := webBundle{Name: Plain(n.Entry.Name), Version: Plain(version(n)), Next: index[n.Next.To],
			Requires: group.Map(requirements(n.Entry.Bundle), Plain), Reasons: group.Map(foldReasons(n.Reasons), Plain)}
		switch {
		case n.Next.To != nil:
		case n == c.Head.To:
			b.End = "That is the head on this cluster."
		case n.Stranded:
			b.End = Plain("There is no way forward: " + whyStranded(g, wayOut[n.Entry]) + ".")
		default:
			b.End = "An installation stays there."
		}
		if outcome := stockOutcome(n.StockNext, n.Next, g.V1); outcome != "" {
			b.Stock = Plain("Stock OLM would " + phrase.If(n.StockNext.To == nil, "not ") + "move it" + phrase.If(n.StockNext.To != nil, " to "+version(n.StockNext.To)) + outcome + ".")
		}
		for _, e := range n.Exits {
			outcome := "→ " + e.To.Bundle.VersionString() + phrase.If(!e.Open, ", which cannot be installed")
			b.Switches = append(b.Switches, webSwitch{Plain(e.Channel), Plain(outcome)})
		}
		view.Bundles = append(view.Bundles, b)
	}
	return view
}

func requirements(b *catalog.Bundle) []string {
	var all []string
	if csv := b.CSV; csv != nil {
		if csv.MinKubeVersion != "" {
			all = append(all, "Kubernetes "+csv.MinKubeVersion+" or later")
		}
		all = append(all, group.Map(csv.NativeAPIs, func(api catalog.API) string { return "the native API " + api.String() })...)
	}
	for _, p := range b.MaxOpenShiftVersion {
		all = append(all, "at most OpenShift "+strings.Trim(string(p.Value), `"`))
	}
	return append(all, group.Map(b.Requirements, (*catalog.Requirement).String)...)
}

// Write writes the page. Its policy lets it run only its own script, and reach nothing.
func (w *Web) Write(out *bytes.Buffer) {
	for _, p := range w.data.Packages {
		p.Channels = slices.DeleteFunc(p.Channels, func(c *webChannel) bool { return len(c.Views) == 0 })
	}
	w.data.Packages = slices.DeleteFunc(w.data.Packages, func(p *webPackage) bool { return len(p.Channels) == 0 })
	data, _ := json.Marshal(w.data, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true)) // Plain structs always marshal.
	var sheet picture.Sheet
	var legend bytes.Buffer
	addLegend(&sheet, "from the chosen one", false)
	sheet.Write(&legend, "Legend")
	script := strings.ReplaceAll(pageJS, "\r\n", "\n") // A browser hashes it so.
	digest := sha256.Sum256([]byte(script))
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'", base64.StdEncoding.EncodeToString(digest[:]))
	_, _ = strings.NewReplacer("{{policy}}", policy, "{{style}}", pageCSS, "{{legend}}", legend.String(), "{{data}}", string(data), "{{script}}", script).WriteString(out, pageHTML)
}
