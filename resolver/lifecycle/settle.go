package lifecycle

import (
	"iter"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Taken is a round that has been installed.
type Taken struct {
	Round
	// Failed has the new CSVs that do not succeed.
	Failed []CSV
}

// Run is all that happens in a namespace until it comes to rest.
type Run struct {
	Rounds []Taken
	// Last is the round that installs nothing, or with Loop the one that would repeat an earlier state.
	Last Round
	Loop bool
}

// Options says how a namespace is run.
type Options struct {
	// Stock lets unmodified OLM choose.
	Stock bool
	// Unattended leaves plans that need approval waiting. Otherwise a person approves each round,
	// and deletes the stale plans that are in its way.
	Unattended bool
	// Rounds is the most rounds to take, or 0 for no limit.
	Rounds int
}

// Settle installs round after round in a namespace, until there is none or they go round in a loop.
func (e *Engine) Settle(s *State, namespace string, options Options) Run {
	var run Run
	for taken := range e.rounds(s, namespace, options, &run) {
		run.Rounds = append(run.Rounds, taken)
	}
	return run
}

// Rounds is Settle for a caller that may stop early. The state is that after the last round yielded.
func (e *Engine) Rounds(s *State, namespace string, options Options) iter.Seq[Taken] {
	return e.rounds(s, namespace, options, &Run{})
}

func (e *Engine) rounds(s *State, namespace string, options Options, end *Run) iter.Seq[Taken] {
	return func(yield func(Taken) bool) {
		seen := map[string]bool{}
		for count := 0; options.Rounds == 0 || count < options.Rounds; count++ {
			round := e.Next(s, namespace, options.Stock)
			end.Last = round
			if len(round.Installs) == 0 || options.Unattended && s.leaveWaiting(round) {
				return
			}
			key := round.key()
			if end.Loop = seen[key]; end.Loop {
				return
			}
			seen[key] = true
			if !yield(Taken{Round: round, Failed: e.Install(s, namespace, round.Installs)}) {
				return
			}
		}
	}
}

// leaveWaiting reports whether a round needs a person. If OLM makes a plan for it, that is added.
func (s *State) leaveWaiting(round Round) bool {
	namespace := round.Request.Namespace
	switch {
	case round.Hindered, round.Ready != nil && round.Ready.Waiting():
		return true
	case round.Ready == nil && s.Namespace(namespace).Manual():
		s.MakePlan(namespace, round.Installs)
		return true
	}
	return false
}

// key is the same for two rounds that make the same changes to the same bundles.
func (r Round) key() string {
	names := group.Map(r.Request.Installed(), func(b *catalog.Bundle) string { return b.Name })
	slices.Sort(names)
	for _, p := range r.Installs {
		names = append(names, p.Bundle.Name)
	}
	return strings.Join(names, "\x00")
}

// Blocker is an installed bundle that keeps OpenShift from starting its next minor upgrade.
type Blocker struct {
	Namespace string
	Bundle    *catalog.Bundle
	Reason    cluster.Reason
}

// Blockers returns what keeps the cluster on its minor. A CSV counts in any phase.
func (s *State) Blockers() []Blocker {
	var blockers []Blocker
	for _, ns := range s.Namespaces {
		for _, b := range ns.Bundles() {
			if reason, blocks := ns.Cluster.UpgradeBlock(b, s.OLM); blocks {
				blockers = append(blockers, Blocker{ns.Name, b, reason})
			}
		}
	}
	return blockers
}

// UpgradeCluster moves every namespace to the version of a cluster, whatever Blockers says.
// That can free a CSV that has waited for it, and fail one whose API is gone.
func (e *Engine) UpgradeCluster(s *State, to *cluster.Cluster) {
	for _, old := range s.Namespaces {
		ns := s.Edit(old.Name)
		ns.Cluster = ns.Cluster.OnVersionOf(to)
	}
	e.controller(s).clusterUpgraded(s)
}

func (e subscriptionController) clusterUpgraded(s *State) {
	for _, ns := range s.Namespaces {
		e.reconcileNamespace(s, ns.Name)
	}
}
