package check

import (
	"fmt"
)

var nextCatalogGap = &Rule{
	ID:       "next-catalog-gap",
	Severity: Error,
	Doc:      "A package, a channel or the path from a head that is lost from one cluster version's catalog to the next. A warning where only older releases lose their path.",
	run: func(p *pass) {
		if len(p.input.Targets) == 1 {
			p.lack("there is no catalog for each cluster version")
		}
		if p.index == 0 || p.Standalone {
			return
		}
		previous := p.input.Targets[p.index-1]
		from, to := previous.Clusters[0].Minor(), p.Clusters[0].Minor()
		for s := range p.successions(previous.Catalogs) {
			o := observation{pkg: s.was.Name, channel: s.old.Name, position: s.position()}
			if s.now == nil {
				o.cause, o.say = "gone", func(all folded) string {
					what := fmt.Sprintf("%s of %s", all.channels(), s.was.Name)
					if s.pkg == nil {
						what = "package " + s.was.Name
					}
					return fmt.Sprintf("The catalog for %s lacks %s, which that for %s has. Once a cluster is upgraded, %s. Publish it for %[1]s too.", to, what, from, subscriptionFails)
				}
				p.report(o)
			}
			for e := range p.lost(s) {
				head := p.routesOf(s.now).head()
				mend := fmt.Sprintf("They must upgrade the operator first, unless the skipRange of %s covers them.", head.Name)
				o.bundle, o.severity, o.cause = e.Bundle, Warning, s.old.Name
				if e == p.routesOf(s.old).head() {
					o.severity, mend = Error, fmt.Sprintf("Publish that release for %s too, or a later one with an edge from it.", to)
				}
				o.say = func(all folded) string {
					return fmt.Sprintf("Users of %s in %s get no more upgrades once their cluster goes from %s to %s: in that catalog no path leads from there to the head, %s. %s",
						all.bundles(), all.channels(), from, to, head.Bundle.VersionString(), mend)
				}
				p.report(o)
			}
		}
	},
}
