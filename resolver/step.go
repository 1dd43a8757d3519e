package resolver

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Step is the outcome of one resolution.
type Step struct {
	Satisfiable bool
	// Picks is everything present afterwards, sorted by name. It is empty if there is no solution.
	Picks []Pick

	// search has what is known of OLM's search, and no picks.
	search solve.Step
}

// Action is what a step does with a bundle.
type Action string

// The actions.
const (
	Install = Action(solve.Install)
	Upgrade = Action(solve.Upgrade)
	Keep    = Action(solve.Keep)
)

// Pick is one bundle of a step.
type Pick struct {
	Bundle *catalog.Bundle
	Action Action
	// Catalog is empty for a bundle that is kept, and Channel is then its subscription's.
	Catalog, Channel string
	// From is the bundle that an upgrade replaces.
	From *catalog.Bundle
	// RequiredBy is set for a bundle that is installed as a dependency.
	RequiredBy *catalog.Bundle
	// PassedOver is the subscription's first choice, where that was not taken.
	PassedOver *catalog.Bundle
	// Fit is the cluster's verdict. Only a kept bundle, or one that stock OLM picks, can be unfit.
	Fit cluster.Fit

	home *catalog.Package
	v1   bool
}

func stepOf(s solve.Step) Step {
	step := Step{Satisfiable: s.Satisfiable, search: s}
	step.search.Picks = nil
	if len(s.Picks) > 0 {
		step.Picks = group.Map(s.Picks, PickOf)
	}
	return step
}

func (s Step) toSolve() solve.Step {
	step := s.search
	step.Satisfiable = s.Satisfiable
	step.Picks = group.Map(s.Picks, Pick.Solved)
	return step
}

// Changes returns the picks that are installed or upgraded to.
func (s Step) Changes() []Pick {
	return group.Filter(s.Picks, func(p Pick) bool { return p.Action != Keep })
}

// Pick returns the pick of a package, or nil.
func (s Step) Pick(pkg string) *Pick {
	if i := slices.IndexFunc(s.Picks, func(p Pick) bool { return p.Bundle.Package == pkg }); i >= 0 {
		return &s.Picks[i]
	}
	return nil
}

// Unfit returns the changes that cannot run on the cluster.
func (s Step) Unfit() []Pick { return stepOf(solve.Step{Picks: s.toSolve().Unfit()}).Picks }

// Fate says what becomes of an unfit bundle that OLM installs, as a predicate: "stays Pending".
// It is empty for one that fits.
func (p Pick) Fate() string { return wording.Fate(lifecycle.FateOf(p.Solved())) }

// Harm says, as a clause, what follows for the namespace once a step with unfit bundles is
// installed. It is empty where the harm stays with those bundles.
func (s Step) Harm() string { return wording.Harm(lifecycle.HarmOf(s.toSolve().Changes())) }
