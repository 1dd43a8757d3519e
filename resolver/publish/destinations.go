package publish

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/rewrite"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// A destination is the package in the text of one catalog or template. Several cluster versions may share it.
type destination struct {
	// file has the package's object, or will have.
	file     string
	listings []listing
	// isGiven is unset for one that only the targets around have.
	isGiven bool
	// loaded is nil for a catalog that lacks the package. Neighbour is then another package of it.
	loaded, neighbour *catalog.Package
	// template is nil for a catalog, and renderedFrom is nil unless it is one with a template.
	template     *load.Template
	renderedFrom *destination

	// The rest is set by prepare. Before is nil if there was no package.
	before, after *catalog.Package
	edits         []patch.Edit
	how           string
}

// A listing is one catalog of one target.
type listing struct {
	target, catalog int
	// minors are those of OpenShift that it is for, if that is known.
	minors []string
}

// isBeside reports whether two are for the same clusters.
func (d *destination) isBeside(other *destination) bool {
	return slices.ContainsFunc(d.listings, func(a listing) bool {
		return slices.ContainsFunc(other.listings, func(b listing) bool { return a.target == b.target && slices.Equal(a.minors, b.minors) })
	})
}

func (d *destination) minors() []string {
	var minors []string
	for _, l := range d.listings {
		minors = append(minors, l.minors...)
	}
	return group.Distinct(minors)
}

// isCommitted tells a package in a file-based catalog from one that is made of a template or of bundle directories.
func isCommitted(pkg *catalog.Package) bool {
	fromCSVs := func(c *catalog.Channel) bool { return len(c.Entries) > 0 && rewrite.InCSV(c.Entries[0].Origin) }
	return pkg.Template == "" && !slices.ContainsFunc(pkg.Channels, fromCSVs)
}

// findDestinations sets those that get the release, the templates first.
func (p *publication) findDestinations() error {
	all, err := p.candidates()
	if err != nil {
		return err
	}
	templates := group.Filter(all, func(d *destination) bool { return d.template != nil })
	catalogs := group.Filter(all, func(d *destination) bool { return d.template == nil })
	for _, d := range catalogs {
		d.renderedFrom = closestTemplate(d, group.Filter(templates, d.isBeside))
	}

	// A template and its catalogs go together, whichever of them was given.
	var passedOver []string
	for _, d := range slices.Concat(templates, catalogs) {
		rendered := group.Filter(catalogs, func(c *destination) bool { return c.renderedFrom == d })
		isGiven := func(each *destination) bool { return each.isGiven && each.loaded != nil }
		if d.renderedFrom != nil || !d.isGiven && !slices.ContainsFunc(rendered, isGiven) {
			continue
		}
		reason, err := p.reasonAgainst(d, all)
		switch {
		case err != nil:
			return err
		case reason != "":
			passedOver = append(passedOver, reason)
		default:
			p.destinations = append(append(p.destinations, d), p.stillRendered(d, rendered)...)
		}
	}
	p.followSharedTemplate()
	passedOver = p.joinExclusions(passedOver, all)
	p.notes = append(p.notes, passedOver...)
	if len(p.destinations) == 0 {
		why := cmp.Or(phrase.And(phrase.Few(passedOver, 3)), "there is no file-based catalog or template among the input")
		return fmt.Errorf("%s is meant for none of these catalogs: %s", p.Release.Bundle.Name, why)
	}
	return p.checkNewPackagesHaveOnePlace()
}

// followSharedTemplate has the catalogs without a template take their edges from a semver template that is
// for no version in particular. The bundle's own edges and channels mean nothing there.
func (p *publication) followSharedTemplate() {
	shared := group.Filter(p.destinations, func(d *destination) bool {
		return d.template != nil && d.template.IsSemver() && p.targets[d.listings[0].target].Standalone
	})
	for _, d := range p.destinations {
		hasChannels := func(t *destination) bool {
			return slices.ContainsFunc(d.loaded.Channels, func(c *catalog.Channel) bool { return t.loaded.Channel(c.Name) != nil })
		}
		if d.template == nil && d.renderedFrom == nil && d.loaded != nil {
			d.renderedFrom = closestTemplate(d, group.Filter(shared, hasChannels))
		}
	}
}

