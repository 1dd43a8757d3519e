// Package resolver works out the next step that OLM takes in a namespace, why there is none, and
// what to do about it.
//
// It is the public face of olmsim's engines, which docs/architecture.md describes.
package resolver

import (
	"context"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Resolver answers requests over a fixed set of catalogs. It is cheap to make, quicker when reused,
// and not safe for concurrent use. Any number of them can share the catalogs.
type Resolver struct {
	engine *lifecycle.Engine
}

// New returns a resolver over catalogs, whose names must differ.
func New(catalogs ...*catalog.Catalog) *Resolver {
	return &Resolver{engine: lifecycle.New(context.Background(), index.New(catalogs...))}
}

// with returns the resolver's engine, made to stop when ctx ends.
func (r *Resolver) with(ctx context.Context) *lifecycle.Engine {
	return &lifecycle.Engine{Solver: r.engine.WithContext(ctx), Library: r.engine.Library}
}

// Granting returns a resolver that takes some requirements as met by a catalog that it has not
// been given. The two share their indexes.
func (r *Resolver) Granting(granted func(*catalog.Requirement) bool) *Resolver {
	engine := r.with(context.Background())
	engine.Granted = granted
	return &Resolver{engine: engine}
}

// Requests ties a profile to the resolver's catalogs, and returns a request for each namespace, by
// name. For OLM v1, a profile with no extensions has its subscriptions read as such. The notes say
// what had to be assumed.
//
// An entry from a file describes a cluster as it is, so its channel may well be gone from the
// catalog. In one that is Typed or has no position, an unknown name is an error.
func (r *Resolver) Requests(profile *cluster.Profile, v1 bool) (requests []Request, notes []string, err error) {
	bound, notes, err := bind.Requests(r.engine.Index, withTyped(profile), bind.Options{V1: v1})
	return group.Map(bound, RequestOf), notes, err
}

// Step returns what is present after one resolution, and spends no time on why.
func (r *Resolver) Step(req Request) Step { return stepOf(r.engine.Step(req.Bound().ToSolve())) }

// Resolve returns one step, with stock OLM's beside it and with what is wrong in the namespace.
// If there is no step, it says why, and what would give one.
func (r *Resolver) Resolve(req Request) Result { return resolve(r.engine, req) }

// ResolveContext is Resolve, and stops when ctx ends.
func (r *Resolver) ResolveContext(ctx context.Context, req Request) (Result, error) {
	return interrupt.Run(func() Result { return resolve(r.with(ctx), req) })
}

func survey(e *lifecycle.Engine, req Request) *problem.Survey {
	return problem.Look(e, bind.State(e, req.Bound()), req.Namespace, req.Stock)
}

// Pinned returns the request with the startingCSV settings, or under OLM v1 the versions, under which
// stock OLM installs only bundles that can run. It may subscribe to a dependency in order to pin it.
func (r *Resolver) Pinned(req Request) (pinned Request, ok bool) {
	pinned = req
	pinned.Stock = false
	state, ok := advice.Pinned(survey(r.engine, pinned))
	if !ok {
		return req, false
	}
	settings, bound := state.Request(req.Namespace, true), req.Bound()
	bound.Subscriptions, bound.Extensions, bound.Stock = settings.Subscriptions, settings.Extensions, true
	return RequestOf(bound), true
}

// The reasons that lie in the catalogs, not in the cluster alone.
const (
	RequiredAPI     = wording.RequiredAPI
	RequiredPackage = wording.RequiredPackage
	Constraint      = wording.Constraint
	Deprecated      = wording.Deprecated
	InvalidCatalog  = wording.InvalidCatalog
)

// Obstacles returns every reason why a subscription that starts with an entry of a catalog's channel
// has no solution in an empty namespace of a cluster, which may be nil. The package must not be broken.
func (r *Resolver) Obstacles(catalogName, channel string, b *catalog.Bundle, c *cluster.Cluster) []cluster.Reason {
	return wording.Obstacles(r.engine.Obstacles(catalogName, channel, b, c), r.engine.Catalogs)
}

// ObstaclesV1 returns every reason why OLM v1 cannot put a bundle to work on a cluster, which may be nil.
func ObstaclesV1(b *catalog.Bundle, c *cluster.Cluster) []cluster.Reason {
	return wording.ObstaclesV1(b, c)
}
