package solve

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/index"
	"github.com/olmsim/olmsim/internal/reason"
	"github.com/olmsim/olmsim/resolver/cluster"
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
	return cluster.Fit{Doubts: append(fit.Doubts, passing.String()), DoubtDetails: append(fit.DoubtDetails, passing)}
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
			order := s.Order(pkg, channel, index.V0)
			if order.Entry(b.Name) != nil && channelLeadsToFit(order, c, b) {
				return true
			}
		}
	}
	return false
}

func channelLeadsToFit(order *index.Order, c *cluster.Cluster, start *catalog.Bundle) bool {
	found := false
	index.Closure([]*catalog.Bundle{start}, func(from *catalog.Bundle) []*catalog.Bundle {
		if found {
			return nil
		}
		var passable []*catalog.Bundle
		for _, e := range order.Successors(from) {
			switch fit := c.Fit(e.Bundle); {
			case len(fit.Reasons) == 0:
				found = true
				return nil
			case OnlyAboveLimit(fit):
				passable = append(passable, e.Bundle)
			}
		}
		return passable
	})
	return found
}
