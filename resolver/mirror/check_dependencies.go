package mirror

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// A gap is a requirement of a bundle on the mirror that nothing on the mirror meets.
type gap struct {
	draft  *imageset.Operator
	bundle *catalog.Bundle
	isHead bool
	need   *catalog.Requirement
	// provider is OLM's choice in the whole catalogs. It has no Bundle if they have none either.
	provider index.Offer
}

// gaps returns those that the set leaves in a view.
func (c *checker) gaps(view View, r reading) []gap {
	var drafts []*imageset.Operator
	var kept []*catalog.Catalog
	for i, entries := range view.Entries {
		for _, entry := range entries {
			filtered, _ := c.read(entry, r).Filter(view.Catalogs[i])
			drafts, kept = append(drafts, c.drafts[entry]), append(kept, filtered)
		}
		if added := c.draftAt(view, i, ""); r == asMended && len(entries) == 0 && added != nil {
			filtered, _ := added.Filter(view.Catalogs[i])
			drafts, kept = append(drafts, added), append(kept, filtered)
		}
	}
	mirrored, whole := index.New(kept...), index.New(view.Catalogs...)
	var gaps []gap
	for i, own := range kept {
		for _, pkg := range group.Filter(own.Packages, func(pkg *catalog.Package) bool { return !pkg.Broken() }) {
			for _, channel := range pkg.Channels {
				for rank, e := range mirrored.Order(pkg, channel, olm.V0).Entries {
					for _, need := range e.Bundle.Requirements {
						if need.Invalid == nil && bestOffer(mirrored, own, need).Bundle == nil {
							gaps = append(gaps, gap{drafts[i], e.Bundle, rank == 0, need, bestOffer(whole, own.Unfiltered, need)})
						}
					}
				}
			}
		}
	}
	return gaps
}

// bestOffer returns the zero Offer if nothing meets the requirement.
func bestOffer(x *index.Index, own *catalog.Catalog, need *catalog.Requirement) index.Offer {
	for _, c := range x.SearchOrder(own, "") {
		if offers := x.Providers(c, need).Offers; len(offers) > 0 {
			return offers[0]
		}
	}
	return index.Offer{}
}

func (g gap) providerName() string {
	if g.provider.Package == nil {
		return ""
	}
	return g.provider.Package.Name
}

func (g gap) cause() cause {
	return cause{position: g.draft.Place.Position, rule: check.ImageSetDependency, pkg: g.bundle.Package, detail: g.providerName()}
}

func (c *checker) checkDependencies(r reading) {
	if !c.OLM.InstallsDependencies() {
		return
	}
	// Every gap is found before any is closed: two packages may lack the same dependency.
	for i, gaps := range group.Map(c.Views, func(view View) []gap { return c.gaps(view, r) }) {
		var found []*pending
		for _, alike := range group.By(gaps, gap.cause) {
			// A package that a mend has added has no place, and fillOnward has seen to its needs.
			if f, ok := c.gapFinding(alike); ok && f.Position.Line > 0 {
				p := c.reportOnce(alike[0].cause(), f)
				c.fill(p, c.Views[i], alike)
				found = append(found, p)
			}
		}
		c.fillOnward(c.Views[i], found)
	}
}

// fill widens the drafts so that they have the providers that some gaps lack.
func (c *checker) fill(p *pending, view View, gaps []gap) {
	for _, g := range gaps {
		if o := g.provider; o.Bundle == nil {
			p.NoFix = "no catalog that was given meets the requirement"
		} else {
			p.keep(c.draftAt(view, slices.Index(view.Catalogs, o.Catalog), ""), o.Package, o.Channel, []*catalog.Bundle{o.Bundle})
		}
	}
}

// fillOnward adds to each finding's mend the dependencies of what it has added, and theirs.
func (c *checker) fillOnward(view View, found []*pending) {
	type want struct {
		bundle *catalog.Bundle
		need   *catalog.Requirement
	}
	tried := map[want]bool{}
	for progress := c.OLM.InstallsDependencies() && len(found) > 0; progress; {
		progress = false
		for _, g := range c.gaps(view, asMended) {
			if g.provider.Bundle == nil || tried[want{g.bundle, g.need}] {
				continue
			}
			for _, p := range found {
				if p.NoFix == "" && slices.Contains(p.changed, change{g.draft, g.draft.Package(g.bundle.Package)}) {
					c.fill(p, view, []gap{g})
					tried[want{g.bundle, g.need}], progress = true, true
				}
			}
		}
	}
}

// gapFinding words the gaps of one package that have one provider. It reports whether they are the set's doing.
func (c *checker) gapFinding(gaps []gap) (finding.Finding, bool) {
	first := gaps[0]
	bundles := group.Distinct(group.Map(gaps, func(g gap) *catalog.Bundle { return g.bundle }))
	slices.SortFunc(bundles, catalog.CompareBundles)
	names := group.Map(bundles, func(b *catalog.Bundle) string { return b.Name })
	needs := group.Distinct(group.Map(gaps, func(g gap) string { return g.need.String() }))
	f := finding.Finding{
		Rule: check.ImageSetDependency, Severity: finding.Warning, Package: first.bundle.Package,
		Bundle: names[len(names)-1], Bundles: names, Position: first.draft.Selection(first.bundle.Package).Place.Position,
	}
	f.Message = fmt.Sprintf("%s %s %s", phrase.And(phrase.Few(names, 3)), phrase.Agree(len(names), "needs", "need"), phrase.And(phrase.Few(needs, 3)))

	// An entry whose catalog was not given may have the provider.
	mayHaveIt := func(entry *imageset.Operator) bool {
		return len(c.catalogsOf(entry)) == 0 && (first.provider.Bundle == nil || entry.Selection(first.providerName()) != nil)
	}
	if slices.ContainsFunc(c.Set.Operators, mayHaveIt) {
		return f, false
	}
	if first.provider.Bundle == nil {
		f.Message += ", which neither the mirror nor any catalog that was given has. Unless it comes from another catalog, OLM cannot resolve that."
		return f, len(first.draft.Packages) > 0
	}
	f.Message += fmt.Sprintf(", for which OLM takes %s. The mirror has nothing that will do, as oc-mirror adds no dependencies. ", first.provider.Bundle.Name)
	if slices.ContainsFunc(gaps, func(g gap) bool { return g.isHead }) {
		f.Severity = finding.Error
		f.Message += "The head of a channel cannot be installed."
	} else {
		f.Message += "An upgrade that has to pass through there stops short."
	}
	return f, true
}
