package advice

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// resubscribe lists the other ways to subscribe to a package, in its own catalog first. Installed may be nil.
func (g suggester) resubscribe(sub lifecycle.Subscription, installed *catalog.Bundle) alternatives {
	var found alternatives
	starts := installed == nil && sub.StartingCSV != ""
	if starts {
		found = append(found, []Edit{Resubscribe{Subscription: sub, Catalog: cluster.Catalog{Name: sub.Catalog}, Channel: sub.Channel}})
	}
	for _, c := range g.SearchOrder(g.Catalog(sub.Catalog), g.Namespace.Name) {
		pkg := c.Package(sub.Package)
		if pkg == nil {
			continue
		}
		for _, channel := range g.channelsFor(pkg, sub.Channel, installed) {
			if c.Name == sub.Catalog && channel.Name == sub.Channel {
				continue
			}
			edit := Resubscribe{Subscription: sub, Catalog: catalogSource(g.State, g.Namespace, c.Name), Channel: channel.Name}
			if !starts || channel.Entry(sub.StartingCSV) != nil {
				edit.StartingCSV = sub.StartingCSV
			}
			if installed != nil {
				edit.Strands, edit.Onward = g.strands(pkg, channel, installed), g.onward(pkg, channel, installed)
			}
			found = append(found, []Edit{edit})
		}
	}
	return found
}

func (g suggester) strands(pkg *catalog.Package, channel *catalog.Channel, installed *catalog.Bundle) bool {
	return g.Order(pkg, channel, olm.V0).Strands(installed)
}

// channelsFor returns a package's channels, the best to move to first. For a bundle that is
// installed, those are the ones with an edge from it, and among them those most like its own.
func (g suggester) channelsFor(pkg *catalog.Package, own string, installed *catalog.Bundle) []*catalog.Channel {
	channels := g.ChannelsByHead(pkg)
	if installed == nil {
		return channels
	}
	slices.SortStableFunc(channels, func(a, b *catalog.Channel) int {
		return cmp.Or(falseFirst(g.strands(pkg, a, installed), g.strands(pkg, b, installed)), index.Oddness(own, a)-index.Oddness(own, b))
	})
	return channels
}

// onward returns the later changes by which an installed bundle gets from a channel to the newest of its kind.
func (g suggester) onward(pkg *catalog.Package, channel *catalog.Channel, installed *catalog.Bundle) []index.Change {
	alike := group.Filter(pkg.Channels, func(c *catalog.Channel) bool { return index.SameKind(channel.Name, c.Name) })
	router := g.EdgeRouter(pkg, olm.V0)
	router.Goal = slices.MaxFunc(alike, func(a, b *catalog.Channel) int {
		return catalog.CompareBundles(a.Heads()[0].Bundle, b.Heads()[0].Bundle)
	})
	if !g.Order(pkg, router.Goal, olm.V0).IsAhead(g.Order(pkg, channel, olm.V0)) {
		return nil
	}
	return router.From(channel, installed).Changes
}

// maxNewerReleases bounds the search for a release to install anew.
const maxNewerReleases = 4

// installAnew lists the newer releases that could be installed afresh in place of one from which
// no edge leads on. They are from the Subscription's channel or, if that is lost, from the one most like it.
func (g suggester) installAnew(sub lifecycle.Subscription, installed *catalog.Bundle) alternatives {
	pkg := g.Package(sub.Catalog, sub.Package)
	if installed == nil || pkg == nil || pkg.Broken() || g.Namespace.CSV(installed.Name) == nil {
		return nil
	}
	again := StartAgain{Subscription: sub, CSVs: []string{installed.Name}, Anew: true}
	channel := pkg.Channel(cmp.Or(sub.Channel, pkg.DefaultChannel))
	if channel == nil {
		channel = g.channelsFor(pkg, sub.Channel, installed)[0]
		again.Channel = channel.Name
	}
	if !g.strands(pkg, channel, installed) {
		return nil
	}
	var found alternatives
	for _, e := range g.Order(pkg, channel, olm.V0).Entries {
		if e.Bundle.NewerThan(installed) && g.fits(e.Bundle) && len(found) < maxNewerReleases {
			again.At = e.Bundle
			found = append(found, g.startAgain(again)...)
		}
	}
	return found
}

func (g suggester) fits(b *catalog.Bundle) bool {
	return len(g.Fit(g.Namespace.Cluster, b).Reasons) == 0
}
