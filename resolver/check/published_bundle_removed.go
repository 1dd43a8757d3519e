package check

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog"
)

var publishedBundleRemoved = &Rule{
	ID:       "published-bundle-removed",
	Severity: Warning,
	Doc:      "A bundle of the base that is gone. If its users are left with no path, upgrade-path-lost has the error.",
	run: func(p *pass) {
		if !p.needsBase() {
			return
		}
		for s := range p.successions(p.Base) {
			if s.old != s.was.Channels[0] { // once for each package
				continue
			}
			left, at := map[string]*catalog.Bundle{}, s.was.Position
			if s.pkg != nil {
				left, at = bundlesByName(s.pkg), s.pkg.Position
			}
			for _, b := range s.was.Bundles {
				if left[b.Name] == nil {
					p.report(observation{pkg: s.was.Name, bundle: b, position: at, say: func(all folded) string {
						return fmt.Sprintf("%s %s. Whoever names %s as a startingCSV, needs %[3]s as a dependency or mirrors %[3]s now fails. Keep %[3]s, and use skips or olm.deprecations.",
							all.bundles(), all.verb("is gone"), all.them())
					}})
				}
			}
		}
	},
}