// candidates returns each catalog and template once.
func (p *publication) candidates() ([]*destination, error) {
	var all []*destination
	byPath := map[string]*destination{}
	for i, t := range p.targets {
		for j, c := range t.Catalogs {
			d, err := p.candidateIn(c)
			if err != nil {
				return nil, err
			}
			if d == nil {
				continue
			}
			path := patch.Canonical(d.file)
			if byPath[path] == nil {
				byPath[path], all = d, append(all, d)
			}
			l := listing{target: i, catalog: j}
			for _, on := range t.Clusters {
				if on.IsOpenShift() && !t.Standalone {
					l.minors = append(l.minors, on.Minor())
				}
			}
			if minor := source.MinorOfPath(filepath.Dir(d.file)); len(l.minors) == 0 && minor != "" {
				l.minors = []string{minor}
			}
			d = byPath[path]
			d.listings, d.isGiven = append(d.listings, l), d.isGiven || i < len(p.Check.Targets)
		}
	}
	return all, nil
}

// candidateIn returns nil for a catalog that is made of bundle directories, or of another package's template.
func (p *publication) candidateIn(c *catalog.Catalog) (*destination, error) {
	name := p.Release.Bundle.Package
	switch pkg := c.Package(name); {
	case c.Form != catalog.FormCatalog:
	case pkg == nil:
		if i := slices.IndexFunc(c.Packages, func(other *catalog.Package) bool { return !other.Broken() }); i >= 0 && isCommitted(c.Packages[i]) {
			return &destination{file: rewrite.FileFor(name, c.Packages[i]), neighbour: c.Packages[i]}, nil
		}
	case pkg.Unreadable():
		i := slices.IndexFunc(pkg.Faults, func(f catalog.Fault) bool { return f.Kind == catalog.FaultUnreadable })
		return nil, pkg.Faults[i]
	case pkg.Template != "":
		t, err := load.TemplateOf(pkg)
		return &destination{file: t.File, loaded: pkg, template: &t}, err
	case isCommitted(pkg):
		return &destination{file: pkg.Position.File, loaded: pkg}, nil
	}
	return nil, nil
}

// closestTemplate returns the one whose entries differ least from a catalog's, or nil.
// Among equals, that is the one that lies nearest.
func closestTemplate(d *destination, templates []*destination) *destination {
	if len(templates) == 0 {
		return nil
	}
	distance := func(t *destination) int {
		way, _ := filepath.Rel(filepath.Dir(d.file), t.file)
		return len(way)
	}
	return slices.MinFunc(templates, func(a, b *destination) int {
		return cmp.Or(differentEntries(d.loaded, a.loaded)-differentEntries(d.loaded, b.loaded), distance(a)-distance(b))
	})
}

// differentEntries counts those that only one of two packages has. Either may be nil.
func differentEntries(a, b *catalog.Package) int {
	unpaired := map[[2]string]bool{}
	for _, pkg := range []*catalog.Package{a, b} {
		for _, c := range cmp.Or(pkg, &catalog.Package{}).Channels {
			for _, e := range c.Entries {
				if key := [2]string{c.Name, e.Name}; unpaired[key] {
					delete(unpaired, key)
				} else {
					unpaired[key] = true
				}
			}
		}
	}
	return len(unpaired)
}

// stillRendered leaves out the catalogs that lack the package although the template has had releases.
func (p *publication) stillRendered(template *destination, rendered []*destination) []*destination {
	return group.Filter(rendered, func(d *destination) bool {
		hasIt := func(other *destination) bool { return other.loaded != nil && other.isBeside(d) }
		if d.loaded == nil && !template.template.IsFirst && d.isGiven && !slices.ContainsFunc(rendered, hasIt) {
			p.notes = append(p.notes, fmt.Sprintf("no catalog has been rendered from %s, and that takes its images", template.file))
		}
		return d.loaded != nil || template.template.IsFirst && d.isGiven
	})
}

// excluded is the reason against the catalogs that the bundle's own range leaves out.
const excluded = "excluded"

// reasonAgainst says why a template, or a catalog without one, is not meant to get the release. It is empty if it is.
func (p *publication) reasonAgainst(d *destination, all []*destination) (string, error) {
	r := p.Release
	hasTemplates := slices.ContainsFunc(all, func(other *destination) bool { return other.template != nil })
	if len(r.Templates) > 0 && hasTemplates {
		isNamed := d.template != nil && slices.Contains(r.Templates, filepath.Base(d.file))
		return phrase.If(!isNamed, "release-config.yaml names only "+phrase.And(r.Templates)), nil
	}
	admitted, err := p.admitted(d)
	if err != nil {
		return "", err
	}
	if !admitted {
		return excluded, nil
	}
	hasIt := func(other *destination) bool { return other.loaded != nil }
	others := group.Filter(all, hasIt)
	hasLine := func(other *destination) bool { return !p.isPast(other) }
	if d.loaded != nil && r.OpenShiftVersions() == "" && p.isPast(d) && slices.ContainsFunc(others, hasLine) {
		return d.file + " has only later minors and other channels, and does not get it", nil
	}
	if d.loaded != nil {
		return p.reasonOfStream(d, others), nil
	}
	isNew := len(others) == 0 && !p.isKnown()
	isNamed := len(others) > 0 && !hasTemplates && r.OpenShiftVersions() != "" && len(d.minors()) > 0
	if isNew || isNamed && !slices.ContainsFunc(others, d.isBeside) {
		return "", nil
	}
	return "a catalog that lacks " + r.Bundle.Package + " does not get it", nil
}

