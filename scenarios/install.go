package scenarios

import (
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

var (
	pending   = cluster.Status{Phase: v1alpha1.CSVPhasePending}
	replacing = cluster.Status{Phase: v1alpha1.CSVPhaseReplacing}
)

// install does what OLM does with a step. The old CSV of an upgrade goes only once both have succeeded.
func install(req *resolver.Request, step resolver.Step) {
	*req = req.After(step)
	req.Phases = maps.Clone(req.Phases)
	for _, p := range step.Changes() {
		if req.Phases[p.Bundle] = (cluster.Status{}); hangs(p) {
			req.Phases[p.Bundle] = pending
		}
		if p.From != nil && !req.V1 && (hangs(p) || req.Phases[p.From].Failing()) {
			req.Orphans, req.Phases[p.From], req.Phases[p.Bundle] = append(req.Orphans, p.From), replacing, pending
		}
	}
}

func hangs(p resolver.Pick) bool { return resolver.Step{Picks: []resolver.Pick{p}}.Harm() != "" }

// moveTo upgrades a namespace's cluster, which frees a CSV that was only waiting for that.
func moveTo(req *resolver.Request, to *cluster.Cluster) {
	req.Phases = maps.Clone(req.Phases)
	for _, sub := range req.Subscriptions {
		b := sub.Installed
		if b == nil || !req.Phases[b].Failing() || len(to.Fit(b).Reasons) > 0 {
			continue
		}
		if reasons := req.Cluster.Fit(b).Reasons; len(reasons) > 0 && reasons[0].Code != cluster.APINotServed { // A failed InstallPlan is not tried again.
			delete(req.Phases, b)
			req.Orphans = slices.DeleteFunc(slices.Clone(req.Orphans), func(old *catalog.Bundle) bool {
				return old.Package == b.Package && req.Phases[old].Phase == replacing.Phase
			})
		}
	}
	req.Cluster = to
}
