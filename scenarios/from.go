package scenarios

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// fromEachVersion returns a trial for each bundle that the scenario's from names, oldest first, with
// that bundle installed. It returns the trial itself if there is no from, or no such bundle.
func (t *trial) fromEachVersion() ([]*trial, error) {
	if t.spec.From == "" {
		return []*trial{t}, nil
	}
	pkg, versions, _ := format.ParseFrom(t.spec.From) // Parse has checked it.
	t.specs = t.spec.Catalogs
	catalogs, err := t.load(t.profile)
	if err != nil {
		return nil, err
	}
	t.index = index.New(catalogs...)
	var bundles []*catalog.Bundle
	for _, c := range catalogs {
		if found := c.Package(pkg); found != nil {
			bundles = append(bundles, group.Filter(found.Bundles, func(b *catalog.Bundle) bool { return versions.Contains(b.Version) })...)
		}
	}
	slices.SortFunc(bundles, catalog.CompareBundles)
	var trials []*trial
	for _, name := range group.Distinct(group.Map(bundles, func(b *catalog.Bundle) string { return b.Name })) {
		one := *t
		one.From, one.profile = name, new(*t.profile)
		installed := cluster.Installed{Bundle: name, Package: pkg, Namespace: cmp.Or(t.profile.Namespaces()...), Typed: true}
		one.profile.Installed = append(slices.Clip(t.profile.Installed), installed)
		trials = append(trials, &one)
	}
	if len(trials) == 0 {
		return []*trial{t}, nil
	}
	return trials, nil
}

// checkFrom returns why the scenario's from does not give the trial its starting point.
func (t *trial) checkFrom() error {
	if t.spec.From == "" {
		return nil
	}
	pkg, _, _ := format.ParseFrom(t.spec.From)
	if t.From == "" {
		known := catalog.PackageNames(t.catalogs...)
		return impassef("no catalog has %s, so this could never fail%s", t.spec.From, phrase.If(!slices.Contains(known, pkg), phrase.DidYouMean(pkg, known)))
	}
	for _, b := range t.state.Namespaces[0].Bundles() {
		if b.Package == pkg && b.Name != t.From {
			return impassef("from installs %s, so %s cannot be installed too", pkg, b.Name)
		}
	}
	return nil
}
