package check

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/finding"
)

var stranded = &Rule{
	ID:       "stranded",
	Severity: finding.Error,
	Doc: "An entry from which OLM never reaches the head of its channel, " +
		"or a bundle directory whose way there com.redhat.openshift.versions filters out. " +
		"A warning for any other bundle directory that the channel leaves out.",
	needs:   []*need{needsSoundChannels},
	repeats: []*Rule{upgradePathLost, replacesUnknown, releaseBelowHead},
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			if pkg.Unreadable() {
				continue // The edge may be in the file that does not parse.
			}
			for _, order := range p.orders(pkg.Package) {
				p.checkChannelLeadsToHead(pkg.Package, order)
			}
		}
	},
}

func (p *pass) checkChannelLeadsToHead(pkg *catalog.Package, order *index.Order) {
	c := order.Channel
	if pkg.Broken() && hasBadRange(c) {
		return // The range was most likely meant to be the missing edge.
	}
	o := observation{channel: c.Name, advice: order.Head().Name, message: p.strandedUsers}
	for _, e := range c.Entries {
		if !order.ReachesHead(e.Bundle) {
			o.bundle, o.position = e.Bundle, e.Position
			p.report(o)
		}
	}

	missing, replacer := filteredLink(pkg, order)
	for _, b := range c.LeftOut {
		if order.ReachesHead(b) {
			continue
		}
		if missing != nil && catalog.CompareBundles(b, missing) < 0 {
			p.reportFilteredLink(c, b, missing, replacer)
			continue
		}
		// It was never in this channel's graph, or has been cut off on purpose.
		o.severity, o.bundle, o.position = finding.Warning, b, b.Position
		p.report(o)
	}
}

func (p *pass) strandedUsers(all summary) string {
	if !p.OLM.FollowsReplacesChain() {
		return fmt.Sprintf("Users of %s never reach the head of %s, since OLM v1 moves only to the best successor, and to none that is older or deprecated. "+
			"Add %s to the skips or skipRange of %s.", all.bundles(), all.channels(), all.them(), headsToEdit(all))
	}
	return fmt.Sprintf("Users of %s never reach the head of %s, since OLM moves only to entries that are on the replaces chain and not skipped. "+
		"Add %s to the skips or skipRange of %s.", all.bundles(), all.channels(), all.them(), headsToEdit(all))
}

// filteredLink returns the bundle at which com.redhat.openshift.versions breaks a channel's
// replaces chain, and the entry that replaces it. Both are nil if the chain ends for another reason.
func filteredLink(pkg *catalog.Package, order *index.Order) (*catalog.Bundle, *catalog.Entry) {
	if len(pkg.Filtered) == 0 {
		return nil, nil
	}
	last := order.Oldest()
	for _, b := range pkg.Filtered {
		if b.Name == last.Replaces {
			return b, last
		}
	}
	return nil, nil
}

func (p *pass) reportFilteredLink(c *catalog.Channel, b, missing *catalog.Bundle, replacer *catalog.Entry) {
	o := observation{channel: c.Name, bundle: b, position: missing.Position, cause: "filtered"}
	if p.hasVersion() {
		o.cluster = p.Clusters[len(p.Clusters)-1]
	}
	o.message = func(all summary) string {
		where := ""
		if o.cluster != nil {
			where = " on " + all.clusters()
		}
		return fmt.Sprintf("Users of %s never reach the head of %s%s. Their way leads through %s, "+
			"whose com.redhat.openshift.versions, %q, keeps it out of the catalog. Widen that, or add %s to the skips or skipRange of %s.",
			all.bundles(), all.channels(), where, missing.VersionString(), missing.OpenShiftVersions, all.them(), replacer.Name)
	}
	p.report(o)
}
