package cluster

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
)

// Limits lists what a bundle declares about the versions of a cluster such as this one. Where there
// is nothing, that the bundle fits says little.
func (c *Cluster) Limits(b *catalog.Bundle) []string {
	var limits []string
	if least, _ := b.MinKube(); least != nil && least.Major > 0 {
		limits = append(limits, "minKubeVersion "+least.String())
	}
	if b.CSV != nil && len(b.CSV.NativeAPIs) > 0 {
		limits = append(limits, phrase.Count(len(b.CSV.NativeAPIs), "native API"))
	}
	if last, _ := b.MaxOpenShift(); last != nil && c.IsOpenShift() {
		limits = append(limits, "olm.maxOpenShiftVersion "+last.String())
	}
	if r, _ := b.OpenShiftRange(); r != nil && c.IsOpenShift() {
		limits = append(limits, "com.redhat.openshift.versions "+b.OpenShiftVersions)
	}
	return limits
}

// UpgradeBlock returns why OpenShift does not start its next minor upgrade while a bundle is installed.
func (c *Cluster) UpgradeBlock(b *catalog.Bundle, generation olm.Generation) (_ Reason, blocks bool) {
	if !c.IsOpenShift() {
		return Reason{}, false
	}
	limit, err := b.MaxOpenShift()
	switch {
	case err != nil:
		return newReason(OpenShiftRelease, reason.Detail{Kind: reason.LimitUnreadable, Fault: err.Error()}), true
	case limit == nil:
	case !generation.ReadsOpenShiftLimit(limit.Written):
		return newReason(OpenShiftRelease, reason.Detail{Kind: reason.LimitNotForV1, Wants: limit.Written}), true
	case c.compareToLimit(limit) >= 0:
		return newReason(OpenShiftRelease, limitDetail(reason.LimitReached, limit)), true
	}
	return Reason{}, false
}

func (c *Cluster) compareToLimit(limit *catalog.OpenShiftLimit) int {
	return compareOpenShift(c.openShift.release, release{limit.Major, limit.Minor})
}

func limitDetail(kind reason.Kind, limit *catalog.OpenShiftLimit) reason.Detail {
	detail := reason.Detail{Kind: kind, Wants: limit.String()}
	if limit.Misread {
		detail.Written = limit.Written
	}
	return detail
}
