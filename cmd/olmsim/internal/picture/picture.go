// Package picture lays out a channel as a column of boxes, with the moves that OLM makes to their
// left, all other edges to their right, and notes beyond those. It lays out a package as such columns
// side by side. Text is in a fixed-width font, so that its size is known without the font.
package picture

import (
	"strings"

	"github.com/mitchellh/go-wordwrap"
)

// Sizes, in pixels or in columns of text.
const (
	margin      = 16
	lineHeight  = 16
	boxHeight   = 22
	boxGap      = 14
	boxPadding  = 10
	boxColumns  = 44
	noteColumns = 96
	// fewestNoteColumns is how narrow notes get where a picture has to fit a width.
	fewestNoteColumns = 32
)

// widthOf is in pixels, of which a column takes 7.3.
func widthOf(text string) int { return columnsOf(text)*73/10 + 1 }

func columnsIn(pixels int) int { return (pixels - 1) * 10 / 73 }

// Node is a box to be placed. Classes are those of the style sheet.
type Node struct {
	Label, Class string
	// Bundles names what the box stands for.
	Bundles []string
	// Title is shown when the pointer rests on the box.
	Title string
	Notes []Line
}

// Line is a note, or one line of it.
type Line struct {
	Text  string `json:"text"`
	Class string `json:"class,omitzero"`
}

// Link is the edges of one kind that lead to one node. Nodes are given by their index.
type Link struct {
	From  []int
	To    int
	Class string
	// Taken is set where OLM follows it, and Range where it is a skipRange.
	Taken, Range bool
	// Holds is set for a skipRange that is given as a whole. From then has only its first and last node,
	// and Holds tells which of those between are in it.
	Holds func(node int) bool
	// Needed is set for one that must be drawn however crowded the picture is.
	Needed bool
}

// Picture is a channel or a package with all its parts in place.
type Picture struct {
	Width    int       `json:"width"`
	Height   int       `json:"height"`
	NotesX   int       `json:"notesX"`
	Boxes    []Box     `json:"boxes"`
	Wires    []Wire    `json:"wires"`
	Headings []Heading `json:"headings"`
}

// Box is a node in its place. X is its left edge, and Y its middle.
type Box struct {
	Label   string   `json:"label"`
	Class   string   `json:"class,omitzero"`
	Title   string   `json:"title,omitzero"`
	Bundles []string `json:"bundles"`
	// Column is the index of its heading, in a picture that has those.
	Column int    `json:"column,omitzero"`
	X      int    `json:"x"`
	Y      int    `json:"y"`
	Width  int    `json:"width"`
	Notes  []Line `json:"notes,omitempty"`
	Hop    *Hop   `json:"hop,omitzero"`
}

// Hop is the move out of one box alone, which is otherwise part of a wire. To is the index of a box.
type Hop struct {
	Wire `json:"wire"`
	To   int `json:"to"`
	// Final is set where a path that takes it ends, even if that box has a hop of its own.
	Final bool `json:"final,omitzero"`
}

// Wire is a line and its arrowhead, as SVG paths. Bar is the span of a range.
type Wire struct {
	Class string `json:"class,omitzero"`
	Line  string `json:"line"`
	Tip   string `json:"tip"`
	Bar   string `json:"bar,omitzero"`
}

// Layout places nodes from the top down. Unless width is 0, it wraps their notes to stay within that.
func Layout(nodes []Node, links []Link, width int) Picture {
	p := layoutAt(margin, 0, nodes, links, noteColumns)
	if width > 0 && p.Width > width {
		room := columnsIn(width - p.NotesX - margin)
		p = layoutAt(margin, 0, nodes, links, max(room, fewestNoteColumns))
	}
	return p
}

func layoutAt(left, top int, nodes []Node, links []Link, columns int) Picture {
	var c column
	y := top + boxGap/2 + boxHeight/2
	notesWidth := 0
	for _, n := range nodes {
		box := Box{Label: shorten(n.Label, boxColumns), Class: n.Class, Title: n.Title, Bundles: n.Bundles, Y: y}
		if box.Label != n.Label && box.Title == "" {
			box.Title = n.Label
		}
		box.Notes = wrap(n.Notes, columns)
		for _, line := range box.Notes {
			notesWidth = max(notesWidth, widthOf(line.Text))
		}
		c.Boxes = append(c.Boxes, box)
		c.boxWidth = max(c.boxWidth, widthOf(box.Label)+2*boxPadding)
		y += max(boxHeight+boxGap, len(box.Notes)*lineHeight+boxGap/2)
	}
	c.Height = y - boxHeight/2
	c.NotesX = c.wire(left, links) + boxGap
	c.Width = c.NotesX + notesWidth + margin
	for i := range c.Boxes {
		c.Boxes[i].X, c.Boxes[i].Width = c.boxX, c.boxWidth
	}
	return c.Picture
}

// Path returns the hops that lead on from some boxes, each once.
func (p Picture) Path(from ...int) []Wire {
	var wires []Wire
	passed := map[int]bool{}
	for _, i := range from {
		for ; p.Boxes[i].Hop != nil && !passed[i]; i = p.Boxes[i].Hop.To {
			passed[i] = true
			wires = append(wires, p.Boxes[i].Hop.Wire)
			if p.Boxes[i].Hop.Final {
				break
			}
		}
	}
	return wires
}

func wrap(notes []Line, columns int) []Line {
	var lines []Line
	for _, note := range notes {
		for line := range strings.SplitSeq(wordwrap.WrapString(note.Text, uint(columns)), "\n") {
			for line != "" { // One word may be longer than a line.
				var piece string
				piece, line = cut(line, columns)
				lines = append(lines, Line{piece, note.Class})
			}
		}
	}
	return lines
}
