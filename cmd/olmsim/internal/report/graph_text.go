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

// GraphText writes a graph for people: a line for each package if there are several, and then each
// channel. With edges set, no rows are folded and each lists the edges that its entry declares.
func GraphText(p *Page, g *graph.Graph, edges bool) {
	several := slices.ContainsFunc(g.Packages, func(pkg *graph.Package) bool { return pkg.Catalog != g.Packages[0].Catalog })
	title := func(pkg *graph.Package) string {
		if several {
			return pkg.Catalog + ":" + pkg.Source.Name
		}
		return pkg.Source.Name
	}
	if len(g.Packages) > 1 {
		p.summary(g, title)
	}
	for _, pkg := range g.Packages {
		if pkg.Source.Broken() {
			p.gap()
			p.text(red, title(pkg)+" is broken, and OLM would not get to see it:")
			p.gap()
			p.sentences(phrase.Few(group.Map(pkg.Source.Faults, catalog.Fault.Error), 10))
			continue
		}
		for _, c := range pkg.Channels {
			heading := title(pkg) + " / " + c.Source.Name
			if c.Source.Name == pkg.Source.DefaultChannel {
				heading += " (default)"
			}
			p.gap()
			p.text(bold, strings.TrimSpace(heading+"  "+setting(g.Cluster, g.Stock, g.V1)))
			p.gap()
			p.rows(g, c, edges)
			p.gap()
			p.channelNotes(g, pkg, c)
		}
	}
	p.gap()
	p.unchecked(g.Unchecked)
	p.trimGap()
}

func (p *Page) summary(g *graph.Graph, title func(*graph.Package) string) {
	rows := [][]string{{"PACKAGE", "CHANNEL", "HEAD", "BUNDLES"}}
	for _, pkg := range g.Packages {
		if pkg.Source.Broken() {
			rows = append(rows, []string{title(pkg), pkg.Source.DefaultChannel, "none", "broken"})
			continue
		}
		first := pkg.Channels[0]
		channel := first.Source.Name
		if len(pkg.Channels) > 1 {
			channel += fmt.Sprintf(" +%d", len(pkg.Channels)-1)
		}
		rows = append(rows, []string{title(pkg), channel, cmp.Or(version(first.Head.To), "none"), tally(pkg)})
	}
	p.text(bold, phrase.Count(len(g.Packages), "package")+setting(g.Cluster, g.Stock, g.V1))
	p.gap()
	p.table(rows, faintHeader)
	p.gap()
	p.text(faint, "  ● head   ○ can be installed   ✗ excluded   ! no way forward   → where it goes next")
	p.text(faint, "  HEAD is that of the CHANNEL named; +N counts the other channels.")
}

// tally counts a package's bundles, and those that are excluded or stranded in any channel.
func tally(pkg *graph.Package) string {
	all, excluded, stranded := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, c := range pkg.Channels {
		for _, n := range c.Nodes {
			all[n.Entry.Name] = true
			if len(n.Reasons) > 0 {
				excluded[n.Entry.Name] = true
			}
			if n.Stranded {
				stranded[n.Entry.Name] = true
			}
		}
	}
	text := fmt.Sprint(len(all))
	if len(excluded) > 0 {
		text += fmt.Sprintf(" ✗%d", len(excluded))
	}
	if len(stranded) > 0 {
		text += fmt.Sprintf(" !%d", len(stranded))
	}
	return text
}

// version names a node, which may be nil, within its package.
func version(n *graph.Node) string {
	switch {
	case n == nil:
		return ""
	case n.Entry.Bundle == nil:
		return n.Entry.Name
	}
	return n.Entry.Bundle.VersionString()
}
