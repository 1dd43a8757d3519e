package check

import (
	"fmt"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var upgradePathLost = &Rule{
	ID:       "upgrade-path-lost",
	Severity: finding.Error,
	Doc: "A version from which the head of its channel could be reached in the base, and now cannot. " +
		"A warning where the change is a revert, takes a build out of a nightly channel, " +
		"or takes the head off a candidate channel or a pre-release head off a beta one.",
	needs: []*need{needsBase, needsSoundChannels},
	run: func(p *pass) {
		for _, h := range p.channelHistories(p.base) {
			for _, e := range h.cutOff() {
				o := observation{channel: h.name(), bundle: e.Bundle, position: h.position(), advice: h.after.Head().Name, message: lostPaths}
				if p.takesBackBuild(h, e) {
					o.severity = finding.Warning
				} else if h.after.Channel.Entry(e.Name) == nil { // Only a release that is taken back is excused.
					o = goingBackTo(p.restoredPackage(h.packageHistory), o)
				}
				p.report(o)
			}
		}
	},
}

func lostPaths(all summary) string {
	return fmt.Sprintf("Users of %s can no longer reach the head of %s. Restore the edge, or add %s to the skips or skipRange of %s.",
		all.bundles(), all.channels(), all.them(), headsToEdit(all))
}

// headsToEdit names the heads that the observations have as their advice.
func headsToEdit(all summary) string {
	if heads := all.adviceList(); len(heads) <= 2 {
		return phrase.And(heads)
	}
	return "each head"
}
