package picture

import (
	"slices"

	"github.com/olmsim/olmsim/internal/group"
)

// Channel is a column that is yet to be placed. Only the last one's boxes may have notes.
type Channel struct {
	Name     string
	Captions []Line
	Boxes    []Box
	Links    []Link
}

// Place is a box of a column, both by their index.
type Place struct{ Column, Row int }

// Crossing is an edge between two columns. One that is Taken becomes the hop of its box.
type Crossing struct {
	From, To Place
	Taken    bool
}

// direct reports whether a crossing stays in one gutter, which is the space between two columns.
// Any other goes over the headings.
func (c Crossing) direct() bool { return c.To.Column == c.From.Column+1 }

// SideBySide places columns from left to right. Crossings to the same box share a line.
func SideBySide(channels []Channel, crossings []Crossing) Picture {
	arriving, leaving := make([][]int, len(channels)), make([][]int, len(channels))
	for _, c := range crossings {
		arriving[c.To.Column] = append(arriving[c.To.Column], c.To.Row)
		if !c.direct() {
			leaving[c.From.Column] = append(leaving[c.From.Column], c.From.Row)
		}
	}

	p := Picture{Departures: map[int]int{}}
	arrivals := map[int]int{}
	tops := make([]int, len(channels))
	for i, c := range channels {
		tops[i] = len(p.Boxes)
		p.addLaneForEach(arriving[i], tops[i], arrivals)
		p.addColumn(c)
		p.addLaneForEach(leaving[i], tops[i], p.Departures)
	}

	over := p.addLanesOverhead(crossings)
	box := func(at Place) int { return tops[at.Column] + at.Row }
	for _, alike := range sharingWires(crossings) {
		c := alike[0]
		from := group.Map(alike, func(c Crossing) int { return box(c.From) })
		slices.Sort(from)
		w := Wire{Class: "crossing", From: Spans(from), To: box(c.To), Lane: arrivals[box(c.To)]}
		if c.Taken {
			w.Class = "crossing taken"
		}
		if !c.direct() {
			w.Over = over[c.To]
		}
		p.addWire(w, c.Taken)
	}
	return p
}

// sharingWires groups the crossings that make one wire. Those that are taken come last, and so are drawn on top.
func sharingWires(crossings []Crossing) [][]Crossing {
	type wire struct {
		to            Place
		taken, direct bool
	}
	others := group.Filter(crossings, func(c Crossing) bool { return !c.Taken })
	taken := group.Filter(crossings, func(c Crossing) bool { return c.Taken })
	return group.By(slices.Concat(others, taken), func(c Crossing) wire { return wire{c.To, c.Taken, c.direct()} })
}

// addLaneForEach adds a lane for each of some rows of a column, whose first box is top. It notes their lines by box.
func (p *Picture) addLaneForEach(rows []int, top int, lines map[int]int) {
	slices.Sort(rows)
	for _, row := range slices.Compact(rows) {
		lines[top+row] = p.addLanes(1)
	}
}

// addLanesOverhead gives a lane above the headings to each box that is reached from afar.
func (p *Picture) addLanesOverhead(crossings []Crossing) map[Place]int {
	byTarget := map[Place]*run{}
	var runs []*run
	for _, c := range crossings {
		if c.direct() {
			continue
		}
		r := byTarget[c.To]
		if r == nil {
			r = &run{low: c.To.Column, high: c.To.Column}
			byTarget[c.To] = r
			runs = append(runs, r)
		}
		gutter := c.From.Column + 1
		r.low, r.high = min(r.low, gutter), max(r.high, gutter)
	}
	p.Overhead = assignLanes(runs)
	lanes := map[Place]int{}
	for to, r := range byTarget {
		lanes[to] = p.Overhead - r.lane
	}
	return lanes
}
