package search

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
)

// OutOfReach returns, for the packages of a namespace that have one, the first stage that they cannot
// get to even if OLM took any edge of any channel. No search needs to try that stage.
func (p *Planner) OutOfReach(namespace string) map[string]int {
	n := p.namespace(namespace)
	if n.outOfReach != nil {
		return n.outOfReach
	}
	n.outOfReach = map[string]int{}
	ns, req := p.Start.Namespace(namespace), p.Start.Request(namespace, true)
	for _, o := range Operators(req) {
		if extension := req.Extension(o.Package); o.Installed != nil && (extension == nil || !extension.SelfCertified) {
			o.Channels = nil
			n.findReach(o.Installed, &o.Selection)
		}
	}
	for _, orphan := range req.Orphans {
		if ns.Successor(ns.CSV(orphan.Name)) == nil {
			n.findReach(orphan, nil)
		}
	}
	return n.outOfReach
}

// findReach follows the edges of a selection, which is nil for a bundle that gets no upgrades.
func (n *namespaceSearch) findReach(installed *catalog.Bundle, selection *index.Selection) {
	reached := []*catalog.Bundle{installed}
	for stage := range len(n.Stages) - 1 {
		if selection != nil {
			reached = index.Closure(reached, n.successors(stage, *selection))
		}
		reached = slices.DeleteFunc(reached, func(b *catalog.Bundle) bool {
			_, blocks := n.Blocks(n.name, stage, b)
			return blocks
		})
		if len(reached) == 0 {
			n.outOfReach[PackageOf(installed)] = stage + 1
			return
		}
	}
}

// successors serves one Closure.
func (n *namespaceSearch) successors(stage int, selection index.Selection) func(*catalog.Bundle) []*catalog.Bundle {
	var ways []func(*catalog.Bundle) []*catalog.Bundle
	for _, listing := range n.Stages[stage].Listings(selection) {
		if !selection.OLM.FollowsReplacesChain() {
			ways = append(ways, listing.Builds)
		}
		for _, order := range listing.Orders {
			ways = append(ways, order.NewSuccessors())
		}
	}
	return func(from *catalog.Bundle) []*catalog.Bundle {
		var next []*catalog.Bundle
		for _, way := range ways {
			next = append(next, way(from)...)
		}
		return group.Filter(next, func(b *catalog.Bundle) bool {
			reasons := n.Unfit(n.name, stage, b)
			return len(reasons) == 0 || onlyAboveLimit(reasons)
		})
	}
}
