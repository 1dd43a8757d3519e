package check

import (
	"github.com/olmsim/olmsim/catalog"
)

var invalidRange = &Rule{
	ID:       "invalid-range",
	Severity: Error,
	Doc:      "A skipRange, or the range of a required package, that does not parse.",
	run: func(p *pass) {
		p.reportFaults(catalog.FaultRange)
		p.reportRequirements(catalog.FaultRange, Error)
	},
}
