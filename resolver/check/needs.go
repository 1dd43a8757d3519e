package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/fit"
)

// A need is something without which a rule cannot do all of its work.
type need struct {
	// lacking is Unchecked.Lacking.
	lacking string
	// met is nil for a need that is about single bundles or channels. Otherwise the rule runs only on the targets that meet it.
	met func(*target) bool
	// shortfall says what the input lacks, or returns "".
	shortfall func(*driver) string
}

var (
	needsVersion = targetNeed("a cluster version", "no cluster version was given", (*target).hasVersion)

	needsOpenShift = targetNeed("", "the cluster is not OpenShift", func(t *target) bool {
		return !t.hasVersion() || t.Clusters[0].IsOpenShift()
	})

	needsArchitecture = targetNeed("", "no architecture was given", func(t *target) bool {
		return len(t.Clusters) > 0 && t.Clusters[0].HasArchitectures()
	})

	needsBase = &need{lacking: "a base", met: func(t *target) bool { return t.base != nil }, shortfall: func(d *driver) string {
		return phrase.If(slices.ContainsFunc(d.Targets, func(t Target) bool { return t.Base == nil }), "no base was given")
	}}

	needsSeries = &need{met: func(t *target) bool { return t.previous != nil }, shortfall: func(d *driver) string {
		return phrase.If(len(d.series) < 2, "there is no catalog for each cluster version")
	}}

	// Plain manifests have no CSV, and need none.
	needsCSV = bundleNeed("CSV metadata", "CSV metadata", func(b *catalog.Bundle) bool { return hasCSV(b) || fit.WithoutOLM(b) })

	needsManifests    = bundleNeed("manifests", manifestsAdvice, fit.HasManifests)
	needsManifestList = bundleNeed("manifests", manifestsAdvice, listsManifests)

	needsSoundPackage = &need{lacking: "well-formed packages", shortfall: func(d *driver) string {
		broken := d.packagesWhere(func(_ *target, pkg listing) bool { return pkg.Broken() })
		if len(broken) == 0 {
			return ""
		}
		return phrase.And(phrase.Few(broken, 4)) + phrase.Agree(len(broken), " is", " are") + " not well-formed"
	}}

	needsSoundChannels = packageNeed("well-formed packages", "some channels are not well-formed", func(t *target, pkg listing) bool {
		return len(t.orders(pkg.Package)) == len(pkg.Channels)
	})

	needsEarlierRelease = packageNeed("a base", "there is no earlier release to upgrade from (see --base)", func(t *target, pkg listing) bool {
		return pkg.catalog.Form == catalog.FormCatalog || t.predecessor(pkg.Package) != nil
	})
)

const manifestsAdvice = "manifests (see --bundles and --pull)"

func targetNeed(lacking, reason string, met func(*target) bool) *need {
	return &need{lacking: lacking, met: met, shortfall: func(d *driver) string {
		return phrase.If(slices.ContainsFunc(d.targets, func(t *target) bool { return !met(t) }), reason)
	}}
}

func packageNeed(lacking, reason string, met func(*target, listing) bool) *need {
	return &need{lacking: lacking, shortfall: func(d *driver) string {
		unmet := d.packagesWhere(func(t *target, pkg listing) bool { return !met(t, pkg) })
		return phrase.If(len(unmet) > 0, reason)
	}}
}

func bundleNeed(lacking, what string, has func(*catalog.Bundle) bool) *need {
	return &need{lacking: lacking, shortfall: func(d *driver) string {
		without, all := 0, 0
		d.eachPackage(func(_ *target, pkg listing) {
			for _, b := range pkg.Bundles {
				all++
				if !has(b) {
					without++
				}
			}
		})
		switch without {
		case 0:
			return ""
		case all:
			return "no bundle has " + what
		}
		return fmt.Sprintf("%d of %d bundles %s %s", without, all, phrase.Agree(without, "lacks", "lack"), what)
	}}
}

// eachPackage visits the packages in scope.
func (d *driver) eachPackage(visit func(*target, listing)) {
	for _, t := range d.targets {
		for _, c := range t.Catalogs {
			for _, pkg := range c.Packages {
				if d.inScope(pkg.Name) {
					visit(t, listing{pkg, c})
				}
			}
		}
	}
}

func (d *driver) packagesWhere(test func(*target, listing) bool) []string {
	var names []string
	d.eachPackage(func(t *target, pkg listing) {
		if test(t, pkg) {
			names = append(names, pkg.Name)
		}
	})
	return group.Distinct(names)
}

func (r *Rule) appliesTo(t *target) bool {
	return !slices.ContainsFunc(r.needs, func(n *need) bool { return n.met != nil && !n.met(t) })
}

// unchecked lists each shortfall with the rules that it hinders.
func (d *driver) unchecked() []Unchecked {
	var all []Unchecked
	shortfalls := map[*need]string{}
	for _, rule := range d.Rules {
		runs := slices.ContainsFunc(d.targets, rule.appliesTo)
		for _, n := range rule.needs {
			if _, known := shortfalls[n]; !known {
				shortfalls[n] = n.shortfall(d)
			}
			// What a rule would lack in single bundles does not matter if it does not run at all.
			if shortfalls[n] == "" || n.met == nil && !runs {
				continue
			}
			i := slices.IndexFunc(all, func(u Unchecked) bool { return u.Reason == shortfalls[n] })
			if i < 0 {
				i = len(all)
				all = append(all, Unchecked{Reason: shortfalls[n], Lacking: n.lacking})
			}
			all[i].Rules = append(all[i].Rules, rule.ID)
		}
	}
	return slices.Concat(all, d.unlistedPackages(), d.unrenderedTemplates())
}

// unlistedPackages tells of those that were asked about and are in no target, as they are published only for other clusters.
func (d *driver) unlistedPackages() []Unchecked {
	judged := d.packageNames()
	missing := group.Filter(d.Packages, func(name string) bool { return !slices.Contains(judged, name) })
	if len(missing) == 0 {
		return nil
	}
	names := phrase.And(phrase.Few(missing, 4))
	return []Unchecked{d.byNoRule("a catalog that lists "+names, "no catalog for these cluster versions lists "+names)}
}

// unrenderedTemplates tells of those in a repository that have made no package, as none of their images is known.
func (d *driver) unrenderedTemplates() []Unchecked {
	var notes []string
	for _, t := range d.targets {
		for _, c := range t.Catalogs {
			if len(c.Packages) == 0 {
				notes = append(notes, c.Notes...)
			}
		}
	}
	return group.Map(group.Distinct(notes), func(note string) Unchecked { return d.byNoRule("the bundles of a template", note) })
}

func (d *driver) byNoRule(lacking, reason string) Unchecked {
	return Unchecked{Rules: group.Map(d.Rules, func(r *Rule) string { return r.ID }), Reason: reason, Lacking: lacking}
}
