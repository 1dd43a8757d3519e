package report

import (
	"bytes"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

// A legend says which kinds of picture need their keys.
type legend struct {
	channel, wholePackage, compared bool
	// route is the meaning of the thickest line, if there is one.
	route string
	// page is set for the keys that only the HTML page needs.
	page bool
}

// rows returns the keys, in the rows that they have on a sheet.
func (l legend) rows() [][]picture.Key {
	box := func(text, class string) picture.Key { return picture.Key{Line: picture.Line{Text: text, Class: class}} }
	wire := func(text, class string) picture.Key {
		return picture.Key{Line: picture.Line{Text: text, Class: class}, Wire: true, Bar: class == string(catalog.EdgeSkipRange)}
	}
	states := []picture.Key{box(headMark+" head", "head"), box(installableMark+" can be installed", ""),
		box(excludedMark+" excluded", "excluded"), box(strandedMark+" no way forward", "stranded")}
	marks := []picture.Key{box("installed "+installedMark, "installed"), box("last exit "+exitMark, "exit")}
	if l.page {
		marks = append(marks, box("finding "+findingMark, ""), box("chosen", "chosen"))
	}
	if l.route != "" {
		marks = append(marks, wire(l.route, "route"))
	}
	rows := [][]picture.Key{states, marks}
	add := func(keys ...picture.Key) { rows = append(rows, keys) }
	if l.wholePackage {
		add(wire("OLM's move", "taken"), wire("change that leads furthest", "crossing taken"), wire("another change", "crossing"))
	}
	if l.channel {
		add(wire("OLM's move", "taken"), wire("unused replaces", "replaces"), wire("skips", "skips"), wire("skipRange", "skipRange"))
	}
	if l.compared {
		add(box("+ added", added), box("− removed", "unlisted "+removed), wire("new edge", added), wire("removed edge", removed))
	}
	return rows
}

// An svgWriter adds pictures to a sheet, and notes which keys they need.
type svgWriter struct {
	picture.Sheet
	legend legend
}

func (w *svgWriter) say(notes ...note) { w.Paragraphs(pictureLines(notes)...) }

// draw adds a picture, with the way from each installed bundle picked out.
func (w *svgWriter) draw(p picture.Picture) {
	if hasPath := w.Draw(p); hasPath {
		w.legend.route = "from " + installedMark
	}
}

// GraphSVG draws each package of a graph, one below the other. A package with several channels has
// them side by side, unless eachChannel is set or the graph is a comparison.
func GraphSVG(out *bytes.Buffer, g *graph.Graph, eachChannel bool) {
	w := svgWriter{legend: legend{compared: g.Compared}}
	where := setting(g.Cluster, g.Stock, g.OLM)
	for _, pkg := range g.Packages {
		if pkg.Source.Broken() {
			w.say(brokenNotes(g, pkg)...)
			w.Gap()
			continue
		}
		d := drawing{graph: g, pkg: pkg}
		w.say(startNotes(g, pkg)...)
		if len(pkg.Channels) > 1 && !eachChannel && !g.Compared {
			w.legend.wholePackage = true
			w.say(note{bold, packageTitle(g, pkg) + where})
			w.draw(d.wholePackage())
			w.say(packageNotes(g, pkg)...)
			w.Gap()
			continue
		}
		for _, c := range readingOrder(g, pkg) {
			w.legend.channel = true
			w.say(note{bold, channelTitle(g, pkg, c) + where})
			w.draw(d.channel(c))
			w.say(slices.Concat(edgeChanges(c), channelChanges(g, pkg, c), channelNotes(g, pkg, c))...)
			w.Gap()
		}
	}
	if len(g.Packages) == 0 {
		w.say(note{bold, unchanged})
	}
	for _, keys := range w.legend.rows() {
		w.Legend(keys...)
	}
	if len(g.Unchecked) > 0 {
		w.Gap()
		w.say(note{faint, notChecked(g)})
	}
	w.Write(out, Plain("Upgrade graph"+where))
}

func notChecked(g *graph.Graph) string {
	return phrase.If(len(g.Unchecked) > 0, "Not checked: "+strings.Join(g.Unchecked, "; ")+".")
}
