package report

import (
	"cmp"
	"fmt"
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
	markClasses  = map[string]string{headMark: "head", excludedMark: "excluded", strandedMark: "stranded"}
	changeMarks  = map[string]string{added: "+ ", removed: "− "}
)

const (
	installedMark = "◆"
	exitMark      = "↗"
	findingMark   = "⚑"
)

// A drawing makes the pictures of one sound package.
type drawing struct {
	graph    *graph.Graph
	pkg      *graph.Package
	findings findings
}

func (n note) line() picture.Line {
	return picture.Line{Text: Plain(n.text), Class: styleClasses[n.style]}
}

func pictureLines(notes []note) []picture.Line { return group.Map(notes, note.line) }

// words joins those of some words that are not empty.
func words(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(word string) bool { return word == "" }), " ")
}

// newestFirst returns a channel's nodes in the order in which pictures show them.
func newestFirst(c *graph.Channel) []*graph.Node {
	return slices.SortedStableFunc(slices.Values(c.Nodes), func(a, b *graph.Node) int {
		return catalog.CompareBundles(b.Entry.Bundle, a.Entry.Bundle)
	})
}

// nodeBox returns the box of a node, without notes.
func nodeBox(c *graph.Channel, n *graph.Node, r row, found findings) picture.Box {
	change := changeOf(c, n)
	exit, flagged := isLastExit(n), len(found) > 0
	return picture.Box{
		Installed: n.Installed,
		Label: words(changeMarks[change]+r.mark, Plain(r.version),
			phrase.If(n.Installed, installedMark), phrase.If(exit, exitMark), phrase.If(flagged, findingMark)),
		Class: words(markClasses[r.mark], change,
			phrase.If(n.Installed, "installed"), phrase.If(n.Unlisted, "unlisted"), phrase.If(exit, "exit")),
	}
}

// channel draws a channel with a box for each of newestFirst. The hops of its boxes are the moves that a route can take.
func (d drawing) channel(c *graph.Channel) picture.Picture {
	nodes := newestFirst(c)
	found := d.findings.byBundle(c)
	boxes := make([]picture.Box, len(nodes))
	for i, n := range nodes {
		r := rowOf(d.graph, c, n, nil)
		if i > 0 && n.Next.To == nodes[i-1] && n.Next.Edge == catalog.EdgeReplaces { // The arrow says it all.
			r.parts = slices.DeleteFunc(r.parts, func(part string) bool { return part == arrow(n.Next) })
		}
		notes := []note{{r.style, strings.Join(r.parts, "; ")}, {faint, strings.Join(declarations(c, n, 5), "; ")}}
		if n.Before != nil && changeOf(c, n) == "" {
			notes = append(notes, note{yellow, strings.Join(shifts(n), "; ")})
		}
		for _, f := range found[n.Entry.Name] {
			notes = append(notes, note{severityStyles[f.Severity], fmt.Sprintf("%s %s: %s", findingMark, f.Severity, f.Rule)})
		}
		boxes[i] = nodeBox(c, n, r, found[n.Entry.Name])
		boxes[i].Notes = pictureLines(notes)
	}
	edges := strokes(c, nodes)
	ranges := unusedRanges(nodes, edges)
	p := picture.Arrange(boxes, append(linksOf(edges), ranges...))
	for i, n := range nodes {
		if n.Next.Hindrance != 0 {
			p.Hops[i] = picture.NoHop
		} else if isBlockedAfter(n.Next) {
			p.Final = append(p.Final, i)
		}
	}
	return p
}

// isBlockedAfter reports whether only a dependency keeps an installation from going on after a move.
func isBlockedAfter(m graph.Move) bool {
	return m.Blocker != nil && m.To.Next.To != nil && m.To.Next.Hindrance == 0
}

