package picture

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/internal/group"
)

func TestRunsThatShareALaneNeverMeet(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		var runs []*run
		for range 1 + r.IntN(30) {
			top := r.IntN(500)
			runs = append(runs, &run{low: top, high: top + 1 + r.IntN(200)})
		}
		lanes := assignLanes(runs)
		for i, a := range runs {
			for _, b := range runs[:i] {
				if a.lane == b.lane && a.low <= b.high && b.low <= a.high || a.lane >= lanes {
					t.Fatalf("seed %d: %+v and %+v", seed, a, b)
				}
			}
		}
	}
}

func TestRangesAreDrawnOnceAndTextStaysInItsRow(t *testing.T) {
	var boxes []Box
	var links []Link
	for to := range 50 {
		boxes = append(boxes, Box{Label: strings.Repeat("版", to), Notes: []Line{{Text: strings.Repeat("x", to*10)}}})
		link := Link{To: to, Taken: to == 0, Range: true}
		for from := to + 1; from < 50; from++ {
			link.From = append(link.From, from)
		}
		links = append(links, link)
	}
	m := measure(Arrange(boxes, links[:49]))
	if len(m.Wires) != 1+quietLanes || m.notesX() > 500 {
		t.Errorf("%d wires, with the notes at %d", len(m.Wires), m.notesX())
	}
	for _, w := range m.Wires {
		if !slices.Equal(w.From, []Span{{w.To + 1, 49}}) {
			t.Errorf("%+v is not one span", w)
		}
	}
	for i, f := range m.frames[1:] {
		if above := m.frames[i]; m.Hops[i+1] == NoHop || above.y+len(above.Notes)*lineHeight > f.y || f.left+widthOf(f.Label) > f.right {
			t.Errorf("box %d: %+v", i+1, f)
		}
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
	c := Channel{Name: "a name that is wider than its boxes", Boxes: []Box{{Label: "2"}, {Label: "1"}}, Links: []Link{{From: []int{1}, To: 0, Taken: true}}}
	p := SideBySide([]Channel{c, c, c}, []Crossing{{From: Place{0, 0}, To: Place{2, 1}, Taken: true}, {From: Place{0, 0}, To: Place{1, 1}}})
	p.Boxes[1].Installed = true
	if got := group.Map(p.path(), func(w Wire) int { return w.To }); !slices.Equal(got, []int{0, 5, 4}) {
		t.Errorf("the path leads to %v", got)
	}
	m := measure(p)
	for i, c := range p.Columns[1:] {
		if left := p.Columns[i]; m.x[left.Left]+widthOf(left.Label) > m.x[c.Left] {
			t.Errorf("%+v runs into %+v", left, c)
		}
	}
}
