package resolver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
	"github.com/olmsim/olmsim/resolver/internal/sat"
)

// conflict returns rules that cannot all hold while the forced nodes are chosen, and of which
// none can be dropped. The problem must have no such solution.
func (p *problem) conflict(forced ...*node) []*rule {
	e := p.encode()
	p.encoding = nil // The nodes' literals now belong to e.
	for _, n := range forced {
		e.Clause(n.lit)
	}
	byLit := map[sat.Lit]*rule{}
	var all []sat.Lit
	for _, r := range e.rules {
		byLit[r.on], all = r, append(all, r.on)
	}
	var conflict []*rule
	for _, lit := range e.Shrink(all, unwanted(e.rules)) {
		conflict = append(conflict, byLit[lit])
	}
	return conflict
}

// unwanted lists the sets of rules that an explanation is better without, so that among the
// minimal conflicts a short one is found: first each demand, then each kind of rule, then each
// set of rules that would make one sentence, the smallest first.
func unwanted(rules []*rule) [][]sat.Lit {
	type sentence struct {
		kind         ruleKind
		pkg, subject string
	}
	var demands, sentences [][]sat.Lit
	kinds := map[ruleKind][]sat.Lit{}
	index := map[sentence]int{}
	for _, r := range rules {
		if r.kind == ruleDemand {
			demands = append(demands, []sat.Lit{r.on})
			continue
		}
		kinds[r.kind] = append(kinds[r.kind], r.on)
		key := sentence{kind: r.kind, pkg: r.nodes[0].bundle.Package}
		if r.kind == ruleNeed {
			key.subject = cmp.Or(r.choice.requirement.Package, r.choice.requirement.String())
		}
		if _, ok := index[key]; !ok {
			index[key], sentences = len(sentences), append(sentences, nil)
		}
		sentences[index[key]] = append(sentences[index[key]], r.on)
	}
	slices.Reverse(sentences) // Of two as large, the one further from the request goes first.
	slices.SortStableFunc(sentences, func(a, b []sat.Lit) int { return cmp.Compare(len(a), len(b)) })
	return slices.Concat(demands, [][]sat.Lit{kinds[ruleNeed], kinds[ruleAPI], kinds[rulePackage], kinds[ruleDeprecated], kinds[ruleUnfit]}, sentences)
}

// describe turns rules into the value that package explain words.
func (p *problem) describe(rules []*rule) *explain.Conflict {
	c := &explain.Conflict{Catalogs: p.catalogs}
	for _, r := range rules {
		switch r.kind {
		case ruleDemand:
			c.Demands = append(c.Demands, p.describeDemand(r.choice))
		case ruleNeed:
			requirement := r.choice.requirement
			c.Needs = append(c.Needs, explain.Need{
				Offer: r.nodes[0].offer(), Requirement: requirement, Providers: offers(r.choice.nodes), Unoffered: r.choice.unoffered,
				Served: p.Stock && requirement.Kind == catalog.RequiresAPI && p.Cluster.Serves(requirement.API),
			})
		case ruleUnfit:
			c.Bars = append(c.Bars, explain.Bar{Offer: r.nodes[0].offer(), Reasons: p.unfit(r.nodes[0])})
		case ruleDeprecated:
			c.Bars = append(c.Bars, explain.Bar{Offer: r.nodes[0].offer()})
		case rulePackage, ruleAPI:
			c.Limits = append(c.Limits, explain.Limit{Package: r.claim.pkg, API: r.claim.api, Offers: offers(r.nodes)})
		}
	}
	return c
}

func (p *problem) describeDemand(c *choice) explain.Demand {
	d := explain.Demand{Options: offers(p.options(c))}
	sub := c.subscription
	if sub == nil {
		return d
	}
	d.Subscription, d.Pinned = sub.String(), sub.Installed == nil && sub.StartingCSV != ""
	switch pkg := p.pkg(sub.Catalog, sub.Package); {
	case len(d.Options) > 0:
	case pkg == nil:
		d.Lack = fmt.Sprintf("catalog %s has no such package", sub.Catalog)
	case p.unsubscribable(sub):
		d.Lack = fmt.Sprintf("catalog %s has no such channel%s", sub.Catalog, phrase.DidYouMean(sub.Channel, channelNames(pkg)))
	case pkg.Bundle(sub.StartingCSV) != nil:
		d.Lack = fmt.Sprintf("its startingCSV %s is not in that channel", sub.StartingCSV)
	default:
		d.Lack = fmt.Sprintf("its startingCSV %s is not in catalog %s%s", sub.StartingCSV, sub.Catalog, phrase.DidYouMean(sub.StartingCSV, bundleNames(pkg)))
	}
	return d
}

func (n *node) offer() explain.Offer {
	if n.installed() {
		return explain.Offer{Bundle: n.bundle}
	}
	return explain.Offer{Bundle: n.bundle, Catalog: n.source.Catalog}
}

// offers lists nodes without regard to their channels.
func offers(nodes []*node) []explain.Offer { return group.Distinct(group.Map(nodes, (*node).offer)) }

func channelNames(packages ...*catalog.Package) []string {
	var names []string
	for _, pkg := range packages {
		for _, c := range pkg.Channels {
			names = append(names, c.Name)
		}
	}
	return names
}

func bundleNames(packages ...*catalog.Package) []string {
	var names []string
	for _, pkg := range packages {
		for _, b := range pkg.Bundles {
			names = append(names, b.Name)
		}
	}
	return names
}
