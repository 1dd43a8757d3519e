package check

import (
	"fmt"
)

var upgradePathLost = &Rule{
	ID:       "upgrade-path-lost",
	Severity: Error,
	Doc:      "A version from which the head of its channel could be reached in the base, and now cannot.",
	run: func(p *pass) {
		if !p.needsBase() {
			return
		}
		for s := range p.successions(p.Base) {
			for e := range p.lost(s) {
				p.report(observation{pkg: s.was.Name, channel: s.old.Name, bundle: e.Bundle, position: s.position(), cause: s.old.Name, say: func(all folded) string {
					return fmt.Sprintf("Users of %s can no longer reach the head of %s. Restore the edge, or add %s to the skips or skipRange of %s.",
						all.bundles(), all.channels(), all.them(), p.routesOf(s.now).head().Name)
				}})
			}
		}
	},
}
