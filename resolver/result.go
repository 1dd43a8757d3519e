package resolver

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Step is the outcome of one resolution.
type Step struct {
	Satisfiable bool
	// Picks is everything present afterwards, sorted by name. It is empty if there is no solution.
	Picks []Pick

	backtracked bool
	lapse       string // what stock OLM has overlooked
}

// Action is what a step does with a bundle.
type Action string

// The actions.
const (
	Install Action = "install"
	Upgrade Action = "upgrade"
	Keep    Action = "keep"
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

	home *catalog.Package // where the bundle comes from, or would get its upgrades from; may be nil
	v1   bool
}

// Result is a step with all that a person needs to act on it.
type Result struct {
	Namespace string
	Step
	// Varies is set where OLM's own answer was found to depend on the order, which is random, in
	// which it takes the subscriptions. Step is then one of the possible answers.
	Varies bool
	// NeedsApproval is set where a Manual subscription makes the step wait for a person.
	NeedsApproval bool
	Stock         Stock
	// Warnings are about the bundles of a satisfiable step.
	Warnings []string
	// Unchecked is what could not be judged about them.
	Unchecked []string

	// Stuck is set where an upgrade has failed halfway. Remedies are then the ways out.
	Stuck bool
	// Explanation, for an unsatisfiable step, is a headline and then a chain of sentences from
	// what was asked for to the contradiction.
	Explanation []string
	// Each of Remedies has been resolved again as stock OLM would, and works. Hints are not proved.
	Remedies []Remedy
	Hints    []string
}

// Changes returns the picks that are installed or upgraded to.
func (s Step) Changes() []Pick {
	return slices.DeleteFunc(slices.Clone(s.Picks), func(p Pick) bool { return p.Action == Keep })
}

// Pick returns the pick of a package, or nil.
func (s Step) Pick(pkg string) *Pick {
	if i := slices.IndexFunc(s.Picks, func(p Pick) bool { return p.Bundle.Package == pkg }); i >= 0 {
		return &s.Picks[i]
	}
	return nil
}

func (s Step) has(p Pick) bool {
	return slices.ContainsFunc(s.Picks, func(q Pick) bool { return q.Bundle.Name == p.Bundle.Name && q.Catalog == p.Catalog })
}

// Unfit returns the changes that cannot run on the cluster.
func (s Step) Unfit() []Pick {
	var unfit []Pick
	for _, p := range s.Picks {
		if p.Action != Keep && len(p.Fit.Reasons) > 0 {
			unfit = append(unfit, p)
		}
	}
	return unfit
}

// key is equal for steps that give the same bundles from the same catalogs.
func (s Step) key() string {
	if !s.Satisfiable {
		return "unsatisfiable"
	}
	var key strings.Builder
	for _, p := range s.Picks {
		key.WriteString(p.Catalog + "\x00" + p.Bundle.Name + "\x00")
	}
	return key.String()
}

func solved(picks []Pick) Step {
	slices.SortStableFunc(picks, func(a, b Pick) int { return strings.Compare(a.Bundle.Name, b.Bundle.Name) })
	return Step{Satisfiable: true, Picks: picks}
}

// replacing sets the action of a pick that was chosen while installed, which may be nil, was there.
func (p *Pick) replacing(installed *catalog.Bundle) {
	switch {
	case installed == nil:
		p.Action = Install
	case installed.Name == p.Bundle.Name:
		p.Action, p.Catalog = Keep, ""
	default:
		p.Action, p.From = Upgrade, installed
	}
}
