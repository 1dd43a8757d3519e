package check

import (
	"iter"
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// A succession is a channel of an earlier catalog, and what it is now.
type succession struct {
	was, pkg *catalog.Package // pkg is nil if the package is gone
	old, now *catalog.Channel // now is nil if the channel is gone
}

// successions yields each channel of the earlier catalogs. It passes over a package that has moved
// to one of the catalogs that only provide dependencies.
func (p *pass) successions(earlier []*catalog.Catalog) iter.Seq[succession] {
	return func(yield func(succession) bool) {
		for c, was := range p.packagesOf(earlier) {
			pkg := p.counterpart(c, was.Name)
			if pkg == nil && slices.ContainsFunc(p.With, func(with *catalog.Catalog) bool { return with.Package(was.Name) != nil }) {
				continue
			}
			for _, old := range was.Channels {
				s := succession{was: was, pkg: pkg, old: old}
				if pkg != nil {
					s.now = pkg.Channel(old.Name)
				}
				if !yield(s) {
					return
				}
			}
		}
	}
}

// position is the nearest place that is left.
func (s succession) position() catalog.Position {
	switch {
	case s.now != nil:
		return s.now.Position
	case s.pkg != nil:
		return s.pkg.Position
	}
	return s.was.Position
}

// lost yields the entries from which the head could be reached, and now cannot.
func (p *pass) lost(s succession) iter.Seq[*catalog.Entry] {
	return func(yield func(*catalog.Entry) bool) {
		if s.now == nil {
			return
		}
		if p.routesOf(s.now).head() == nil || p.routesOf(s.old).head() == nil {
			p.lack(illFormedChannels)
			return
		}
		for _, e := range s.old.Entries {
			if p.routesOf(s.old).reachesHead(e.Bundle) && !p.routesOf(s.now).reachesHead(e.Bundle) && !yield(e) {
				return
			}
		}
	}
}

// needsBase reports whether there is a base, and says so if there is none.
func (p *pass) needsBase() bool {
	if p.Base == nil {
		p.lack("no base was given")
	}
	return p.compares()
}

const subscriptionFails = "subscriptions to it have no solution, which blocks every install and upgrade in their namespaces"
