package mirror

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/imageset"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/plan"
)

// try returns a trial for each cluster.
func (c *checker) try(ctx context.Context, r reading) ([]trial, error) {
	clusters := group.Map(c.Clusters, func(s Subject) *Cluster { return s.Cluster })
	attempts, err := planOnMirror(ctx, clusters, func(i int, at slot) *imageset.Operator {
		if r == asWritten {
			return cmp.Or(c.Clusters[i].Views[at.stage].Entries[at.catalog]...)
		}
		return c.draftFor(c.Clusters[i], at)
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

// checkClusters reports and mends the harms of one kind.
func (c *checker) checkClusters(ctx context.Context, r reading, find func(trial) []harm) error {
	// Every cluster is judged before any is mended: one mend may serve several.
	trials, err := c.try(ctx, r)
	var found []*pending
	for _, t := range trials {
		found = append(found, group.Map(find(t), func(h harm) *pending { return c.mendHarm(t.Subject, h) })...)
	}
	for _, view := range c.Views {
		c.fillOnward(view, found)
	}
	return err
}

// proveMends takes the edits from the findings of clusters that the mended set still harms.
func (c *checker) proveMends(ctx context.Context) error {
	trials, err := c.try(ctx, asMended)
	for _, t := range trials {
		for _, h := range t.harms() {
			for _, p := range group.Filter(c.found, func(p *pending) bool { return p.cause.cluster == t.Cluster && p.Package == h.Package }) {
				p.NoFix = cmp.Or(p.NoFix, "no wider bounds were found that mend it; olmsim plan -o imageset makes a set that works")
			}
		}
	}
	return err
}

// checkWhole says what goes wrong for a cluster on any mirror. The comparison of plans shows nothing there.
func (c *checker) checkWhole(s Subject) {
	const notTheCause = "the mirror is not the cause"
	before := len(c.found)
	for _, op := range group.Filter(s.Plan.Operators, s.isStrandedAnyway) {
		h := harm{Finding: check.Finding{Rule: check.ImageSetStranded, Severity: check.Warning, Package: op.Package, NoFix: notTheCause}, stage: s.Plan.Furthest}
		h.Message = fmt.Sprintf("%s is stranded even with the whole catalogs: %s.", s.subject(op, cmp.Or(nameOf(op.Bundle), op.Package), h.stage), op.Stop)
		h.Position = c.placeOf(s, h)
		c.report(h.Finding)
	}
	f := check.Finding{Position: c.Set.Place.Position, NoFix: notTheCause}
	switch {
	case s.Plan.Furthest < len(s.Input.Stages)-1:
		f.Rule, f.Severity = check.ImageSetBlockedUpgrade, check.Error
		f.Message = fmt.Sprintf("%sThe cluster does not get past %s even with the whole catalogs, so the set is checked only that far.%s",
			s.Prefix(), s.Plan.Clusters[s.Plan.Furthest], firstCause(s.Plan))
		c.report(f)
	case !s.Plan.Feasible && len(c.found) == before:
		f.Rule, f.Severity = check.ImageSetUnchecked, check.Warning
		f.Message = fmt.Sprintf("%sThe operators do not settle even with the whole catalogs, so the set is checked only for the steps that can be taken.%s",
			s.Prefix(), firstCause(s.Plan))
		c.report(f)
	}
}

// isStrandedAnyway reports whether an operator ends with no channel, or behind its head with no edge that leads on.
func (s Subject) isStrandedAnyway(op *plan.Operator) bool {
	if _, asked := s.channelsOf(op); !asked || op.Head == nil {
		return asked
	}
	if op.Bundle == nil || op.Channel == "" || catalog.CompareBundles(op.Bundle, op.Head) >= 0 {
		return false
	}
	return !slices.ContainsFunc(s.Input.Stages[s.Plan.Furthest].Catalogs, func(in *catalog.Catalog) bool { return s.wayOut(in, op.Channel, op.Bundle) != nil })
}

func firstCause(p *plan.Plan) string {
	if len(p.Explanation) == 0 {
		return ""
	}
	note := p.Explanation[0]
	return " " + note.Headline + phrase.If(len(note.Lines) > 0, " "+cmp.Or(note.Lines...))
}

// mendHarm reports a harm, and widens the drafts by what the plan on the whole catalogs uses of its packages.
func (c *checker) mendHarm(s Subject, h harm) *pending {
	h.Position = c.placeOf(s, h)
	p := c.reportOnce(cause{cluster: s.Cluster, rule: h.Rule, namespace: h.namespace, pkg: h.Package}, h.Finding)
	for _, at := range s.slots() {
		whole, image := s.catalogAt(at), s.Images[at.stage][at.catalog]
		for _, held := range s.held(at) {
			if !slices.Contains(h.packages, held.Name) {
				continue
			}
			if c.draftFor(s, at) == nil && image != "" {
				c.added[image] = &imageset.Operator{Catalog: image}
			}
			pkg, draft := whole.Package(held.Name), c.draftFor(s, at)
			for i, channel := range held.Channels {
				wanted := channel.Bundles
				if h.Rule == check.ImageSetStranded {
					if i > 0 && !slices.Contains(h.Channels, channel.Name) { // Where that one is needed too, an upgrade is blocked.
						continue
					}
					wanted = belowMaximum(draft, pkg, channel)
				}
				p.keep(draft, pkg, pkg.Channel(channel.Name), wanted)
			}
		}
	}
	return p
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
