package resolver

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/bind"
	"github.com/olmsim/olmsim/internal/solve"
	"github.com/olmsim/olmsim/internal/wording"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Request is the state of one namespace, and how to resolve it. Its fields are:
//
//	Namespace     string
//	Subscriptions []Subscription     // read by OLM v0
//	Extensions    []Extension        // read by OLM v1
//	Orphans       []*catalog.Bundle  // installed, with no subscription or extension
//	Phases        map[*catalog.Bundle]cluster.Status // of the installed bundles, where known
//	Cluster       *cluster.Cluster   // nil constrains nothing
//	Stock         bool               // do what unmodified OLM does
//	V1            bool               // OLM v1 instead of v0
//
// One that Resolver.Requests has made also knows the rest of its profile.
type Request bind.Request

// Subscription is a cluster.Subscription, whose Catalog names one of the resolver's, and its
// Installed bundle if it has one.
type Subscription = solve.Subscription

// Extension is a cluster.Extension, and its Installed bundle if it has one.
type Extension = solve.Extension

// After returns the state once a step is installed, and all of it has succeeded.
// A dependency gets a subscription of its own.
func (req Request) After(step Step) Request {
	return Request(bind.Request(req).After(step.toSolve().Changes()))
}

// Installed returns every bundle that is installed.
func (req Request) Installed() []*catalog.Bundle { return bind.Request(req).ToSolve().Installed() }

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
