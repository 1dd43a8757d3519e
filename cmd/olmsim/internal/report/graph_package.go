package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

// shortestRun is the number of like nodes from which the picture of a package gives them one box.
const shortestRun = 3

// wholePackage draws the channels side by side. The hops of its boxes follow their routes.
func (d drawing) wholePackage() picture.Picture {
	channels := d.pkg.ChannelsByVersion()
	entered := map[*graph.Node]bool{}
	for _, c := range channels {
		for _, x := range c.Crossings {
			entered[x.To] = true
		}
	}

	var columns []picture.Channel
	var leaders []*graph.Node // The newest node of each box.
	places := map[*graph.Node]picture.Place{}
	for i, c := range channels {
		found := d.findings.byBundle(c)
		runs := d.fold(c, entered, found)
		for j, run := range runs {
			leaders = append(leaders, run[0])
			for _, n := range run {
				places[n] = picture.Place{Column: i, Row: j}
			}
		}
		columns = append(columns, picture.Channel{
			Name:     Plain(c.Source.Name),
			Captions: pictureLines(d.captions(c)),
			Boxes:    group.Map(runs, func(run []*graph.Node) picture.Box { return d.runBox(c, run, found) }),
			Links:    movesBetween(runs, places),
		})
	}

	var crossings []picture.Crossing
	crosses := map[*graph.Node]bool{}
	for _, c := range channels {
		for _, x := range c.Crossings {
			crossings = append(crossings, picture.Crossing{From: places[x.From], To: places[x.To], Taken: x.OnRoute})
			crosses[x.From] = crosses[x.From] || x.OnRoute
		}
	}
	p := picture.SideBySide(columns, group.Distinct(crossings))
	for i, n := range leaders {
		if !routeStays(n) && !crosses[n] {
			p.Hops[i] = picture.NoHop
		} else if n.BlockedAfterNext() {
			p.Final = append(p.Final, i)
		}
	}
	return p
}

// routeStays reports whether a node's route goes on in the node's own channel.
func routeStays(n *graph.Node) bool {
	_, changes := n.ChangesHere()
	return !changes && n.Route.To != n.Entry.Bundle
}

func (d drawing) captions(c *graph.Channel) []note {
	var captions []note
	if c.Source.Name == d.pkg.Source.DefaultChannel {
		captions = append(captions, note{faint, "default"})
	}
	if c.Source.Deprecation != "" {
		captions = append(captions, note{yellow, "deprecated"})
	}
	if c.Change != nil && c.Change.Before == nil {
		captions = append(captions, note{green, "new"})
	}
	captions = append(captions, group.Map(channelTroubles(c), trouble.note)...)
	if severity := worst(d.findings.ofChannel(c).troubles()); severity > 0 {
		captions = append(captions, trouble{severity, findingMark + " " + severity.String()}.note())
	}
	return captions
}

// A likeness is the same for neighbouring nodes that can share a box.
type likeness struct {
	mark, change string
	flagged      bool
	routeStays   bool
	blocked      bool
	// next is nil for a node that moves to the one above it, or stays.
	next *graph.Node
	// crossings names the nodes of other channels that it leads to.
	crossings string
}

// fold cuts a channel's nodes, newest first, into the runs that get one box each. A node keeps a box
// of its own if it is at either end, is installed, or is where an edge from afar arrives.
func (d drawing) fold(c *graph.Channel, entered map[*graph.Node]bool, found map[string]findings) [][]*graph.Node {
	nodes := newestFirst(c)
	crossings := map[*graph.Node]string{}
	for _, x := range c.Crossings {
		crossings[x.From] += fmt.Sprintf("%q%q", x.Into.Source.Name, x.To.Entry.Name)
	}
	jumpedTo := map[*graph.Node]bool{}
	likenesses := make([]likeness, len(nodes))
	for i, n := range nodes {
		mark, _ := markOf(c, n)
		likenesses[i] = likeness{
			mark: mark, change: changeOf(c, n), flagged: len(found[n.Entry.Name]) > 0,
			routeStays: routeStays(n), blocked: n.BlockedAfterNext(), crossings: crossings[n],
		}
		if i == 0 || n.Next.To != nodes[i-1] {
			likenesses[i].next = n.Next.To
			jumpedTo[n.Next.To] = true
		}
	}
	alone := func(i int) bool {
		n := nodes[i]
		return i == 0 || i == len(nodes)-1 || n.Installed || entered[n] || jumpedTo[n]
	}

	var runs [][]*graph.Node
	for start := 0; start < len(nodes); {
		end := start + 1
		for end < len(nodes) && !alone(start) && !alone(end) && likenesses[end] == likenesses[start] {
			end++
		}
		if end-start < shortestRun {
			end = start + 1
		}
		runs = append(runs, nodes[start:end])
		start = end
	}
	return runs
}

func (d drawing) runBox(c *graph.Channel, run []*graph.Node, found map[string]findings) picture.Box {
	newest := run[0]
	r := rowOf(d.graph, c, newest, nil)
	if len(run) == 1 {
		box := nodeBox(c, newest, r, found[newest.Entry.Name])
		box.Title = Plain(strings.TrimSuffix(newest.Entry.Name+": "+r.text, ": "))
		return box
	}
	r.version = fmt.Sprintf("%d more", len(run))
	if r.mark == installableMark {
		r.mark = "⋮"
	}
	box := nodeBox(c, newest, r, found[newest.Entry.Name])
	box.Class = words("fold", box.Class)
	box.Folded = len(run)
	box.Title = Plain(version(run[len(run)-1]) + " to " + version(newest))
	return box
}

// movesBetween returns OLM's moves between the boxes of one channel.
func movesBetween(runs [][]*graph.Node, places map[*graph.Node]picture.Place) []picture.Link {
	var moves []stroke
	for from, run := range runs {
		if to, shown := places[run[0].Next.To]; shown {
			moves = append(moves, stroke{from: from, to: to.Row, taken: true})
		}
	}
	return linksOf(moves)
}

// packageNotes tells what the picture of a package has no room for.
func packageNotes(g *graph.Graph, pkg *graph.Package) []note {
	notes := deprecationNote("package", pkg.Source.Deprecation)
	type exclusion struct{ version, reason string }
	var exclusions []exclusion
	for _, c := range pkg.ChannelsByVersion() {
		own := slices.Concat(channelChanges(g, pkg, c), verdictNotes(g, c), lastExitNotes(c))
		for _, n := range own {
			notes = append(notes, note{n.style, c.Source.Name + ": " + n.text})
		}
		for _, n := range slices.Backward(c.Nodes) {
			for _, reason := range foldReasons(n.Reasons) {
				exclusions = append(exclusions, exclusion{version(n), reason})
			}
		}
	}
	for _, alike := range group.By(group.Distinct(exclusions), func(e exclusion) string { return e.reason }) {
		versions := group.Map(alike, func(e exclusion) string { return e.version })
		notes = append(notes, note{red, fmt.Sprintf("%s %s: %s.", excludedMark, strings.Join(phrase.Ends(versions, 5), ", "), alike[0].reason)})
	}
	return notes
}
