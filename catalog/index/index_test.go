package index_test

import (
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
)

func indexOf(t *testing.T, spec string) *index.Index {
	c, err := load.Options{}.Reader(t.Context(), "main", strings.NewReader(fbctest.JSON(spec)))
	if err != nil {
		t.Fatal(err)
	}
	c.Name = "main"
	return index.New(c)
}

func versions(entries ...*catalog.Entry) string {
	return strings.Join(group.Map(entries, func(e *catalog.Entry) string { return e.Bundle.VersionString() }), " ")
}

func TestEachGenerationHasItsOwnOrder(t *testing.T) {
	x := indexOf(t, `
		a/s: 1.0.0 4.0.0 3.0.0 +2.5.0 2.0.0
		a/s 2.0.0: skips 2.5.0
		a/s 2.5.0: range <2.0.0
		a: deprecate 4.0.0`)
	pkg := x.Package("main", "a")
	for generation, want := range map[olm.Generation][2]string{
		olm.V0: {"2.0.0 3.0.0 4.0.0 1.0.0", "4.0.0"},
		olm.V1: {"3.0.0 2.5.0 2.0.0 1.0.0 4.0.0", "2.5.0 4.0.0"},
	} {
		order := x.Order(pkg, pkg.Channels[0], generation)
		got := [2]string{versions(order.Entries...), versions(order.Successors(pkg.Bundle("a.v1.0.0"))...)}
		if got != want {
			t.Errorf("v%d: order and successors are %q, want %q", generation, got, want)
		}
	}
}

func TestReachesHead(t *testing.T) {
	x := indexOf(t, `
		a/s: 1.0.0 2.0.0 3.0.0 4.0.0
		a/s 4.0.0: skips 2.0.0`)
	pkg := x.Package("main", "a")
	order := x.Order(pkg, pkg.Channels[0], olm.V0)
	for _, b := range pkg.Bundles {
		if got, want := order.ReachesHead(b), b.Name != "a.v1.0.0"; got != want {
			t.Errorf("%s reaches the head: %t", b.Name, got)
		}
	}
}

func TestReach(t *testing.T) {
	x := indexOf(t, `
		a/s: 1.0.0
		b/s: 1.0.0 2.0.0
		c/s: 1.0.0
		d/s: 1.0.0
		a 1.0.0: uses X
		b 1.0.0: owns X
		b 2.0.0: needs c >=9.0.0`)
	if got := strings.Join(x.Reach([]string{"a"}, nil), " "); got != "a b c" {
		t.Errorf("a reaches %s", got)
	}
}
