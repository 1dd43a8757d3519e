package solve

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
)

// judge is the cluster's verdict on a bundle, given the releases that follow it.
//
// A release above its olm.maxOpenShiftVersion installs and runs, and only blocks the cluster's next
// upgrade. So it is unfit as a release to end on, but fit to pass through on the way to one that fits.
func (s *Solver) judge(c *cluster.Cluster, b *catalog.Bundle) cluster.Fit {
	fit := c.Fit(b)
	if !OnlyAboveLimit(fit) || !s.leadsToFit(c, b) {
		return fit
	}
	passing := fit.Reasons[0].Detail
	passing.Kind = reason.LimitReached
	return cluster.Fit{Doubts: append(fit.Doubts, passing)}
}

// OnlyAboveLimit reports whether all that is wrong with a bundle is its olm.maxOpenShiftVersion.
func OnlyAboveLimit(fit cluster.Fit) bool {
	return len(fit.Reasons) == 1 && fit.Reasons[0].Detail.Kind == reason.OpenShiftTooNew
}

// leadsToFit reports whether a channel leads from a bundle to one that fits, through releases that run.
func (s *Solver) leadsToFit(c *cluster.Cluster, b *catalog.Bundle) bool {
	for _, source := range s.Catalogs {
		pkg := source.Package(b.Package)
		if pkg == nil || pkg.Broken() {
			continue
		}
		for _, channel := range pkg.Channels {
			order := s.Order(pkg, channel, olm.V0)
			if order.Entry(b.Name) != nil && s.passageOf(order, c).leadsToFit(b) {
				return true
			}
		}
	}
	return false
}

type passageKey struct {
	order   *index.Order
	cluster *cluster.Cluster
}

// A passage is what one channel holds for one cluster. With wide skipRanges, the searches from all of
// its releases meet the same entries, so each is judged once.
type passage struct {
	order *index.Order
	// fitting has the releases that fit. Passable has those that are only above their limit, until one
	// is known to lead to none that fits.
	fitting, passable map[*catalog.Bundle]bool
}

func (s *Solver) passageOf(order *index.Order, c *cluster.Cluster) *passage {
	key := passageKey{order, c}
	if known := s.passages[key]; known != nil {
		return known
	}
	p := &passage{order: order, fitting: map[*catalog.Bundle]bool{}, passable: map[*catalog.Bundle]bool{}}
	for _, e := range order.Entries {
		switch fit := c.Fit(e.Bundle); {
		case len(fit.Reasons) == 0:
			p.fitting[e.Bundle] = true
		case OnlyAboveLimit(fit):
			p.passable[e.Bundle] = true
		}
	}
	s.passages[key] = p
	return p
}

func (p *passage) leadsToFit(start *catalog.Bundle) bool {
	if len(p.fitting) == 0 {
		return false
	}
	found := false
	reached := index.Closure([]*catalog.Bundle{start}, func(from *catalog.Bundle) []*catalog.Bundle {
		if found {
			return nil
		}
		var onward []*catalog.Bundle
		for e := range p.order.EachSuccessor(from) {
			if p.fitting[e.Bundle] {
				found = true
				return nil
			}
			if p.passable[e.Bundle] {
				onward = append(onward, e.Bundle)
			}
		}
		return onward
	})
	if !found {
		for _, b := range reached {
			delete(p.passable, b)
		}
	}
	return found
}
