package picture

import (
	"fmt"
	"slices"
	"strings"
)

const (
	laneGap   = 10
	firstLane = 20
	// A wire leaves a box this far above its middle, and arrives this far below.
	port   = 5
	corner = 5
	// quietLanes is how many edges that OLM does not follow may run side by side. The rest are only
	// named in the notes.
	quietLanes = 4
)

// A column is the picture of one channel while it is laid out.
type column struct {
	Picture
	boxX, boxWidth int
}

// A run is a link that needs a lane, from a low coordinate to a high one.
type run struct {
	Link
	low, high, lane int
}

// wire routes the links, and returns where the space that they take ends on the right.
func (c *column) wire(left int, links []Link) int {
	straight, others := splitStraight(links)
	var taken, quiet []*run
	for _, l := range others {
		arrival := c.Boxes[l.To].Y + port
		highest, lowest := c.Boxes[slices.Min(l.From)].Y-port, c.Boxes[slices.Max(l.From)].Y-port
		r := &run{Link: l, low: min(arrival, highest), high: max(arrival, lowest)}
		if l.Taken {
			taken = append(taken, r)
		} else {
			quiet = append(quiet, r)
		}
	}
	quiet = thinOut(quiet)
	c.boxX = left + assignLanes(taken)
	right := c.boxX + c.boxWidth + assignLanes(quiet)
	for _, r := range quiet {
		c.Wires = append(c.Wires, c.beside(r, r.sources(), c.boxX+c.boxWidth, 1))
	}
	for _, r := range taken {
		c.Wires = append(c.Wires, c.beside(r, r.From, c.boxX, -1))
		for _, from := range r.From {
			hop := &Hop{Wire: c.beside(r, []int{from}, c.boxX, -1), To: r.To}
			hop.Class = ""
			c.Boxes[from].Hop = hop
		}
	}
	for _, l := range straight {
		x := c.boxX + c.boxWidth/2
		from, to := c.Boxes[l.To+1].Y-boxHeight/2, c.Boxes[l.To].Y+boxHeight/2
		w := Wire{Line: fmt.Sprintf("M%d %dV%d", x, from, to+6), Tip: fmt.Sprintf("M%d %dl4 7h-8z", x, to+1)}
		if l.Taken {
			c.Boxes[l.To+1].Hop = &Hop{Wire: w, To: l.To}
		}
		w.Class = l.Class
		c.Wires = append(c.Wires, w)
	}
	return right
}

// splitStraight takes out, for each node, the first edge from the node below it. That is drawn between the two boxes.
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

// sources returns every node that a link leads from.
func (l Link) sources() []int {
	if l.Holds == nil {
		return l.From
	}
	var all []int
	for node := slices.Min(l.From); node <= slices.Max(l.From); node++ {
		if l.Holds(node) {
			all = append(all, node)
		}
	}
	return all
}

// thinOut keeps the first runs that fit side by side.
func thinOut(runs []*run) []*run {
	var kept []*run
	depth := map[int]int{} // by node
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

// assignLanes gives the shortest runs the lanes nearest to the boxes, and returns the width of all lanes.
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
	if len(lanes) == 0 {
		return 0
	}
	return firstLane + (len(lanes)-1)*laneGap
}

// beside draws a run from some of its nodes. Side is -1 for the left edge of the boxes, and 1 for the right.
// Where a line joins a lane it curves, and where it only crosses one it does not.
func (c *column) beside(r *run, from []int, edge, side int) Wire {
	x, arrival := edge+side*(firstLane+r.lane*laneGap), c.Boxes[r.To].Y+port
	w := Wire{Class: r.Class, Tip: fmt.Sprintf("M%d %dl%d -4v8z", edge+side, arrival, 7*side)}
	towards := func(y int) int { // the way down the page from y to the target
		if y > arrival {
			return -1
		}
		return 1
	}
	var line strings.Builder
	bar := r.Range && !r.Taken
	for i := 0; i < len(from); i++ {
		y := c.Boxes[from[i]].Y - port
		if !bar {
			fmt.Fprintf(&line, "M%d %dH%dq%d 0 %[4]d %d", edge, y, x-side*corner, side*corner, towards(y)*corner)
			continue
		}
		for i+1 < len(from) && from[i+1] == from[i]+1 {
			i++
		}
		w.Bar += fmt.Sprintf("M%d %dV%d", x, y+port-boxHeight/2, c.Boxes[from[i]].Y+boxHeight/2)
	}
	for _, end := range slices.Compact([]int{slices.Min(from), slices.Max(from)}) {
		y := c.Boxes[end].Y - port
		way := towards(y)
		furthest := way == 1 && end == slices.Min(from) || way == -1 && end == slices.Max(from)
		if furthest {
			fmt.Fprintf(&line, "M%d %dV%dq0 %d %d %[4]dH%[6]d", x, y+way*corner, arrival-way*corner, way*corner, -side*corner, edge+6*side)
		}
	}
	w.Line = line.String()
	return w
}
