package resolver

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Request is the state of one namespace, and how to resolve it.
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
}

// Subscription is a subscription, whose Catalog names one of the resolver's, and its installed
// bundle if it has one.
type Subscription struct {
	cluster.Subscription
	Installed *catalog.Bundle
}

func (s Subscription) String() string {
	return strings.TrimSuffix(s.Package+"/"+s.Channel, "/")
}

func (s Subscription) objectName() string { return cmp.Or(s.Name, s.Package) }

// Extension is a ClusterExtension, and its installed bundle if it has one.
type Extension struct {
	cluster.Extension
	Installed *catalog.Bundle
}

func (e Extension) String() string {
	return strings.TrimSuffix(e.Package+"/"+strings.Join(e.Channels, ","), "/")
}

// clone returns a request whose lists can be changed.
func (req Request) clone() Request {
	req.Subscriptions = slices.Clone(req.Subscriptions)
	req.Extensions = slices.Clone(req.Extensions)
	req.Orphans = slices.Clone(req.Orphans)
	return req
}

func (req Request) withStock(stock bool) Request {
	req.Stock = stock
	return req
}

// subscription returns the first subscription to a package, or nil.
func (req Request) subscription(pkg string) *Subscription {
	if i := slices.IndexFunc(req.Subscriptions, func(s Subscription) bool { return s.Package == pkg }); i >= 0 {
		return &req.Subscriptions[i]
	}
	return nil
}

func (req Request) extension(pkg string) *Extension {
	if i := slices.IndexFunc(req.Extensions, func(e Extension) bool { return e.Package == pkg }); i >= 0 {
		return &req.Extensions[i]
	}
	return nil
}

// subscribe returns the subscription to a pick's package, adding the one that OLM creates for a
// dependency if there is none.
func (req *Request) subscribe(p Pick) *Subscription {
	if req.subscription(p.Bundle.Package) == nil {
		req.Subscriptions = append(req.Subscriptions, Subscription{
			Subscription: cluster.Subscription{Package: p.Bundle.Package, Channel: p.Channel, Catalog: p.Catalog}})
	}
	return req.subscription(p.Bundle.Package)
}

// After returns the state once a step is installed. A dependency gets a subscription of its own.
func (req Request) After(step Step) Request {
	req = req.clone()
	for _, p := range step.Changes() {
		if req.V1 {
			req.extension(p.Bundle.Package).Installed = p.Bundle
		} else {
			req.subscribe(p).Installed = p.Bundle
		}
	}
	return req
}

// onward yields each step that OLM takes from req on, until nothing changes, there is
// no solution, or a state comes round again.
func (r *Resolver) onward(req Request) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		seen := map[string]bool{}
		for step := r.Step(req); len(step.Changes()) > 0 && !seen[step.key()]; step = r.Step(req) {
			seen[step.key()] = true
			if !yield(step) {
				return
			}
			req = req.After(step)
		}
	}
}

// Installed returns every bundle that is installed.
func (req Request) Installed() []*catalog.Bundle {
	all := slices.Clone(req.Orphans)
	for _, sub := range req.Subscriptions {
		all = append(all, sub.Installed)
	}
	for _, e := range req.Extensions {
		all = append(all, e.Installed)
	}
	return slices.DeleteFunc(all, func(b *catalog.Bundle) bool { return b == nil })
}

// Manual reports whether the namespace's InstallPlans wait for approval, which one subscription is enough for.
func (req Request) Manual() bool {
	return slices.ContainsFunc(req.Subscriptions, func(s Subscription) bool { return s.Approval == cluster.Manual })
}
