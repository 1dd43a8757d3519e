package resolver

import (
	"fmt"
	"slices"
	"testing"

	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

func TestAccountsOfRandomWorlds(t *testing.T) {
	for seed := range uint64(1000) {
		spec, request := worldtest.Random(seed)
		r := world(t, spec)
		id, req := fmt.Sprint("seed ", seed), ask(t, r, request)
		checkWhy(t, id, r, req, checkResult(t, id, r, req))
	}
}

func TestAccountsOfRecordedCases(t *testing.T) {
	worldtest.EachRecorded(t, func(t *testing.T, c worldtest.Recorded) {
		r, req := New(c.Catalogs...), RequestOf(c.Request)
		result := checkResult(t, c.ID, r, req)
		if result.Satisfiable && slices.ContainsFunc(result.Problems, Problem.IsError) {
			t.Errorf("%s: an error where only bundles are known: %v", c.ID, result.Problems[0].Lines)
		}
		if c.Inline && c.ID[len(c.ID)-1] == '0' {
			checkWhy(t, c.ID, r, req, result)
		}
	})
}

// checkWhy makes sure that Why has a cause for every bundle, and agrees with the step.
func checkWhy(t *testing.T, id string, r *Resolver, req Request, result Result) {
	for _, c := range r.engine.Catalogs {
		for _, name := range index.BundleNames(c.Packages...) {
			a, err := r.Why(req, c.Name, name)
			chosen := slices.ContainsFunc(result.Picks, func(p Pick) bool { return p.Bundle.Name == name && (p.Action == Keep || p.Catalog == c.Name) })
			if err != nil || a.Chosen != chosen || a.Cause == "" || len(a.Lines) < 2 {
				t.Errorf("%s: why %s:%s: %+v, %v", id, c.Name, name, a, err)
			}
		}
	}
}

// checkResult makes sure that a failure is explained, and that after each remedy the solver alone
// finds an answer that runs under stock OLM.
func checkResult(t *testing.T, id string, r *Resolver, req Request) Result {
	result := r.Resolve(req)
	if result.Satisfiable {
		return result
	}
	if len(result.Explanation) < 2 {
		t.Errorf("%s: not explained", id)
	}
	v := survey(r.engine, req)
	for _, remedy := range advice.On(v).For(v.Cause()).Remedies {
		after := remedy.After.Request(req.Namespace, true)
		step := r.engine.Step(after)
		runs := len(step.Unfit()) == 0 || remedy.Steering.Hold != nil
		if !step.Satisfiable || !runs || !r.engine.Step(after.WithStock(false)).Satisfiable {
			t.Errorf("%s: %#v gives %s", id, remedy.Edits, worldtest.Answer(step))
		}
	}
	return result
}
