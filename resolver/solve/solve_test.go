package solve_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// solveBothWays makes sure that gini alone gives the same step as the shortcuts, and that a conflict is minimal.
func solveBothWays(t *testing.T, id string, catalogs []*catalog.Catalog, req solve.Request) solve.Step {
	t.Helper()
	x := index.New(catalogs...)
	fast, plain := solve.New(t.Context(), x), solve.New(t.Context(), x)
	plain.NoShortcuts = true
	step, definition := fast.Step(req), plain.Step(req)
	samePick := func(a, b solve.Pick) bool {
		return a.Bundle == b.Bundle && a.Action == b.Action && a.Channel == b.Channel && a.RequiredBy == b.RequiredBy && a.PassedOver == b.PassedOver
	}
	if !step.Equal(definition) || step.Backtracked != definition.Backtracked || !slices.EqualFunc(step.Picks, definition.Picks, samePick) {
		t.Errorf("%s: the shortcuts give %s, and gini alone %s", id, worldtest.Answer(step), worldtest.Answer(definition))
	}
	if !step.Satisfiable && !req.OLM.UsesExtensions() {
		if err := fast.CheckConflict(req); err != nil {
			t.Errorf("%s: %v", id, err)
		}
	}
	return step
}

func TestAgreesWithRealOLM(t *testing.T) {
	// Retracing finds no other answer to these, so they are only said to be unchecked.
	unnoticed := map[string]bool{"small-shared-10 --stock": true, "contested-shared-10 --stock": true}
	worldtest.EachRecorded(t, func(t *testing.T, c worldtest.Recorded) {
		req := c.Request.Request
		step := solveBothWays(t, c.ID, c.Catalogs, req)
		var got []shared.Present
		for _, p := range step.Picks {
			got = append(got, shared.Present{Name: p.Bundle.Name, Catalog: p.Catalog})
		}
		switch {
		case step.Satisfiable != c.Want.Satisfiable:
			t.Errorf("%s: satisfiable is %t", c.ID, step.Satisfiable)
		case !step.Satisfiable:
		case !slices.ContainsFunc(c.Want.AnyOf, func(one []shared.Present) bool { return slices.Equal(one, got) }):
			t.Errorf("%s: got %v, want one of %v", c.ID, got, c.Want.AnyOf)
		case len(c.Want.AnyOf) > 1 && (!unnoticed[c.ID] || !step.Backtracked) && !solve.New(t.Context(), index.New(c.Catalogs...)).Varies(req, step):
			t.Errorf("%s: OLM gave %v, and nothing says that the answer may vary", c.ID, c.Want.AnyOf)
		case len(c.Want.AnyOf) == 1 && solve.New(t.Context(), index.New(c.Catalogs...)).Varies(req, step):
			t.Errorf("%s: said to vary, and OLM only gave %v", c.ID, c.Want.AnyOf)
		}
	})
}

// allowed judges a set of bundles by the rules as the documentation states them.
func allowed(c *catalog.Catalog, req solve.Request, set []*catalog.Bundle) bool {
	installed := req.Installed()
	owned := map[catalog.API]bool{}
	for _, b := range set {
		channel := c.Package(b.Package).Channels[0]
		if !slices.Contains(installed, b) && (len(req.Cluster.Fit(b).Reasons) > 0 || channel.SkippedBy()[b.Name] != nil) {
			return false
		}
		for _, api := range b.APIs {
			if owned[api] {
				return false
			}
			owned[api] = true
		}
		for _, r := range b.Requirements {
			served := r.Kind == catalog.RequiresAPI && req.Cluster.Serves(r.API) && !slices.ContainsFunc(installed, r.Passes)
			if !served && !slices.ContainsFunc(set, r.Passes) {
				return false
			}
		}
	}
	for _, sub := range req.Subscriptions {
		if !slices.ContainsFunc(set, func(b *catalog.Bundle) bool {
			if b.Package != sub.Package || slices.Contains(req.Orphans, b) {
				return false
			}
			return sub.Installed == nil || sub.Installed == b || c.Package(b.Package).Channels[0].Entry(b.Name).EdgeFrom(sub.Installed) != ""
		}) {
			return false
		}
	}
	return !slices.ContainsFunc(req.Orphans, func(b *catalog.Bundle) bool { return !slices.Contains(set, b) })
}

// anyAllowed tries every set of at most one bundle of each package.
func anyAllowed(c *catalog.Catalog, req solve.Request, rest []*catalog.Package, set []*catalog.Bundle) bool {
	if len(rest) == 0 {
		return allowed(c, req, set)
	}
	return anyAllowed(c, req, rest[1:], set) || slices.ContainsFunc(rest[0].Bundles, func(b *catalog.Bundle) bool {
		return anyAllowed(c, req, rest[1:], append(set, b))
	})
}

