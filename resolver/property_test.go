package resolver

import (
	"fmt"
	"slices"
	"testing"

	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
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
		r, req := Input{Catalogs: c.Catalogs}.engine(t.Context()), c.Request
		result := checkResult(t, c.ID, r, req)
		// A catalog alone tells that OLM v1 deletes a CRD.
		unexpected := func(p wording.Problem) bool { return p.IsError() && p.Code != problem.CRDDeleted }
		if result.Satisfiable && slices.ContainsFunc(result.Problems, unexpected) {
			t.Errorf("%s: an error where only bundles are known: %v", c.ID, result.Problems[0].Lines)
		}
		if c.Inline && c.ID[len(c.ID)-1] == '0' {
			checkWhy(t, c.ID, r, req, result)
		}
	})
}

// checkWhy makes sure that Why has a cause for every bundle, and agrees with the step.
func checkWhy(t *testing.T, id string, r *lifecycle.Engine, req bind.Request, result Result) {
	for _, c := range r.Catalogs {
		for _, name := range index.BundleNames(c.Packages...) {
			a := askWhy(r, req, c.Name, name)
			chosen := slices.ContainsFunc(result.Picks, func(p solve.Pick) bool {
				return p.Bundle.Name == name && (p.Action == solve.Keep || p.Catalog == c.Name)
			})
			if a == nil || a.Chosen != chosen || a.Cause == "" || len(a.Lines) < 2 {
				t.Errorf("%s: why %s:%s: %+v", id, c.Name, name, a)
			}
		}
	}
}

// checkResult makes sure that a failure is explained, and that after each remedy the solver alone
// finds an answer that runs under stock OLM.
func checkResult(t *testing.T, id string, r *lifecycle.Engine, req bind.Request) Result {
	result := resolve(r, req)
	if result.Satisfiable {
		return result
	}
	if len(result.Cause.Lines) < 2 {
		t.Errorf("%s: not explained", id)
	}
	v := survey(r, req)
	for _, remedy := range advice.On(v).For(v.Cause()).Remedies {
		after := remedy.After.Request(req.Namespace, true)
		step := r.Step(after)
		runs := len(step.Unfit()) == 0 || remedy.Steering.Hold != nil
		if !step.Satisfiable || !runs || !r.Step(remedy.After.Request(req.Namespace, false)).Satisfiable {
			t.Errorf("%s: %#v gives %s", id, remedy.Edits, worldtest.Answer(step))
		}
	}
	return result
}
