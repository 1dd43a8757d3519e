package check

import (
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// A driver holds what all the packages of one check share. It does not change once it is made.
type driver struct {
	Input
	ctx     context.Context
	targets []*target
	// series has the targets that each stand for one cluster version, oldest first.
	series []*target
	// only is nil if every package is checked.
	only map[string]bool
	// earlierDriver is that of Input.Before, or nil.
	earlierDriver *driver
}

func newDriver(ctx context.Context, in Input) *driver {
	d := &driver{Input: in, ctx: ctx}
	if in.Narrowed || len(in.Packages) > 0 {
		d.only = map[string]bool{}
		for _, name := range in.Packages {
			d.only[name] = true
		}
	}
	for i, each := range in.Targets {
		t := newTarget(i, in.OLM, each)
		d.targets = append(d.targets, t)
		if !t.Standalone && t.hasVersion() {
			d.series = append(d.series, t)
		}
	}
	var previous, previousBase *target
	for _, t := range d.series {
		t.previous, previous = previous, t
		if t.base != nil && !t.New {
			t.base.previous, previousBase = previousBase, t.base
		}
	}
	if in.Before != nil {
		d.earlierDriver = newDriver(ctx, *in.Before)
		for _, t := range d.targets {
			if t.base != nil && !t.Standalone {
				t.before = d.earlierDriver.findBefore(t)
			}
		}
	}
	return d
}

func (d *driver) inScope(pkg string) bool { return d.only == nil || d.only[pkg] }

func (d *driver) runs(rule *Rule) bool { return slices.Contains(d.Rules, rule) }

// packageNames returns the packages in scope that any target or base has, sorted.
func (d *driver) packageNames() []string {
	var names []string
	for _, t := range d.targets {
		for _, c := range slices.Concat(t.Catalogs, t.Base) {
			for _, pkg := range c.Packages {
				if d.inScope(pkg.Name) {
					names = append(names, pkg.Name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A job is one package in all of the targets, or else all that belongs to no package.
// What it reads from manifests is dropped when it ends, so memory follows the largest package.
type job struct {
	pkg          string
	wholeCatalog bool
}

type result struct {
	// left has the package, if the job was not finished.
	left                           []string
	findings, existing, suppressed []finding.Finding
	// usedSuppressions has indexes into Input.Suppressions.
	usedSuppressions []int
	changes          []change
}

// A worker does one job after another.
type worker struct {
	*driver
	engines map[*target]*lifecycle.Engine
	// earlier works for earlierDriver, if there is one.
	earlier *worker
}

func (d *driver) newWorker() *worker {
	w := &worker{driver: d, engines: map[*target]*lifecycle.Engine{}}
	if d.earlierDriver != nil {
		w.earlier = d.earlierDriver.newWorker()
	}
	return w
}

func (w *worker) do(j job) result {
	library := newLibrary()
	var all []*observation
	var r result
	for _, t := range w.targets {
		for _, rule := range w.Rules {
			found := w.observe(rule, j, t, library)
			if len(found) > 0 {
				w.markUncaused(found, j, t, library)
			}
			all = append(all, found...)
		}
		if t.base != nil && !j.wholeCatalog {
			r.changes = append(r.changes, t.changes(j.pkg)...)
		}
	}
	markRepeats(all)
	for _, o := range all {
		o.severity = w.severityOf(o)
		if i := slices.IndexFunc(w.Suppressions, o.suppressedBy); i >= 0 {
			o.reason = w.Suppressions[i].Reason
			r.usedSuppressions = append(r.usedSuppressions, i)
		}
	}
	markEchoes(all)
	for _, alike := range group.By(all, (*observation).findingKey) {
		f := summary{alike, w.driver}.finding()
		switch {
		case f.Reason != "":
			r.suppressed = append(r.suppressed, f)
		case alike[0].existing:
			r.existing = append(r.existing, f)
		default:
			r.findings = append(r.findings, f)
		}
	}
	return r
}

func (w *worker) observe(rule *Rule, j job, t *target, library *library) []*observation {
	interrupt.Check(w.ctx)
	run := rule.run
	if j.wholeCatalog {
		run = rule.runOnCatalogs
	}
	if run == nil || !rule.appliesTo(t) {
		return nil
	}
	p := &pass{target: t, worker: w, rule: rule, name: j.pkg, library: library}
	run(p)
	return slices.DeleteFunc(p.observations, w.Policy.waives)
}

func (d *driver) report(results []result) *Report {
	report := &Report{Rules: d.Rules, Unchecked: d.unchecked(), Judged: len(d.packageNames()), Narrowed: d.Narrowed}
	report.Compared = slices.ContainsFunc(d.Targets, Target.hasBaseCatalog)
	var changes []change
	used := map[int]bool{}
	for _, r := range results {
		report.Findings = append(report.Findings, r.findings...)
		report.Existing = append(report.Existing, r.existing...)
		report.Suppressed = append(report.Suppressed, r.suppressed...)
		report.Left = append(report.Left, r.left...)
		changes = append(changes, r.changes...)
		for _, i := range r.usedSuppressions {
			used[i] = true
		}
	}
	report.Findings = tidy(report.Findings)
	report.Existing = tidy(report.Existing)
	report.Suppressed = tidy(report.Suppressed)
	report.Changes = d.changeLines(changes)
	if len(report.Left) > 0 { // What was not found may be in those.
		report.Judged -= len(report.Left)
		report.Compared = report.Compared && len(report.Changes) > 0
		return report
	}
	for i, s := range d.Suppressions {
		ran := slices.ContainsFunc(d.Rules, func(r *Rule) bool { return r.ID == s.Rule })
		if ran && d.inScope(s.Package) && !used[i] {
			report.Unused = append(report.Unused, s)
		}
	}
	return report
}

// tidy sorts findings, and keeps one of those that say the same of one place.
// A file that does not parse gives such a finding to each package that it names.
func tidy(findings []finding.Finding) []finding.Finding {
	type statement struct {
		position catalog.Position
		message  string
	}
	slices.SortStableFunc(findings, finding.Compare)
	said := map[statement]bool{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		repeated := said[statement{f.Position, f.Message}]
		said[statement{f.Position, f.Message}] = true
		return repeated
	})
}