func TestAgainstBruteForce(t *testing.T) {
	const rounds = 1500
	satisfiable := 0
	for seed := range uint64(rounds) {
		spec, request := worldtest.Random(seed)
		catalogs := worldtest.Catalogs(t, spec)
		c, req := catalogs[0], worldtest.Request(t, catalogs, request).Request
		step := solveBothWays(t, fmt.Sprint("seed ", seed), catalogs, req)
		if step.Satisfiable != anyAllowed(c, req, c.Packages, nil) ||
			step.Satisfiable && (len(step.Unfit()) > 0 || !allowed(c, req, solve.Bundles(step.Picks))) {
			t.Fatalf("seed %d: %s gives %s in\n%s", seed, request, worldtest.Answer(step), spec)
		}
		if step.Satisfiable {
			satisfiable++
		}
	}
	if satisfiable < rounds/4 || satisfiable > rounds*3/4 {
		t.Errorf("%d of %d are satisfiable: the generator is lopsided", satisfiable, rounds)
	}
}

func TestVaries(t *testing.T) {
	catalogs := worldtest.Catalogs(t, `
		a/s: 1.0.0 2.0.0
		b/s: 1.0.0 2.0.0
		c/s: 1.0.0
		a 2.0.0: owns X
		b 2.0.0: owns X
		c 1.0.0: needs a <2.0.0`)
	solver := solve.New(t.Context(), index.New(catalogs...))
	for request, want := range map[string]string{
		"a b": "a.v2.0.0 b.v1.0.0 true",
		"b a": "a.v2.0.0 b.v1.0.0 true",
		"a c": "a.v1.0.0 c.v1.0.0 false",
	} {
		req := worldtest.Request(t, catalogs, request).Request
		step := solver.Step(req)
		if got := fmt.Sprint(worldtest.Answer(step), " ", solver.Varies(req, step)); got != want {
			t.Errorf("%s: got %s, want %s", request, got, want)
		}
	}
}

// Left to itself, gini ends the process when it is asked again about a formula that it has found unsatisfiable.
func TestUnsatisfiableProblemCanBeAskedAgain(t *testing.T) {
	catalogs := worldtest.Catalogs(t, "a/s: 1.0.0 2.0.0")
	trace := solve.New(t.Context(), index.New(catalogs...)).Trace(worldtest.Request(t, catalogs, "a !a.v1.0.0").Request)
	for range 5 {
		if trace.Possible() {
			t.Fatal("a solution was found")
		}
	}
}

// In some orders OLM tries each release of c beside b 3.0.0, and then has none left.
func TestVariesWhereOLMCanRunOutOfCandidates(t *testing.T) {
	catalogs := worldtest.Catalogs(t, `
		a/s: 1.0.0
		b/s: 1.0.0 2.0.0 3.0.0
		c/s: 1.0.0 2.0.0 3.0.0
		a 1.0.0: property olm.label.required {"label":"lts"}
		b 1.0.0: property olm.label {"label":"lts"}
		b 1.0.0 2.0.0: owns X
		b 3.0.0: property olm.constraint {"package":{"packageName":"c","versionRange":"<2.0.0"}}
		c 1.0.0 3.0.0: owns X
		c 1.0.0 2.0.0 3.0.0: owns Y
		c 3.0.0: uses Y
		c 2.0.0 3.0.0: property olm.label {"label":"lts"}`)
	solver := solve.New(t.Context(), index.New(catalogs...))
	req := worldtest.Request(t, catalogs, "a b c +a.v1.0.0 +c.v1.0.0 stock").Request
	if step := solver.Step(req); !solver.Varies(req, step) {
		t.Errorf("%s is said to be the only answer", worldtest.Answer(step))
	}
}

func TestSaysWhenOLMsSearchIsNotRetraced(t *testing.T) {
	for versions, want := range map[int]bool{10: false, 1100: true} {
		var spec strings.Builder
		spec.WriteString("a/s: 1.0.0 2.0.0\nb/s: 1.0.0\nb 1.0.0: needs a <2.0.0\nlong/s:")
		for v := range versions {
			fmt.Fprintf(&spec, " 1.%d.0", v)
		}
		catalogs := worldtest.Catalogs(t, spec.String())
		step := solve.New(t.Context(), index.New(catalogs...)).Step(worldtest.Request(t, catalogs, "a b long").Request)
		if !step.Backtracked || step.NotRetraced != want {
			t.Errorf("%d versions: backtracked %t, not retraced %t", versions, step.Backtracked, step.NotRetraced)
		}
	}
}

// Twenty operators that each need one of nineteen APIs to themselves would keep gini busy for years.
func TestSolverStopsWithItsContext(t *testing.T) {
	catalogs := worldtest.Catalogs(t, worldtest.Pigeonhole(20))
	var words []string
	for _, pkg := range catalogs[0].Packages {
		words = append(words, pkg.Name)
	}
	req := worldtest.Request(t, catalogs, strings.Join(words, " ")).Request
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := interrupt.Run(func() solve.Step { return solve.New(ctx, index.New(catalogs...)).Step(req) })
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