// declarations names the edges of an entry that a crowded picture may leave undrawn, with at most some of its skips.
func declarations(c *graph.Channel, n *graph.Node, most int) []string {
	if n.Unlisted {
		return nil
	}
	skips := group.Map(n.Entry.Skips, func(name string) string {
		if skipped := c.Node(name); skipped != nil {
			return version(skipped)
		}
		_, guessed := catalog.SplitName(name)
		return cmp.Or(guessed, name)
	})
	var parts []string
	if len(skips) > 0 {
		parts = append(parts, "skips "+phrase.And(phrase.Few(skips, most)))
	}
	if r := n.Entry.SkipRange.String(); r != "" {
		parts = append(parts, "skipRange "+r)
	}
	return parts
}

// linksOf gathers the edges of one kind into one node, those that OLM follows first. A range that is
// followed from anywhere is drawn only as that. Of the other ranges, what has not changed is left to unusedRanges.
func linksOf(all []stroke) []picture.Link {
	followed, rangeFollowed := map[[2]int]bool{}, map[int]bool{}
	for _, s := range all {
		if s.taken {
			followed[[2]int{s.from, s.to}] = true
			rangeFollowed[s.to] = rangeFollowed[s.to] || s.kind == catalog.EdgeSkipRange
		}
	}
	all = slices.DeleteFunc(all, func(s stroke) bool {
		if s.taken || s.change == removed {
			return false
		}
		drawnOtherwise := rangeFollowed[s.to] || s.change == ""
		return followed[[2]int{s.from, s.to}] || s.kind == catalog.EdgeSkipRange && drawnOtherwise
	})
	slices.SortStableFunc(all, func(a, b stroke) int { return cmp.Or(a.rank()-b.rank(), a.to-b.to, a.from-b.from) })
	alike := func(s stroke) stroke {
		key := stroke{to: s.to, taken: s.taken, change: s.change}
		if !s.taken {
			key.kind = s.kind
		}
		return key
	}
	return group.Map(group.By(all, alike), func(edges []stroke) picture.Link {
		s := edges[0]
		class := string(s.kind)
		if s.taken {
			class = "taken"
		}
		return picture.Link{
			From: group.Map(edges, func(s stroke) int { return s.from }), To: s.to,
			Class: words(class, s.change), Taken: s.taken,
			Range: s.kind == catalog.EdgeSkipRange, Needed: s.kind == catalog.EdgeReplaces,
		}
	})
}

// rank orders strokes by their claim to the room in a picture.
func (s stroke) rank() int {
	switch {
	case s.taken:
		return 0
	case s.change != "":
		return 1
	case s.kind == catalog.EdgeReplaces:
		return 2
	case s.kind == catalog.EdgeSkips:
		return 3
	}
	return 4
}

// unusedRanges returns one link for each skipRange that OLM follows from nowhere, without the edges that
// a comparison has as added. Nodes are newest first.
func unusedRanges(nodes []*graph.Node, edges []stroke) []picture.Link {
	isAdded := map[[2]int]bool{}
	for _, s := range edges {
		if s.change == added && s.kind == catalog.EdgeSkipRange {
			isAdded[[2]int{s.from, s.to}] = true
		}
	}
	oldestFirst := group.Map(nodes, func(n *graph.Node) *catalog.Bundle { return n.Entry.Bundle })
	slices.Reverse(oldestFirst)
	followed := map[*graph.Node]bool{}
	for _, n := range nodes {
		followed[n.Next.To] = followed[n.Next.To] || n.Next.Edge == catalog.EdgeSkipRange
	}
	var links []picture.Link
	for to, n := range nodes {
		if followed[n] || n.Unlisted {
			continue
		}
		holds := func(from int) bool {
			drawnOtherwise := nodes[from].Next.To == n || isAdded[[2]int{from, to}]
			return from != to && !drawnOtherwise && n.Entry.SkipRange.Contains(nodes[from].Entry.Bundle.Version)
		}
		first, end := n.Entry.SkipRange.Span(oldestFirst)
		top, bottom := len(nodes)-end, len(nodes)-1-first
		for top <= bottom && !holds(top) {
			top++
		}
		for top <= bottom && !holds(bottom) {
			bottom--
		}
		if top <= bottom {
			links = append(links, picture.Link{From: []int{top, bottom}, To: to, Holds: holds, Class: string(catalog.EdgeSkipRange), Range: true})
		}
	}
	return links
}
