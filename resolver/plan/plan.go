// Package plan works out the steps that take a cluster's operators as far as they go, and the
// cluster to a later version. Every round in a plan is what stock OLM offers at that point.
//
// Package search finds a course: the moments that each namespace goes through. This one
// writes that as steps (steps.go), and says what is known about it (operators.go, notes.go, problems.go).
package plan

import (
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/runbook"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Input is where a cluster is, and where it is to go.
type Input struct {
	// Stages has the cluster as it is, and then at each minor up to the target.
	Stages []Stage
	// Requests is each namespace as it is, tied to the catalogs of the first stage.
	Requests []bind.Request
	// Sources describes the catalogs. It may leave any of them out.
	Sources []Source
	// Stock lets OLM take whatever it offers, and changes no channel.
	Stock bool
	// NoRemedies leaves them out of Plan.Problems. To prove them can take longer than the plan itself.
	NoRemedies bool

	// Current may be nil. It is the cluster as it really is, where Requests give a Subscription or an
	// extension other settings than it has. The plan then starts by changing those.
	Current *cluster.Profile
	// Wishes count for nothing with Stock.
	Wishes []Wish
	// Support is by package. It comes before what the catalogs say.
	Support map[string][]catalog.Support
}

// InputOf asks how a cluster reaches a version, with catalogs that stay the same on the way.
// With no version, it asks how the operators settle where the cluster is.
func InputOf(now resolver.Input, version string) (in Input, err error) {
	profiles := []*cluster.Profile{now.Profile}
	if version != "" {
		if profiles, err = now.Profile.Towards(version); err != nil {
			return in, err
		}
	}
	in.Stock = now.Stock
	in.Stages = group.Map(profiles, func(p *cluster.Profile) Stage { return Stage{p, now.Catalogs} })
	in.Requests, _, err = now.Requests()
	return in, err
}

// Wish is what a person asks for one operator.
type Wish struct {
	Namespace, Package string
	// Hold keeps it on its installed bundle.
	Hold bool
	// Channel is the one that it must end on, or empty.
	Channel string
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
	// RetiredAt is the first stage whose OpenShift no longer has this default catalog, or 0.
	RetiredAt int
}

// Plan is what to do, and what is known about it.
type Plan struct {
	// Feasible is false where the target is not reached, something asked for is not installed, or
	// OLM ends up stuck or in a loop. Steps then go as far as they can.
	Feasible bool
	// Proved is false where a search was cut short, so that a better plan may exist.
	Proved bool
	Stock  bool
	OLM    olm.Generation
	// Clusters has every stage's cluster, or nil for none. The steps end on Clusters[Furthest].
	Clusters []*cluster.Cluster
	Furthest int
	Steps    []Step

	Operators []*Operator
	// Explanation says why there is no plan, or where one stops to keep out of harm.
	Explanation []Note
	Warnings    []string
	// Blockers has the operators that keep the cluster from going further.
	Blockers []Blocker
	// Problems is what is wrong on the cluster, or will be.
	Problems []Problem
	// Hops counts the upgrades, and Unchecked those whose manifests were not at hand.
	Hops, Unchecked int
	// Sketches are the bundles on the way that were not judged on what they leave out.
	Sketches []*catalog.Bundle
	// Mirror is what each catalog must hold at each stage.
	Mirror []Holding
}

// Blocker is a bundle with which the cluster cannot leave a stage.
type Blocker struct {
	Namespace, Package string
	Bundle             *catalog.Bundle
	Reason             cluster.Reason
	Stage              int
}

// Note is a headline, and the sentences that bear it out.
type Note struct {
	Namespace string
	Headline  string
	Lines     []string
	Remedies  []wording.Remedy
	// Hints are clauses.
	Hints []string
}

// HintLines returns the Hints as sentences.
func (n Note) HintLines() []string {
	return group.Map(n.Hints, func(hint string) string { return "Hint: " + hint + "." })
}

// Sentences returns the Lines, and then the HintLines.
func (n Note) Sentences() []string { return slices.Concat(n.Lines, n.HintLines()) }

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
	solve.Pick
	// Pinned is set where OLM must be told to take this bundle: by startingCSV, or under v1 by version.
	Pinned bool
	// Checked is set where the rules for upgrade edges have run on it.
	Checked bool
	// Findings are theirs. Only with Input.Stock can there be an error.
	Findings []finding.Finding
}

// Make returns the plan.
func Make(ctx context.Context, in Input) (*Plan, error) {
	return new(shared).plan(ctx, in)
}

// MakeAll returns a plan for each cluster. They are made side by side, and share what is worked out about catalogs.
func MakeAll(ctx context.Context, inputs []Input) ([]*Plan, error) {
	common := new(shared)
	return group.Parallel(inputs, func(in Input) (*Plan, error) { return common.plan(ctx, in) })
}

func (s *shared) plan(ctx context.Context, in Input) (*Plan, error) {
	return interrupt.Run(func() *Plan { return newWriter(ctx, in, s).write() })
}

func (in Input) source(name string) Source {
	if i := slices.IndexFunc(in.Sources, func(s Source) bool { return s.Name == name }); i >= 0 {
		return in.Sources[i]
	}
	return Source{Name: name, Object: cluster.Catalog{Name: name}}
}

func (s Source) image(stage int) string {
	if stage >= len(s.Images) {
		return ""
	}
	return s.Images[stage]
}
