package check

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/explain"
	"github.com/olmsim/olmsim/resolver/internal/finding"
)

// An observation is the least that a rule can say. Those of one rule and package with the same
// cause and severity become one finding.
type observation struct {
	// severity defaults to the rule's.
	severity Severity
	pkg      string
	channel  string
	// bundle is what the observation is about, or where its edge leads. From is where the edge starts.
	bundle, from *catalog.Bundle
	cluster      *cluster.Cluster
	position     catalog.Position
	// cause must not name a place in a file, since it is also compared with the base.
	cause string
	// detail is one of the things that the finding lists.
	detail string
	// say words the finding. That of the newest observation is used.
	say func(all folded) string

	rule     *Rule
	target   int
	existing bool
	reason   string
}

// An identity tells whether an observation is the same before and after a change.
type identity struct {
	target                                                   int
	rule, pkg, channel, bundle, from, cluster, cause, detail string
}

func (o *observation) identity() identity {
	return identity{o.target, o.rule.ID, o.pkg, o.channel, nameOf(o.bundle), nameOf(o.from), o.cluster.String(), o.cause, o.detail}
}

func nameOf(b *catalog.Bundle) string {
	if b == nil {
		return ""
	}
	return b.Name
}

func (o *observation) suppressedBy(s Suppression) bool {
	matches := func(want, got string) bool { return want == "" || want == got }
	return s.Rule == o.rule.ID && matches(s.Package, o.pkg) && matches(s.Channel, o.channel) && matches(s.Bundle, nameOf(o.bundle))
}

// folded is the observations of one finding.
type folded struct {
	observations []*observation
	target       Target
}

func (f folded) collect(field func(*observation) *catalog.Bundle) []*catalog.Bundle {
	bundles := slices.DeleteFunc(group.Map(f.observations, field), func(b *catalog.Bundle) bool { return b == nil })
	slices.SortFunc(bundles, catalog.CompareBundles)
	return slices.CompactFunc(bundles, func(a, b *catalog.Bundle) bool { return a.Name == b.Name })
}

func (f folded) bundleList() []*catalog.Bundle {
	return f.collect(func(o *observation) *catalog.Bundle { return o.bundle })
}

func (f folded) channelList() []string {
	names := group.Distinct(group.Map(f.observations, func(o *observation) string { return o.channel }))
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (f folded) details() []string {
	return group.Distinct(group.Map(f.observations, func(o *observation) string { return o.detail }))
}

func (f folded) names(bundles []*catalog.Bundle) string {
	return explain.Names(slices.Concat(f.target.Catalogs, f.target.Base), bundles, phrase.And)
}

// bundles names the bundles, with runs of versions folded.
func (f folded) bundles() string { return f.names(f.bundleList()) }

// sources names the bundles that the edges start from.
func (f folded) sources() string {
	return f.names(f.collect(func(o *observation) *catalog.Bundle { return o.from }))
}

// verb fits a predicate in the singular to the bundles.
func (f folded) verb(predicate string) string {
	return explain.Conjugate(predicate, len(f.bundleList()))
}

// them is the pronoun for the bundles.
func (f folded) them() string { return phrase.Agree(len(f.bundleList()), "it", "them") }

// channels gives "channel a" or "channels a and b".
func (f folded) channels() string {
	names := f.channelList()
	return phrase.Agree(len(names), "channel ", "channels ") + phrase.And(phrase.Few(names, 5))
}

// clusters gives "Kubernetes 1.27 to 1.29".
func (f folded) clusters() string {
	if len(f.target.Clusters) == 0 || f.target.Clusters[0].Minor() == "" { // Each bundle has its own.
		return phrase.And(phrase.Few(group.Distinct(group.Map(f.observations, func(o *observation) string { return o.cluster.String() })), 3))
	}
	var runs, run []string
	product := ""
	for _, c := range append(slices.Clip(f.target.Clusters), nil) {
		if c != nil && slices.ContainsFunc(f.observations, func(o *observation) bool { return o.cluster == c }) {
			var version string
			product, version, _ = strings.Cut(c.String(), " ")
			run = append(run, version)
			continue
		}
		if len(run) > 2 {
			run = []string{run[0] + " to " + run[len(run)-1]}
		}
		runs, run = append(runs, run...), nil
	}
	return product + " " + phrase.And(runs)
}

type targetFinding struct {
	Finding
	existing bool
	target   int
}

func fold(observations []*observation, targets []Target) []targetFinding {
	type cause struct {
		target             int
		rule               *Rule
		severity           Severity
		pkg, cause, reason string
		existing           bool
	}
	var findings []targetFinding
	for _, alike := range group.By(observations, func(o *observation) cause {
		return cause{o.target, o.rule, o.severity, o.pkg, o.cause, o.reason, o.existing}
	}) {
		all, newest := folded{alike, targets[alike[0].target]}, alike[0]
		for _, o := range alike {
			if o.bundle != nil && (newest.bundle == nil || catalog.CompareBundles(o.bundle, newest.bundle) > 0) ||
				o.bundle == newest.bundle && o.cluster != newest.cluster {
				newest = o
			}
		}
		findings = append(findings, targetFinding{Finding{
			Rule: newest.rule.ID, Severity: newest.severity, Package: newest.pkg, Bundle: nameOf(newest.bundle),
			Bundles: group.Map(all.bundleList(), nameOf), Channels: all.channelList(),
			Message: newest.say(all), Position: newest.position, Reason: newest.reason,
		}, newest.existing, newest.target})
	}
	findings = foldAcrossTargets(findings, targets)
	slices.SortStableFunc(findings, func(a, b targetFinding) int { return finding.Compare(a.Finding, b.Finding) })
	return findings
}

// foldAcrossTargets keeps, of a finding that reads the same in the catalogs of several cluster
// versions, the one in the newest.
func foldAcrossTargets(findings []targetFinding, targets []Target) []targetFinding {
	type reading struct {
		severity                   Severity
		rule, pkg, message, reason string
		existing                   bool
	}
	var kept []targetFinding
	for _, alike := range group.By(findings, func(f targetFinding) reading {
		return reading{f.Severity, f.Rule, f.Package, f.Message, f.Reason, f.existing}
	}) {
		last := alike[len(alike)-1].target
		var earlier []string
		for _, f := range alike {
			if f.target != last && len(targets[f.target].Clusters) > 0 {
				earlier = append(earlier, targets[f.target].Clusters[0].Minor())
				continue
			}
			if earlier = slices.Compact(earlier); len(earlier) > 0 {
				f.Message += " The same holds in the " + phrase.Agree(len(earlier), "catalog", "catalogs") + " for " + phrase.And(earlier) + "."
			}
			kept = append(kept, f)
		}
	}
	return kept
}
