package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/graph"
)

// The types whose names start with web are described in web/src/data.js.

type webData struct {
	Start    string           `json:"start"`
	Setting  string           `json:"setting"`
	Empty    string           `json:"empty"`
	Legend   []string         `json:"legend"`
	Clusters []webCluster     `json:"clusters"`
	Packages []*webPackage    `json:"packages"`
	States   []jsontext.Value `json:"states"`
	Views    []jsontext.Value `json:"views"`
	Bundles  []jsontext.Value `json:"bundles"`
	Findings []jsontext.Value `json:"findings"`
}

type webCluster struct {
	Minor     string `json:"minor"`
	Name      string `json:"name"`
	Absent    string `json:"absent"`
	Unchecked string `json:"unchecked"`
	Findings  []int  `json:"findings"`
}

type webPackage struct {
	Name string   `json:"name"`
	On   []int    `json:"on"`
	Rows []webRow `json:"rows"`

	key packageKey
}

type packageKey struct{ catalog, name string }

type webRow struct {
	Channel string    `json:"channel"`
	Label   string    `json:"label"`
	Cells   []webCell `json:"cells"`
}

type webCell struct {
	Text    string `json:"text"`
	Differs bool   `json:"differs,omitzero"`
}

// A table holds each distinct value once. Most of a page is the same on several cluster versions.
type table[T any] struct {
	values []jsontext.Value
	places map[string]int
}

// add returns the index of a value.
func (t *table[T]) add(value T) int {
	text := pageJSON(value)
	place, known := t.places[string(text)]
	if !known {
		if t.places == nil {
			t.places = map[string]int{}
		}
		place = len(t.values)
		t.places[string(text)] = place
		t.values = append(t.values, text)
	}
	return place
}

// Web gathers the graphs of a page, one for each cluster of a matrix.
type Web struct {
	matrix      *graph.Matrix
	matrixFirst bool
	compared    bool

	clusters []webCluster
	packages map[packageKey]*webPackage
	// catalogs has their names in the order in which they were given.
	catalogs []string
	// shown has the channels that some graph has, by package.
	shown map[packageKey][]string

	states   table[webState]
	views    table[webView]
	bundles  table[webBundle]
	findings table[webFinding]
}

// NewWeb starts a page that opens with the matrix, or else with a graph.
func NewWeb(m *graph.Matrix, matrixFirst bool) *Web {
	return &Web{matrix: m, matrixFirst: matrixFirst, packages: map[packageKey]*webPackage{}, shown: map[packageKey][]string{}}
}

// Add takes the graph of the next cluster, and the findings of check with only their occurrences on that cluster.
func (w *Web) Add(g *graph.Graph, found []finding.Finding) {
	w.compared = g.Compared
	byPackage := map[string]findings{}
	for i, f := range found {
		byPackage[f.Package] = append(byPackage[f.Package], &found[i])
	}
	for _, pkg := range g.Packages {
		key := packageKey{pkg.Catalog, pkg.Source.Name}
		d := drawing{graph: g, pkg: pkg, findings: byPackage[key.name].inPackage(pkg.Source), width: webPictureWidth}
		w.packageOf(key).On[len(w.clusters)] = w.states.add(w.stateOf(d))
		for _, c := range pkg.ChannelsByVersion() {
			w.shown[key] = append(w.shown[key], c.Source.Name)
		}
	}

	cluster := webCluster{Minor: g.Cluster.Minor(), Name: cmp.Or(g.Cluster.String(), "any cluster"), Unchecked: Plain(notChecked(g))}
	cluster.Absent = "is not in the catalog for " + cluster.Name
	if g.Compared {
		cluster.Absent = "does not differ from the base on " + cluster.Name
	} else if g.From != "" {
		cluster.Absent = Plain("does not lie ahead of " + g.From + " on " + cluster.Name)
	}
	for _, pkg := range g.Packages {
		delete(byPackage, pkg.Source.Name)
	}
	for i, f := range found {
		if byPackage[f.Package] != nil { // It has no graph to stand beside.
			cluster.Findings = append(cluster.Findings, w.findings.add(webFindingOf(&found[i], nil)))
		}
	}
	w.clusters = append(w.clusters, cluster)
}

func (w *Web) packageOf(key packageKey) *webPackage {
	if w.packages[key] == nil {
		w.packages[key] = &webPackage{key: key, On: slices.Repeat([]int{-1}, len(w.matrix.Clusters))}
	}
	if !slices.Contains(w.catalogs, key.catalog) {
		w.catalogs = append(w.catalogs, key.catalog)
	}
	return w.packages[key]
}

func (w *Web) finish() webData {
	data := webData{
		Start:    "graph",
		Setting:  words(strings.TrimSpace(setting(nil, w.matrix.Stock, w.matrix.OLM)), phrase.If(w.compared, "what differs from the base")),
		Legend:   slices.Concat(matrixKeys, matrixKeysMore),
		Clusters: w.clusters,
		States:   w.states.values, Views: w.views.values, Bundles: w.bundles.values, Findings: w.findings.values,
	}
	if w.matrixFirst {
		data.Start = "matrix"
	}
	if len(w.packages) == 0 {
		data.Empty = unchanged
	}
	for _, r := range w.matrix.Rows {
		if key := (packageKey{r.Catalog, r.Package}); slices.Contains(w.shown[key], r.Channel) {
			w.packages[key].Rows = append(w.packages[key].Rows, webRowOf(r))
		}
	}
	for key, pkg := range w.packages {
		pkg.Name = Plain(phrase.If(len(w.catalogs) > 1, key.catalog+":") + key.name)
		// The table follows the order of the newest picture.
		order := group.Map(w.shown[key], Plain)
		slices.Reverse(order)
		slices.SortStableFunc(pkg.Rows, func(a, b webRow) int { return slices.Index(order, b.Channel) - slices.Index(order, a.Channel) })
		if len(pkg.Rows) == 0 {
			pkg.Rows = []webRow{noChannelRow(pkg)}
		}
		data.Packages = append(data.Packages, pkg)
	}
	slices.SortFunc(data.Packages, func(a, b *webPackage) int {
		byCatalog := slices.Index(w.catalogs, a.key.catalog) - slices.Index(w.catalogs, b.key.catalog)
		return cmp.Or(byCatalog, strings.Compare(a.key.name, b.key.name))
	})
	return data
}

func webRowOf(r *graph.Row) webRow {
	label, texts := rowTexts(r)
	row := webRow{Channel: Plain(r.Channel), Label: Plain(label)}
	for i, text := range texts {
		row.Cells = append(row.Cells, webCell{Text: Plain(text), Differs: i > 0 && text != texts[i-1]})
	}
	return row
}

func noChannelRow(pkg *webPackage) webRow {
	return webRow{Label: "(no channel)", Cells: group.Map(pkg.On, func(state int) webCell {
		if state < 0 {
			return webCell{Text: "-"}
		}
		return webCell{Text: excludedMark}
	})}
}

// troubleLines has each trouble once, the worst first.
func troubleLines(troubles []trouble) []picture.Line {
	labels := group.Map(troubles, func(t trouble) string { return t.label })
	troubles = group.Filter(troubles, func(t trouble) bool { return !slices.Contains(labels, sameAsRule[t.label]) })
	slices.SortStableFunc(troubles, func(a, b trouble) int { return cmp.Compare(b.severity, a.severity) })
	return pictureLines(group.Map(group.Distinct(troubles), trouble.note))
}