// isPast reports whether a package has left the release's line behind: it has none of its channels, and only later minors.
func (p *publication) isPast(d *destination) bool {
	own := p.Release.Bundle.Version
	isNoLater := func(b *catalog.Bundle) bool {
		return cmp.Or(cmp.Compare(b.Version.Major, own.Major), cmp.Compare(b.Version.Minor, own.Minor)) <= 0
	}
	hasChannel := func(name string) bool { return d.loaded.Channel(name) != nil }
	channels := p.Release.Placement(filepath.Base(d.file)).Channels
	return len(d.loaded.Bundles) > 0 && !slices.ContainsFunc(d.loaded.Bundles, isNoLater) && !slices.ContainsFunc(channels, hasChannel)
}

// reasonOfStream holds against one of several streams for a cluster if only others have what the release replaces.
func (p *publication) reasonOfStream(d *destination, all []*destination) string {
	replaced := p.Release.Placement(filepath.Base(d.file)).Replaces
	continues := func(each *destination) bool {
		return each.loaded.Bundle(replaced) != nil || p.Release.WrittenIn(each.loaded) != nil
	}
	isBetter := func(other *destination) bool {
		return other.isGiven && other.renderedFrom != d && other.isBeside(d) && continues(other)
	}
	return phrase.If(!continues(d) && slices.ContainsFunc(all, isBetter), "a stream that lacks "+replaced+" does not get it")
}

// isKnown reports whether the package is anywhere, as it may be in bundle directories alone.
func (p *publication) isKnown() bool {
	for _, t := range p.targets {
		for _, c := range t.Catalogs {
			if c.Form == catalog.FormCatalog && c.Package(p.Release.Bundle.Package) != nil {
				return true
			}
		}
	}
	return false
}

// admitted goes by the bundle's com.redhat.openshift.versions. It is an error if those part the versions that share one text.
func (p *publication) admitted(d *destination) (bool, error) {
	var in, out []string
	for _, minor := range d.minors() {
		admits, err := p.Release.Admits(minor)
		if err != nil {
			return false, err
		}
		if admits {
			in = append(in, minor)
		} else {
			out = append(out, minor)
		}
	}
	if len(in) > 0 && len(out) > 0 {
		return false, fmt.Errorf("%s is for OpenShift %s, and also for %s, which the bundle's com.redhat.openshift.versions, %q, leaves out. "+
			"Widen that, name the template in a release-config.yaml, or give those versions a file of their own",
			d.file, phrase.And(phrase.Few(in, 4)), phrase.And(phrase.Few(out, 4)), p.Release.OpenShiftVersions())
	}
	return len(out) == 0, nil
}

// joinExclusions gives each reason once, and one sentence for all the versions that are excluded.
func (p *publication) joinExclusions(reasons []string, all []*destination) []string {
	reasons = group.Distinct(reasons)
	if i := slices.Index(reasons, excluded); i >= 0 {
		var minors []string
		for _, d := range all {
			if admitted, _ := p.admitted(d); !admitted && d.isGiven {
				minors = append(minors, d.minors()...)
			}
		}
		reasons[i] = fmt.Sprintf("the bundle's com.redhat.openshift.versions, %q, leaves out %s", p.Release.OpenShiftVersions(), phrase.And(group.Distinct(minors)))
	}
	return reasons
}

// checkNewPackagesHaveOnePlace refuses to guess which of a cluster's catalogs a new package is for.
func (p *publication) checkNewPackagesHaveOnePlace() error {
	lacking := group.Filter(p.destinations, func(d *destination) bool { return d.loaded == nil })
	for i, d := range lacking {
		if j := slices.IndexFunc(lacking[:i], d.isBeside); j >= 0 {
			return fmt.Errorf("%s is new, and could go to %s or to %s: give the PATH of one catalog", p.Release.Bundle.Package, lacking[j].file, d.file)
		}
	}
	return nil
}
