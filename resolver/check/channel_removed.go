package check

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var channelRemoved = &Rule{
	ID:       "channel-removed",
	Severity: finding.Error,
	Doc: "A channel of the base that is gone, alone or with its package. A warning where another channel takes its users on, " +
		"for a nightly channel, and where the change is a revert.",
	needs: []*need{needsBase},
	run: func(p *pass) {
		for _, h := range p.channelHistories(p.base) {
			if h.after != nil {
				continue
			}
			o := p.removedChannel(h, p.wayOut(h))
			if h.now != nil && p.takesBackBuild(h, h.before.Head()) {
				o.severity = finding.Warning
			}
			if o.severity != finding.Warning {
				o = goingBackTo(p.restoredPackage(h.packageHistory), o)
			}
			p.report(o)
		}
	},
}

func (p *pass) removedChannel(h channelHistory, wayOut string) observation {
	o := observation{channel: h.name(), position: h.position(), advice: wayOut}
	o.message = func(all summary) string {
		what := fmt.Sprintf("%s has lost %s", h.was.Name, all.channels())
		if h.now == nil {
			what = fmt.Sprintf("Package %s is gone, with %s", h.was.Name, all.channels())
		}
		advice := "Keep it, and deprecate it with olm.deprecations."
		if wayOut != "" {
			advice = fmt.Sprintf("Tell its users to change to %s, from where they upgrade.", phrase.Or(phrase.Few(all.adviceList(), 3)))
		}
		return fmt.Sprintf("%s; %s. %s", what, p.OLM.Words().Unresolved, advice)
	}
	if wayOut != "" {
		o.severity = finding.Warning
	}
	return o
}
