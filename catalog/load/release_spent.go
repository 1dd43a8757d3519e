package load

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// spentReleases returns the bundles whose release-config.yaml has been used. The release pipeline reads
// that file once, when it adds the bundle to the templates, so it is spent if any template or catalog has
// the release. Own is the template at hand, and may be absent.
func (dir *packageDir) spentReleases(own document.Value, known []*catalog.Catalog) map[*bundleDir]bool {
	var names, tags []string
	var collect func(v document.Value)
	collect = func(v document.Value) {
		items, _ := v.Items()
		for _, child := range slices.Concat(items, v.Fields()) {
			switch child.Key {
			case "name":
				names = append(names, textOf(child))
			case "image", "Image":
				_, tag := splitImage(textOf(child))
				tags = append(tags, tag)
			default:
				collect(child)
			}
		}
	}
	collect(own)
	for _, template := range dir.templates {
		collect(template.doc)
	}
	for _, c := range known {
		if pkg := c.Package(dir.packageName()); pkg != nil {
			published := group.Filter(pkg.Bundles, func(b *catalog.Bundle) bool { return b.Image != "" })
			names = append(names, group.Map(published, catalog.NameOf)...)
		}
	}
	spent := map[*bundleDir]bool{}
	for _, d := range dir.bundles {
		if slices.Contains(names, d.name) || slices.Contains(tags, versionAsTag(d.bundle.VersionString())) {
			spent[d] = true
		}
	}
	return spent
}

// pendingErrors returns those of the release-config.yaml files that the pipeline has yet to read.
// It has read that of a release which a later one has followed, even if no template lists it any more.
func (dir *packageDir) pendingErrors(spent map[*bundleDir]bool) []error {
	var pending []error
	for _, d := range dir.bundles {
		isPast := func(other *bundleDir) bool {
			return spent[other] && d.sharesMinor(other) && compareBundleDirs(other, d) >= 0
		}
		if err := dir.releaseErrors[d]; err != nil && !slices.ContainsFunc(dir.bundles, isPast) {
			pending = append(pending, err)
		}
	}
	return pending
}
