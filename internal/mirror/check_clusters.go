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

func (c *checker) try(s Subject, r reading) trial {
	in := s.onMirror(func(at slot) *imageset.Operator {
		if r == asWritten {
			return cmp.Or(s.Views[at.stage].Entries[at.catalog]...)
		}
		return c.draftFor(s, at)
	})
	return trial{s, in, plan.Make(in)}
}

func (c *checker) draftFor(s Subject, at slot) *imageset.Operator {
	return c.draftAt(s.Views[at.stage], at.catalog, s.Images[at.stage][at.catalog])
}

// checkClusters reports and mends the harms of one kind.
func (c *checker) checkClusters(ctx context.Context, r reading, find func(trial) []harm) error {
	// Every cluster is judged before any is mended: one mend may serve several.
	var harms [][]harm
	for _, s := range c.Clusters {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		harms = append(harms, find(c.try(s, r)))
	}
	for i, s := range c.Clusters {
		found := group.Map(harms[i], func(h harm) *pending { return c.mendHarm(s, h) })
		for _, view := range s.Views {
			c.fillOnward(view, found)
		}
	}
	return nil
}

// proveMends takes the edits from the findings of clusters that the mended set still harms.
func (c *checker) proveMends() {
	for _, s := range c.Clusters {
		own := group.Filter(c.found, func(p *pending) bool { return p.cause.cluster == s.Cluster })
		if len(own) == 0 {
			continue
		}
		for _, h := range c.try(s, asMended).harms() {
			for _, p := range group.Filter(own, func(p *pending) bool { return p.Package == h.Package }) {
				p.NoFix = cmp.Or(p.NoFix, "no wider bounds were found that mend it; olmsim plan -o imageset makes a set that works")
			}
		}
	}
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
