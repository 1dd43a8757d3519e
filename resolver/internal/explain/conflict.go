// Package explain words a conflict as a short chain of sentences, with runs of versions folded
// into ranges.
package explain

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Conflict is a set of statements that cannot all hold.
type Conflict struct {
	// Catalogs tells which versions lie between two others.
	Catalogs []*catalog.Catalog
	// Supposed is a bundle that is taken as chosen, when the question is why it was not.
	Supposed []Offer

	Demands []Demand
	Needs   []Need
	Bars    []Bar
	Limits  []Limit
}

// Offer is a bundle in a catalog or, with no catalog, an installed one.
type Offer struct {
	Bundle  *catalog.Bundle
	Catalog *catalog.Catalog
}

func (o Offer) installed() bool { return o.Catalog == nil }

// Demand says that one of Options must be chosen.
type Demand struct {
	// Subscription is PACKAGE or PACKAGE/CHANNEL. It is empty for an orphan, the only option.
	Subscription string
	Options      []Offer
	// Pinned is set where startingCSV decides.
	Pinned bool
	// Lack says why there are no options.
	Lack string
}

// Need says that a bundle, if chosen, needs one of Providers.
type Need struct {
	Offer
	Requirement *catalog.Requirement
	Providers   []Offer
	// Unoffered would do, but are skipped or off the chain.
	Unoffered []*catalog.Bundle
	// Served is set where the cluster serves the API and that does not count.
	Served bool
}

// Bar says that a bundle cannot be chosen: for these reasons or, with none, for its olm.deprecated property.
type Bar struct {
	Offer
	Reasons []cluster.Reason
}

// Limit says that at most one of Offers can be chosen, because all are of Package or own API.
type Limit struct {
	Package string
	API     catalog.API
	Offers  []Offer
}
