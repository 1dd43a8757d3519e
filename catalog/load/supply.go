package load

import (
	"fmt"
	"os"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// suppliedBundles reads the bundle directories under Options.Bundles.
func (l *loader) suppliedBundles() ([]*bundleDir, error) {
	if l.supplied != nil || len(l.Bundles) == 0 {
		return l.supplied, nil
	}
	var dirs []place
	for _, root := range l.Bundles {
		if _, err := os.Stat(root); err != nil {
			return nil, document.FileError(root, err)
		}
		found := bundlesUnder(place{root, root}, 3)
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no bundle directory, with manifests and metadata in it", root)
		}
		dirs = append(dirs, found...)
	}
	var err error
	l.supplied, err = parallel(l.ctx, dirs, l.readBundleDir)
	return l.supplied, err
}

func bundlesUnder(dir place, depth int) []place {
	if bundle, ok := bundleAt(dir); ok {
		return []place{bundle}
	}
	var found []place
	for _, sub := range subdirectories(dir) {
		if depth > 0 {
			found = append(found, bundlesUnder(sub, depth-1)...)
		}
	}
	return found
}

func (l *loader) pull(image string) (*bundleDir, error) {
	unpacked, err := l.unpack(registryPrefix + image)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", image, err)
	}
	defer unpacked.Close()
	dir, ok := bundleAt(place{unpacked.Dir, image})
	if !ok {
		return nil, fmt.Errorf("%s: not the image of a bundle", image)
	}
	return l.readBundleDir(dir)
}

// supply gives manifests to the bundles of a catalog that lack them. Their properties stay the
// catalog's, since those are what OLM resolves with.
func (l *loader) supply(c *catalog.Catalog, err error) (*catalog.Catalog, error) {
	if err != nil || len(l.Bundles) == 0 && !l.Pull {
		return c, err
	}
	supplied, err := l.suppliedBundles()
	if err != nil {
		return nil, err
	}
	type key struct{ pkg, name string }
	atHand := map[key]*bundleDir{}
	for _, d := range slices.Backward(supplied) {
		atHand[key{d.pkg, d.name}] = d
	}
	var lacking []*catalog.Bundle
	for _, pkg := range c.Packages {
		for _, b := range pkg.Bundles {
			if len(b.Manifests) == 0 {
				lacking = append(lacking, b)
			}
		}
	}
	_, err = parallel(l.ctx, lacking, func(b *catalog.Bundle) (d *bundleDir, err error) {
		if d = atHand[key{b.Package, b.Name}]; d == nil && l.Pull && b.Image != "" && (len(l.Packages) == 0 || slices.Contains(l.Packages, b.Package)) {
			d, err = l.pull(b.Image)
		}
		if d != nil && d.bundle.CSV != nil {
			b.Manifests, b.CSV = d.bundle.Manifests, d.bundle.CSV
		}
		return d, err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// ShareManifests gives each bundle that lacks manifests those of a bundle with the same name and
// image in another of the catalogs, as the catalogs for successive cluster versions often have.
// It must be called before the catalogs are used.
func ShareManifests(catalogs []*catalog.Catalog) {
	if len(catalogs) < 2 {
		return
	}
	type identity struct{ pkg, name, image string }
	var all []*catalog.Bundle
	for _, c := range catalogs {
		for _, pkg := range c.Packages {
			all = append(all, pkg.Bundles...)
		}
	}
	for _, copies := range group.By(all, func(b *catalog.Bundle) identity { return identity{b.Package, b.Name, b.Image} }) {
		i := slices.IndexFunc(copies, func(b *catalog.Bundle) bool { return len(b.Manifests) > 0 })
		for _, b := range copies {
			if i >= 0 && b.Image != "" && len(b.Manifests) == 0 {
				b.Manifests = copies[i].Manifests
			}
		}
	}
}
