package check

import (
	"fmt"
)

var stranded = &Rule{
	ID:       "stranded",
	Severity: Error,
	Doc:      "An entry from which OLM never reaches the head of its channel.",
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			for _, c := range pkg.Channels {
				r := p.routesOf(c)
				if r.head() == nil {
					p.lack(illFormedChannels)
					continue
				}
				for _, e := range c.Entries {
					if r.reachesHead(e.Bundle) {
						continue
					}
					p.report(observation{pkg: pkg.Name, channel: c.Name, bundle: e.Bundle, position: e.Position, cause: c.Name, say: func(all folded) string {
						return fmt.Sprintf("Users of %s never reach the head of %s, since OLM moves only to entries that are on the replaces chain and not skipped. "+
							"Add %s to the skips or skipRange of %s.", all.bundles(), all.channels(), all.them(), r.head().Name)
					}})
				}
			}
		}
	},
}
