package solve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Request is one namespace as OLM's resolver sees it.
type Request struct {
	Namespace string
	// Subscriptions are read by OLM v0, and Extensions by OLM v1.
	Subscriptions []Subscription
	Extensions    []Extension
	// Orphans are installed bundles that no subscription or extension refers to.
	Orphans []*catalog.Bundle
	// Cluster may be nil, which constrains nothing.
	Cluster *cluster.Cluster
	// Stock asks for what unmodified OLM does. The cluster then only judges the outcome.
	Stock bool
	// OLM is the generation to simulate.
	OLM olm.Generation
}

// Subscription is a Subscription, whose Catalog names a loaded catalog, and its installed bundle if it has one.
type Subscription struct {
	cluster.Subscription
	Installed *catalog.Bundle
	// ServedByCopy is set for a dependency that an operator in another namespace provides. The resolver does not see that.
	ServedByCopy bool
}

// String gives PACKAGE/CHANNEL, or PACKAGE if there is no channel.
func (s Subscription) String() string {
	return strings.TrimSuffix(s.Package+"/"+s.Channel, "/")
}

// Extension is a ClusterExtension, and its installed bundle if it has one.
type Extension struct {
	cluster.Extension
	Installed *catalog.Bundle
}

// String gives PACKAGE/CHANNEL,CHANNEL, or PACKAGE if there is no channel.
func (e Extension) String() string {
	return strings.TrimSuffix(e.Package+"/"+strings.Join(e.Channels, ","), "/")
}

// SelectionV0 returns the channels that a Subscription draws from.
func SelectionV0(s cluster.Subscription) index.Selection {
	selection := index.Selection{OLM: olm.V0, Catalogs: []string{s.Catalog}, Package: s.Package}
	if s.Channel != "" {
		selection.Channels = []string{s.Channel}
	}
	return selection
}

// SelectionV1 returns the channels that a ClusterExtension draws from.
func SelectionV1(e cluster.Extension) index.Selection {
	return index.Selection{OLM: olm.V1, Catalogs: e.Catalogs, Package: e.Package, Channels: e.Channels}
}

// Subscription returns the first subscription to a package, or nil.
func (req Request) Subscription(pkg string) *Subscription {
	for i := range req.Subscriptions {
		if req.Subscriptions[i].Package == pkg {
			return &req.Subscriptions[i]
		}
	}
	return nil
}

// Extension returns the extension for a package, or nil.
func (req Request) Extension(pkg string) *Extension {
	for i := range req.Extensions {
		if req.Extensions[i].Package == pkg {
			return &req.Extensions[i]
		}
	}
	return nil
}

// Installed returns every bundle that is installed, each once.
func (req Request) Installed() []*catalog.Bundle {
	all := slices.Clone(req.Orphans)
	add := func(b *catalog.Bundle) {
		if b != nil && !slices.Contains(all, b) {
			all = append(all, b)
		}
	}
	for _, sub := range req.Subscriptions {
		add(sub.Installed)
	}
	for _, e := range req.Extensions {
		add(e.Installed)
	}
	return all
}

// sorted returns the request in an order that depends on its content alone. OLM's own order is random.
func (req Request) sorted() Request {
	if len(req.Subscriptions) > 1 {
		req.Subscriptions = slices.Clone(req.Subscriptions)
		slices.SortStableFunc(req.Subscriptions, func(a, b Subscription) int {
			return cmp.Or(strings.Compare(a.Package, b.Package), strings.Compare(a.Catalog, b.Catalog), strings.Compare(a.Channel, b.Channel))
		})
	}
	req.Orphans = slices.Clone(req.Orphans)
	slices.SortStableFunc(req.Orphans, func(a, b *catalog.Bundle) int { return strings.Compare(a.Name, b.Name) })
	return req
}
