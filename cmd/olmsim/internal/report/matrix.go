package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/graph"
)

// The marks of a matrix, with their meanings.
var (
	matrixKeys     = []string{"↓ held back from the channel's head", "? nothing declared", "! stock OLM picks what cannot run"}
	matrixKeysMore = []string{"✗ nothing can be installed", "- not in that catalog", "* default channel"}

	matrixLegend, matrixLegendMore = strings.Join(matrixKeys, "   "), strings.Join(matrixKeysMore, "   ")
)

// supportLegend is empty for a matrix that no lifecycle bears on.
func supportLegend(m *graph.Matrix) string {
	known := slices.ContainsFunc(m.Rows, func(r *graph.Row) bool {
		return slices.ContainsFunc(r.Cells, func(c graph.Cell) bool { return c.Supported || c.Unsupported })
	})
	return phrase.If(known, "+ supported by its maker   † not supported by its maker")
}

// stockUnfit reports whether stock OLM gives a cell something that cannot run.
func stockUnfit(c graph.Cell) bool { return len(c.Stock.Unfit()) > 0 }

// cellText is the head and its marks. In words, they need no legend.
func cellText(c graph.Cell, inWords bool) string {
	text, none := "✗", "none"
	if !inCatalog(c) {
		text, none = "-", ""
	}
	if c.Head != nil {
		text = c.Head.VersionString()
	} else if inWords {
		text = none
	}
	var marks, words []string
	mark := func(applies bool, sign, word string) {
		if applies {
			marks, words = append(marks, sign), append(words, word)
		}
	}
	mark(c.HeldBack(), "↓", "held back")
	mark(c.Supported, "+", "supported")
	mark(c.Unsupported, "†", "not supported")
	mark(c.Head != nil && !c.Declared && !c.Supported && !c.Unsupported, "?", "nothing declared")
	mark(stockUnfit(c), "!", "stock OLM picks what cannot run")
	if inWords && len(words) > 0 {
		return text + " (" + strings.Join(words, "; ") + ")"
	}
	return text + strings.Join(marks, "")
}

// rowTexts returns the label of a channel and its cells. The mark of the default channel is on the
// label, unless only some of the catalogs that have the channel make it their default.
func rowTexts(r *graph.Row) (label string, cells []string) {
	notDefault := func(c graph.Cell) bool { return inCatalog(c) && !c.Default }
	always := !slices.ContainsFunc(r.Cells, notDefault)
	cells = group.Map(r.Cells, func(c graph.Cell) string { return cellText(c, false) + phrase.If(c.Default && !always, "*") })
	return r.Channel + phrase.If(always, "*"), cells
}

func inCatalog(c graph.Cell) bool { return c.Newest != nil || len(c.Reasons) > 0 }

func matrixTable(m *graph.Matrix) [][]string {
	several := slices.ContainsFunc(m.Rows, func(r *graph.Row) bool { return r.Catalog != m.Rows[0].Catalog })
	rows := [][]string{append([]string{"PACKAGE", "CHANNEL"}, group.Map(m.Clusters, (*cluster.Cluster).Minor)...)}
	for _, r := range m.Rows {
		label, cells := rowTexts(r)
		rows = append(rows, append([]string{phrase.If(several, r.Catalog+":") + r.Package, label}, cells...))
	}
	return rows
}

func matrixTitle(m *graph.Matrix) string {
	title := "Heads" + setting(m.Clusters[0], false, olm.V0)
	if last := len(m.Clusters) - 1; last > 0 {
		title += " to " + m.Clusters[last].Minor()
	}
	return title + setting(nil, m.Stock, m.OLM)
}

// MatrixText writes a matrix for a terminal. Neighbouring versions whose columns are the same share one.
func MatrixText(p *Page, m *graph.Matrix) {
	const firstCell = 2
	rows := matrixTable(m)
	for column := len(rows[0]) - 1; column > firstCell; column-- {
		if slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != row[column-1] }) {
			continue
		}
		last := rows[0][column]
		rows[0][column-1] += "-" + last[strings.Index(last, "-")+1:]
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
	}
	for i := len(rows) - 1; i > 1; i-- {
		if rows[i][0] == rows[i-1][0] {
			rows[i][0] = ""
		}
	}
	p.text(bold, matrixTitle(m))
	p.gap()
	p.table(group.Map(rows, func(row []string) []string { return append(row, "") }), faintHeader)
	p.gap()
	p.text(faint, "  "+matrixLegend)
	p.text(faint, "  "+matrixLegendMore)
	if legend := supportLegend(m); legend != "" {
		p.text(faint, "  "+legend)
	}
	p.gap()
	p.unchecked(m.Unchecked)
	p.trimGap()
}

