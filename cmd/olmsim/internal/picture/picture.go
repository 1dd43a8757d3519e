// Package picture lays out a channel as a column of boxes, with the moves that OLM makes to their
// left, all other edges to their right, and notes beyond those. Text is in a fixed-width font, so that
// its size is known without the font.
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
	boxColumns  = 44
	noteColumns = 96
)

// widthOf is in pixels, of which a column takes 7.3.
func widthOf(text string) int { return columnsOf(text)*73/10 + 1 }

// Node is a box to be placed. Classes are those of the style sheet.
type Node struct {
	Label, Class string
	Notes        []Line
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
	// Needed is set for one that must be drawn however crowded the picture is.
	Needed bool
}

// Picture is a channel with all its parts in place.
type Picture struct {
	Width    int    `json:"width"`
	Height   int    `json:"height"`
	BoxX     int    `json:"boxX"`
	BoxWidth int    `json:"boxWidth"`
	NotesX   int    `json:"notesX"`
	Boxes    []Box  `json:"boxes"`
	Wires    []Wire `json:"wires"`
}

// Box is a node in its place. Y is its middle.
type Box struct {
	Label string `json:"label"`
	Class string `json:"class,omitzero"`
	Y     int    `json:"y"`
	Notes []Line `json:"notes,omitempty"`
	// Hop is the move out of it alone, which is otherwise part of a wire.
	Hop *Wire `json:"hop,omitzero"`
}

// Wire is a line and its arrowhead, as SVG paths. Bar is the span of a range.
type Wire struct {
	Class string `json:"class,omitzero"`
	Line  string `json:"line"`
	Tip   string `json:"tip"`
	Bar   string `json:"bar,omitzero"`
}

// Layout places nodes from the top down.
func Layout(nodes []Node, links []Link) Picture {
	var p Picture
	y, notesWidth := boxGap/2+boxHeight/2, 0
	for _, n := range nodes {
		box := Box{Label: truncate(n.Label, boxColumns), Class: n.Class, Y: y, Notes: wrap(n.Notes, noteColumns)}
		for _, line := range box.Notes {
			notesWidth = max(notesWidth, widthOf(line.Text))
		}
		p.Boxes = append(p.Boxes, box)
		p.BoxWidth = max(p.BoxWidth, widthOf(box.Label)+20)
		y += max(boxHeight+boxGap, len(box.Notes)*lineHeight+boxGap/2)
	}
	p.Height = y - boxHeight/2
	p.NotesX = p.wire(links) + 14
	p.Width = p.NotesX + notesWidth + margin
	return p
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
