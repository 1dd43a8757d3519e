package resolver

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Request is the state of one namespace, and how to resolve it.
// One that Resolver.Requests has made also knows the rest of its profile.
type Request struct {
	Namespace string
	// Subscriptions are read by OLM v0, and Extensions by OLM v1.
	Subscriptions []Subscription
	Extensions    []Extension
	// Orphans are installed bundles that no subscription or extension refers to.
	Orphans []*catalog.Bundle
	// Phases has the state of those installed bundles for which it is known.
	Phases map[*catalog.Bundle]cluster.Status
	// Cluster may be nil, which constrains nothing.
	Cluster *cluster.Cluster
	// Stock asks for what unmodified OLM does. The cluster then only judges the outcome.
	Stock bool
	// V1 asks for OLM v1 instead of v0.
	V1 bool

	origin *bind.Origin
}

// Subscription is a subscription, whose Catalog names one of the resolver's, and its installed
// bundle if it has one.
type Subscription struct {
	cluster.Subscription
	Installed *catalog.Bundle
}

func (s Subscription) String() string { return solve.Subscription(s).String() }

// Extension is a ClusterExtension, and its installed bundle if it has one.
type Extension struct {
	cluster.Extension
	Installed *catalog.Bundle
}

func (e Extension) String() string { return solve.Extension(e).String() }

// After returns the state once a step is installed, and all of it has succeeded.
// A dependency gets a subscription of its own.
func (req Request) After(step Step) Request {
	return RequestOf(req.Bound().After(step.toSolve().Changes()))
}

// Installed returns every bundle that is installed.
func (req Request) Installed() []*catalog.Bundle { return req.Bound().ToSolve().Installed() }

// Manual reports whether the namespace's InstallPlans wait for approval, which one subscription is enough for.
func (req Request) Manual() bool {
	return slices.ContainsFunc(req.Subscriptions, func(s Subscription) bool { return s.Approval == cluster.Manual })
}

// Warnings lists what a person should know about the bundles of a step.
func (req Request) Warnings(step Step) []string {
	return wording.Warnings(step.toSolve(), req.Cluster, req.Phases)
}

// withTyped returns a profile in which the entries that a program has made are marked as typed in.
func withTyped(profile *cluster.Profile) *cluster.Profile {
	p := *profile
	p.Subscriptions, p.Extensions, p.Installed = slices.Clone(p.Subscriptions), slices.Clone(p.Extensions), slices.Clone(p.Installed)
	mark := func(typed *bool, at catalog.Position) { *typed = *typed || at == catalog.Position{} }
	for i := range p.Subscriptions {
		mark(&p.Subscriptions[i].Typed, p.Subscriptions[i].Position)
	}
	for i := range p.Extensions {
		mark(&p.Extensions[i].Typed, p.Extensions[i].Position)
	}
	for i := range p.Installed {
		mark(&p.Installed[i].Typed, p.Installed[i].Position)
	}
	return &p
}
