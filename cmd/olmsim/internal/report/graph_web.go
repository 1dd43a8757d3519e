package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/graph"
)

// The types whose names start with web are described in web/src/data.js.

type webData struct {
	webTables
	Start       string         `json:"start"`
	Setting     string         `json:"setting"`
	Empty       string         `json:"empty"`
	Unread      []picture.Line `json:"unread"`
	Legend      []string       `json:"legend"`
	ChannelKeys []picture.Key  `json:"channelKeys"`
	PackageKeys []picture.Key  `json:"packageKeys"`
	Clusters    []webCluster   `json:"clusters"`
	Packages    []*webPackage  `json:"packages"`
}

type webCluster struct {
	Minor     string `json:"minor"`
	Name      string `json:"name"`
	Absent    string `json:"absent"`
	Unchecked string `json:"unchecked"`
	Findings  []int  `json:"findings"`
	Unlisted  string `json:"unlisted"`

	// graphless has, for each package, the findings that have no graph to stand beside.
	graphless [][]*finding.Finding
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

// Web gathers the graphs of a page, one for each cluster of a matrix.
type Web struct {
	matrix      *graph.Matrix
	matrixFirst bool
	compared    bool
	// narrowed is set where the options leave out packages that the check has seen.
	narrowed bool

	clusters []webCluster
	packages map[packageKey]*webPackage
	// catalogs has their names in the order in which they were given.
	catalogs []string
	// shown has the channels that some graph has, by package.
	shown map[packageKey][]string

	webTables
}

// NewWeb starts a page that opens with the matrix, or else with a graph.
func NewWeb(m *graph.Matrix, matrixFirst bool) *Web {
	return &Web{matrix: m, matrixFirst: matrixFirst, packages: map[packageKey]*webPackage{}, shown: map[packageKey][]string{}}
}

// Add takes the graph of the next cluster, and the findings of check with only their occurrences on that cluster.
func (w *Web) Add(g *graph.Graph, found []finding.Finding) {
	w.compared, w.narrowed = g.Compared, g.Channel != "" || g.From != ""
	all := make(findings, len(found))
	byPackage := map[string]findings{}
	for i, f := range found {
		all[i] = &found[i]
		byPackage[f.Package] = append(byPackage[f.Package], &found[i])
	}
	drawn := map[string]bool{}
	for _, pkg := range g.Packages {
		key := packageKey{pkg.Catalog, pkg.Source.Name}
		drawn[key.name] = true
		w.packageOf(key).On[len(w.clusters)] = w.States.add(w.stateOf(g, pkg, byPackage[key.name].inPackage(pkg.Source)))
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
	cluster.Unlisted = all.unlistedText()
	graphless := group.Filter(all, func(f *finding.Finding) bool { return !drawn[f.Package] })
	cluster.graphless = group.By(graphless, func(f *finding.Finding) string { return f.Package })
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

// placeGraphless gives a package its findings on the clusters that have no graph of it. Those about no
// package on the page go to their cluster.
func (w *Web) placeGraphless() {
	for i := range w.clusters {
		cluster := &w.clusters[i]
		for _, found := range cluster.graphless {
			placed := false
			for _, name := range w.catalogs {
				if pkg := w.packages[packageKey{name, found[0].Package}]; pkg != nil {
					state := w.findingsState(found, nil)
					state.Absent = true
					pkg.On[i], placed = w.States.add(state), true
				}
			}
			if !placed && !w.narrowed {
				cluster.Findings = append(cluster.Findings, group.Map(findings(found).listed(), w.addFinding)...)
			}
		}
	}
}

func (w *Web) finish() webData {
	keys := func(l legend) []picture.Key {
		l.page, l.compared = true, w.compared
		return slices.Concat(l.rows()...)
	}
	data := webData{
		Start:       "graph",
		Setting:     words(strings.TrimSpace(setting(nil, w.matrix.Stock, w.matrix.OLM)), phrase.If(w.compared, "what differs from the base")),
		Legend:      slices.Concat(matrixKeys, matrixKeysMore),
		ChannelKeys: keys(legend{channel: true, route: "if it stays in the channel"}),
		PackageKeys: keys(legend{wholePackage: true, route: "its route"}),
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
	w.placeGraphless()
	data.Clusters, data.webTables = w.clusters, w.webTables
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
