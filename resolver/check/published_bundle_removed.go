package check

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
)

var publishedBundleRemoved = &Rule{
	ID:       "published-bundle-removed",
	Severity: finding.Warning,
	Doc:      "A bundle of the base that is gone. If its users are left with no path, upgrade-path-lost has the error.",
	needs:    []*need{needsBase},
	run: func(p *pass) {
		for _, h := range p.packageHistories(p.base) {
			var left map[string]*catalog.Bundle
			if h.now != nil {
				left = bundlesByName(h.now)
			}
			for _, b := range h.was.Bundles {
				if left[b.Name] == nil {
					p.report(observation{bundle: b, position: h.position(), message: removedBundles})
				}
			}
		}
	},
}

func removedBundles(all summary) string {
	return fmt.Sprintf("%s. Whoever names %s as a startingCSV, needs %[2]s as a dependency or mirrors %[2]s now fails. "+
		"Keep %[2]s, and use skips or olm.deprecations.", all.sentence("is gone"), all.them())
}
