// Package picture arranges a channel as a column of boxes, with the moves that OLM makes to their
// left, all other edges to their right, and notes beyond those. It arranges a package as such columns
// side by side.
//
// An arrangement is a grid: it says which row a box has and which lane a wire takes, and nothing of how
// large a text is. A Sheet measures that for SVG. On the HTML page the browser does, when a picture is opened.
package picture

import "slices"

// The most columns of text in a box and in a heading.
const (
	boxColumns     = 44
	headingColumns = 28
)

// Line is a note or a caption. Classes are those of the style sheet.
type Line struct {
	Text  string `json:"text"`
	Class string `json:"class,omitzero"`
}

// Box stands for a bundle, or for several.
type Box struct {
	Label string `json:"label"`
	Class string `json:"class,omitzero"`
	// Title is shown when the pointer rests on the box.
	Title string `json:"title,omitzero"`
	Notes []Line `json:"notes,omitempty"`
	// Folded is how many bundles it stands for, if that is more than one.
	Folded int `json:"folded,omitzero"`
	// Installed is set for a box from which a Sheet picks out the path.
	Installed bool `json:"-"`
}

// Link is the edges of one kind that lead to one box. Boxes are given by their row.
type Link struct {
	From  []int
	To    int
	Class string
	// Taken is set where OLM follows it, and Range where it is a skipRange.
	Taken, Range bool
	// Holds is set for a skipRange that is given as a whole. From then has only its first and last box,
	// and Holds tells which of those between are in it.
	Holds func(row int) bool
	// Needed is set for one that must be drawn however crowded the picture is.
	Needed bool
}

// Picture is a channel or a package on a grid. The grid's vertical lines are numbered from 1, on the left.
type Picture struct {
	// Gaps has the pixels from each line to the next. It has 0 where a column lies between them.
	Gaps []int `json:"gaps"`
	// Overhead is the number of horizontal lanes above the headings.
	Overhead int      `json:"overhead,omitzero"`
	Columns  []Column `json:"columns"`
	// Boxes has one column after another, each from the top down.
	Boxes []Box  `json:"boxes"`
	Wires []Wire `json:"wires"`
	// Hops has, for each box, the index of the wire by which a path leaves it, or NoHop.
	Hops []int `json:"hops"`
	// Final has the boxes whose hop ends a path, even if it leads to a box that has a hop of its own.
	Final []int `json:"final,omitempty"`
	// Departures has, by box, the line on which its wires rise to the lanes overhead.
	Departures map[int]int `json:"departures,omitempty"`
}

// NoHop stands in Hops for a box at which a path ends.
const NoHop = -1

// Column is some boxes, one below the other. It has a heading if it has a name.
type Column struct {
	Name     string `json:"name,omitzero"`
	Label    string `json:"label,omitzero"`
	Captions []Line `json:"captions,omitempty"`
	// Left is the line at its left edge. The next line is at its right edge.
	Left int `json:"left"`
	Rows int `json:"rows"`
}

// Wire leads from some boxes to one. Boxes are given by their index.
type Wire struct {
	Class string `json:"class"`
	From  []Span `json:"from"`
	To    int    `json:"to"`
	// Lane is the line along which it comes to its box. It is 0 for one that comes straight from the box below.
	Lane int `json:"lane,omitzero"`
	// Over is the lane overhead by which it comes from afar, counted from 1 at the top.
	Over int `json:"over,omitzero"`
	// Bar is set where a bar beside its boxes stands for a line from each.
	Bar bool `json:"bar,omitzero"`
}

// Span is the first and the last of some consecutive numbers.
type Span [2]int

// Spans returns the fewest spans that hold some numbers, which must be ascending.
func Spans(numbers []int) []Span {
	var spans []Span
	for _, n := range numbers {
		if last := len(spans) - 1; last >= 0 && spans[last][1] >= n-1 {
			spans[last][1] = n
		} else {
			spans = append(spans, Span{n, n})
		}
	}
	return spans
}

// sources returns the boxes that a wire leads from, in ascending order.
func (w Wire) sources() []int {
	var boxes []int
	for _, span := range w.From {
		for box := span[0]; box <= span[1]; box++ {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// path returns the hops that lead on from the installed boxes, each once and as a wire of its own.
func (p Picture) path() []Wire {
	var wires []Wire
	passed := map[int]bool{}
	for i, box := range p.Boxes {
		for box.Installed && p.Hops[i] != NoHop && !passed[i] {
			passed[i] = true
			hop := p.Wires[p.Hops[i]]
			hop.Class, hop.From = "route", []Span{{i, i}}
			wires = append(wires, hop)
			if slices.Contains(p.Final, i) {
				break
			}
			i = hop.To
		}
	}
	return wires
}
