package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

var unresolvable = &Rule{
	ID:       "unresolvable",
	Severity: Error,
	Doc:      "A head that cannot be installed with its dependencies, anywhere or on a given cluster. A warning where it needs a package or an API that no input has at all.",
	run: func(p *pass) {
		for c, pkg := range p.soundPackages() {
			for _, channel := range pkg.Channels {
				p.checkHead(c, channel, channel.Heads()[0].Bundle)
			}
		}
	},
}

func (p *pass) checkHead(c *catalog.Catalog, channel *catalog.Channel, head *catalog.Bundle) {
	at := observation{pkg: head.Package, channel: channel.Name, bundle: head, position: head.Position}
	subject := func(all folded) string {
		return fmt.Sprintf("%s, at the head of %s,", all.bundles(), all.channels())
	}
	// What keeps the head itself off a cluster is for the rules on fit.
	blocked := func(on *cluster.Cluster) bool {
		reasons := p.resolver.Obstacles(c.Name, channel.Name, head, on)[len(on.Fit(head).Reasons):]
		if len(reasons) == 0 {
			return false
		}
		o, cause := at, strings.Join(group.Map(reasons, withoutCluster), "; it ")
		o.cluster, o.cause = on, fmt.Sprint(on == nil, head.Name, group.Map(reasons, func(r cluster.Reason) cluster.Code { return r.Code }))
		o.say = func(all folded) string {
			if on == nil {
				return fmt.Sprintf("%s cannot be installed: it %s. Subscribers get an older release or none. Mend the requirement, or publish what it needs.", subject(all), cause)
			}
			return fmt.Sprintf("%s cannot be installed on %s: it %s. OLM installs that dependency all the same, and it does not run. "+
				"Widen the requirement, or keep this release out of those clusters' catalogs.", subject(all), all.clusters(), cause)
		}
		p.report(o)
		return true
	}
	if blocked(nil) {
		return
	}
	fresh := resolver.Request{Subscriptions: []resolver.Subscription{{Subscription: cluster.Subscription{Catalog: c.Name, Package: head.Package, Channel: channel.Name}}}}
	step := p.resolver.Step(fresh)
	if !step.Satisfiable {
		cause := strings.Join(p.resolver.Resolve(fresh).Explanation[1:], " ")
		at.cause, at.say = "subscription", func(all folded) string {
			return fmt.Sprintf("Every new subscription to %s of %s fails. %s", all.channels(), head.Package, cause)
		}
		p.report(at)
		return
	}
	for _, on := range p.Clusters {
		blocked(on)
	}

	var absent []string
	for _, pick := range step.Picks {
		for _, r := range pick.Bundle.Requirements {
			if text := r.String(); p.absent(r) && pick.Bundle == head {
				absent = append(absent, text)
			} else if p.absent(r) {
				absent = append(absent, text+" (through "+explain.Name(pick.Bundle)+")")
			}
		}
	}
	if absent = slices.Compact(slices.Sorted(slices.Values(absent))); len(absent) > 0 {
		at.severity, at.cause, at.say = Warning, strings.Join(absent, "\n"), func(all folded) string {
			return fmt.Sprintf("%s %s %s, which no input has. OLM installs %s only where another catalog provides that; an API that the cluster merely serves does not count. "+
				"Give that catalog with --with.", subject(all), all.verb("needs"), phrase.And(phrase.Few(absent, 4)), all.them())
		}
		p.report(at)
	}
}
