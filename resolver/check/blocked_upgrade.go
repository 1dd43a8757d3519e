package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

var blockedUpgrade = &Rule{
	ID:       "blocked-upgrade",
	Severity: finding.Error,
	Doc:      "An upgrade by which stock OLM moves users from a bundle that runs onto one that cannot, or that brings such a dependency.",
	needs:    []*need{needsVersion, needsSoundPackage},
	run: func(p *pass) {
		for _, pkg := range p.soundPackages() {
			for _, channel := range pkg.Channels {
				for _, e := range channel.Entries {
					for _, on := range p.clustersFor(e.Bundle) {
						p.checkUpgrade(pkg.catalog, channel, e.Bundle, on)
					}
				}
			}
		}
	},
}

// stopsRunning is false for the reasons with which a bundle installs and runs all the same.
func stopsRunning(r cluster.Reason) bool { return r.Code != cluster.OpenShiftRelease }

// notRunning returns the changes of a step that cannot run, each with only the reasons for that.
func notRunning(step solve.Step) []solve.Pick {
	var picks []solve.Pick
	for _, pick := range step.Unfit() {
		pick.Fit.Reasons = slices.DeleteFunc(slices.Clone(pick.Fit.Reasons), func(r cluster.Reason) bool { return !stopsRunning(r) })
		if len(pick.Fit.Reasons) > 0 {
			picks = append(picks, pick)
		}
	}
	return picks
}

func (p *pass) checkUpgrade(c *catalog.Catalog, channel *catalog.Channel, from *catalog.Bundle, on *cluster.Cluster) {
	req := p.stockRequest(c, channel, from, on)
	if p.OLM.UsesExtensions() {
		asked := cluster.Extension{Package: from.Package, Channels: []string{channel.Name}, Catalogs: []string{c.Name}}
		req.OLM, req.Subscriptions, req.Extensions = p.OLM, nil, []solve.Extension{{Extension: asked, Installed: from}}
	}
	step := p.engine().Step(req)
	failing := solve.Step{Picks: notRunning(step)}
	to := step.Pick(from.Package)
	if len(failing.Picks) == 0 || to.Action != solve.Upgrade || unlisted(on, to.Bundle) {
		return
	}
	if slices.ContainsFunc(p.obstacles(c, channel, from, on), stopsRunning) {
		return // Nobody on this cluster runs the release that the upgrade starts from.
	}
	culprit, which := failing.Pick(from.Package), "which"
	if culprit == nil {
		culprit = &failing.Picks[0]
		which = "whose dependency " + explain.Name(culprit.Bundle)
	}
	harm := cmp.Or(wording.Harm(lifecycle.HarmOf(failing.Picks)), "OLM does not go back")
	if lifecycle.FateOf(*culprit) == lifecycle.RefusedByV1 {
		harm = "OLM v1 keeps retrying it, and never reaches a release that only replaces it"
	}
	p.report(observation{
		channel: channel.Name, bundle: to.Bundle, from: from, cluster: on,
		position: channel.Entry(to.Bundle.Name).Position, cause: to.Bundle.Name,
		message: func(all summary) string {
			return fmt.Sprintf("On %s, OLM moves users of %s in %s to %s, %s %s and %s; %s. "+
				"Put that release in a channel of its own, or only in catalogs for clusters that can run it.",
				all.clusters(), all.origins(), all.channels(), to.Bundle.VersionString(),
				which, culprit.Fit.Reasons[0].Detail.General(), fateOf(*culprit), harm)
		},
	})
}
