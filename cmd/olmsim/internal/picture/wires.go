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

// A run is a link beside the boxes, from one height down to another.
type run struct {
	Link
	top, bottom, lane int
}

// wire routes the links, and returns where the space that they take ends on the right.
func (p *Picture) wire(links []Link) int {
	var straight []Link
	var taken, quiet []*run
	joined := map[int]bool{}
	for _, l := range links {
		if i := slices.Index(l.From, l.To+1); i >= 0 && !joined[l.To] && (!l.Range || l.Taken && len(l.From) == 1) {
			one := l
			one.From, l.From, joined[l.To] = []int{l.To + 1}, slices.Delete(slices.Clone(l.From), i, i+1), true
			straight = append(straight, one)
		}
		if len(l.From) == 0 {
			continue
		}
		arrival := p.Boxes[l.To].Y + port
		r := &run{Link: l, top: min(arrival, p.Boxes[slices.Min(l.From)].Y-port), bottom: max(arrival, p.Boxes[slices.Max(l.From)].Y-port)}
		if l.Taken {
			taken = append(taken, r)
		} else {
			quiet = append(quiet, r)
		}
	}
	quiet = thinOut(quiet)
	p.BoxX = margin + assignLanes(taken)
	right := p.BoxX + p.BoxWidth + assignLanes(quiet)
	for _, r := range quiet {
		p.Wires = append(p.Wires, p.beside(r, r.From, p.BoxX+p.BoxWidth, 1))
	}
	for _, r := range taken {
		p.Wires = append(p.Wires, p.beside(r, r.From, p.BoxX, -1))
		for _, from := range r.From {
			p.Boxes[from].Hop = new(p.beside(r, []int{from}, p.BoxX, -1))
			p.Boxes[from].Hop.Class = ""
		}
	}
	for _, l := range straight {
		x, top := p.BoxX+p.BoxWidth/2, p.Boxes[l.To].Y+boxHeight/2
		w := Wire{Line: fmt.Sprintf("M%d %dV%d", x, p.Boxes[l.To+1].Y-boxHeight/2, top+6), Tip: fmt.Sprintf("M%d %dl4 7h-8z", x, top+1)}
		if l.Taken {
			p.Boxes[l.To+1].Hop = new(w)
		}
		w.Class = l.Class
		p.Wires = append(p.Wires, w)
	}
	return right
}

// thinOut keeps the first runs that fit side by side.
func thinOut(runs []*run) []*run {
	var kept []*run
	depth := map[int]int{} // by node
	for _, r := range runs {
		first, last, deepest := min(r.To, slices.Min(r.From)), max(r.To, slices.Max(r.From)), 0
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
	slices.SortStableFunc(runs, func(a, b *run) int { return a.bottom - a.top - (b.bottom - b.top) })
	var lanes [][]*run
	for _, r := range runs {
		for r.lane < len(lanes) && slices.ContainsFunc(lanes[r.lane], func(other *run) bool { return other.top <= r.bottom && r.top <= other.bottom }) {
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
func (p *Picture) beside(r *run, from []int, edge, side int) Wire {
	x, arrival := edge+side*(firstLane+r.lane*laneGap), p.Boxes[r.To].Y+port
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
		y := p.Boxes[from[i]].Y - port
		if !bar {
			fmt.Fprintf(&line, "M%d %dH%dq%d 0 %[4]d %d", edge, y, x-side*corner, side*corner, towards(y)*corner)
			continue
		}
		for i+1 < len(from) && from[i+1] == from[i]+1 {
			i++
		}
		w.Bar += fmt.Sprintf("M%d %dV%d", x, y+port-boxHeight/2, p.Boxes[from[i]].Y+boxHeight/2)
	}
	for _, end := range slices.Compact([]int{slices.Min(from), slices.Max(from)}) {
		y := p.Boxes[end].Y - port
		if way := towards(y); way == 1 && end == slices.Min(from) || way == -1 && end == slices.Max(from) {
			fmt.Fprintf(&line, "M%d %dV%dq0 %d %d %[4]dH%[6]d", x, y+way*corner, arrival-way*corner, way*corner, -side*corner, edge+6*side)
		}
	}
	w.Line = line.String()
	return w
}
