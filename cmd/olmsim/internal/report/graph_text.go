package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

// GraphText writes a graph for people: a line for each package if there are several, and then each
// channel. With edges set, no rows are folded and each lists the edges that its entry declares.
func GraphText(p *Page, g *graph.Graph, edges bool) {
	if len(g.Packages) > 1 {
		p.summary(g)
	}
	for _, pkg := range g.Packages {
		if pkg.Source.Broken() {
			p.gap()
			p.text(red, brokenHeadline(g, pkg))
			p.gap()
			p.sentences(faultTexts(pkg))
			continue
		}
		p.gap()
		p.route(startNotes(g, pkg))
		for _, c := range readingOrder(g, pkg) {
			p.gap()
			p.text(bold, strings.TrimSpace(channelTitle(g, pkg, c)+"  "+setting(g.Cluster, g.Stock, g.OLM)))
			p.gap()
			p.rows(g, c, edges)
			p.gap()
			p.notes(channelNotes(g, pkg, c))
		}
	}
	p.gap()
	p.unchecked(g.Unchecked)
	p.trimGap()
}

// route writes startNotes, with the steps indented under their headline.
func (p *Page) route(notes []note) {
	for _, n := range notes {
		if n.style == bold {
			p.gap()
			p.text(bold, n.text)
		} else {
			p.hang(plain, "  ", 5, n.style, n.text)
		}
	}
}

// readingOrder returns a package's channels in the order of their versions. Unless they follow a
// route, the default channel comes first.
func readingOrder(g *graph.Graph, pkg *graph.Package) []*graph.Channel {
	channels := pkg.ChannelsByVersion()
	if g.From != "" {
		return channels
	}
	isDefault := func(c *graph.Channel) bool { return c.Source.Name == pkg.Source.DefaultChannel }
	return append(group.Filter(channels, isDefault), slices.DeleteFunc(channels, isDefault)...)
}

func (p *Page) summary(g *graph.Graph) {
	rows := [][]string{{"PACKAGE", "CHANNEL", "HEAD", "BUNDLES"}}
	for _, pkg := range g.Packages {
		if pkg.Source.Broken() {
			rows = append(rows, []string{packageTitle(g, pkg), pkg.Source.DefaultChannel, "none", "broken"})
			continue
		}
		first := pkg.Channels[0]
		channel := first.Source.Name
		if len(pkg.Channels) > 1 {
			channel += fmt.Sprintf(" +%d", len(pkg.Channels)-1)
		}
		rows = append(rows, []string{packageTitle(g, pkg), channel, cmp.Or(version(first.Head.To), "none"), tally(pkg)})
	}
	p.text(bold, phrase.Count(len(g.Packages), "package")+setting(g.Cluster, g.Stock, g.OLM))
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
