package load

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// pipelineFaults returns what the release pipeline fails on, in a package directory with templates.
func (dir *packageDir) pipelineFaults(known []*catalog.Catalog) []catalog.Fault {
	var faults []catalog.Fault
	add := func(at catalog.Position, bundle, format string, args ...any) {
		faults = append(faults, catalog.Fault{Kind: catalog.FaultPipeline, Position: at, Bundle: bundle, Message: fmt.Sprintf(format, args...)})
	}
	if dir.ci.UpdateGraph != "" {
		doc, _ := readOptional(dir.path.Join(ciFileName)) // It has been read before.
		add(positionOf(doc.Field("updateGraph")), "", "%s has updateGraph beside fbc, where the templates give the edges: remove it", ciFileName)
	}
	mapped := group.Map(dir.ci.FBC.Mapping, func(m templateMapping) string { return m.Template })
	spent := dir.spentReleases(document.Value{}, known)
	for _, d := range group.Filter(dir.bundles, func(d *bundleDir) bool { return dir.isOnItsWay(d, spent) }) {
		for _, r := range dir.releases[d] {
			if !slices.Contains(mapped, r.template) {
				add(r.position, d.name, "%s is for the template %q, which the fbc.catalog_mapping of %s lacks%s", d.name, r.template, ciFileName, phrase.DidYouMean(r.template, mapped))
			}
			if len(r.Channels) == 0 {
				add(r.position, d.name, "%s has no channels for the template %s", d.name, r.template)
			} else if r.defaultChannel != "" && !slices.Contains(r.Channels, r.defaultChannel) {
				add(r.position, d.name, "%s has the defaultChannel %s, which is not among its channels, %s", d.name, r.defaultChannel, phrase.And(r.Channels))
			}
		}
	}
	return faults
}

// isOnItsWay tells a release that has yet to be published from one that is, or has since been pruned.
// It is above all that are published, or above all of its own minor, which has some.
func (dir *packageDir) isOnItsWay(d *bundleDir, spent map[*bundleDir]bool) bool {
	published := group.Filter(dir.bundles, func(other *bundleDir) bool { return spent[other] })
	if ofMinor := group.Filter(published, d.sharesMinor); len(ofMinor) > 0 {
		published = ofMinor
	}
	return !slices.ContainsFunc(published, func(other *bundleDir) bool { return compareBundleDirs(other, d) >= 0 })
}

func (d *bundleDir) sharesMinor(other *bundleDir) bool {
	return other.bundle.Version.Major == d.bundle.Version.Major && other.bundle.Version.Minor == d.bundle.Version.Minor
}
