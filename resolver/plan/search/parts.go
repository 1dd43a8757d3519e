package search

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
)

// A part is some packages of a namespace whose resolution no other package there bears on, at any stage.
// Under OLM v1 each extension is one.
type part struct {
	*namespaceSearch
	start *situation

	situations map[string]*situation
	// numbers stands for bundles in the keys of situations.
	numbers map[*catalog.Bundle]uint64
	options map[optionsKey][]channelOption
	pins    map[[2]string]bool
}

// split returns the parts of a namespace.
func (n *namespaceSearch) split() []*part {
	ns := n.Start.Namespace(n.name)
	packages := group.Map(Operators(n.Start.Request(n.name, true)), func(o Operator) string { return o.Package })
	packages = group.Distinct(append(packages, group.Map(ns.Bundles(), PackageOf)...))

	related := &group.Partition[string]{}
	if n.Start.OLM.ResolvesTogether() && len(packages) > 1 {
		n.relate(related, packages, ns.Bundles())
	}
	return group.Map(group.By(packages, related.Root), func(together []string) *part {
		p := &part{
			namespaceSearch: n,
			situations:      map[string]*situation{},
			numbers:         map[*catalog.Bundle]uint64{},
			options:         map[optionsKey][]channelOption{},
			pins:            map[[2]string]bool{},
		}
		p.start = p.situation(0, n.narrowed(together))
		return p
	})
}

// relate joins the packages that can require each other or a third, or own the same API.
func (n *namespaceSearch) relate(related *group.Partition[string], packages []string, installed []*catalog.Bundle) {
	bundles := slices.Clone(installed)
	for _, name := range n.All.Reach(packages, installed) {
		bundles = append(bundles, n.All.Bundles(name)...)
	}
	owners := map[catalog.API]string{}
	dependents := map[string]string{}
	for _, b := range bundles {
		name := PackageOf(b)
		for _, api := range b.APIs {
			if owner, known := owners[api]; !known {
				owners[api] = name
			} else if owner != name {
				related.Join(owner, name)
			}
		}
		for _, r := range b.Requirements {
			if first, known := dependents[r.String()]; known {
				related.Join(first, name)
				continue
			}
			dependents[r.String()] = name
			for _, provider := range n.All.ProvidingPackages(r) {
				related.Join(name, provider.Name)
			}
			for _, provider := range group.Filter(installed, r.Passes) {
				related.Join(name, PackageOf(provider))
			}
		}
	}
}

// narrowed returns the starting state with only some packages of the namespace, and no InstallPlan that waits.
// What comes of two namespaces together shows once the schedules are played.
func (n *namespaceSearch) narrowed(packages []string) *lifecycle.State {
	s := n.Start.Clone()
	s.Namespaces = []*lifecycle.Namespace{n.Start.Namespace(n.name)}
	if s.OLM.IsNamespaced() {
		s.Put(n.otherOperators())
	}
	deleteUnfinishedPlans(s, n.name)
	ns := s.Edit(n.name)
	ns.Subscriptions = group.Filter(ns.Subscriptions, func(sub lifecycle.Subscription) bool { return slices.Contains(packages, sub.Package) })
	ns.Extensions = group.Filter(ns.Extensions, func(e lifecycle.Extension) bool { return slices.Contains(packages, e.Package) })
	ns.CSVs = group.Filter(ns.CSVs, func(csv lifecycle.CSV) bool { return slices.Contains(packages, PackageOf(csv.Bundle)) })
	return s
}

// Varies reports whether chance can give OLM another answer than a round's. Only related operators compete.
func (p *Planner) Varies(stage int, round lifecycle.Round) bool {
	competes := func(each *part) bool { return len(each.start.state.Namespace(each.name).Subscriptions) > 1 }
	required := func(pick solve.Pick) bool { return len(pick.Bundle.Requirements) > 0 }
	possible := slices.ContainsFunc(round.Picks, required) || slices.ContainsFunc(p.namespace(round.Request.Namespace).parts, competes)
	return possible && p.Stages[stage].Varies(round.Request, round.Step)
}
