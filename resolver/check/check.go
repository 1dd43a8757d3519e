// Package check finds what will go wrong for the users of a catalog.
//
// A rule is a value, usually in a file of its own, and one line in rules.go. It makes observations, each about
// one bundle or channel. The driver compares them with those of the base, applies the configuration,
// and folds the ones that share a cause into findings.
package check

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/internal/finding"
)

// Target is some catalogs and the clusters that they are meant for.
type Target struct {
	Catalogs []*catalog.Catalog
	// With provide dependencies, and are not checked.
	With []*catalog.Catalog
	// Clusters is oldest first, and may be empty.
	Clusters []*cluster.Cluster
	// Base is what Catalogs were before the change. It is nil where there is nothing to compare with.
	Base []*catalog.Catalog
	// Standalone is set for a target outside the series of cluster versions.
	Standalone bool
}

// compares reports whether there is an earlier catalog to compare with. The base of a lone release
// is only what that is an upgrade from.
func (t Target) compares() bool { return t.Base != nil && t.Catalogs[0].Form == catalog.FormCatalog }

// Input is what to check, and how.
type Input struct {
	// Targets has one element, or one for each cluster version if each has its own catalogs.
	Targets []Target
	// Packages narrows the check if it is not empty.
	Packages []string
	// Narrowed is set where Packages has those that a change bears on, which may be none.
	Narrowed bool
	// V1 judges CRD changes and manifests as OLM v1 does.
	V1 bool
	// Releases must each be in some channel.
	Releases []Release

	Rules []*Rule
	// Severities overrides, by rule, the severity of its findings.
	Severities   map[string]Severity
	Suppressions []Suppression

	library *library
}

// Finding is one cause of trouble: its Rule, Severity, Package, Message and Position, and the Bundles and Channels
// that it is about. Bundle is the newest of Bundles. Reason is that of the suppression, for a suppressed finding.
type Finding = finding.Finding

// Unchecked says that some rules lacked the data that they need.
type Unchecked struct {
	Rules  []string
	Reason string
}

// Report is the outcome of a check.
type Report struct {
	// Rules are those that ran.
	Rules []*Rule
	// Findings is most severe first. Existing has those that the base has too.
	Findings, Existing, Suppressed []Finding
	Unchecked                      []Unchecked
	// Unused are the suppressions of rules that ran which matched nothing.
	Unused []Suppression
	// Changes is what differs from the base for users, in sentences. Compared is whether there was a base.
	Changes  []string
	Compared bool
}

// Fails reports whether a finding is at least as severe as threshold.
func (r *Report) Fails(threshold Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity >= threshold })
}

// Run applies the rules.
func Run(in Input) *Report {
	report := &Report{Rules: in.Rules}
	in.library = newLibrary()
	observations, lacks := observe(in)
	if before := in.base(); before != nil {
		report.Compared, report.Changes = true, changes(in)
		old, _ := observe(*before)
		markExisting(observations, old)
	}
	used := make([]bool, len(in.Suppressions))
	for _, o := range observations {
		o.severity = cmp.Or(in.Severities[o.rule.ID], o.severity)
		if i := slices.IndexFunc(in.Suppressions, o.suppressedBy); i >= 0 {
			o.reason, used[i] = in.Suppressions[i].Reason, true
		}
	}
	for i, s := range in.Suppressions {
		if !used[i] && slices.ContainsFunc(in.Rules, func(r *Rule) bool { return r.ID == s.Rule }) {
			report.Unused = append(report.Unused, s)
		}
	}
	for _, f := range fold(observations, in.Targets) {
		switch {
		case f.Reason != "":
			report.Suppressed = append(report.Suppressed, f.Finding)
		case f.existing:
			report.Existing = append(report.Existing, f.Finding)
		default:
			report.Findings = append(report.Findings, f.Finding)
		}
	}
	for _, alike := range group.By(group.Distinct(lacks), func(l lack) string { return l.reason }) {
		report.Unchecked = append(report.Unchecked, Unchecked{group.Map(alike, func(l lack) string { return l.rule }), alike[0].reason})
	}
	return report
}

// base returns the same check of the catalogs as they were, or nil.
func (in Input) base() *Input {
	if !slices.ContainsFunc(in.Targets, Target.compares) {
		return nil
	}
	in.Targets = group.Map(in.Targets, func(t Target) Target { return Target{Catalogs: t.Base, With: t.With, Clusters: t.Clusters, Standalone: t.Standalone} })
	return &in
}

func observe(in Input) (observations []*observation, lacks []lack) {
	for i := range in.Targets {
		s := newScene(in, i)
		for _, rule := range in.Rules {
			p := &pass{scene: s, rule: rule}
			rule.run(p)
			observations, lacks = append(observations, p.observations...), append(lacks, p.lacks...)
		}
	}
	return observations, lacks
}

// markExisting marks what the base has too, at least as severely.
func markExisting(observations, old []*observation) {
	before := map[identity]Severity{}
	for _, o := range old {
		// A bundle that is no longer a head is reported without a channel.
		id := o.identity()
		for _, id.channel = range []string{o.channel, ""} {
			before[id] = max(before[id], o.severity)
		}
	}
	for _, o := range observations {
		o.existing = before[o.identity()] >= o.severity
	}
}
