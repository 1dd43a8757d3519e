package check

import (
	"fmt"
)

var channelRemoved = &Rule{
	ID:       "channel-removed",
	Severity: Error,
	Doc:      "A channel of the base that is gone, alone or with its package.",
	run: func(p *pass) {
		if !p.needsBase() {
			return
		}
		for s := range p.successions(p.Base) {
			if s.now != nil {
				continue
			}
			p.report(observation{pkg: s.was.Name, channel: s.old.Name, position: s.position(), say: func(all folded) string {
				what := fmt.Sprintf("%s has lost %s", s.was.Name, all.channels())
				if s.pkg == nil {
					what = fmt.Sprintf("Package %s is gone, with %s", s.was.Name, all.channels())
				}
				return fmt.Sprintf("%s; %s. Keep it, and deprecate it with olm.deprecations.", what, subscriptionFails)
			}})
		}
	},
}
