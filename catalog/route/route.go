// Package route finds how far an installed bundle can get in its package if its Subscription may
// change channel, and where each change has to be made.
//
// It does not decide where OLM moves a bundle within a channel: the caller says that.
package route

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/olmsim/olmsim/catalog"
)

// Route is the way from a bundle in a channel to the furthest release that it can reach.
type Route struct {
	// To is the newest bundle at which the upgrades can come to an end. It is nil if they go round in a loop.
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

// Next tells which bundle an installed one is upgraded to in a channel. It returns nil if it stays.
type Next func(channel *catalog.Channel, installed *catalog.Bundle) *catalog.Bundle

// Finder finds the routes of one package. It belongs to one goroutine.
type Finder struct {
	// BlockerAfter may be set before the first route is asked for. It returns the Blocker that the
	// upgrade of an installed bundle leaves behind, or nil.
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

// NewFinder returns the finder for a package, which must not be broken.
func NewFinder(pkg *catalog.Package, next Next) *Finder {
	f := &Finder{channels: pkg.Channels, next: next, routes: map[subscription]Route{}}
	if len(pkg.Bundles) > 0 {
		f.newest = slices.MaxFunc(pkg.Bundles, catalog.CompareBundles)
	}
	return f
}

// From returns the route of an installed bundle, which the channel need not list.
//
// A route stays in a channel for as long as that loses nothing, and never changes channel to go to
// an older bundle. Among channels that lead equally far it takes the one with the fewest further
// changes, then one of the same kind, then the first in OLM's order.
func (f *Finder) From(channel *catalog.Channel, installed *catalog.Bundle) Route {
	key := subscription{channel, installed}
	if known, ok := f.routes[key]; ok {
		return known
	}
	f.routes[key] = Route{} // A search that comes back here has found a loop.

	staying := Route{To: installed}
	next := f.next(channel, installed)
	if next != nil {
		staying = f.after(channel, installed, next)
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

// after returns the route that is left once an installed bundle has been upgraded to another in a channel.
func (f *Finder) after(channel *catalog.Channel, installed, to *catalog.Bundle) Route {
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
// That route has no end if no change leads anywhere.
func (f *Finder) bestChange(own *catalog.Channel, installed *catalog.Bundle) (best Change, onward Route) {
	for _, other := range f.channels {
		if other == own {
			continue
		}
		to := f.next(other, installed)
		if to == nil || catalog.CompareBundles(to, installed) < 0 {
			continue
		}
		r := f.after(other, installed, to)
		if r.To == nil {
			continue
		}
		order := cmp.Or(compareEnds(r, onward), len(onward.Changes)-len(r.Changes))
		if order > 0 || order == 0 && sameKind(own, other) && !sameKind(own, best.Channel) {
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

// sameKind reports whether two channels' names have the same letters, as stable and stable-3.9 do.
func sameKind(a, b *catalog.Channel) bool {
	words := func(c *catalog.Channel) []string {
		return strings.FieldsFunc(c.Name, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	return slices.Equal(words(a), words(b))
}
