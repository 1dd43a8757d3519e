package story

import (
	"slices"

	"github.com/blang/semver/v4"
)

// firstReleases returns version 1.0.0 of each package.
func (g *generator) firstReleases() Catalog {
	first := func(pkg string, channels ...string) Release {
		return Release{Package: pkg, Version: "1.0.0", Channels: channels}
	}
	operator, dependency := first(app, stable, fast), first(lib, stable)
	if g.chance(50) {
		operator.Owns = g.story.crd("Widget")
	}
	switch lot := g.random.IntN(100); {
	case lot < 18:
		operator.NeedsPackage, operator.MinVersion = lib, "1.0.0"
	case lot < 30:
		dependency.Owns = g.story.crd("Gadget")
		operator.NeedsAPI = dependency.Owns.API("v1")
	}
	if g.chance(8) {
		operator.Flaw, operator.Absent = oneOf(g, MinKubeVersion, NativeAPI, NoOwnNamespace, Crashes), g.story.AbsentCRD().API("v1")
	}
	return Catalog{operator, dependency, first(other, stable)}
}

func (s Story) crd(kind string) *CRD {
	return &CRD{Group: s.Name + ".example.com", Kind: kind, Versions: []string{"v1"}, Storage: "v1"}
}

// AbsentCRD returns the CRD that no bundle of the story has, and that a flawed release may need.
func (s Story) AbsentCRD() CRD { return *s.crd("Gizmo") }

func (g *generator) add(r Release) { g.catalog = append(g.catalog, r) }

// head returns the newest release of a package.
func (g *generator) head(pkg string) Release {
	for _, r := range slices.Backward(g.catalog) {
		if r.Package == pkg {
			return r
		}
	}
	panic("no package " + pkg)
}

// successor returns a release that replaces the newest of a package, and is like it but for its flaw.
func (g *generator) successor(pkg string) Release {
	r := g.head(pkg)
	version := semver.MustParse(r.Version)
	version.Minor++
	r.Replaces, r.Skips, r.Version, r.Flaw = r.Version, nil, version.String(), ""
	if r.Owns != nil {
		r.Owns = new(*r.Owns)
	}
	return r
}

// fix returns a release that skips the newest of a package, and is like the one before that.
func (g *generator) fix(pkg string) Release {
	bad, next := g.head(pkg), g.successor(pkg)
	r, ok := g.catalog.Find(CSVName(pkg, bad.Replaces))
	if !ok {
		return next
	}
	r.Replaces, r.Skips, r.Version, r.Channels, r.Flaw = bad.Replaces, append(slices.Clone(bad.Skips), bad.Version), next.Version, next.Channels, ""
	return r
}

// addVersion has the release's CRD serve v2 as well, and in most stories store it.
func (g *generator) addVersion(r *Release) {
	if r.Owns == nil || len(r.Owns.Versions) > 1 {
		return
	}
	r.Owns.Versions = []string{"v1", "v2"}
	if g.chance(65) {
		r.Owns.Storage = "v2"
	}
}

// spoil makes a release of it that cannot replace the one before.
func (g *generator) spoil(r *Release) {
	selector := r.Selector
	g.spoilAnyhow(r)
	// Such a CSV cycles through Failed. Whether OLM fails forward from it depends on the moment at which it resolves.
	if cycles := r.Selector != selector || r.Flaw == ConversionWebhook; cycles && g.group.UnsafeFailForward {
		r.Selector, r.Flaw = selector, Crashes
	}
}

func (g *generator) spoilAnyhow(r *Release) {
	if r.Owns != nil && r.Package == app && g.chance(45) {
		g.spoilCRD(r)
		return
	}
	if g.chance(15) {
		r.Selector += "x"
		return
	}
	r.Absent = g.story.AbsentCRD().API("v1")
	r.Flaw = oneOf(g, MinKubeVersion, MinKubeVersion, NativeAPI, RequiredCRD, NoOwnNamespace, UnservedManifest, UnsupportedKind, Crashes)
	if g.group.UnsafeFailForward && g.chance(50) {
		r.Flaw = Crashes
	}
	if g.chance(40) {
		g.addVersion(r)
	}
}

func (g *generator) spoilCRD(r *Release) {
	switch g.random.IntN(4) {
	case 0:
		r.Owns.ClusterScoped = true
	case 1:
		g.do(CreateResource{In: g.home, API: r.Owns.API(r.Owns.Storage)})
		r.Owns.Narrowed = true
	case 2:
		r.Flaw = ConversionWebhook
	default:
		r.Owns.Versions, r.Owns.Storage = []string{"v2"}, "v2"
	}
}
