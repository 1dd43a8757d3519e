package picture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	headingColumns = 28
	// trackGap is between the vertical lines in a gutter, which is the space between two columns.
	trackGap = 8
)

// Column is a channel in the picture of a package. Its nodes have no notes.
type Column struct {
	Name     string
	Captions []Line
	Nodes    []Node
	Links    []Link
}

// Heading is the name of a column and its captions, in their place. Y is the middle of the name.
type Heading struct {
	Name     string `json:"name"`
	Label    string `json:"label"`
	Captions []Line `json:"captions"`
	X        int    `json:"x"`
	Y        int    `json:"y"`
}

// Place is a node of a column, both by their index.
type Place struct{ Column, Node int }

// Crossing is an edge between two columns. One that is Taken becomes the hop of its box.
type Crossing struct {
	From, To Place
	Taken    bool
}

// direct reports whether a crossing stays in one gutter. Any other goes over the headings.
func (c Crossing) direct() bool { return c.To.Column == c.From.Column+1 }

// SideBySide places columns from left to right. Crossings to the same box share a line.
func SideBySide(columns []Column, crossings []Crossing) Picture {
	lanes, lanesHeight := lanesOver(crossings)
	captions := 0
	for _, c := range columns {
		captions = max(captions, len(c.Captions))
	}
	top := lanesHeight + (1+captions)*lineHeight

	var p Picture
	// first has the index of each column's first box. Departures and arrivals have the x of each track.
	first := make([]int, len(columns))
	departures, arrivals := map[Place]int{}, map[Place]int{}
	x := margin
	for i, c := range columns {
		for _, to := range places(crossings, func(c Crossing) (Place, bool) { return c.To, c.To.Column == i }) {
			arrivals[to] = x
			x += trackGap
		}
		first[i] = len(p.Boxes)
		x = p.addColumn(c, x+trackGap, top, lanesHeight+lineHeight/2) + boxGap
		for _, from := range places(crossings, func(c Crossing) (Place, bool) { return c.From, c.From.Column == i && !c.direct() }) {
			departures[from] = x
			x += trackGap
		}
	}
	p.Width = x + margin

	var taken []Wire // These are drawn last, and so on top.
	for _, c := range crossings {
		target := first[c.To.Column] + c.To.Node
		from, to := &p.Boxes[first[c.From.Column]+c.From.Node], p.Boxes[target]
		start, end := point{from.X + from.Width, from.Y - port}, point{to.X - 6, to.Y + port}
		corners := []point{{arrivals[c.To], start.y}}
		if !c.direct() {
			corners = []point{{departures[c.From], start.y}, {departures[c.From], lanes[c.To]}, {arrivals[c.To], lanes[c.To]}}
		}
		corners = append(corners, point{arrivals[c.To], end.y})
		w := Wire{Line: rounded(start, corners, end), Tip: fmt.Sprintf("M%d %dl-7 -4v8z", to.X-1, end.y)}
		if c.Taken {
			from.Hop = &Hop{Wire: w, To: target}
			w.Class = "crossing taken"
			taken = append(taken, w)
		} else {
			w.Class = "crossing"
			p.Wires = append(p.Wires, w)
		}
	}
	p.Wires = append(p.Wires, taken...)
	return p
}

// addColumn adds a column with its heading, and returns its right edge.
func (p *Picture) addColumn(c Column, left, top, headingY int) int {
	placed := layoutAt(left, top, c.Nodes, c.Links, noteColumns)
	heading := Heading{Name: c.Name, Label: shorten(c.Name, headingColumns), Captions: c.Captions, X: left, Y: headingY}
	right := left
	offset := len(p.Boxes)
	for _, box := range placed.Boxes {
		if box.Hop != nil {
			box.Hop.To += offset
		}
		box.Column = len(p.Headings)
		heading.X, right = box.X, box.X+box.Width
		p.Boxes = append(p.Boxes, box)
	}
	for _, line := range append([]Line{{Text: heading.Label}}, c.Captions...) {
		right = max(right, heading.X+widthOf(line.Text))
	}
	p.Headings = append(p.Headings, heading)
	p.Wires = append(p.Wires, placed.Wires...)
	p.Height = max(p.Height, placed.Height)
	return right
}

// places returns the distinct ends of crossings that pick accepts, from the top down.
func places(crossings []Crossing, pick func(Crossing) (Place, bool)) []Place {
	var found []Place
	for _, c := range crossings {
		if place, ok := pick(c); ok {
			found = append(found, place)
		}
	}
	slices.SortFunc(found, func(a, b Place) int { return a.Node - b.Node })
	return slices.Compact(found)
}

// lanesOver gives a horizontal lane above the headings to each box that is reached from afar. It
// returns the y of each, and the height that they take.
func lanesOver(crossings []Crossing) (map[Place]int, int) {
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
	height := assignLanes(runs) + laneGap/2
	lanes := map[Place]int{}
	for to, r := range byTarget {
		lanes[to] = height - laneGap - r.lane*laneGap
	}
	return lanes, height
}

type point struct{ x, y int }

// towards returns the point at the distance of a corner from p, on a horizontal or vertical line to another.
func (p point) towards(other point) point {
	return point{p.x + corner*cmp.Compare(other.x, p.x), p.y + corner*cmp.Compare(other.y, p.y)}
}

// rounded returns a path of horizontal and vertical lines, with round corners.
func rounded(start point, corners []point, end point) string {
	all := slices.Concat([]point{start}, corners, []point{end})
	var path strings.Builder
	fmt.Fprintf(&path, "M%d %d", start.x, start.y)
	for i, at := range corners {
		in, out := at.towards(all[i]), at.towards(all[i+2])
		fmt.Fprintf(&path, "L%d %dQ%d %d %d %d", in.x, in.y, at.x, at.y, out.x, out.y)
	}
	fmt.Fprintf(&path, "L%d %d", end.x, end.y)
	return path.String()
}
