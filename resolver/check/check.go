// Package check finds what will go wrong for the users of a catalog.
//
// A rule is a value, usually in a file of its own, and one line in rules.go. It looks at one package
// at a time and makes observations, each about one bundle or channel. The driver compares them with
// those of the base, applies the configuration, and makes one finding of those that share a cause.
package check

import (
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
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
	// BaseWith is what With were then, or nil if they were the same.
	BaseWith []*catalog.Catalog
	// History returns the earlier forms of a package in a catalog of Base, newest first. It may be nil.
	History func(catalog, pkg string) []catalog.Revision
	// New is set for a cluster version that the change adds.
	New bool
	// Standalone is set for a target that is not one of a series, in which each cluster version has its own.
	Standalone bool
}

// hasBaseCatalog reports whether there is an earlier catalog to compare with.
// The base of a release that is given by itself is only what that release is an upgrade from.
func (t Target) hasBaseCatalog() bool {
	return t.Base != nil && (len(t.Catalogs) == 0 || t.Catalogs[0].Form == catalog.FormCatalog)
}

// Dropped is a catalog for one minor of OpenShift that is gone.
type Dropped struct {
	Minor string
	// Path is its place in the base.
	Path string
	// Stream names it if others are left for that minor.
	Stream string
	// Before and After are the nearest minors that still have one. Either may be empty.
	Before, After string
}

// Input is what to check, and how.
type Input struct {
	// Targets has one element, or one for each cluster version if each has its own catalogs.
	Targets []Target
	// Packages narrows the check if it is not empty, or if Narrowed is set.
	Packages []string
	Narrowed bool
	// Dropped has the catalogs for one cluster version that the base has, and that are gone.
	Dropped []Dropped
	// Before is the check as the base configured it, or nil if that was the same. What it did not find is new.
	Before *Input
	// FailOn is the least severity that the configuration does not let pass, or zero for an error.
	FailOn finding.Severity
	// OLM is the generation by which to judge.
	OLM olm.Generation
	// CRDs are those that are on the cluster, if a profile tells.
	CRDs []cluster.CRD
	// Releases must each be in some channel.
	Releases []Release

	// Rules is nil for all that are not optional.
	Rules []*Rule
	// Severities overrides, by rule, the severity of its findings.
	Severities   map[string]finding.Severity
	Suppressions []Suppression
	Policy       Policy
	// Named has the rules that were asked for by name.
	Named []string
}

// Names reports whether a rule was asked for by name.
func (in Input) Names(rule string) bool { return slices.Contains(in.Named, rule) }

// Unchecked says that some rules lacked the data that they need.
type Unchecked struct {
	Rules  []string
	Reason string
	// Lacking names that data in a word or two. It is empty where the rules do not apply to the input.
	Lacking string
}

// Report is the outcome of a check.
type Report struct {
	// Rules are those that ran.
	Rules []*Rule
	// Findings is most severe first. Existing has those that the base has too.
	Findings, Existing, Suppressed []finding.Finding
	Unchecked                      []Unchecked
	// Unused are the suppressions of rules that ran which matched nothing.
	Unused []Suppression
	// Changes is what differs from the base for users, in sentences. Compared is whether there was a base.
	Changes  []string
	Compared bool
	// Judged counts the packages that the rules ran on. Narrowed is that of the Input.
	Judged   int
	Narrowed bool
	// Left names the packages that were not judged, because the context has ended.
	Left []string
}

// Fails reports whether a finding is at least as severe as threshold.
func (r *Report) Fails(threshold finding.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Severity >= threshold })
}

// Run applies the rules. It fails only when ctx ends, and then still returns a report of the packages that are done.
func Run(ctx context.Context, in Input) (*Report, error) {
	if in.Rules == nil {
		in.Rules = group.Filter(Rules(), func(r *Rule) bool { return !r.Optional })
	}
	d := newDriver(ctx, in)
	jobs := []job{{wholeCatalog: true}}
	for _, name := range d.packageNames() {
		jobs = append(jobs, job{pkg: name})
	}
	results, err := group.ParallelWith(jobs, func() func(job) (result, error) {
		w := d.newWorker()
		return func(j job) (result, error) {
			r, err := interrupt.Run(func() result { return w.do(j) })
			if err != nil && !j.wholeCatalog {
				r.left = []string{j.pkg}
			}
			return r, err
		}
	})
	return d.report(results), err
}
