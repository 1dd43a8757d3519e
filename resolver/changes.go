package resolver

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/explain"
	"github.com/olmsim/olmsim/resolver/internal/kubectl"
)

// A change is something that a person can do to a cluster.
type change struct {
	// text is an imperative. It is empty for a new cluster version, which is named once the
	// bundles that it must run are known.
	text string
	// deletes has the objects that the change removes.
	deletes []kubectl.Object
	// command does the rest of the change, where one can.
	command string
	// caution is what the change costs.
	caution string
	// apply works on a clone.
	apply func(*Request)
}

// alternatives are changes of one kind, best first. Only the first that works is offered.
type alternatives []change

// clusterChanges lists the upgrades of the cluster, and the APIs that could be added to it.
func clusterChanges(c *cluster.Cluster, unfit []explain.Bar) []alternatives {
	if len(unfit) == 0 {
		return nil
	}
	var bundles []*catalog.Bundle
	var upgrades, additions alternatives
	var allAPIs []catalog.API
	for _, bar := range unfit {
		bundles = append(bundles, bar.Bundle)
		var apis []catalog.API
		for _, reason := range bar.Reasons {
			if reason.Missing != (catalog.API{}) {
				apis = append(apis, reason.Missing)
			}
		}
		if len(apis) > 0 {
			additions, allAPIs = append(additions, provide(apis)), append(allAPIs, apis...)
		}
	}
	for _, newer := range c.Newer(bundles) {
		upgrades = append(upgrades, change{apply: func(req *Request) { req.Cluster = newer }})
	}
	if len(additions) > 1 {
		additions = append(additions, provide(allAPIs))
	}
	distinct := group.Map(group.By(additions, func(c change) string { return c.text }), func(same []change) change { return same[0] })
	return []alternatives{upgrades, distinct}
}

func provide(apis []catalog.API) change {
	var names []string
	for _, api := range apis {
		names = append(names, api.String())
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return change{
		text:  fmt.Sprintf("provide the %s %s on the cluster", phrase.Agree(len(names), "API", "APIs"), phrase.And(names)),
		apply: func(req *Request) { req.Cluster = req.Cluster.Serving(apis...) },
	}
}

// resubscribe lists the other ways to subscribe to a package.
func (p *problem) resubscribe(sub Subscription) []alternatives {
	edit := func(text string, set func(*Subscription)) change {
		return change{text: text, apply: func(req *Request) { set(&req.Subscriptions[slices.Index(req.Subscriptions, sub)]) }}
	}
	var here, elsewhere alternatives
	if sub.Installed == nil && sub.StartingCSV != "" {
		here = append(here, edit("drop the startingCSV "+sub.StartingCSV, func(s *Subscription) { s.StartingCSV = "" }))
	}
	for _, source := range p.ranked(p.source(sub.Catalog), p.Namespace) {
		pkg := source.Package(sub.Package)
		if pkg == nil {
			continue
		}
		for _, c := range newestFirst(pkg) {
			text, list := fmt.Sprintf("subscribe to %s/%s", sub.Package, c.Name), &here
			if source.Name != sub.Catalog {
				text, list = text+" from "+source.Name, &elsewhere
			} else if c.Name == sub.Channel {
				continue
			}
			start := sub.StartingCSV
			if sub.Installed == nil && start != "" && c.Entry(start) == nil {
				text, start = text+" without the startingCSV", ""
			}
			*list = append(*list, edit(text, func(s *Subscription) { s.Catalog, s.Channel, s.StartingCSV = source.Name, c.Name, start }))
		}
	}
	return []alternatives{append(here, elsewhere...)}
}

// newestFirst returns a package's default channel, then the others by the version of their head.
func newestFirst(pkg *catalog.Package) []*catalog.Channel {
	if pkg.Broken() {
		return nil
	}
	heads := map[*catalog.Channel]*catalog.Bundle{}
	for _, c := range pkg.Channels {
		heads[c] = c.Heads()[0].Bundle
	}
	channels := slices.Clone(pkg.Channels)
	slices.SortStableFunc(channels[1:], func(a, b *catalog.Channel) int { return catalog.CompareBundles(heads[b], heads[a]) })
	return channels
}

func (p *problem) deleteOrphan(orphan *catalog.Bundle) change {
	c := change{
		text:    "delete the CSV " + orphan.Name,
		deletes: []kubectl.Object{{Resource: kubectl.CSV, Name: orphan.Name}},
		caution: "this stops that operator; its CRDs and custom resources stay",
		apply: func(req *Request) {
			req.Orphans = slices.DeleteFunc(req.Orphans, func(b *catalog.Bundle) bool { return b == orphan })
		},
	}
	if sub := p.subscription(orphan.Package); sub != nil && sub.Installed == nil {
		c.caution = "the operator is down in between; its CRDs and custom resources stay"
	}
	return c
}

func (p *problem) unsubscribe(sub Subscription) change {
	c := change{
		text:    "remove the subscription to " + sub.String(),
		deletes: []kubectl.Object{{Resource: kubectl.Subscription, Name: sub.objectName()}},
		apply: func(req *Request) {
			i := slices.Index(req.Subscriptions, sub)
			req.Subscriptions = slices.Delete(req.Subscriptions, i, i+1)
		},
	}
	if sub.Installed != nil {
		c.text = "uninstall " + sub.Package
		c.deletes = append(c.deletes, kubectl.Object{Resource: kubectl.CSV, Name: sub.Installed.Name})
	} else if slices.ContainsFunc(p.Orphans, func(b *catalog.Bundle) bool { return b.Package == sub.Package }) {
		c.caution = "a CSV that is left in place gets no upgrades"
	}
	return c
}
