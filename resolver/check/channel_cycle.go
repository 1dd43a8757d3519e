package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

var channelCycle = &Rule{
	ID:       "channel-cycle",
	Severity: Error,
	Doc:      "Entries that replace or skip each other in a circle. A warning where that hides behind a skipped entry, which opm accepts; unresolvable then has the error.",
	run: func(p *pass) {
		const mend = " Remove one of those edges."
		for _, pkg := range p.packages() {
			for _, c := range pkg.Channels {
				switch _, fault := c.Walk(); {
				case fault == nil:
				case fault.Kind == catalog.FaultCycle && slices.Contains(pkg.Faults, *fault):
					p.reportFault(pkg, *fault, Error, refusedByServer+mend)
				case fault.Kind == catalog.FaultCycle:
					p.reportFault(pkg, *fault, Warning, failsInOLM+mend)
				case len(c.Entries) > 0 && len(c.Heads()) == 0:
					cycle := someCycle(c)
					names := group.Map(cycle, func(e *catalog.Entry) string { return e.Name })
					message := fmt.Sprintf("channel %s has a cycle through %s", c.Name, phrase.And(phrase.Few(names, 6)))
					p.reportFault(pkg, catalog.Fault{Position: cycle[0].Position, Bundle: cycle[0].Name, Message: message}, Error, refusedByServer+mend)
				}
			}
		}
	},
}

// someCycle is for a channel with no head, in which something supersedes every entry.
func someCycle(c *catalog.Channel) []*catalog.Entry {
	supersededBy := c.SkippedBy()
	for _, e := range c.Entries {
		supersededBy[e.Replaces] = e
	}
	var way []*catalog.Entry
	step := map[*catalog.Entry]int{}
	for e := c.Entries[0]; ; e = supersededBy[e.Name] {
		if first, seen := step[e]; seen {
			return way[first:]
		}
		step[e], way = len(way), append(way, e)
	}
}
