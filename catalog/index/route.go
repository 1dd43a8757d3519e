package index

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
)

// Route is the way from a bundle in a channel to the furthest release that it can reach.
type Route struct {
	// To is the newest bundle at which the upgrades can come to an end. It is nil if they go
	// round in a loop, or never come to the Goal.
	To *catalog.Bundle
	// Changes are in the order in which they are made. Routes share them, so they must not be modified.
	Changes []Change
	// Blocker is set where edges lead on from To, but OLM then offers every upgrade together with this
	// release of a dependency, which cannot run.
	Blocker *catalog.Bundle
}

// Change is a change of channel, at the last version at which it can be made.
type Change struct {
	// At is what is installed when the Subscription changes to Channel, and To what OLM then moves it to.
	// To is At where that is already the end of the route.
	At      *catalog.Bundle
	Channel *catalog.Channel
	To      *catalog.Bundle
	// Passed is set where OLM would take At further in the old channel, and so past the change.
	// Otherwise is then the furthest release that is left, or nil if the upgrades loop.
	Passed    bool
	Otherwise *catalog.Bundle
}

// LastExit returns the route's first change if that has to be made at a bundle, because the
// upgrade that OLM makes next would put the end of the route out of reach.
func (r Route) LastExit(at *catalog.Bundle) (Change, bool) {
	if len(r.Changes) == 0 || r.Changes[0].At != at || !r.Changes[0].Passed {
		return Change{}, false
	}
	return r.Changes[0], true
}

// LastChannel returns the channel in which the route ends, given the one in which it starts.
func (r Route) LastChannel(first *catalog.Channel) *catalog.Channel {
	if len(r.Changes) == 0 {
		return first
	}
	return r.Changes[len(r.Changes)-1].Channel
}

// Next tells which bundle an installed one is upgraded to in a channel. It returns nil if it stays.
type Next func(channel *catalog.Channel, installed *catalog.Bundle) *catalog.Bundle

// Router finds the routes of one package. It does not decide where OLM moves a bundle within a
// channel: its Next says that. It belongs to one goroutine.
type Router struct {
	// Goal and BlockerAfter may be set before the first route is asked for.
	// With a Goal, a route can end only at an entry of that channel.
	Goal *catalog.Channel
	// BlockerAfter returns the Blocker that the upgrade of an installed bundle leaves behind, or nil.
	BlockerAfter func(channel *catalog.Channel, installed *catalog.Bundle) *catalog.Bundle

	channels []*catalog.Channel
	next     Next
	newest   *catalog.Bundle
	routes   map[subscription]Route
}

type subscription struct {
	channel   *catalog.Channel
	installed *catalog.Bundle
}

// NewRouter returns the router for a package, which must not be broken.
func NewRouter(pkg *catalog.Package, next Next) *Router {
	f := &Router{channels: pkg.Channels, next: next, routes: map[subscription]Route{}}
	if len(pkg.Bundles) > 0 {
		f.newest = slices.MaxFunc(pkg.Bundles, catalog.CompareBundles)
	}
	return f
}

// EdgeRouter returns the router that follows the edges alone. Clusters and dependencies play no part.
func (x *Index) EdgeRouter(pkg *catalog.Package, generation olm.Generation) *Router {
	return NewRouter(pkg, func(c *catalog.Channel, installed *catalog.Bundle) *catalog.Bundle {
		if next := x.Order(pkg, c, generation).Next(installed); next != nil {
			return next.Bundle
		}
		return nil
	})
}

// From returns the route of an installed bundle, which the channel need not list.
//
// A route stays in a channel for as long as that loses nothing, and never changes channel to go to
// an older bundle. Among channels that lead equally far it takes the one with the fewest further
// changes, then the least odd, then the first in OLM's order.
func (f *Router) From(channel *catalog.Channel, installed *catalog.Bundle) Route {
	key := subscription{channel, installed}
	if known, ok := f.routes[key]; ok {
		return known
	}
	f.routes[key] = Route{} // A search that comes back here has found a loop.

	var staying Route
	next := f.next(channel, installed)
	if next != nil {
		staying = f.after(channel, installed, next)
	} else if f.Goal == nil || f.isAtGoal(channel, installed) {
		staying.To = installed
	}
	best := staying
	if staying.To != f.newest {
		if change, onward := f.bestChange(channel, installed); compareEnds(onward, staying) > 0 {
			if next != nil {
				change.Passed, change.Otherwise = true, staying.To
			}
			best = onward
			best.Changes = append([]Change{change}, onward.Changes...)
		}
	}
	f.routes[key] = best
	return best
}

func (f *Router) isAtGoal(channel *catalog.Channel, installed *catalog.Bundle) bool {
	return channel == f.Goal && channel.Entry(installed.Name) != nil
}

// after returns the route that is left once an installed bundle has been upgraded to another in a channel.
func (f *Router) after(channel *catalog.Channel, installed, to *catalog.Bundle) Route {
	onward := f.From(channel, to)
	if onward.To == to || f.BlockerAfter == nil {
		return onward
	}
	if blocker := f.BlockerAfter(channel, installed); blocker != nil {
		return Route{To: to, Blocker: blocker}
	}
	return onward
}

// bestChange returns the best change of channel at a bundle, and the route from there on.
// That route has no end if no change leads anywhere. The change to the Goal need not bring an upgrade.
func (f *Router) bestChange(own *catalog.Channel, installed *catalog.Bundle) (best Change, onward Route) {
	for _, other := range f.channels {
		if other == own {
			continue
		}
		var r Route
		to := f.next(other, installed)
		if to != nil && catalog.CompareBundles(to, installed) >= 0 {
			r = f.after(other, installed, to)
		} else if to == nil && f.isAtGoal(other, installed) {
			to, r = installed, Route{To: installed}
		}
		if r.To == nil {
			continue
		}
		order := cmp.Or(compareEnds(r, onward), len(onward.Changes)-len(r.Changes))
		if order > 0 || order == 0 && Oddness(own.Name, other) < Oddness(own.Name, best.Channel) {
			best, onward = Change{At: installed, Channel: other, To: to}, r
		}
	}
	return best, onward
}

// compareEnds orders routes by how far they lead. One without an end comes first.
func compareEnds(a, b Route) int {
	switch {
	case a.To == b.To:
		return 0
	case a.To == nil:
		return -1
	case b.To == nil:
		return 1
	}
	return catalog.CompareBundles(a.To, b.To)
}
