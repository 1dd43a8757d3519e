// Package search finds the best order of rounds, changes of channel and cluster upgrades.
//
// A stage is the cluster at one minor. Namespaces are searched apart, and each is split into parts
// that do not bear on each other's resolution (parts.go). The best path of one part is a shortest
// path (shortest.go) through its states (situation.go), by the costs in cost.go. The parts of a
// namespace still share its InstallPlans, so schedule.go makes their paths agree on those.
//
// What OLM does in a state is always the lifecycle's answer (trial.go). The schedules are played
// on the whole cluster at last, which gives a Course (course.go).
//
// Nothing in it is promised.
package search

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/support"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// Planner holds one question, and what has been worked out for it. It belongs to one goroutine.
type Planner struct {
	Start *lifecycle.State
	// Namespaces has those of Start that are planned. The others only share the cluster.
	Namespaces []string
	Stages     []Stage
	// All is the index of every stage's catalogs together.
	All     *index.Index
	Support support.Table
	Wishes  map[Subject]Wish
	// Halted has the namespaces in which OLM is known to make no plan, although it could resolve them.
	Halted map[string]bool
	// Incomplete is set once a search has been cut short.
	Incomplete bool

	namespaces map[string]*namespaceSearch
	clusters   map[string][]*cluster.Cluster
	bystanders *lifecycle.Namespace
	verdicts   memo.Map[placement, []cluster.Reason]
}

type placement struct {
	bundle  *catalog.Bundle
	cluster *cluster.Cluster
}

// Stage is the cluster at one minor.
type Stage struct {
	// Engine has that minor's catalogs.
	*lifecycle.Engine
	Version *cluster.Cluster
}

// Subject is a package in a namespace.
type Subject struct{ Namespace, Package string }

// Wish is what a person asks for one operator.
type Wish struct {
	// Hold keeps it on its installed bundle.
	Hold bool
	// Channel is the one that it must end on, or empty.
	Channel string
}

// Cluster returns what judges the bundles of a namespace at a stage.
func (p *Planner) Cluster(namespace string, stage int) *cluster.Cluster {
	if p.clusters == nil {
		p.clusters = map[string][]*cluster.Cluster{}
	}
	if p.clusters[namespace] == nil {
		first := p.Start.Namespace(namespace).Cluster
		all := []*cluster.Cluster{first}
		for _, later := range p.Stages[1:] {
			all = append(all, first.OnVersionOf(later.Version))
		}
		p.clusters[namespace] = all
	}
	return p.clusters[namespace][stage]
}

// Upgraded returns a state once the cluster has moved on to a stage.
func (p *Planner) Upgraded(s *lifecycle.State, stage int) *lifecycle.State {
	s = s.Clone()
	p.Stages[stage].UpgradeCluster(s, p.Stages[stage].Version)
	for _, ns := range s.Namespaces {
		if p.Start.Namespace(ns.Name) != nil {
			// The solver remembers verdicts by cluster, so all states share one for each stage.
			s.Edit(ns.Name).Cluster = p.Cluster(ns.Name, stage)
		}
		// What OLM has reported was about the old cluster, unless nothing that is known accounts for it.
		if !p.Halted[ns.Name] {
			s.Wake(ns.Name)
		}
	}
	return s
}

// Blockers returns the bundles of a namespace with which the cluster must not leave a stage.
func (p *Planner) Blockers(ns *lifecycle.Namespace, stage int) []lifecycle.Blocker {
	var blockers []lifecycle.Blocker
	for _, b := range ns.Bundles() {
		reason, blocks := p.Blocks(ns.Name, stage, b)
		if blocks && !goesWithUpgrade(ns, b, reason) {
			blockers = append(blockers, lifecycle.Blocker{Namespace: ns.Name, Bundle: b, Reason: reason})
		}
	}
	return blockers
}

// goesWithUpgrade reports whether a CSV's successor only waits for a newer cluster, which OpenShift would start.
func goesWithUpgrade(ns *lifecycle.Namespace, b *catalog.Bundle, reason cluster.Reason) bool {
	csv := ns.CSV(b.Name)
	if csv == nil || reason.Code == cluster.OpenShiftRelease {
		return false
	}
	successor := ns.Successor(csv)
	return successor != nil && successor.Fault.Cause == lifecycle.KubeVersion
}

// Blocks returns why the cluster must not leave a stage while a bundle is installed.
func (p *Planner) Blocks(namespace string, stage int, b *catalog.Bundle) (_ cluster.Reason, blocks bool) {
	if reason, blocks := p.Cluster(namespace, stage).UpgradeBlock(b, p.Start.OLM); blocks {
		return reason, true
	}
	for _, reason := range p.Unfit(namespace, stage+1, b) {
		// A bundle that waits for a newer cluster is no reason to stay, if the plan gets there.
		if reason.Code != cluster.MinKubeVersion || slices.ContainsFunc(p.Unfit(namespace, len(p.Stages)-1, b), needsNewerCluster) {
			return reason, true
		}
	}
	return cluster.Reason{}, false
}

func needsNewerCluster(r cluster.Reason) bool { return r.Code == cluster.MinKubeVersion }

// Unfit returns why a bundle does not fit a namespace at a stage, as one to end on.
func (p *Planner) Unfit(namespace string, stage int, b *catalog.Bundle) []cluster.Reason {
	on := p.Cluster(namespace, stage)
	return p.verdicts.Get(placement{b, on}, func() []cluster.Reason { return on.Fit(b).Reasons })
}

// otherOperators stands in for the rest of the cluster while one part is searched. It only provides APIs.
func (p *Planner) otherOperators() *lifecycle.Namespace {
	if p.bystanders == nil {
		all := &catalog.Bundle{}
		for _, ns := range p.Start.Namespaces {
			for _, b := range ns.Bundles() {
				all.APIs = append(all.APIs, b.APIs...)
			}
		}
		p.bystanders = &lifecycle.Namespace{Name: "(others)", CSVs: []lifecycle.CSV{{Bundle: all, Phase: v1alpha1.CSVPhaseSucceeded}}}
	}
	return p.bystanders
}
