package cluster

import (
	"fmt"
	"regexp"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/declared"
)

// Limits lists what a bundle declares about the versions of a cluster such as this one. Where there
// is nothing, that the bundle fits says little.
func (c *Cluster) Limits(b *catalog.Bundle) []string {
	var limits []string
	if least, _ := declared.MinKube(b); least != nil && least.Major > 0 {
		limits = append(limits, "minKubeVersion "+least.String())
	}
	if b.CSV != nil && len(b.CSV.NativeAPIs) > 0 {
		limits = append(limits, phrase.Count(len(b.CSV.NativeAPIs), "native API"))
	}
	if last, _ := declared.MaxOpenShift(b); last != nil && c.IsOpenShift() {
		limits = append(limits, "olm.maxOpenShiftVersion "+last.String())
	}
	if r, _ := declared.OpenShiftVersions(b); r != nil && c.IsOpenShift() {
		limits = append(limits, "com.redhat.openshift.versions "+b.OpenShiftVersions)
	}
	return limits
}

var plainMinor = regexp.MustCompile(`^\d+\.\d+$`)

// Refuses returns why OpenShift does not start its next minor upgrade while a bundle is installed,
// worded like a reason's message, or "" if it does.
func (c *Cluster) Refuses(b *catalog.Bundle, v1 bool) string {
	if !c.IsOpenShift() {
		return ""
	}
	switch limit, err := declared.MaxOpenShift(b); {
	case err != nil:
		return fmt.Sprintf("%v, which blocks every minor upgrade of the cluster", err)
	case limit == nil:
	case v1 && !plainMinor.MatchString(limit.Written):
		return fmt.Sprintf("has the olm.maxOpenShiftVersion %s, which under OLM v1 must be MAJOR.MINOR, and so blocks every minor upgrade of the cluster", limit.Written)
	case compareOpenShift(c.openShift.release, release{limit.Major, limit.Minor}) >= 0:
		return fmt.Sprintf("has the olm.maxOpenShiftVersion %s%s, which blocks the cluster's next minor upgrade", limit, misreading(limit))
	}
	return ""
}

func misreading(limit *declared.OpenShiftLimit) string {
	if !limit.Misread {
		return ""
	}
	return fmt.Sprintf(" (its unquoted %s reaches OLM as %s)", limit.Written, limit)
}
