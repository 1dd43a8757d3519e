package report

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

var (
	styleClasses = map[style]string{faint: "faint", red: "bad", green: "good", yellow: "warn", bold: "title"}
	markClasses  = map[string]string{"●": "head", "✗": "excluded", "!": "stranded"}
	changeMarks  = map[string]string{added: "+ ", removed: "− "}
)

func pictureLines(notes []note) []picture.Line {
	return group.Map(notes, func(n note) picture.Line { return picture.Line{Text: Plain(n.text), Class: styleClasses[n.style]} })
}

// pictureOf draws a channel of a sound package, and returns its nodes in the order of the boxes.
func pictureOf(g *graph.Graph, c *graph.Channel) (picture.Picture, []*graph.Node) {
	nodes := slices.SortedStableFunc(slices.Values(c.Nodes), func(a, b *graph.Node) int { return catalog.CompareBundles(b.Entry.Bundle, a.Entry.Bundle) })
	wayOut := waysOut(c)
	boxes := make([]picture.Node, len(nodes))
	for i, n := range nodes {
		r, change := rowOf(g, c, n, nil, wayOut[n.Entry]), changeOf(c, n)
		if i > 0 && n.Next.To == nodes[i-1] && n.Next.Edge == catalog.EdgeReplaces { // The arrow says it all.
			r.text = strings.Join(slices.DeleteFunc(r.parts, func(part string) bool { return part == arrow(n.Next) }), "; ")
		}
		notes := []note{{r.style, r.text}, {faint, declarations(c, n)}}
		if n.Before != nil && change == "" {
			notes = append(notes, note{yellow, strings.Join(shifts(n), "; ")})
		}
		classes := []string{markClasses[r.mark], change, phrase.If(n.Installed, "installed"), phrase.If(n.Unlisted, "unlisted")}
		boxes[i] = picture.Node{Class: strings.Join(strings.Fields(strings.Join(classes, " ")), " "), Notes: pictureLines(notes),
			Label: changeMarks[change] + r.mark + " " + Plain(r.version) + phrase.If(n.Installed, " ◆")}
	}
	return picture.Layout(boxes, linksOf(strokes(c, nodes))), nodes
}

// declarations names the edges of an entry that a crowded picture may leave undrawn.
func declarations(c *graph.Channel, n *graph.Node) string {
	if n.Unlisted {
		return ""
	}
	skips := group.Map(n.Entry.Skips, func(name string) string {
		if e := c.Source.Entry(name); e != nil {
			return e.Bundle.VersionString()
		}
		_, guessed := catalog.SplitName(name)
		return cmp.Or(guessed, name)
	})
	parts := []string{phrase.If(len(skips) > 0, "skips "+phrase.And(phrase.Few(skips, 5))), phrase.If(n.Entry.SkipRange.String() != "", "skipRange "+n.Entry.SkipRange.String())}
	return strings.Trim(strings.Join(parts, "; "), "; ")
}

// linksOf gathers the edges of one kind into one node, those that OLM follows first. A range that is
// followed from anywhere is drawn only as that.
func linksOf(all []stroke) []picture.Link {
	followed, rangeFollowed := map[[2]int]bool{}, map[int]bool{}
	for _, s := range all {
		if s.taken {
			followed[[2]int{s.from, s.to}], rangeFollowed[s.to] = true, rangeFollowed[s.to] || s.kind == catalog.EdgeSkipRange
		}
	}
	all = slices.DeleteFunc(all, func(s stroke) bool {
		return !s.taken && s.change != removed && (followed[[2]int{s.from, s.to}] || s.kind == catalog.EdgeSkipRange && rangeFollowed[s.to])
	})
	rank := func(s stroke) int {
		return slices.Index([]bool{s.taken, s.change != "", s.kind == catalog.EdgeReplaces, s.kind == catalog.EdgeSkips, true}, true)
	}
	slices.SortStableFunc(all, func(a, b stroke) int { return cmp.Or(rank(a)-rank(b), a.to-b.to, a.from-b.from) })
	alike := func(s stroke) stroke { return stroke{to: s.to, taken: s.taken, change: s.change, kind: s.kind} }
	return group.Map(group.By(all, func(s stroke) stroke {
		if s.taken {
			s.kind = ""
		}
		return alike(s)
	}), func(edges []stroke) picture.Link {
		s := edges[0]
		return picture.Link{From: group.Map(edges, func(s stroke) int { return s.from }), To: s.to, Taken: s.taken,
			Class: strings.TrimSpace(cmp.Or(phrase.If(s.taken, "taken"), string(s.kind)) + " " + s.change),
			Range: s.kind == catalog.EdgeSkipRange, Needed: s.kind == catalog.EdgeReplaces}
	})
}

// routeOf returns the boxes that OLM takes the installed ones through.
func routeOf(nodes []*graph.Node) []int {
	onRoute := map[*graph.Node]bool{}
	for _, start := range nodes {
		for n := start; start.Installed && n != nil && !onRoute[n]; n = n.Next.To {
			onRoute[n] = true
		}
	}
	var route []int
	for i, n := range nodes {
		if onRoute[n] {
			route = append(route, i)
		}
	}
	return route
}

func addLegend(sheet *picture.Sheet, route string, compared bool) {
	box := func(text, class string) picture.Key { return picture.Key{Line: picture.Line{Text: text, Class: class}} }
	wire := func(text, class string) picture.Key {
		return picture.Key{Line: picture.Line{Text: text, Class: class}, Wire: true}
	}
	sheet.Legend(box("● head", "head"), box("○ can be installed", ""), box("✗ excluded", "excluded"), box("! no way forward", "stranded"), box("installed ◆", "installed"))
	wires := []picture.Key{wire("OLM's move", "taken"), wire("unused replaces", "replaces"), wire("skips", "skips"), wire("skipRange", "skipRange")}
	if route != "" {
		wires = slices.Insert(wires, 0, wire(route, "route"))
	}
	if sheet.Legend(wires...); compared {
		sheet.Legend(box("+ added", added), box("− removed", "unlisted "+removed), wire("new edge", added), wire("removed edge", removed))
	}
}

// GraphSVG draws each channel of a graph, one below the other.
func GraphSVG(out *bytes.Buffer, g *graph.Graph) {
	var sheet picture.Sheet
	routed := false
	say := func(notes ...note) { sheet.Paragraphs(pictureLines(notes)...) }
	for _, pkg := range g.Packages {
		if pkg.Source.Broken() {
			say(brokenNotes(g, pkg)...)
			sheet.Gap()
			continue
		}
		for _, c := range pkg.Channels {
			say(note{bold, channelTitle(g, pkg, c) + setting(g.Cluster, g.Stock, g.V1)})
			p, nodes := pictureOf(g, c)
			route := routeOf(nodes)
			sheet.Draw(p, route)
			say(slices.Concat(edgeChanges(c), channelChanges(pkg, c), channelNotes(g, pkg, c))...)
			sheet.Gap()
			routed = routed || len(route) > 0
		}
	}
	if len(g.Packages) == 0 {
		say(note{bold, unchanged})
	}
	addLegend(&sheet, phrase.If(routed, "from ◆"), g.Compared)
	if len(g.Unchecked) > 0 {
		sheet.Gap()
		say(note{faint, "Not checked: " + strings.Join(g.Unchecked, "; ") + "."})
	}
	sheet.Write(out, Plain("Upgrade graph"+setting(g.Cluster, g.Stock, g.V1)))
}
