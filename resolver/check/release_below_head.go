package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

var releaseBelowHead = &Rule{
	ID:       "release-below-head",
	Severity: finding.Error,
	Doc: "A new bundle directory in replaces-mode that is not higher than the head of its channel, which opm refuses to add. " +
		"Where the versions make the edges, a warning for a new pre-release of a published version.",
	needs: []*need{needsBase},
	run: func(p *pass) {
		for _, h := range p.channelHistories(p.base) {
			if h.after == nil || h.before.Head() == nil {
				continue
			}
			for _, b := range h.after.Channel.LeftOut {
				if h.was.Bundle(b.Name) == nil && !b.Version.GT(h.before.Head().Bundle.Version) {
					p.reportRefusedRelease(h, b)
				}
			}
			for _, e := range h.after.Channel.Entries {
				bySemver := e.Origin == catalog.OriginSemverMode || e.Origin == catalog.OriginSemverTemplate
				if bySemver && e.Bundle != nil && h.was.Bundle(e.Name) == nil && isLateRespin(e.Bundle, h.before.Channel) {
					p.report(observation{severity: finding.Warning, channel: h.name(), bundle: e.Bundle, position: e.Position, message: lateRespins})
				}
			}
		}
	},
}

// isLateRespin reports whether a bundle is a pre-release of a version that a channel has.
func isLateRespin(b *catalog.Bundle, c *catalog.Channel) bool {
	return len(b.Version.Pre) > 0 && slices.ContainsFunc(c.Entries, func(e *catalog.Entry) bool {
		return e.Bundle != nil && len(e.Bundle.Version.Pre) == 0 && e.Bundle.Version.FinalizeVersion() == b.Version.FinalizeVersion()
	})
}

const suffixMakesPrerelease = `A suffix after "-" makes a pre-release, which sorts below the version itself. `

func (p *pass) reportRefusedRelease(h channelHistory, b *catalog.Bundle) {
	p.report(observation{channel: h.name(), bundle: b, position: b.Position, cause: b.Name, message: func(all summary) string {
		return fmt.Sprintf("%s is not higher than %s, the head of %s, so in replaces-mode opm refuses to add it. %s"+
			"Give it a higher version, or publish it through a file-based catalog.",
			all.bundles(), headVersion(h.before), all.channels(), phrase.If(isLateRespin(b, h.before.Channel), suffixMakesPrerelease))
	}})
}

func lateRespins(all summary) string {
	return fmt.Sprintf("%s after the version itself, whose users in %s never get %s. %sRaise the patch number.",
		all.sentence("is published"), all.channels(), all.them(), suffixMakesPrerelease)
}
