package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

var stranded = &Rule{
	ID:       "stranded",
	Severity: Error,
	Doc:      "An entry from which OLM never reaches the head of its channel. A warning for a bundle directory that the channel leaves out.",
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			for _, c := range pkg.Channels {
				r := p.routesOf(c)
				if r.head() == nil {
					p.lack(illFormedChannels)
					continue
				}
				entries := slices.Clone(c.Entries)
				for _, b := range c.LeftOut {
					entries = append(entries, &catalog.Entry{Bundle: b, Position: b.Position})
				}
				for _, e := range entries {
					if r.reachesHead(e.Bundle) {
						continue
					}
					severity := Error
					if e.Name == "" { // It was never in this channel's graph, or has been cut off on purpose.
						severity = Warning
					}
					p.report(observation{severity: severity, pkg: pkg.Name, channel: c.Name, bundle: e.Bundle, position: e.Position, cause: c.Name, say: func(all folded) string {
						return fmt.Sprintf("Users of %s never reach the head of %s, since OLM moves only to entries that are on the replaces chain and not skipped. "+
							"Add %s to the skips or skipRange of %s.", all.bundles(), all.channels(), all.them(), r.head().Name)
					}})
				}
			}
		}
	},
}
