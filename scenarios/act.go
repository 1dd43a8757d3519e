package scenarios

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

func (t *trial) act(step format.Step) (*outcome, error) {
	o := newOutcome(t.state)
	want := cmp.Or(step.Expect, &format.Expect{})
	o.onlyEnds = t.From != "" && len(want.Path)+len(want.From)+len(want.Never) == 0
	switch step.Do {
	case format.Check:
		t.check(step, o)
		return o, nil
	case format.Plan:
		in, err := t.planInput(step)
		if err != nil {
			return o, err
		}
		p, err := plan.Make(t.ctx, in)
		if err == nil {
			o.planned(in, p)
		}
		return o, err
	}
	e := t.engine()
	switch step.Do {
	case format.Resolve:
		o.run(e, t.endings, t.state, lifecycle.Options{Stock: step.Stock, Rounds: 1})
	case format.Settle:
		o.run(e, t.endings, t.state, lifecycle.Options{Stock: step.Stock})
	}
	o.ends(e.Index, t.state)
	return o, nil
}

// run lets OLM act in each namespace, with a person who approves every plan.
func (o *outcome) run(e *lifecycle.Engine, endings *lifecycle.Endings, s *lifecycle.State, options lifecycle.Options) {
	for _, ns := range s.Namespaces {
		before := s.Clone()
		run := endings.Settle(e, s, ns.Name, options)
		for round := range run.Rounds() {
			for _, p := range round.Installs {
				if extension := s.Namespace(ns.Name).Extension(p.Bundle.Package); extension == nil || extension.Failed == nil || extension.Failed.Bundle != p.Bundle {
					o.took(ns.Name, p)
				} else {
					o.fails(p.Bundle.Name + " " + wording.ExtensionFault(extension.Failed) + ".")
				}
			}
		}
		if options.Rounds == 0 {
			before = s
		}
		switch {
		case run.Loop:
			o.fails("The upgrades go round in a loop, through " + run.Last.Installs[0].Bundle.Name + ".")
		case run.Last.Halt.Blocks():
			o.fails(wording.ProblemLines(problem.Look(e, before, ns.Name, options.Stock).Blocker())...)
		}
	}
}

func (t *trial) planInput(step format.Step) (plan.Input, error) {
	in := plan.Input{Stock: step.Stock, Stages: []plan.Stage{{Profile: t.profile, Catalogs: t.catalogs}}}
	in.Requests = bind.FromState(t.state, step.Stock)
	if step.To == "" {
		return in, nil
	}
	profiles, err := t.profile.Towards(step.To)
	if err != nil {
		return in, impasse{err}
	}
	for _, p := range profiles[1:] {
		catalogs, err := t.catalogsOn(p)
		if err != nil {
			return in, err
		}
		in.Stages, t.later = append(in.Stages, plan.Stage{Profile: p, Catalogs: catalogs}), append(t.later, catalogs...)
	}
	return in, nil
}

func (o *outcome) planned(in plan.Input, p *plan.Plan) {
	for _, s := range p.Steps {
		switch s.Kind {
		case plan.Round:
			words := []string{"round"}
			for _, hop := range s.Hops {
				o.took(s.Namespace, hop.Pick)
				words = append(words, o.qualify(s.Namespace, hop.Bundle.Name))
			}
			o.Steps = append(o.Steps, strings.Join(words, " "))
		case plan.ChannelChange:
			o.Steps = append(o.Steps, "channel "+o.qualify(s.Namespace, s.Name+"/"+s.To))
		case plan.ClusterUpgrade:
			o.Steps = append(o.Steps, "cluster "+s.To)
		case plan.Manual:
			o.Steps = append(o.Steps, "manual "+o.qualify(s.Namespace, s.Name))
		}
	}
	for _, op := range p.Operators {
		if op.Bundle != nil {
			o.has(op.Namespace, op.Bundle, in.Stages[p.Furthest].Profile.Cluster(op.Namespace))
		}
		if op.Bundle != nil && op.Head != nil && op.Head.Name == op.Bundle.Name {
			o.Head = append(o.Head, o.qualify(op.Namespace, op.Package))
		} else {
			if op.Head != nil {
				o.remarks = append(o.remarks, op.Package+": the head is "+op.Head.Name)
			}
			o.remarks = append(o.remarks, op.Package+": "+op.Stop)
		}
	}
	for _, note := range p.Explanation {
		if !p.Feasible {
			o.fails(append([]string{note.Headline}, note.Lines...)...)
			o.explanation = append(o.explanation, note.HintLines()...)
		}
	}
	o.Satisfiable = &p.Feasible
}

func (t *trial) check(step format.Step, o *outcome) {
	rules, _ := check.Select(step.Rules, nil, nil) // Parse has checked them.
	targets := inputs.Targets([]source.Loaded{{Catalogs: t.catalogs}}, []*cluster.Cluster{t.profile.Cluster("")})
	report, err := check.Run(t.ctx, check.Input{Targets: targets, Rules: rules, OLM: t.generation()})
	if err != nil {
		interrupt.Check(t.ctx) // It fails only when its context ends.
	}
	for _, f := range report.Findings {
		if f.Severity > finding.Note || len(step.Rules) > 0 {
			name := strings.TrimSpace(f.Rule + " " + cmp.Or(f.Bundle, f.Package))
			o.Findings, o.remarks = append(o.Findings, name), append(o.remarks, name+": "+f.Message)
		}
	}
	o.Findings = slices.Compact(slices.Sorted(slices.Values(o.Findings)))
}
