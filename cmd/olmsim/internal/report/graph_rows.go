package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
	"github.com/olmsim/olmsim/resolver/graph"
)

// A row is one node of a channel in text.
type row struct {
	mark          string
	style         style
	version, text string
	parts         []string // of the text
	// generic is the text with the row above not named. A run of rows that share it is folded.
	generic string
}

// shortestFold is the number of like rows from which all but the first and last are folded.
const shortestFold = 6

const widestVersion = 30

// The marks of a node.
const (
	headMark        = "●"
	installableMark = "○"
	excludedMark    = "✗"
	strandedMark    = "!"
)

func markOf(c *graph.Channel, n *graph.Node) (string, style) {
	switch {
	case len(n.Reasons) > 0:
		return excludedMark, red
	case n.Stranded:
		return strandedMark, yellow
	case n == c.Head.To:
		return headMark, green
	case isLastExit(n):
		return installableMark, yellow
	}
	return installableMark, plain
}

func (p *Page) rows(g *graph.Graph, c *graph.Channel, edges bool) {
	rows := make([]row, len(c.Nodes))
	column := 0
	for i, n := range c.Nodes {
		var above *graph.Node
		if i > 0 {
			above = c.Nodes[i-1]
		}
		rows[i] = rowOf(g, c, n, above)
		column = max(column, min(columns(rows[i].version), widestVersion))
	}
	write := func(r row) { p.row(r.style, "  "+r.mark+" "+pad(r.version, column+1), plain, r.text) }
	for i := 0; i < len(rows); {
		write(rows[i])
		end := i + 1
		for !edges && end < len(rows) && rows[end].mark == rows[i].mark && rows[end].generic == rows[i].generic {
			end++
		}
		if edges {
			p.declaredEdges(c.Nodes[i].Entry, column)
		}
		if end-i < shortestFold {
			i++
			continue
		}
		var folded []string
		for _, r := range rows[i+1 : end-1] {
			folded = append(folded, r.version)
		}
		likewise := "likewise"
		if rows[i].generic != rows[i].text {
			likewise = "each → the one before"
		}
		p.row(faint, "  ⋮ ", faint, fmt.Sprintf("%d more, %s: %s", len(folded), likewise, strings.Join(folded, ", ")))
		write(rows[end-1])
		i = end
	}
}

func (p *Page) declaredEdges(e *catalog.Entry, column int) {
	if edges := phrase.Edges(e.Replaces, e.Skips, e.SkipRange.String()); edges != "" {
		p.row(plain, "    "+pad("", column+1), faint, edges)
	}
}

// rowOf words a node. Above is the node of the row before, or nil.
func rowOf(g *graph.Graph, c *graph.Channel, n, above *graph.Node) row {
	r := row{version: version(n)}
	r.mark, r.style = markOf(c, n)
	var parts []string
	if n == c.Head.To {
		heldBack := n != c.Nodes[0] && g.Cluster != nil && !g.Stock
		parts = append(parts, "head"+phrase.If(heldBack, " on this cluster"))
	}
	if n.Installed {
		parts = append(parts, "installed")
	}
	if n.Unlisted {
		parts = append(parts, cmp.Or(changeOf(c, n), "not in this channel"))
	}
	parts = append(parts, foldReasons(n.Reasons)...)
	if n.Stranded {
		parts = append(parts, "no way forward: "+whyStranded(g, n))
	}
	if n.Next.To != nil {
		parts = append(parts, arrow(n.Next))
	}
	if g.OLM != olm.V0 && n.V0Next.To != n.Next.To {
		parts = append(parts, "under v0 "+arrow(n.V0Next))
	}
	switch {
	case !g.OLM.FollowsReplacesChain():
	case n.Skipped && n.Stranded:
		parts = slices.Insert(parts, 0, "skipped")
	case n.Skipped:
		parts = append(parts, "skipped")
	case n.OffChain:
		parts = append(parts, "off the replaces chain")
	}
	if exit := exitPart(n); exit != "" {
		parts = append(parts, exit)
	}
	if message := n.Entry.Bundle.Deprecation; message != "" {
		parts = append(parts, "deprecated: "+phrase.OneLine(message))
	}
	r.parts, r.text = parts, strings.Join(parts, "; ")
	r.generic = r.text
	if above != nil && n.Next.To == above && n.Next.Edge == catalog.EdgeReplaces {
		r.generic = strings.Replace(r.text, arrow(n.Next), "↑", 1)
	}
	return r
}

func arrow(m graph.Move) string {
	switch {
	case m.To == nil:
		return "it stays"
	case m.Edge == catalog.EdgeReplaces || m.Edge == "":
		return "→ " + version(m.To)
	}
	return fmt.Sprintf("→ %s (%s)", version(m.To), m.Edge)
}

func whyStranded(g *graph.Graph, n *graph.Node) string {
	wayOut := n.WayOut
	switch {
	case wayOut == nil:
		return "no edge leads out of it"
	case len(wayOut.Reasons) > 0:
		return version(wayOut) + " is excluded"
	case !g.OLM.FollowsReplacesChain():
		return version(wayOut) + " ranks lower"
	case wayOut.Skipped:
		return "OLM never moves to " + version(wayOut) + ", which another entry skips"
	case wayOut.OffChain:
		return version(wayOut) + " is off the replaces chain"
	}
	return version(wayOut) + " cannot be resolved"
}

// foldReasons makes one clause of the reasons that differ only in the API that they need.
func foldReasons(reasons []cluster.Reason) []string {
	clauses := group.By(group.Distinct(reasons), func(r cluster.Reason) cluster.Reason {
		if r.Detail.Kind == reason.NativeAPI || r.Detail.Kind == reason.NoProvider {
			return cluster.Reason{Detail: reason.Detail{Kind: r.Detail.Kind, Absence: r.Detail.Absence}}
		}
		return r
	})
	return group.Map(clauses, func(alike []cluster.Reason) string {
		if len(alike) == 1 {
			return alike[0].Message
		}
		return reason.APIs(group.Map(alike, func(r cluster.Reason) reason.Detail { return r.Detail }))
	})
}
