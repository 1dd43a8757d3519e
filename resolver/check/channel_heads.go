package check

import (
	"github.com/olmsim/olmsim/catalog"
)

var channelHeads = &Rule{
	ID:       "channel-heads",
	Severity: Error,
	Doc:      "A channel with no head or several. Only replaces and skips count, not skipRange.",
	run:      func(p *pass) { p.reportFaults(catalog.FaultHeads) },
}
