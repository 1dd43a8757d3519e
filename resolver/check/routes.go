package check

import (
	"iter"
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// routes tells where a channel's edges take an installation, with clusters and dependencies left aside.
type routes struct {
	channel *catalog.Channel
	// chain is empty if OLM cannot order the channel.
	chain []*catalog.Entry
	// best has, for each entry by name, the entry nearest the head that has an edge from it, or nil.
	best    map[string]*catalog.Entry
	arrives map[*catalog.Entry]bool
}

func (s *scene) routesOf(c *catalog.Channel) *routes {
	if known := s.routes[c]; known != nil {
		return known
	}
	r := &routes{channel: c, best: map[string]*catalog.Entry{}, arrives: map[*catalog.Entry]bool{}}
	s.routes[c] = r
	chain, fault := c.Chain()
	if fault != nil || slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool { return e.Bundle == nil }) {
		return r
	}
	r.chain, r.arrives[chain[0]] = chain, true
	rank := map[*catalog.Entry]int{}
	for i, e := range chain {
		rank[e] = len(chain) - i
	}
	for _, e := range c.Entries {
		r.best[e.Name] = nil
	}
	for _, edge := range c.Edges() {
		if rank[edge.To] > rank[r.best[edge.From.Name]] {
			r.best[edge.From.Name] = edge.To
		}
	}
	return r
}

const illFormedChannels = "some channels are not well-formed"

// head returns nil if OLM cannot order the channel.
func (r *routes) head() *catalog.Entry {
	if len(r.chain) == 0 {
		return nil
	}
	return r.chain[0]
}

// next returns the entry that an installation moves to, or nil if it stays.
func (r *routes) next(installed *catalog.Bundle) *catalog.Entry {
	to, listed := r.best[installed.Name]
	if !listed {
		if i := slices.IndexFunc(r.chain, func(e *catalog.Entry) bool { return e.EdgeFrom(installed) != "" }); i >= 0 {
			to = r.chain[i]
		}
	}
	if to == nil || to.Name == installed.Name {
		return nil
	}
	return to
}

// reachesHead reports whether an installation is at the head, or gets there.
func (r *routes) reachesHead(installed *catalog.Bundle) bool {
	if head := r.head(); head == nil || head.Name == installed.Name {
		return head != nil
	}
	// Each entry on the way counts as failing until the end is known, which also stops a loop.
	var way []*catalog.Entry
	for e := r.next(installed); e != nil; e = r.next(e.Bundle) {
		if arrives, known := r.arrives[e]; known {
			for _, passed := range way {
				r.arrives[passed] = arrives
			}
			return arrives
		}
		r.arrives[e], way = false, append(way, e)
	}
	return false
}

// A move is an upgrade that OLM makes in a channel.
type move struct {
	channel *catalog.Channel
	from    *catalog.Bundle
	to      *catalog.Entry
}

// moves yields, for each channel, the upgrade from every bundle of the package that has one there:
// users can change channel at any version.
func (s *scene) moves(pkg *catalog.Package) iter.Seq[move] {
	return func(yield func(move) bool) {
		for _, c := range pkg.Channels {
			for _, b := range pkg.Bundles {
				if to := s.routesOf(c).next(b); to != nil && !yield(move{c, b, to}) {
					return
				}
			}
		}
	}
}
