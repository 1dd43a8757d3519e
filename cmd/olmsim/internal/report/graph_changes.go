package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

const unchanged = "The graph is the same as that of the base."

// channelChanges tells what a comparison has found of a channel as a whole.
func channelChanges(g *graph.Graph, pkg *graph.Package, c *graph.Channel) []note {
	var notes []note
	switch change := c.Change; {
	case change == nil:
		return nil
	case change.Gone:
		return []note{{red, "The channel is removed. " + g.OLM.Words().ChannelGone}}
	case change.Before == nil:
		notes = append(notes, note{green, "The channel is new."})
	case change.Before.Head.Name() != c.Head.Name():
		text := fmt.Sprintf("A fresh %s gets %s, and got %s.", g.OLM.Words().Asker, versionOrNothing(c.Head), versionOrNothing(change.Before.Head))
		notes = append(notes, note{plain, text})
	}
	if pkg.NewDefault(c) {
		notes = append(notes, note{plain, "It is the default channel in the place of " + pkg.Before.Source.DefaultChannel + "."})
	}
	return notes
}

// changeSummaries has one line for each channel of a comparison.
func changeSummaries(pkg *graph.Package) []note {
	var notes []note
	for _, c := range pkg.ChannelsByVersion() {
		if c.Change != nil {
			notes = append(notes, note{plain, c.Source.Name + " " + changeSummary(pkg, c) + "."})
		}
	}
	return notes
}

// changeSummary completes a sentence that starts with a channel.
func changeSummary(pkg *graph.Package, c *graph.Channel) string {
	switch {
	case c.Change.Gone:
		return "is removed"
	case c.Change.Before == nil:
		return "is new, with " + phrase.Count(len(c.Source.Entries), "bundle")
	}
	versions := map[string][]string{}
	for _, n := range slices.Backward(group.Filter(c.Nodes, (*graph.Node).Changed)) {
		change := cmp.Or(changeOf(c, n), changed)
		versions[change] = append(versions[change], version(n))
	}
	var parts []string
	for _, kind := range []struct{ change, verb string }{{added, "gains"}, {removed, "loses"}, {changed, "differs for"}} {
		if some := versions[kind.change]; len(some) > 0 {
			parts = append(parts, kind.verb+" "+phrase.And(phrase.Few(some, 4)))
		}
	}
	if pkg.NewDefault(c) {
		parts = append(parts, "becomes the default")
	}
	return cmp.Or(strings.Join(parts, "; "), "has other edges, or another head")
}

// shifts tells what was otherwise in the base, of a node that is in both.
func shifts(n *graph.Node) []string {
	var parts []string
	old := n.Before
	switch {
	case old.Next.Name() != n.Next.Name() && old.Next.To == nil:
		parts = append(parts, "had no upgrade")
	case old.Next.Name() != n.Next.Name():
		parts = append(parts, "went to "+version(old.Next.To))
	case old.StockNext.Name() != n.StockNext.Name() && n.StockNext.To == nil:
		parts = append(parts, "stock OLM no longer moves it")
	case old.StockNext.Name() != n.StockNext.Name():
		parts = append(parts, "stock OLM now moves it to "+version(n.StockNext.To))
	}
	switch {
	case slices.Equal(foldReasons(old.Reasons), foldReasons(n.Reasons)):
	case len(old.Reasons) == 0:
		parts = append(parts, "could be installed")
	default:
		parts = append(parts, "was excluded"+phrase.If(len(n.Reasons) > 0, " for another reason"))
	}
	switch before := old.Entry.SkipRange.String(); before {
	case n.Entry.SkipRange.String():
	case "":
		parts = append(parts, "had no skipRange")
	default:
		parts = append(parts, "had skipRange "+before)
	}
	if n.LostExit() {
		parts = append(parts, fmt.Sprintf("reached %s by a change to %s", old.Route.To.VersionString(), old.Route.Changes[0].Channel.Name))
	}
	return parts
}

// ChangesText writes a comparison: for each channel that differs, the rows and edges that do.
func ChangesText(p *Page, g *graph.Graph) {
	if len(g.Packages) == 0 {
		p.text(plain, unchanged)
	}
	for _, pkg := range g.Packages {
		p.gap()
		if pkg.Source.Broken() {
			p.notes(brokenNotes(g, pkg))
			continue
		}
		for _, c := range pkg.Channels {
			p.gap()
			p.text(bold, strings.TrimSpace(channelTitle(g, pkg, c)+"  "+setting(g.Cluster, g.Stock, g.OLM)))
			p.gap()
			if !c.Change.Gone {
				p.changedRows(g, c)
				p.gap()
				p.notes(edgeChanges(c))
			}
			p.gap()
			p.notes(channelChanges(g, pkg, c))
			stock := stockNotes(c, g.OLM)
			if c.Change.Before == nil || !slices.Equal(stock, stockNotes(c.Change.Before, g.OLM)) {
				p.notes(styled(yellow, stock))
			}
		}
	}
	p.gap()
	p.unchecked(g.Unchecked)
	p.trimGap()
}

func (p *Page) changedRows(g *graph.Graph, c *graph.Channel) {
	nodes := group.Filter(c.Nodes, (*graph.Node).Changed)
	column := 0
	for _, n := range nodes {
		column = max(column, min(columns(version(n)), widestVersion))
	}
	for _, n := range nodes {
		r, change := rowOf(g, c, n, nil), changeOf(c, n)
		if change == "" && n.Before != nil && len(shifts(n)) > 0 {
			r.text = strings.TrimSpace(r.text + " (" + strings.Join(shifts(n), "; ") + ")")
		}
		sign := map[string]string{added: "+", removed: "-", "": "~"}[change]
		p.row(r.style, sign+" "+r.mark+" "+pad(r.version, column+1), plain, r.text)
	}
}

// edgeChanges has a line for the edges of each kind into each entry that have come, and that have
// gone. It leaves out the moves that the changed rows show.
func edgeChanges(c *graph.Channel) []note {
	if c.Change == nil || c.Change.Before == nil || c.Change.Gone {
		return nil
	}
	shown := map[catalog.Edge]bool{}
	for _, n := range c.Nodes {
		if n.Changed() && n.Next.To != nil {
			shown[catalog.Edge{From: n.Entry, To: n.Next.To.Entry, Kind: n.Next.Edge}] = true
		}
	}
	name := func(e *catalog.Entry) string { return version(&graph.Node{Entry: e}) }
	lines := func(s style, sign string, edges []catalog.Edge) []note {
		edges = slices.DeleteFunc(slices.Clone(edges), func(e catalog.Edge) bool { return shown[e] })
		byTarget := group.By(edges, func(e catalog.Edge) catalog.Edge { return catalog.Edge{To: e.To, Kind: e.Kind} })
		return group.Map(byTarget, func(alike []catalog.Edge) note {
			from := group.Map(alike, func(e catalog.Edge) string { return name(e.From) })
			return note{s, fmt.Sprintf("%s %s → %s (%s)", sign, phrase.And(phrase.Few(from, 6)), name(alike[0].To), alike[0].Kind)}
		})
	}
	return append(lines(green, "+", c.Change.Added), lines(red, "-", c.Change.Removed)...)
}
