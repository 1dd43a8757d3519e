package lifecycle_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// The upgrades bring in a dependency on the way, and end at a release that stays Pending.
const longWay = `
app/s: 1.0.0 2.0.0 3.0.0 4.0.0 5.0.0 6.0.0 7.0.0
db/s: 1.0.0
app 3.0.0: needs db >=1.0.0
app 7.0.0: kube 1.31.0`

func TestEndingsGiveWhatSettleDoes(t *testing.T) {
	catalogs := worldtest.Catalogs(t, longWay)
	e := lifecycle.New(t.Context(), index.New(catalogs...))
	options := lifecycle.Options{Stock: true}
	var endings lifecycle.Endings
	lastRounds := map[*lifecycle.Taken]bool{}
	const starts = 6
	for major := starts; major > 0; major-- {
		alone := bind.State(e, worldtest.Request(t, catalogs, fmt.Sprintf("app +app.v%d.0.0 kube=1.30", major)))
		together := alone.Clone()
		want, got := e.Settle(alone, "", options), endings.Settle(e, together, "", options)
		rounds := slices.Collect(got.Rounds())
		same := func(a *lifecycle.Taken, b lifecycle.Taken) bool {
			return slices.Equal(solve.Bundles(a.Installs), solve.Bundles(b.Installs))
		}
		if !slices.EqualFunc(rounds, want.Rounds, same) || got.Last.Halt != want.Last.Halt {
			t.Errorf("from %d: %d rounds and the halt %d, want %d and %d", major, len(rounds), got.Last.Halt, len(want.Rounds), want.Last.Halt)
		}
		names := func(s *lifecycle.State) []string { return group.Map(s.Namespace("").Bundles(), catalog.NameOf) }
		if !slices.Equal(names(together), names(alone)) {
			t.Errorf("from %d: it ends with %q, want %q", major, names(together), names(alone))
		}
		lastRounds[rounds[len(rounds)-1]] = true
	}
	if len(lastRounds) == starts {
		t.Error("no run has shared its end")
	}
}
