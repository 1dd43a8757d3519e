// Package plan works out the steps that take a cluster's operators as far as they go, and the
// cluster to a later version. Every round in a plan is what stock OLM offers at that point.
//
// Namespaces bear on each other only through the cluster's version, so each is a unit (unit.go) with
// a search of its own (search.go). Their paths are then told as one list of steps (narrate.go).
package plan

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/fit"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/runbook"
	"github.com/olmsim/olmsim/internal/wording/finding"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Input is where a cluster is, and where it is to go.
type Input struct {
	// Stages has the cluster as it is, and then at each minor up to the target.
	Stages []Stage
	// Requests is each namespace as it is, tied to the catalogs of the first stage.
	Requests []resolver.Request
	// Sources describes the catalogs. It may leave any of them out.
	Sources []Source
	// Stock lets OLM take whatever it offers, and changes no channel.
	Stock bool
}

// Stage is the cluster at one version. Every stage has catalogs of the same names in the same
// order, and one that does not change with the version is the same value in each.
type Stage struct {
	Profile  *cluster.Profile
	Catalogs []*catalog.Catalog
}

// Source is how a catalog appears on the cluster.
type Source struct {
	Name string
	// Object is its CatalogSource or ClusterCatalog.
	Object cluster.Catalog
	// Images has its image at each stage, if they are known.
	Images []string
	// Follows is set where the cluster moves it to the next version's image by itself.
	Follows bool
}

// Plan is what to do, and what is known about it.
type Plan struct {
	// Feasible is false where the target is not reached, something asked for is not installed, or
	// OLM ends up stuck or in a loop. Steps then go as far as they can.
	Feasible bool
	// Proved is false where a search was cut short, so that a better plan may exist.
	Proved    bool
	Stock, V1 bool
	// Clusters has every stage's cluster, or nil for none. The steps end on Clusters[Furthest].
	Clusters []*cluster.Cluster
	Furthest int
	Steps    []Step

	Operators []*Operator
	// Explanation says why there is no plan, or where one stops to keep out of harm.
	Explanation []Note
	Warnings    []string
	// Hops counts the upgrades, and Unchecked those whose manifests were not at hand.
	Hops, Unchecked int
	// Mirror is what each catalog must hold at each stage.
	Mirror []Holding
}

// Note is a headline, and the sentences that bear it out.
type Note struct {
	Namespace string
	Headline  string
	Lines     []string
	Remedies  []resolver.Remedy
}

// Kind tells steps apart.
type Kind string

// The kinds of step.
const (
	Round          Kind = "operator" // one InstallPlan
	ChannelChange  Kind = "channel"
	ClusterUpgrade Kind = "cluster"
	CatalogSwitch  Kind = "catalog"
	Manual         Kind = "manual"  // work without which a round fails
	Setting        Kind = "setting" // changes how OLM takes the next steps
)

// Step is one thing to do, or to wait for.
type Step struct {
	Kind Kind
	// Stage is the index of the cluster on which the step starts.
	Stage     int
	Namespace string
	// Text is an imperative.
	Text string
	// Action holds the facts from which Commands are made.
	Action   runbook.Action
	Commands []string

	// Round counts rounds from 1. NeedsApproval is false for one that OLM takes by itself.
	Round         int
	NeedsApproval bool
	Hops          []Hop

	// Name is the package whose channel changes, or the catalog that is switched.
	Name, From, To string
}

// Hop is one bundle of a round.
type Hop struct {
	resolver.Pick
	// Pinned is set where OLM must be told to take this bundle: by startingCSV, or under v1 by version.
	Pinned bool
	// Checked is set where the rules for upgrade edges have run on it.
	Checked bool
	// Findings are theirs. Only with Input.Stock can there be an error.
	Findings []check.Finding
}

// Make returns the plan.
func Make(in Input) *Plan {
	w := newWorld(in)
	p := &Plan{Feasible: true, Proved: true, Stock: in.Stock, V1: w.v1}
	p.Clusters = group.Map(in.Stages, func(s Stage) *cluster.Cluster { return s.Profile.Cluster("") })
	var paths []path
	if in.Stock {
		paths = w.drift(p)
	} else {
		paths = w.route(p)
	}
	w.narrate(p, paths)
	for _, each := range paths {
		each.conclude(p)
	}
	p.Mirror = w.mirror(paths)
	p.Warnings = group.Distinct(p.Warnings)
	return p
}

// A world is an input, with what its units share.
type world struct {
	Input
	v1        bool
	resolvers []*resolver.Resolver
	library   fit.Library
	units     []*unit
}

func (w *world) checkHop(from, to *catalog.Bundle) finding.Hop {
	return finding.OfHop(from, to, w.library.Upgrade(from, to, w.v1))
}

func newWorld(in Input) *world {
	w := &world{Input: in, v1: slices.ContainsFunc(in.Requests, func(r resolver.Request) bool { return r.V1 })}
	for i, s := range in.Stages {
		if i > 0 && slices.Equal(s.Catalogs, in.Stages[i-1].Catalogs) {
			w.resolvers = append(w.resolvers, w.resolvers[i-1])
		} else {
			w.resolvers = append(w.resolvers, resolver.New(s.Catalogs...))
		}
	}
	for _, req := range in.Requests {
		w.addUnits(req)
	}
	return w
}

// route returns a path for each unit to the furthest stage that they can all reach.
func (w *world) route(p *Plan) []path {
	last := len(w.Stages) - 1
	var blocked []*unit
	for p.Furthest = last; p.Furthest >= 0; p.Furthest-- {
		var paths []path
		var failed []*unit
		for _, u := range w.units {
			found, proved := u.best(p.Furthest)
			if paths, p.Proved = append(paths, found), p.Proved && proved; found == nil {
				failed = append(failed, u)
			}
		}
		if len(failed) == 0 {
			w.explainBlockers(p, paths, blocked)
			return paths
		}
		p.Feasible, blocked = false, failed
	}
	// Something that was asked for cannot be installed at all.
	p.Furthest = 0
	paths := group.Map(w.units, (*unit).settle)
	w.explainBlockers(p, paths, w.units)
	return paths
}

func (w *world) source(name string) Source {
	if i := slices.IndexFunc(w.Sources, func(s Source) bool { return s.Name == name }); i >= 0 {
		return w.Sources[i]
	}
	return Source{Name: name, Object: cluster.Catalog{Name: name}}
}

func (s Source) image(stage int) string {
	if stage >= len(s.Images) {
		return ""
	}
	return s.Images[stage]
}
