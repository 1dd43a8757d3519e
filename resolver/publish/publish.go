// Package publish puts a release into the catalogs and templates that it is meant for.
//
// It finds those (destinations.go), works out each package with the release in it and the edits to
// its text (edits.go), and checks the result against what was there. It writes nothing itself.
//
// Nothing in it is promised.
package publish

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/rewrite"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
)

// Input is a release, and where to publish it.
type Input struct {
	Release *load.Release
	// Check has the catalogs and templates as they are, and the rules that they are held to.
	Check check.Input
	// Around has those that were not given. One gets the release if it is the other half of one that does.
	Around []check.Target
	// FailOn is the least severity that refuses the release. An error always does.
	FailOn finding.Severity
}

// Answer is what publishing does.
type Answer struct {
	// Changes is empty if the release is published already, or is Refused. Give it to patch.Write.
	Changes []patch.Change
	// Placed says how the release is put into the graphs, and Notes where it is not, in sentences.
	Placed, Notes []string
	// Report is the check of the result against what was there. It is nil if nothing changes.
	Report *check.Report
	// Refused is set if that has a finding as severe as Threshold.
	Refused   bool
	Threshold finding.Severity
}

// A publication is one release on its way.
type publication struct {
	Input
	sources *rewrite.Sources
	// targets are those of the check, and then those around them.
	targets      []check.Target
	destinations []*destination
	notes        []string
}

// Plan works out the changes that publish a release, and checks them.
func Plan(ctx context.Context, in Input) (*Answer, error) {
	p := &publication{Input: in, sources: &rewrite.Sources{Files: new(patch.Files)}, targets: slices.Concat(in.Check.Targets, in.Around)}
	if err := p.findDestinations(); err != nil {
		return nil, err
	}
	answer := &Answer{Threshold: min(cmp.Or(in.FailOn, finding.Error), finding.Error)}
	var edits []patch.Edit
	for _, d := range p.destinations {
		if err := p.prepare(d); err != nil {
			return nil, err
		}
		edits = append(edits, d.edits...)
		if d.how != "" && len(d.edits) > 0 {
			answer.Placed = append(answer.Placed, d.how)
		}
	}
	answer.Placed, answer.Notes = group.Distinct(answer.Placed), group.Distinct(p.notes)
	changes, err := p.sources.Files.Apply(edits)
	if err != nil || len(changes) == 0 {
		return answer, err
	}
	if answer.Report, err = p.check(ctx); err != nil {
		return nil, err
	}
	if answer.Refused = answer.Report.Fails(answer.Threshold); !answer.Refused {
		answer.Changes = changes
	}
	return answer, nil
}

// check judges the package, and those that can depend on it, as they would be against what they are.
func (p *publication) check(ctx context.Context) (*check.Report, error) {
	in := p.Check
	in.Packages = append(p.dependents(), p.Release.Bundle.Package)
	if in.Rules != nil {
		in.Rules = group.Distinct(slices.Concat(in.Rules, check.PolicyRules()))
	}
	asked := len(in.Targets)
	in.Targets = p.compared(0, asked)
	report, err := check.Run(ctx, in)
	if err != nil || !slices.ContainsFunc(p.destinations, func(d *destination) bool { return !d.isGiven }) {
		return report, err
	}

	// The targets around are a series of their own, and have those that were given too.
	in.Targets = p.compared(asked, len(p.targets))
	around, err := check.Run(ctx, in)
	if err != nil {
		return nil, err
	}
	isGraver := func(f finding.Finding) bool {
		return !slices.ContainsFunc(around.Findings, func(other finding.Finding) bool { return other.Rule == f.Rule && other.Severity >= f.Severity })
	}
	around.Findings = append(around.Findings, group.Filter(report.Findings, isGraver)...)
	slices.SortStableFunc(around.Findings, finding.Compare)
	return around, nil
}

// compared returns the targets from one index up to another, with the release in them and with a base.
func (p *publication) compared(from, to int) []check.Target {
	targets := slices.Clone(p.targets)
	for i, t := range targets {
		targets[i].Base, targets[i].Catalogs = slices.Clone(t.Catalogs), slices.Clone(t.Catalogs)
		if i >= len(p.Check.Targets) {
			targets[i].With = slices.Concat(t.With, p.targets[0].With)
		}
	}
	for _, d := range p.destinations {
		for _, l := range d.listings {
			t := targets[l.target]
			t.Base[l.catalog] = withPackage(t.Base[l.catalog], d.after.Name, d.before)
			t.Catalogs[l.catalog] = withPackage(t.Catalogs[l.catalog], d.after.Name, d.after)
		}
	}
	isLoneBundle := func(t check.Target) bool { return len(t.Catalogs) > 0 && t.Catalogs[0].Form != catalog.FormCatalog }
	return slices.DeleteFunc(targets[from:to], isLoneBundle)
}

// withPackage returns a catalog with another package of some name or, for nil, with none.
func withPackage(c *catalog.Catalog, name string, pkg *catalog.Package) *catalog.Catalog {
	changed := *c
	changed.Packages = group.Filter(c.Packages, func(other *catalog.Package) bool { return other.Name != name })
	if pkg != nil {
		changed.Packages = append(changed.Packages, pkg)
		slices.SortFunc(changed.Packages, func(a, b *catalog.Package) int { return strings.Compare(a.Name, b.Name) })
	}
	return &changed
}

// dependents returns the packages that may need the release, or one that it takes the place of.
func (p *publication) dependents() []string {
	var releases []*catalog.Bundle
	for _, d := range p.destinations {
		releases = append(releases, d.after.Bundles...)
	}
	releases = group.Map(group.By(releases, catalog.NameOf), func(alike []*catalog.Bundle) *catalog.Bundle { return alike[0] })
	return check.Dependents(p.targets, releases)
}
