package check

import (
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
)

// On returns the findings, and then the suppressed ones, with only their occurrences on one cluster of
// the targets. The cluster is nil for a check that had none.
func (r *Report) On(targets []Target, on *cluster.Cluster) []finding.Finding {
	holds := func(o finding.Occurrence) bool {
		clusters := targets[o.Target].Clusters
		onAnother := o.Cluster != on && slices.Contains(clusters, o.Cluster)
		return (on == nil || slices.Contains(clusters, on)) && !onAnother
	}
	var found []finding.Finding
	for _, f := range slices.Concat(r.Findings, r.Suppressed) {
		if f.Occurrences = group.Filter(f.Occurrences, holds); len(f.Occurrences) > 0 {
			found = append(found, f)
		}
	}
	return found
}
