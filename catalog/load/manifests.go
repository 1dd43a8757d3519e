package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// readSuppliedBundles reads the bundle directories under Options.Bundles.
func (l *Loader) readSuppliedBundles() ([]*bundleDir, error) {
	const deepest = 3 // operators/PACKAGE/VERSION
	var dirs []Path
	for _, name := range l.Bundles {
		root := Path{Name: name}
		if _, err := root.Stat(); err != nil {
			return nil, document.FileError(name, err)
		}
		found := bundlesUnder(root, deepest)
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no bundle directory, with manifests and metadata in it", name)
		}
		dirs = append(dirs, found...)
	}
	return parallel(l.ctx, dirs, l.readBundleDir)
}

func bundlesUnder(dir Path, depth int) []Path {
	if bundle, ok := BundleAt(dir); ok {
		return []Path{bundle}
	}
	if depth == 0 {
		return nil
	}
	var found []Path
	for _, sub := range dir.subdirectories() {
		found = append(found, bundlesUnder(sub, depth-1)...)
	}
	return found
}

func allBundles(catalogs ...*catalog.Catalog) []*catalog.Bundle {
	var all []*catalog.Bundle
	for _, c := range catalogs {
		for _, pkg := range c.Packages {
			all = append(all, pkg.Bundles...)
		}
	}
	return all
}

// addManifests gives manifests to the bundles of a catalog that lack them, from Options.Bundles or
// from their images. Their properties stay the catalog's, since those are what OLM resolves with.
func (l *Loader) addManifests(c *catalog.Catalog) (*catalog.Catalog, error) {
	if len(l.Bundles) == 0 && !l.Pull {
		return c, nil
	}
	supplied, err := l.supplied()
	if err != nil {
		return nil, err
	}
	type identity struct{ pkg, name string }
	byName := map[identity]*bundleDir{}
	for _, d := range slices.Backward(supplied) {
		byName[identity{d.pkg, d.name}] = d
	}
	lacking := slices.DeleteFunc(allBundles(c), func(b *catalog.Bundle) bool { return len(b.Manifests) > 0 })
	found, err := parallel(l.ctx, lacking, func(b *catalog.Bundle) (*bundleDir, error) {
		d := byName[identity{b.Package, b.Name}]
		wanted := len(l.Packages) == 0 || slices.Contains(l.Packages, b.Package)
		if d == nil && l.Pull && wanted && b.Image != "" {
			return l.pull(b.Image)
		}
		return d, nil
	})
	if err != nil {
		return nil, err
	}
	completed := map[*catalog.Bundle]*catalog.Bundle{}
	for i, d := range found {
		if d != nil && d.bundle.CSV != nil {
			b := *lacking[i]
			b.Manifests, b.CSV, b.ConfigMapSize = d.bundle.Manifests, d.bundle.CSV, d.bundle.ConfigMapSize
			completed[lacking[i]] = &b
		}
	}
	return ReplaceBundles(c, completed), nil
}

// SharedManifests finds, for each bundle that lacks manifests, one with the same name and image that
// has them, as the catalogs for successive cluster versions often do. It maps the bundle to a copy with those.
func SharedManifests(catalogs []*catalog.Catalog) map[*catalog.Bundle]*catalog.Bundle {
	if len(catalogs) < 2 {
		return nil
	}
	type identity struct{ pkg, name, image string }
	identify := func(b *catalog.Bundle) identity { return identity{b.Package, b.Name, b.Image} }
	completed := map[*catalog.Bundle]*catalog.Bundle{}
	for _, copies := range group.By(allBundles(catalogs...), identify) {
		donor := slices.IndexFunc(copies, func(b *catalog.Bundle) bool { return len(b.Manifests) > 0 })
		if donor < 0 || copies[donor].Image == "" {
			continue
		}
		for _, b := range copies {
			if len(b.Manifests) == 0 {
				completed[b] = new(*b)
				completed[b].Manifests = copies[donor].Manifests
			}
		}
	}
	return completed
}

// ReplaceBundles returns a catalog with other bundles in the place of some. It is c if none is in it.
func ReplaceBundles(c *catalog.Catalog, replacements map[*catalog.Bundle]*catalog.Bundle) *catalog.Catalog {
	replace := func(b *catalog.Bundle) *catalog.Bundle { return cmp.Or(replacements[b], b) }
	packages := group.Map(c.Packages, func(pkg *catalog.Package) *catalog.Package {
		if !slices.ContainsFunc(pkg.Bundles, func(b *catalog.Bundle) bool { return replacements[b] != nil }) {
			return pkg
		}
		changed := *pkg
		changed.Bundles = group.Map(pkg.Bundles, replace)
		changed.Channels = group.Map(pkg.Channels, copyChannel)
		for _, channel := range changed.Channels {
			for i, b := range channel.LeftOut {
				channel.LeftOut[i] = replace(b)
			}
			for _, e := range channel.Entries {
				e.Bundle = replace(e.Bundle)
			}
		}
		return &changed
	})
	if slices.Equal(packages, c.Packages) {
		return c
	}
	changed := *c
	changed.Packages = packages
	return &changed
}

// copyChannel returns a channel whose entries can be changed.
func copyChannel(c *catalog.Channel) *catalog.Channel {
	copied := *c
	copied.LeftOut = slices.Clone(c.LeftOut)
	copied.Entries = group.Map(c.Entries, func(e *catalog.Entry) *catalog.Entry { return new(*e) })
	return &copied
}
