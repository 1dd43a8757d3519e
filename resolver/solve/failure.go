package solve

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Failure is why a request has no solution.
type Failure struct {
	Request Request
	// Catalogs are all that were searched.
	Catalogs []*catalog.Catalog

	// Under OLM v0, either Faults or Conflict is set.
	Faults   []catalog.Fault
	Conflict *Conflict
	// Subscriptions and Orphans are the demands that take part, and Bystanders the other subscriptions.
	Subscriptions []Subscription
	Orphans       []*catalog.Bundle
	Bystanders    []Subscription

	// Under OLM v1, Extensions has each one that fails.
	Extensions []Selection
}

// Unfit returns the bundles that the cluster keeps out, among those that the failure is about.
func (f Failure) Unfit() []Bar {
	var bars []Bar
	if f.Conflict != nil {
		bars = group.Filter(f.Conflict.Bars, func(b Bar) bool { return len(b.Reasons) > 0 })
	}
	for _, selection := range f.Extensions {
		bars = append(bars, selection.Unfit(f.Request.Cluster)...)
	}
	return bars
}

// Conflict is a set of statements that cannot all hold. Its offers have only Bundle and Catalog,
// because each statement holds for a bundle in all of its channels.
type Conflict struct {
	// Catalogs are all that were searched.
	Catalogs []*catalog.Catalog
	// Supposed are taken as picked, when the question is why one of them was not.
	Supposed []index.Offer

	Demands []Demand
	Needs   []Need
	Bars    []Bar
	Limits  []Limit
}

// Demand says that one of Options must be picked.
type Demand struct {
	// Subscription is nil for an orphan, which is then the only option.
	Subscription *Subscription
	Options      []index.Offer
	// Lack says why there are no options.
	Lack Lack
}

// Lack is what a catalog lacks for a subscription.
type Lack int

// The things that can be lacking.
const (
	NoPackage Lack = iota + 1
	NoChannel
	StartingCSVNotInChannel
	StartingCSVNotInCatalog
)

// Need says that a bundle, if picked, needs one of Providers.
type Need struct {
	index.Offer
	Requirement *catalog.Requirement
	Providers   []index.Offer
	// Unoffered would do, but are skipped or off the replaces chain.
	Unoffered []*catalog.Bundle
	// Served is set where the cluster serves the API, and that does not count.
	Served bool
}

// Bar says that a bundle cannot be picked: for these reasons or, with none, for its olm.deprecated property.
type Bar struct {
	index.Offer
	Reasons []cluster.Reason
}

// Limit says that at most one of Offers can be picked, because they all make the same claim.
type Limit struct {
	Claim
	Offers []index.Offer
}

// Explain says why a request has no solution. It must have none.
func (s *Solver) Explain(req Request) Failure {
	failure := Failure{Request: req, Catalogs: s.Catalogs}
	if req.OLM.UsesExtensions() {
		for _, e := range req.Extensions {
			selection := s.Select(req, e)
			if _, ok := selection.Winner(); !ok {
				failure.Extensions = append(failure.Extensions, selection)
			}
		}
		return failure
	}

	p := s.newProblem(req)
	var culprits []*choice
	if failure.Faults = p.allFaults(); len(failure.Faults) > 0 {
		culprits = group.Filter(p.demands, func(c *choice) bool { return len(p.only(c).allFaults()) > 0 })
		if len(culprits) == 0 {
			culprits = p.demands
		}
	} else {
		rules := p.conflict()
		failure.Conflict = p.describe(rules)
		for _, r := range rules {
			if r.kind == demanded {
				culprits = append(culprits, r.choice)
			}
		}
	}
	failure.Subscriptions, failure.Orphans = split(culprits)
	failure.Bystanders, _ = split(group.Filter(p.demands, func(c *choice) bool { return !slices.Contains(culprits, c) }))
	return failure
}

// allFaults returns the faults in the catalogs that stand between the problem and an answer.
func (p *problem) allFaults() []catalog.Fault {
	return slices.Concat(p.faults, p.best(p.demands).brokenPicks())
}

func (p *problem) describe(rules []*rule) *Conflict {
	c := &Conflict{Catalogs: p.Catalogs}
	for _, r := range rules {
		switch r.kind {
		case demanded:
			c.Demands = append(c.Demands, p.describeDemand(r.choice))
		case needed:
			c.Needs = append(c.Needs, p.describeNeed(r.choice))
		case unfit:
			c.Bars = append(c.Bars, Bar{Offer: r.node.anyChannel(), Reasons: p.unfit(r.node)})
		case deprecated:
			c.Bars = append(c.Bars, Bar{Offer: r.node.anyChannel()})
		case onePerPackage, oneOwner:
			c.Limits = append(c.Limits, Limit{Claim: r.claim, Offers: inAnyChannel(r.claimants)})
		}
	}
	return c
}

func (p *problem) describeNeed(c *choice) Need {
	r := c.requirement
	return Need{
		Offer:       c.dependent.anyChannel(),
		Requirement: r,
		Providers:   inAnyChannel(c.nodes),
		Unoffered:   c.unoffered,
		Served:      p.Stock && r.Kind == catalog.RequiresAPI && p.Cluster.Serves(r.API),
	}
}

func (p *problem) describeDemand(c *choice) Demand {
	sub := c.Subscription
	d := Demand{Subscription: sub, Options: inAnyChannel(p.options(c))}
	if len(d.Options) > 0 {
		return d
	}
	switch pkg := p.Package(sub.Catalog, sub.Package); {
	case pkg == nil:
		d.Lack = NoPackage
	case p.lacksChannel(sub):
		d.Lack = NoChannel
	case pkg.Bundle(sub.StartingCSV) != nil:
		d.Lack = StartingCSVNotInChannel
	default:
		d.Lack = StartingCSVNotInCatalog
	}
	return d
}

func (n *node) anyChannel() index.Offer { return index.Offer{Bundle: n.Bundle, Catalog: n.Catalog} }

func inAnyChannel(nodes []*node) []index.Offer {
	return group.Distinct(group.Map(nodes, (*node).anyChannel))
}
