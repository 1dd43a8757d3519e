package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

const severityOfFit = " An error on a channel's head, otherwise a warning."

var clusterClause = regexp.MustCompile(`, cluster is [0-9.]+$`)

// withoutCluster words a reason so that it holds for a range of clusters.
func withoutCluster(r cluster.Reason) string { return clusterClause.ReplaceAllString(r.Message, "") }

// needsVersion reports whether the version of the clusters is known, and says so if it is not.
func (p *pass) needsVersion() bool {
	known := len(p.Clusters) > 0 && p.Clusters[0].Minor() != ""
	if !known {
		p.lack("no cluster version was given")
	}
	return known
}

// reportUnfit reports the reasons of one code for which a bundle does not fit the clusters.
func (p *pass) reportUnfit(pkg *catalog.Package, b *catalog.Bundle, code cluster.Code, at catalog.Position, mend string) {
	for _, on := range p.Clusters {
		reasons := slices.DeleteFunc(on.Fit(b).Reasons, func(r cluster.Reason) bool { return r.Code != code })
		for _, reason := range reasons {
			predicate, fate := withoutCluster(reason), resolver.Pick{Fit: cluster.Fit{Reasons: reasons}}.Fate()
			cause, _, _ := strings.Cut(predicate, " in favour of ")
			o := observation{severity: Warning, pkg: pkg.Name, bundle: b, cluster: on, position: at, cause: cause, say: func(all folded) string {
				subject := all.bundles()
				if len(all.channelList()) > 0 {
					subject += ", at the head of " + all.channels() + ","
				}
				return fmt.Sprintf("%s %s. On %s, OLM picks %s all the same, and the operator %s. %s", subject, all.verb(predicate), all.clusters(), all.them(), fate, mend)
			}}
			headOf := slices.DeleteFunc(slices.Clone(pkg.Channels), func(c *catalog.Channel) bool {
				head := p.routesOf(c).head()
				return head == nil || head.Bundle != b
			})
			for _, c := range headOf {
				o.severity, o.channel = Error, c.Name
				p.report(o)
			}
			if len(headOf) == 0 {
				p.report(o)
			}
		}
	}
}
