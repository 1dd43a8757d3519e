package mirror

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/plan"
)

// wholeCatalog is an entry that keeps everything.
var wholeCatalog = &imageset.Operator{Full: true}

// entryAt returns the entry of the file that gives a cluster one of its catalogs, or nil.
func (s Subject) entryAt(at slot) *imageset.Operator {
	return cmp.Or(s.Views[at.stage].Entries[at.catalog]...)
}

// try returns a trial for each cluster.
func (c *checker) try(ctx context.Context, r reading) ([]trial, error) {
	clusters := group.Map(c.Clusters, func(s Subject) *Cluster { return s.Cluster })
	attempts, err := planOnMirror(ctx, clusters, func(i int, at slot) *imageset.Operator {
		s := c.Clusters[i]
		entry := s.entryAt(at)
		if r == asMended {
			entry = c.draftFor(s, at)
		}
		if entry == nil && len(s.held(at)) > 0 { // checkLackingEntries has reported that.
			return wholeCatalog
		}
		return entry
	})
	var trials []trial
	for i, a := range attempts {
		trials = append(trials, trial{c.Clusters[i], a})
	}
	return trials, err
}

func (c *checker) draftFor(s Subject, at slot) *imageset.Operator {
	return c.draftAt(s.Views[at.stage], at.catalog, s.Images[at.stage][at.catalog])
}

// checkClusters reports and mends the harms, and returns their findings.
func (c *checker) checkClusters(ctx context.Context, r reading) ([]*pending, error) {
	// Every cluster is judged before any is mended: one mend may serve several.
	trials, err := c.try(ctx, r)
	var found []*pending
	for _, t := range trials {
		found = append(found, group.Map(t.harms(), func(h harm) *pending { return c.mendHarm(t.Subject, h) })...)
	}
	for _, view := range c.Views {
		c.fillOnward(view, found)
	}
	return found, err
}

// finishMends goes on while there is more to keep, since an operator that gets further may meet
// another harm. What is left then has no fix. Mends only widen, so this ends.
func (c *checker) finishMends(ctx context.Context) error {
	for {
		before := c.cloneDrafts()
		left, err := c.checkClusters(ctx, asMended)
		if err != nil {
			return err
		}
		if reflect.DeepEqual(before, c.cloneDrafts()) {
			for _, p := range left {
				p.NoFix = cmp.Or(p.NoFix, "no wider bounds were found that mend it; olmsim plan -o imageset makes a set that works")
			}
			return nil
		}
	}
}

// foldSideEffects takes back the later findings about clusters that the file itself does not harm.
// The mends of the first findings have caused those, and get their edits.
func (c *checker) foldSideEffects(first int) {
	earlier, later := c.found[:first:first], c.found[first:]
	c.found = earlier
	for _, p := range later {
		if slices.ContainsFunc(earlier, func(other *pending) bool { return slices.Contains(other.clusters, p.cause.cluster) }) {
			c.found = append(c.found, p)
			continue
		}
		for _, other := range group.Filter(earlier, func(other *pending) bool { return len(other.changed) > 0 }) {
			other.changed = append(other.changed, p.changed...)
		}
	}
}

func (c *checker) cloneDrafts() []*imageset.Operator {
	own := group.Map(c.Set.Operators, func(entry *imageset.Operator) *imageset.Operator { return c.drafts[entry].Clone() })
	return append(own, group.Map(c.added, func(a addition) *imageset.Operator { return a.draft.Clone() })...)
}

// mendHarm reports a harm, and widens the drafts by what the plan on the whole catalogs uses of its packages.
func (c *checker) mendHarm(s Subject, h harm) *pending {
	h.Position = c.placeOf(s, h)
	p := c.reportOnce(cause{cluster: s.Cluster, rule: h.Rule, namespace: h.namespace, pkg: h.Package}, h.Finding)
	p.clusters = []*Cluster{s.Cluster}
	// The first mend of a stranded operator spares its maxVersion and its other channels.
	sparing := h.Rule == check.ImageSetStranded && len(p.changed) == 0
	for _, at := range s.slots() {
		whole := s.catalogAt(at)
		for _, held := range s.held(at) {
			if !slices.Contains(h.packages, held.Name) || s.entryAt(at) == nil && at.stage != h.stage {
				continue
			}
			pkg, draft := whole.Package(held.Name), c.draftFor(s, at)
			for i, channel := range held.Channels {
				wanted := channel.Bundles
				if sparing {
					if i > 0 && !slices.Contains(h.Channels, channel.Name) { // Where that one is needed too, an upgrade is blocked.
						continue
					}
					wanted = belowMaximum(draft, pkg, channel)
				}
				if at.stage == h.stage {
					wanted = s.withRoute(wanted, whole, channel.Name, h.from)
				}
				p.keep(draft, pkg, pkg.Channel(channel.Name), wanted)
			}
		}
	}
	return p
}

// withRoute adds the upgrades that lead to some bundles from one that an earlier maxVersion has held back.
func (s Subject) withRoute(bundles []*catalog.Bundle, in *catalog.Catalog, channel string, from *catalog.Bundle) []*catalog.Bundle {
	var route []*catalog.Bundle
	for from != nil && !slices.ContainsFunc(bundles, func(b *catalog.Bundle) bool { return b.Name == from.Name }) {
		next := s.wayOut(in, channel, from)
		if next == nil || slices.Contains(route, next.Bundle) {
			return bundles
		}
		from, route = next.Bundle, append(route, next.Bundle)
	}
	return group.Distinct(append(route, bundles...))
}

// belowMaximum leaves out the bundles of a path that a maxVersion keeps out on purpose,
// unless the path starts beyond it.
func belowMaximum(draft *imageset.Operator, pkg *catalog.Package, held plan.HeldChannel) []*catalog.Bundle {
	if draft == nil || draft.Package(pkg.Name) == nil || draft.Package(pkg.Name).Selection(held.Name) == nil {
		return held.Bundles
	}
	below := group.Filter(held.Bundles, draft.Package(pkg.Name).Selection(held.Name).AtMost)
	if len(below) == 0 {
		return held.Bundles
	}
	return below
}

// placeOf returns the nearest that the file has to a harm's channel.
func (c *checker) placeOf(s Subject, h harm) catalog.Position {
	at := c.Set.Place.Position
	view := s.Views[h.stage]
	for i, entries := range view.Entries {
		if len(entries) == 0 || h.Package != "" && view.Catalogs[i].Package(h.Package) == nil {
			continue
		}
		at = entries[0].Place.Position
		if p := entries[0].Package(h.Package); p != nil {
			if channel := p.Channel(cmp.Or(h.Channels...)); channel != nil {
				return channel.Place.Position
			}
			return p.Place.Position
		}
	}
	return at
}
