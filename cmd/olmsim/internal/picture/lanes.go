package picture

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
)

const (
	// firstLane is the pixels between a column and the nearest line, and laneGap those between two lanes.
	firstLane = 20
	laneGap   = 10
	// quietLanes is how many edges that OLM does not follow may run side by side. The rest are only
	// named in the notes.
	quietLanes = 4
)

// A run is a link that needs a lane, from a low coordinate to a high one.
type run struct {
	Link
	low, high, lane int
}

// Arrange places boxes from the top down.
func Arrange(boxes []Box, links []Link) Picture {
	return SideBySide([]Channel{{Boxes: boxes, Links: links}}, nil)
}

// addLanes adds lines for some lanes on the right of all that the picture has, and returns the first.
func (p *Picture) addLanes(count int) int {
	first := len(p.Gaps) + 1
	p.Gaps = append(p.Gaps, slices.Repeat([]int{laneGap}, count)...)
	return first
}

// addColumn adds the boxes of a channel, with its links on either side.
func (p *Picture) addColumn(c Channel) {
	straight, others := splitStraight(c.Links)
	runs := group.Map(others, runOf)
	taken := group.Filter(runs, func(r *run) bool { return r.Taken })
	quiet := thinOut(group.Filter(runs, func(r *run) bool { return !r.Taken }))

	p.addLanes(assignLanes(taken))
	if before := len(p.Gaps) - 1; before >= 0 {
		p.Gaps[before] = firstLane
	}
	left := len(p.Gaps) + 1
	p.Gaps = append(p.Gaps, 0, firstLane)
	firstQuiet := p.addLanes(assignLanes(quiet))
	p.Columns = append(p.Columns, Column{Name: c.Name, Label: shorten(c.Name, headingColumns), Captions: c.Captions, Left: left, Rows: len(c.Boxes)})

	top := len(p.Boxes)
	for _, box := range c.Boxes {
		if short := shorten(box.Label, boxColumns); short != box.Label {
			box.Label, box.Title = short, cmp.Or(box.Title, box.Label)
		}
		p.Boxes = append(p.Boxes, box)
		p.Hops = append(p.Hops, NoHop)
	}
	add := func(l Link, lane int) {
		from := group.Map(l.rows(), func(row int) int { return top + row })
		p.addWire(Wire{Class: l.Class, From: Spans(from), To: top + l.To, Lane: lane, Bar: l.Range && !l.Taken}, l.Taken)
	}
	for _, r := range quiet {
		add(r.Link, firstQuiet+r.lane)
	}
	for _, r := range taken {
		add(r.Link, left-1-r.lane)
	}
	for _, l := range straight {
		add(l, 0)
	}
}

// addWire adds a wire on top of the others. One that is taken becomes the hop of the boxes that it leads from.
func (p *Picture) addWire(w Wire, taken bool) {
	if taken {
		for _, box := range w.sources() {
			p.Hops[box] = len(p.Wires)
		}
	}
	p.Wires = append(p.Wires, w)
}

// runOf counts in half rows, since a wire leaves a box above its middle and arrives below it.
func runOf(l Link) *run {
	arrival := 2*l.To + 1
	return &run{Link: l, low: min(arrival, 2*slices.Min(l.From)), high: max(arrival, 2*slices.Max(l.From))}
}

// splitStraight takes out, for each box, the first edge from the box below it. That is drawn between the two.
func splitStraight(links []Link) (straight, others []Link) {
	joined := map[int]bool{}
	for _, l := range links {
		below := slices.Index(l.From, l.To+1)
		divisible := !l.Range || l.Taken && len(l.From) == 1
		if below >= 0 && divisible && !joined[l.To] {
			joined[l.To] = true
			one := l
			one.From = []int{l.To + 1}
			straight = append(straight, one)
			l.From = slices.Delete(slices.Clone(l.From), below, below+1)
		}
		if len(l.From) > 0 {
			others = append(others, l)
		}
	}
	return straight, others
}

// rows returns every row that a link leads from, in ascending order.
func (l Link) rows() []int {
	if l.Holds == nil {
		return slices.Sorted(slices.Values(l.From))
	}
	var all []int
	for row := slices.Min(l.From); row <= slices.Max(l.From); row++ {
		if l.Holds(row) {
			all = append(all, row)
		}
	}
	return all
}

// thinOut keeps the first runs that fit side by side.
func thinOut(runs []*run) []*run {
	var kept []*run
	depth := map[int]int{} // by row
	for _, r := range runs {
		first, last := min(r.To, slices.Min(r.From)), max(r.To, slices.Max(r.From))
		deepest := 0
		for i := first; i < last && deepest < quietLanes; i++ {
			deepest = max(deepest, depth[i])
		}
		if deepest < quietLanes || r.Needed {
			for i := first; i < last; i++ {
				depth[i]++
			}
			kept = append(kept, r)
		}
	}
	return kept
}

// assignLanes gives the shortest runs the lanes nearest to the boxes, and returns the number of lanes.
func assignLanes(runs []*run) int {
	slices.SortStableFunc(runs, func(a, b *run) int { return a.high - a.low - (b.high - b.low) })
	var lanes [][]*run
	for _, r := range runs {
		overlaps := func(other *run) bool { return other.low <= r.high && r.low <= other.high }
		for r.lane < len(lanes) && slices.ContainsFunc(lanes[r.lane], overlaps) {
			r.lane++
		}
		if r.lane == len(lanes) {
			lanes = append(lanes, nil)
		}
		lanes[r.lane] = append(lanes[r.lane], r)
	}
	return len(lanes)
}
