package check

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/wording/explain"
)

// A summary is the observations of one finding. Its methods give the parts of the finding's message.
type summary struct {
	observations []*observation
	driver       *driver
}

func (s summary) finding() finding.Finding {
	newest := s.newest()
	f := finding.Finding{
		Rule:     newest.rule.ID,
		Severity: newest.severity,
		Package:  newest.pkg,
		Bundle:   catalog.NameOf(newest.bundle),
		Bundles:  group.Map(s.bundleList(), catalog.NameOf),
		Channels: s.channelList(),
		Message:  newest.message(s) + s.catalogVersions(),
		Position: newest.position,
		Reason:   newest.reason,
		Quiet:    !slices.ContainsFunc(s.observations, func(o *observation) bool { return !o.quiet }),
	}
	f.Occurrences = group.Distinct(group.Map(s.observations, func(o *observation) finding.Occurrence {
		return finding.Occurrence{
			Target: o.target.number, Channel: o.channel, Bundle: o.bundle, From: o.from, Cluster: o.cluster, Position: o.position,
		}
	}))
	return f
}

// newest returns the first observation about the newest bundle, on the newest cluster.
// One in a template comes before one in the catalog that is rendered from it.
func (s summary) newest() *observation {
	newest := s.observations[0]
	for _, o := range s.observations[1:] {
		sameBundle := catalog.NameOf(o.bundle) == catalog.NameOf(newest.bundle)
		laterCluster := o.target != newest.target || o.cluster != newest.cluster
		newerBundle := o.bundle != nil && (newest.bundle == nil || catalog.CompareBundles(o.bundle, newest.bundle) > 0)
		atSource := o.isInTemplate() && !newest.isInTemplate()
		if sameBundle && (laterCluster || atSource) || newerBundle {
			newest = o
		}
	}
	return newest
}

func (s summary) targets() []*target {
	return group.Distinct(group.Map(s.observations, func(o *observation) *target { return o.target }))
}

// catalogVersions is a sentence that names the catalogs of a finding, if there are several and the message names no cluster.
func (s summary) catalogVersions() string {
	targets := s.targets()
	if len(targets) < 2 || s.observations[0].cluster != nil {
		return ""
	}
	return " This holds in the catalogs for " + s.driver.minors(targets) + "."
}

// minors names some targets of the series: "4.16 to 4.18".
func (d *driver) minors(targets []*target) string {
	return phrase.And(ranges(d.series, targets, (*target).minor))
}

// ranges names those of all that are chosen, with three or more in a row as "first to last".
func ranges[T comparable](all, chosen []T, name func(T) string) []string {
	var parts []string
	for start := 0; start < len(all); start++ {
		end := start
		for end < len(all) && slices.Contains(chosen, all[end]) {
			end++
		}
		if run := all[start:end]; len(run) > 2 {
			parts = append(parts, name(run[0])+" to "+name(run[len(run)-1]))
		} else {
			parts = append(parts, group.Map(run, name)...)
		}
		start = end
	}
	return parts
}

// clusters gives "Kubernetes 1.27 to 1.29".
func (s summary) clusters() string {
	chosen := group.Distinct(group.Map(s.observations, func(o *observation) *cluster.Cluster { return o.cluster }))
	targets := s.driver.series
	if first := s.observations[0].target; !slices.Contains(targets, first) {
		targets = []*target{first}
	}
	var all []*cluster.Cluster
	for _, t := range targets {
		all = append(all, t.Clusters...)
	}
	if !targets[0].hasVersion() || !slices.Contains(all, chosen[0]) { // Each bundle has been judged by a cluster of its own.
		return phrase.And(phrase.Few(group.Distinct(group.Map(chosen, (*cluster.Cluster).String)), 3))
	}
	return phrase.And(ranges(all, chosen, func(c *cluster.Cluster) string {
		if c == chosen[0] {
			return c.String()
		}
		return c.Minor()
	}))
}

// distinctBundles returns one of each name, oldest first.
func (s summary) distinctBundles(field func(*observation) *catalog.Bundle) []*catalog.Bundle {
	bundles := slices.DeleteFunc(group.Map(s.observations, field), func(b *catalog.Bundle) bool { return b == nil })
	slices.SortFunc(bundles, catalog.CompareBundles)
	return slices.CompactFunc(bundles, func(a, b *catalog.Bundle) bool { return a.Name == b.Name })
}

func (s summary) bundleList() []*catalog.Bundle {
	return s.distinctBundles(func(o *observation) *catalog.Bundle { return o.bundle })
}

// distinctTexts leaves out the empty string.
func (s summary) distinctTexts(field func(*observation) string) []string {
	texts := group.Distinct(group.Map(s.observations, field))
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

func (s summary) channelList() []string {
	return s.distinctTexts(func(o *observation) string { return o.channel })
}

func (s summary) detailList() []string {
	return s.distinctTexts(func(o *observation) string { return o.detail })
}

// details gives "a, b and 3 more".
func (s summary) details(most int) string { return phrase.And(phrase.Few(s.detailList(), most)) }

func (s summary) adviceList() []string {
	return s.distinctTexts(func(o *observation) string { return o.advice })
}

func (s summary) names(bundles []*catalog.Bundle) string {
	var catalogs []*catalog.Catalog
	for _, t := range s.targets() {
		catalogs = slices.Concat(catalogs, t.Catalogs, t.Base)
		if t.previous != nil {
			catalogs = append(catalogs, t.previous.Catalogs...)
		}
	}
	return explain.Names(catalogs, bundles, phrase.And)
}

// bundles names the bundles: "app 1.0.0 to 1.4.0".
func (s summary) bundles() string { return s.names(s.bundleList()) }

// origins names the bundles that the edges start from.
func (s summary) origins() string {
	return s.names(s.distinctBundles(func(o *observation) *catalog.Bundle { return o.from }))
}

// verb makes a predicate in the singular agree with the bundles.
func (s summary) verb(predicate string) string {
	return explain.Conjugate(predicate, len(s.bundleList()))
}

// sentence gives the bundles, and a predicate that agrees with them.
func (s summary) sentence(predicate string) string { return s.bundles() + " " + s.verb(predicate) }

// them is the pronoun for the bundles.
func (s summary) them() string { return phrase.Agree(len(s.bundleList()), "it", "them") }

// channels gives "channel a" or "channels a and b".
func (s summary) channels() string {
	names := s.channelList()
	return phrase.Agree(len(names), "channel ", "channels ") + phrase.And(phrase.Few(names, 5))
}

// heads gives the bundles, and the channels of which they are the head, if there are any.
func (s summary) heads() string {
	if len(s.channelList()) == 0 {
		return s.bundles()
	}
	return s.bundles() + ", at the head of " + s.channels() + ","
}
