package check

import (
	"cmp"
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

var blockedUpgrade = &Rule{
	ID:       "blocked-upgrade",
	Severity: Error,
	Doc:      "An upgrade by which stock OLM moves users from a bundle that runs onto one that cannot, or that brings such a dependency.",
	run: func(p *pass) {
		if !p.needsVersion() {
			return
		}
		for c, pkg := range p.soundPackages() {
			for _, channel := range pkg.Channels {
				for _, e := range channel.Entries {
					p.checkUpgrade(c, channel, e.Bundle)
				}
			}
		}
	},
}

func (p *pass) checkUpgrade(c *catalog.Catalog, channel *catalog.Channel, from *catalog.Bundle) {
	sub := resolver.Subscription{Installed: from, Subscription: cluster.Subscription{Catalog: c.Name, Package: from.Package, Channel: channel.Name}}
	for _, on := range p.Clusters {
		step := p.resolver.Step(resolver.Request{Stock: true, Cluster: on, Subscriptions: []resolver.Subscription{sub}})
		unfit, to := step.Unfit(), step.Pick(from.Package)
		if len(unfit) == 0 || to.Action != resolver.Upgrade || unlisted(to.Fit) || len(p.resolver.Obstacles(c.Name, channel.Name, from, on)) > 0 {
			continue
		}
		culprit, lead := *to, "which"
		if len(to.Fit.Reasons) == 0 {
			culprit, lead = unfit[0], "whose dependency "+explain.Name(unfit[0].Bundle)
		}
		p.report(observation{pkg: from.Package, channel: channel.Name, bundle: to.Bundle, from: from, cluster: on,
			position: channel.Entry(to.Bundle.Name).Position, cause: to.Bundle.Name, say: func(all folded) string {
				return fmt.Sprintf("On %s, OLM moves users of %s in %s to %s, %s %s and %s; %s. Put that release in a channel of its own, or only in catalogs for clusters that can run it.",
					all.clusters(), all.sources(), all.channels(), to.Bundle.VersionString(), lead, withoutCluster(culprit.Fit.Reasons[0]), culprit.Fate(),
					cmp.Or(step.Harm(), "OLM does not go back"))
			}})
	}
}
