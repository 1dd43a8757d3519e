package imageset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Filter returns what oc-mirror keeps of a catalog. It shares entries and bundles with the original.
//
// Where the outcome is a matter of chance it is one of the valid ones, always the same. A package
// with a fatal problem is left out. One that is broken already is kept whole, faults included.
// The nil entry keeps nothing.
func (o *Operator) Filter(c *catalog.Catalog) (*catalog.Catalog, []Flaw) {
	filtered := *c
	filtered.Packages, filtered.Unfiltered = nil, c
	if o == nil {
		filtered.Faults, filtered.Warnings = nil, nil
		return &filtered, nil
	}
	var problems []Flaw
	for _, p := range o.Packages {
		if c.Package(p.Name) == nil {
			names := catalog.PackageNames(c)
			message := fmt.Sprintf("oc-mirror silently passes over package %q, which the catalog lacks%s", p.Name, phrase.DidYouMean(p.Name, names))
			problems = append(problems, Flaw{Kind: UnknownName, Position: p.Place.Position, Package: p.Name, Message: message})
		}
	}
	for _, pkg := range c.Packages {
		if p := o.Selection(pkg.Name); p != nil {
			kept, found := o.filterPackage(p, pkg)
			problems = append(problems, found...)
			if kept != nil {
				filtered.Packages = append(filtered.Packages, kept)
			}
		}
	}
	return &filtered, problems
}

// A filtering is the work on one package.
type filtering struct {
	selection *Package
	pkg       *catalog.Package
	full      bool
	// lenient is set where no oc-mirror up to lastStrictMinor is to be expected.
	lenient  bool
	problems []Flaw
}

func (f *filtering) problemf(kind ProblemKind, at Place, channel, format string, args ...any) {
	f.problems = append(f.problems, Flaw{Kind: kind, Position: at.Position, Package: f.pkg.Name, Channel: channel, Message: fmt.Sprintf(format, args...)})
}

// filterPackage returns a nil package if a problem is fatal.
func (o *Operator) filterPackage(p *Package, pkg *catalog.Package) (*catalog.Package, []Flaw) {
	if pkg.Broken() {
		return pkg, nil
	}
	minor, _ := semver.NewVersion(o.Minor())
	f := &filtering{selection: p, pkg: pkg, full: o.Full, lenient: minor != nil && minor.GreaterThan(lastStrictMinor)}
	for _, c := range p.Channels {
		if pkg.Channel(c.Name) == nil {
			f.problemf(UnknownName, c.Place, c.Name, "oc-mirror silently passes over channel %q, which %s lacks%s",
				c.Name, pkg.Name, phrase.DidYouMean(c.Name, index.ChannelNames(pkg)))
		}
	}
	kept := *pkg
	kept.DefaultChannel, kept.Channels = cmp.Or(p.DefaultChannel, pkg.DefaultChannel), nil
	f.checkDefaultChannel(kept.DefaultChannel)

	listed := map[*catalog.Bundle]bool{}
	for _, c := range pkg.Channels {
		part := f.channel(c, c.Name == kept.DefaultChannel)
		if part == nil {
			continue
		}
		kept.Channels = append(kept.Channels, part)
		for _, e := range part.Entries {
			listed[e.Bundle] = true
		}
	}
	if FirstFatal(f.problems) != nil {
		return nil, f.problems
	}
	kept.Bundles = group.Filter(pkg.Bundles, func(b *catalog.Bundle) bool { return listed[b] })
	sortChannels(&kept)
	return &kept, f.problems
}

// sortChannels restores the order of catalog.Package.Channels, where the default has changed.
func sortChannels(pkg *catalog.Package) {
	rank := func(c *catalog.Channel) string { return phrase.If(c.Name != pkg.DefaultChannel, c.Name) }
	slices.SortFunc(pkg.Channels, func(a, b *catalog.Channel) int { return cmp.Compare(rank(a), rank(b)) })
}

func (f *filtering) checkDefaultChannel(name string) {
	at := f.selection.Place
	switch {
	case f.pkg.Channel(name) == nil:
		f.problemf(Refused, at, name, "oc-mirror refuses the defaultChannel %q, which %s does not have%s",
			name, f.pkg.Name, phrase.DidYouMean(name, index.ChannelNames(f.pkg)))
	case f.selection.Selection(name) == nil:
		f.problemf(Refused, at, name, "oc-mirror refuses to leave out %s, the default channel of %s", name, f.pkg.Name)
	}
}

