package solve

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Step is the outcome of one resolution.
type Step struct {
	Satisfiable bool
	// Picks is everything present afterwards, sorted by name. It is empty if there is no solution.
	Picks []Pick

	// Backtracked is set where OLM has to take a pick back.
	Backtracked bool
	// UnmetByOLM has the choices that stock OLM leaves unmet, by a fault in its backtracking.
	UnmetByOLM []Choice
	// NotRetraced is set where OLM backtracks and the problem is too large to follow its search.
	// The step is then the best solution, which OLM may miss.
	NotRetraced bool
}

// Choice is something that one bundle must be picked for: a subscription, a requirement of a
// picked bundle, or, with neither, an orphan.
type Choice struct {
	Subscription *Subscription
	Dependent    index.Offer
	Requirement  *catalog.Requirement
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
	// Home is the package that the bundle comes from, or would get its upgrades from. It may be nil.
	Home *catalog.Package
	// OLM is the generation that made the pick.
	OLM olm.Generation
}

// Kept returns the pick as it is if its upgrade is not taken. It must be an upgrade or a keep.
func (p Pick) Kept(on *cluster.Cluster) Pick {
	if p.From != nil {
		p.Bundle, p.Fit = p.From, on.Fit(p.From)
		p.From, p.Action, p.Catalog = nil, Keep, ""
	}
	return p
}

// setAction compares a pick with what its subscription or extension has installed, which may be nil.
func (p *Pick) setAction(installed *catalog.Bundle) {
	switch {
	case installed == nil:
		p.Action = Install
	case installed.Name == p.Bundle.Name:
		p.Action, p.Catalog = Keep, ""
	default:
		p.Action, p.From = Upgrade, installed
	}
}

// Bundles returns the bundle of each pick.
func Bundles(picks []Pick) []*catalog.Bundle {
	return group.Map(picks, func(p Pick) *catalog.Bundle { return p.Bundle })
}

// Solved returns the satisfiable step that has these picks. It sorts them in place.
func Solved(picks []Pick) Step {
	slices.SortStableFunc(picks, func(a, b Pick) int { return strings.Compare(a.Bundle.Name, b.Bundle.Name) })
	return Step{Satisfiable: true, Picks: picks}
}

// Changes returns the picks that are installed or upgraded to.
func (s Step) Changes() []Pick {
	return group.Filter(s.Picks, func(p Pick) bool { return p.Action != Keep })
}

// Unfit returns the changes that do not fit the cluster.
func (s Step) Unfit() []Pick {
	return group.Filter(s.Picks, func(p Pick) bool { return p.Action != Keep && len(p.Fit.Reasons) > 0 })
}

// Pick returns the pick of a package, or nil.
func (s Step) Pick(pkg string) *Pick {
	for i := range s.Picks {
		if s.Picks[i].Bundle.Package == pkg {
			return &s.Picks[i]
		}
	}
	return nil
}

// Has reports whether the step has the same bundle from the same catalog.
func (s Step) Has(p Pick) bool { return slices.ContainsFunc(s.Picks, p.same) }

// Equal reports whether two steps give the same bundles from the same catalogs.
func (s Step) Equal(other Step) bool {
	return s.Satisfiable == other.Satisfiable && slices.EqualFunc(s.Picks, other.Picks, Pick.same)
}

func (p Pick) same(other Pick) bool {
	return p.Bundle.Name == other.Bundle.Name && p.Catalog == other.Catalog
}

func (p *problem) stepOf(s *solution) Step {
	if s == nil || len(s.brokenPicks()) > 0 {
		return Step{}
	}
	subscribed := map[*node]*choice{}
	for _, d := range s.decisions {
		if d.Subscription != nil && subscribed[d.node] == nil {
			subscribed[d.node] = d.choice
		}
	}
	picks := make([]Pick, 0, len(s.nodes))
	for _, d := range s.decisions {
		if !d.earlier {
			picks = append(picks, p.pickOf(d, subscribed[d.node]))
		}
	}
	step := Solved(picks)
	step.Backtracked, step.NotRetraced = s.backtracked, s.notRetraced
	for _, c := range s.unmet {
		step.UnmetByOLM = append(step.UnmetByOLM, c.public())
	}
	return step
}

// pickOf describes a decision. Subscribed is the choice of the subscription that its node meets, or nil.
func (p *problem) pickOf(d decision, subscribed *choice) Pick {
	n := d.node
	pick := Pick{Bundle: n.Bundle, Action: Keep, Fit: p.Fit(p.Cluster, n.Bundle), Home: n.Package}
	if !n.Installed() {
		pick.Action, pick.Catalog, pick.Channel = Install, n.Catalog.Name, n.Channel.Name
	}
	if subscribed == nil {
		if pick.Action == Install {
			pick.RequiredBy = d.dependent.Bundle
		}
		return pick
	}

	sub := subscribed.Subscription
	pick.Home = p.Package(sub.Catalog, sub.Package)
	pick.setAction(sub.Installed)
	if pick.Action == Keep {
		pick.Channel = sub.Channel
	}
	if first := subscribed.nodes[0].Bundle; first.Name != n.Bundle.Name {
		pick.PassedOver = first
	}
	return pick
}
