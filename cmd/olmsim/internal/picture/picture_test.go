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
			runs = append(runs, &run{low: top, high: top + 1 + r.IntN(200)})
		}
		width := assignLanes(runs)
		for i, a := range runs {
			for _, b := range runs[:i] {
				if a.lane == b.lane && a.low <= b.high && b.low <= a.high || firstLane+a.lane*laneGap > width {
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
	p := Layout(nodes, links[:49], 0)
	if len(p.Wires) != 1+quietLanes || p.Width > 1300 {
		t.Errorf("%d wires, %d wide", len(p.Wires), p.Width)
	}
	for i, b := range p.Boxes[1:] {
		if above := p.Boxes[i]; b.Hop == nil || above.Y+len(above.Notes)*lineHeight > b.Y || widthOf(b.Label) > b.Width {
			t.Errorf("box %d: %+v", i+1, b)
		}
	}
}

func TestNotesAreWrappedToFitAWidth(t *testing.T) {
	p := Layout([]Node{{Label: "1.0.0", Notes: []Line{{Text: strings.Repeat("word ", 60)}}}}, nil, 500)
	if p.Width > 500 || len(p.Boxes[0].Notes) < 5 {
		t.Errorf("%d wide, with %d lines", p.Width, len(p.Boxes[0].Notes))
	}
}

func TestLongLabelsKeepTheirEnds(t *testing.T) {
	for _, filler := range []string{"x", "版"} {
		got := shorten("1.0.0-"+strings.Repeat(filler, 60)+".17", boxColumns)
		if !strings.HasPrefix(got, "1.0.0-") || !strings.HasSuffix(got, ".17") || columnsOf(got) > boxColumns {
			t.Errorf("got %q", got)
		}
	}
}

func TestPathLeadsAcrossColumns(t *testing.T) {
	c := Column{Name: "a name that is wider than its boxes", Nodes: []Node{{Label: "2"}, {Label: "1"}}, Links: []Link{{From: []int{1}, To: 0, Taken: true}}}
	p := SideBySide([]Column{c, c, c}, []Crossing{{From: Place{0, 0}, To: Place{2, 1}, Taken: true}, {From: Place{0, 0}, To: Place{1, 1}}})
	if hops := len(p.Path(1)); hops != 3 || p.Boxes[0].Hop.To != 5 || p.Boxes[5].Hop.To != 4 {
		t.Errorf("%d hops: %+v", hops, p.Boxes)
	}
	for i, h := range p.Headings[1:] {
		if left := p.Headings[i]; left.X+widthOf(left.Label) > h.X {
			t.Errorf("%+v runs into %+v", left, h)
		}
	}
}