// channel returns what is kept of a channel, or nil.
func (f *filtering) channel(c *catalog.Channel, isDefault bool) *catalog.Channel {
	selection := f.selection.Selection(c.Name)
	if selection == nil {
		return nil
	}
	part := *c
	part.LeftOut = nil
	switch bounds := selection.Bounds; {
	case bounds.IsZero() && f.full:
		return c
	case bounds.IsZero():
		part.Entries = c.Heads()
		return &part
	case bounds.exact():
		part.Entries = f.pick(c, selection)
		return &part
	default:
		part.Entries = stretch(c, bounds.span().contains)
		f.checkPrereleases(c, selection, part.Entries)
	}

	subject := fmt.Sprintf("%s/%s", f.pkg.Name, c.Name)
	switch {
	case len(part.Entries) > 0:
		if faults, _ := index.Validate(&part); len(faults) > 0 {
			f.problemf(Invalid, selection.Place, c.Name, "%s is no valid channel with %s: %s", subject, selection.Bounds, faults[0].Message)
		}
		return &part
	case isDefault:
		f.problemf(Refused, selection.Place, c.Name, "oc-mirror refuses to leave %s empty, as it is the default channel: nothing in it is within %s%s",
			subject, selection.Bounds, prereleaseHint(c, selection.Bounds))
	case len(f.selection.Channels) > 0:
		f.problemf(Dropped, selection.Place, c.Name, "oc-mirror drops %s in silence: nothing in it is within %s%s",
			subject, selection.Bounds, prereleaseHint(c, selection.Bounds))
	}
	return nil
}

// checkPrereleases reports what only the later releases of oc-mirror keep.
func (f *filtering) checkPrereleases(c *catalog.Channel, selection *Channel, kept []*catalog.Entry) {
	s := selection.span()
	if f.lenient || isPrerelease(s.min) == isPrerelease(s.max) {
		return
	}
	strictly := stretch(c, s.containsStrictly)
	if lost := group.Filter(kept, func(e *catalog.Entry) bool { return !slices.Contains(strictly, e) }); len(lost) > 0 {
		names := group.Map(lost, func(e *catalog.Entry) string { return e.Name })
		f.problemf(ByRelease, selection.Place, c.Name, "the oc-mirror of OpenShift %s and earlier leaves %s out of %s/%s, as it takes a pre-release only if both bounds are pre-releases",
			lastStrictMinor.Original(), phrase.And(phrase.Few(names, 4)), f.pkg.Name, c.Name)
	}
}

func prereleaseHint(c *catalog.Channel, bounds Bounds) string {
	hasPrerelease := slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool { return len(e.Bundle.Version.Pre) > 0 })
	s := bounds.span()
	return phrase.If(hasPrerelease && !isPrerelease(s.min) && !isPrerelease(s.max), " (a pre-release counts only if a bound is one too)")
}

// pick returns the entry that equal bounds keep. oc-mirror looks for it in the whole package.
func (f *filtering) pick(c *catalog.Channel, selection *Channel) []*catalog.Entry {
	equals := selection.equals(f.pkg)
	slices.SortFunc(equals, catalog.CompareBundles)
	names := group.Map(equals, func(b *catalog.Bundle) string { return b.Name })
	inChannel := group.Filter(names, func(name string) bool { return c.Entry(name) != nil })
	subject := fmt.Sprintf("%s/%s", f.pkg.Name, c.Name)
	switch {
	case len(equals) == 0:
		f.problemf(Refused, selection.Place, c.Name, "oc-mirror refuses equal bounds of %s for %s, as the package has no such version", selection.Min, subject)
		return nil
	case len(inChannel) == 0:
		f.problemf(Invalid, selection.Place, c.Name, "oc-mirror picks %s for equal bounds, which is not in %s: the channel is left empty, and the catalog invalid", phrase.Or(names), subject)
		return nil
	case len(equals) > 1:
		risk := phrase.If(len(inChannel) < len(equals), "; one that is not in the channel leaves the catalog invalid")
		f.problemf(Chance, selection.Place, c.Name, "oc-mirror picks %s by chance for the equal bounds of %s, as it ignores build metadata%s", phrase.Or(names), subject, risk)
	}
	return []*catalog.Entry{c.Entry(inChannel[len(inChannel)-1])}
}
