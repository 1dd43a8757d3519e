package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var channelCycle = &Rule{
	ID:       "channel-cycle",
	Severity: finding.Error,
	Doc: "Entries that replace or skip each other in a circle. " +
		"A warning where that hides behind a skipped entry, which opm accepts; unresolvable then has the error.",
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			for _, c := range pkg.Channels {
				p.checkCycle(pkg.Package, c)
			}
		}
	},
}

func (p *pass) checkCycle(pkg *catalog.Package, c *catalog.Channel) {
	const advice = " Remove one of those edges."
	switch fault := p.order(pkg, c).Fault; {
	case fault == nil:
	case fault.Kind == catalog.FaultCycle && slices.Contains(pkg.Faults, *fault):
		p.reportFault(pkg, *fault, finding.Error, refusedByServer+advice)
	case fault.Kind == catalog.FaultCycle:
		p.reportFault(pkg, *fault, finding.Warning, failsInOLM+advice)
	case len(c.Entries) > 0 && len(c.Heads()) == 0:
		cycle := someCycle(c)
		names := group.Map(cycle, func(e *catalog.Entry) string { return e.Name })
		message := fmt.Sprintf("channel %s has a cycle through %s", c.Name, phrase.And(phrase.Few(names, 6)))
		p.reportFault(pkg, catalog.Fault{Position: cycle[0].Position, Bundle: cycle[0].Name, Message: message}, finding.Error, refusedByServer+advice)
	}
}

// someCycle is for a channel with no head, in which every entry is replaced or skipped by another.
func someCycle(c *catalog.Channel) []*catalog.Entry {
	supersededBy := c.SkippedBy()
	for _, e := range c.Entries {
		supersededBy[e.Replaces] = e
	}
	path := index.Closure(c.Entries[:1], func(e *catalog.Entry) []*catalog.Entry { return []*catalog.Entry{supersededBy[e.Name]} })
	metAgain := supersededBy[path[len(path)-1].Name]
	return path[slices.Index(path, metAgain):]
}
