package conformance

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/olmsim/olmsim/scenarios/internal/format"
)

var (
	questions = flag.Int("questions", 3000, "how many questions to put to both resolvers")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first set of catalogs")
	unmatched = flag.Bool("unmatched", false, "also fail where OLM gives several answers and ours is none of them")
)

const (
	questionsPerWorld = 10
	// mostReported ends a run early, since shrinking is slow.
	mostReported = 5
)

// A tally counts what was compared, for all workers.
type tally struct {
	sync.Mutex
	counts        map[string]int
	asked, failed int
}

func (t *tally) add(asked, failed int, labels ...string) {
	t.Lock()
	defer t.Unlock()
	t.asked, t.failed = t.asked+asked, t.failed+failed
	for _, label := range labels {
		t.counts[label]++
	}
}

func (t *tally) done() bool {
	t.Lock()
	defer t.Unlock()
	return t.asked >= *questions || t.failed >= mostReported
}

func TestStockAgreesWithOLM(t *testing.T) {
	total := &tally{counts: map[string]int{}}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for seed := *firstSeed; !total.done(); seed++ {
		workers.Go(func() error {
			if err := compareWorld(t.Context(), seed, total); err != nil {
				total.add(0, 1)
				t.Errorf("seed %d: %v", seed, err)
			}
			return nil
		})
	}
	_ = workers.Wait()
	for _, label := range slices.Sorted(maps.Keys(total.counts)) {
		t.Logf("%7d  %s", total.counts[label], label)
	}
	// A generator that drifts into asking only what is trivial would prove nothing.
	for _, label := range []string{"catalogs: refused", "questions: no solution", "questions: three or more new bundles", "verdict: " + string(oneOfMany)} {
		if !t.Failed() && *questions >= 2000 && total.counts[label] < total.asked/1000 {
			t.Errorf("too few of %q", label)
		}
	}
}

func compareWorld(ctx context.Context, seed uint64, total *tally) error {
	g := newGenerator(seed)
	catalogs := g.catalogs()
	w, err := newWorld(ctx, catalogs)
	if err != nil {
		return err
	}
	if problem := w.misjudged(); problem != "" {
		small := shrink(specimen{Catalogs: catalogs}, func(s specimen) bool {
			w, err := newWorld(ctx, s.Catalogs)
			return err == nil && w.misjudged() != ""
		})
		return fmt.Errorf("%s\n%s", problem, small.scenario(format.Step{Do: format.Check, Expect: &format.Expect{Findings: []string{}}}))
	}
	if w.theirs == nil {
		total.add(0, 0, "catalogs: refused")
		return nil
	}
	total.add(0, 0, "catalogs: served")
	for range questionsPerWorld {
		s := specimen{catalogs, g.state(catalogs)}
		c, err := w.compare(s.State, manyReruns)
		if err != nil {
			return err
		}
		total.add(1, 0, c.labels()...)
		if c.verdict == different || c.verdict == noneOfMany && *unmatched {
			s = shrink(s, func(s specimen) bool { return s.compare(ctx).verdict == c.verdict })
			return fmt.Errorf("%s: OLM %s, olmsim %s; cut down:\n%s", c.verdict, c.theirs, c.ours, s.report(s.compare(ctx)))
		}
	}
	return nil
}

func (c comparison) labels() []string {
	size := "no solution"
	if c.theirs.satisfiable {
		size = []string{"nothing to do", "one new bundle", "two new bundles", "three or more new bundles"}[min(len(c.theirs.picks), 3)]
	}
	labels := []string{"questions: " + size, "verdict: " + string(c.verdict)}
	if c.flagged {
		labels = append(labels, "verdict: "+string(c.verdict)+", and we say that it varies")
	}
	return labels
}
