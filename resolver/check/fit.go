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
	clusters := p.Clusters
	if code != cluster.OpenShiftRelease && code != cluster.Architecture {
		clusters = p.servers(b)
	}
	for _, on := range clusters {
		reasons := slices.DeleteFunc(on.Fit(b).Reasons, func(r cluster.Reason) bool { return r.Code != code })
		for _, reason := range reasons {
			predicate, fate := withoutCluster(reason), resolver.Pick{Fit: cluster.Fit{Reasons: reasons}}.Fate()
			cause, _, _ := strings.Cut(predicate, " in favour of ")
			if i := slices.IndexFunc(b.Manifests, func(m catalog.Manifest) bool { return strings.Contains(cause, " "+m.API.String()+",") }); i >= 0 && code == cluster.APINotServed {
				at = b.Manifests[i].Position
			}
			o := observation{severity: Warning, pkg: pkg.Name, bundle: b, cluster: on, position: at, cause: cause, say: func(all folded) string {
				subject := all.bundles()
				if len(all.channelList()) > 0 {
					subject += ", at the head of " + all.channels() + ","
				}
				harm := fmt.Sprintf("OLM picks %s all the same, and the operator %s", all.them(), fate)
				if b.Package == "" {
					harm = "applying it fails"
				} else if reason.Unlisted {
					harm = "the catalog does not list " + all.them()
				}
				return fmt.Sprintf("%s %s. On %s, %s. %s", subject, all.verb(predicate), all.clusters(), harm, mend)
			}}
			headOf := slices.DeleteFunc(slices.Clone(pkg.Channels), func(c *catalog.Channel) bool {
				head := p.routesOf(c).head()
				return head == nil || head.Bundle != b
			})
			for _, c := range headOf {
				o.severity, o.channel = Error, c.Name
				p.report(o)
			}
			if len(pkg.Channels) == 0 {
				o.severity = Error
			}
			if len(headOf) == 0 {
				p.report(o)
			}
		}
	}
}
