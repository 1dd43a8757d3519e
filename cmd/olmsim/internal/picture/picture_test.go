package picture

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestRunsThatShareALaneNeverMeet(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		var runs []*run
		for range 1 + r.IntN(30) {
			top := r.IntN(500)
			runs = append(runs, &run{top: top, bottom: top + 1 + r.IntN(200)})
		}
		width := assignLanes(runs)
		for i, a := range runs {
			for _, b := range runs[:i] {
				if a.lane == b.lane && a.top <= b.bottom && b.top <= a.bottom || firstLane+a.lane*laneGap > width {
					t.Fatalf("seed %d: %+v and %+v", seed, a, b)
				}
			}
		}
	}
}

func TestRangesAreDrawnOnceAndTextStaysInItsRow(t *testing.T) {
	var nodes []Node
	var links []Link
	for to := range 50 {
		nodes = append(nodes, Node{Label: strings.Repeat("版", to), Notes: []Line{{Text: strings.Repeat("x", to*10)}}})
		link := Link{To: to, Taken: to == 0, Range: true}
		for from := to + 1; from < 50; from++ {
			link.From = append(link.From, from)
		}
		links = append(links, link)
	}
	p := Layout(nodes, links[:49])
	if len(p.Wires) != 1+quietLanes || p.Width > 1300 {
		t.Errorf("%d wires, %d wide", len(p.Wires), p.Width)
	}
	for i, b := range p.Boxes[1:] {
		if above := p.Boxes[i]; b.Hop == nil || above.Y+len(above.Notes)*lineHeight > b.Y || widthOf(b.Label) > p.BoxWidth {
			t.Errorf("box %d: %+v", i+1, b)
		}
	}
}
