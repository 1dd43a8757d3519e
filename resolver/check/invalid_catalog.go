package check

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

var invalidCatalog = &Rule{
	ID:       "invalid-catalog",
	Severity: Error,
	Doc:      "Everything that opm validate rejects, all at once. A warning for what it accepts and is surely a mistake: a repeated key, or a constraint that OLM cannot read.",
	run: func(p *pass) {
		// A fault with a rule of its own is reported here only if that rule does not run.
		kinds := []catalog.FaultKind{catalog.FaultInvalid, catalog.FaultUnreadable}
		for kind, rule := range map[catalog.FaultKind]*Rule{catalog.FaultHeads: channelHeads, catalog.FaultCycle: channelCycle, catalog.FaultRange: invalidRange} {
			if !slices.Contains(p.input.Rules, rule) {
				kinds = append(kinds, kind)
			}
		}
		p.reportFaults(kinds...)
		p.reportRequirements(catalog.FaultInvalid, Warning)
		for _, c := range p.Catalogs {
			for _, f := range c.Warnings {
				if f.Kind == catalog.FaultDubious {
					p.reportFault(nil, f, Warning, "opm accepts this, so users get something other than was meant.")
				}
			}
		}
	},
}