// MatrixMarkdown writes a matrix as a table.
func MatrixMarkdown(out *bytes.Buffer, m *graph.Matrix) {
	fmt.Fprintf(out, "### %s\n\n", markdown(matrixTitle(m)))
	markdownTable(out, matrixTable(m))
	fmt.Fprintf(out, "\n%s   %s\n", markdown(matrixLegend), markdown(strings.TrimSpace(matrixLegendMore+"   "+supportLegend(m))))
	if len(m.Unchecked) > 0 {
		fmt.Fprintf(out, "\nNot checked: %s.\n", markdown(strings.Join(m.Unchecked, "; ")))
	}
}

// MatrixCSV writes a matrix for a spreadsheet. Each cluster is named in full, or 4.10 would open as 4.1.
func MatrixCSV(out *bytes.Buffer, m *graph.Matrix) {
	rows := [][]string{append([]string{"package", "channel"}, group.Map(m.Clusters, (*cluster.Cluster).String)...)}
	rows[0] = append(rows[0], "catalog")
	for _, r := range m.Rows {
		row := slices.Concat([]string{r.Package, r.Channel}, group.Map(r.Cells, func(c graph.Cell) string { return cellText(c, true) }), []string{r.Catalog})
		rows = append(rows, group.Map(row, inert))
	}
	_ = csv.NewWriter(out).WriteAll(rows) // A buffer takes everything.
}

// inert keeps a cell from opening as a formula, also where a spreadsheet splits it at a semicolon.
func inert(cell string) string {
	parts := strings.Split(Plain(cell), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

type matrixJSON struct {
	Clusters  []string  `json:"clusters"`
	Rows      []rowJSON `json:"rows"`
	Unchecked []string  `json:"unchecked"`
}

type rowJSON struct {
	Catalog string     `json:"catalog"`
	Package string     `json:"package"`
	Channel string     `json:"channel"`
	Default bool       `json:"default"`
	Cells   []cellJSON `json:"cells"`
}

type cellJSON struct {
	Cluster     string       `json:"cluster"`
	Head        string       `json:"head"`
	Version     string       `json:"version"`
	ChannelHead string       `json:"channelHead"`
	Default     bool         `json:"default"`
	HeldBack    bool         `json:"heldBack"`
	Declared    bool         `json:"declared"`
	Supported   *bool        `json:"supported,omitzero"`
	StockHead   string       `json:"stockHead"`
	StockUnfit  bool         `json:"stockUnfit"`
	Reasons     []reasonJSON `json:"reasons"`
}

// MatrixJSON writes a matrix for programs.
func MatrixJSON(out *bytes.Buffer, m *graph.Matrix) {
	all := matrixJSON{Clusters: group.Map(m.Clusters, (*cluster.Cluster).Minor), Unchecked: m.Unchecked}
	for _, r := range m.Rows {
		row := rowJSON{Catalog: r.Catalog, Package: r.Package, Channel: r.Channel, Default: r.Default}
		for i, c := range r.Cells {
			cell := cellJSON{Cluster: all.Clusters[i], Head: catalog.NameOf(c.Head), ChannelHead: catalog.NameOf(c.Newest),
				Default: c.Default, HeldBack: c.HeldBack(), Declared: c.Declared, StockUnfit: stockUnfit(c), Reasons: reasonsJSON(c.Reasons)}
			if c.Head != nil {
				cell.Version = c.Head.Version.String()
			}
			if c.Supported || c.Unsupported {
				cell.Supported = &c.Supported
			}
			if pick := c.Stock.Pick(r.Package); pick != nil {
				cell.StockHead = pick.Bundle.Name
			}
			row.Cells = append(row.Cells, cell)
		}
		all.Rows = append(all.Rows, row)
	}
	writeJSON(out, all)
}
