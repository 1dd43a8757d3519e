package scenarios

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// An outcome is all that can be expected of a step. Its Never has every bundle that the step starts
// with or installs.
type outcome struct {
	format.Expect
	// explanation is why it is not satisfiable, and remarks are the messages of findings or why
	// operators stop short.
	explanation, remarks []string
	// qualify gives a name its namespace, where there are several.
	qualify func(namespace, name string) string
}

func newOutcome(requests []resolver.Request) *outcome {
	o := &outcome{qualify: func(namespace, name string) string {
		if len(requests) == 1 {
			return name
		}
		return namespace + "/" + name
	}}
	o.Expect = format.Expect{Satisfiable: new(true), From: map[string]string{}, Path: map[string][]string{},
		Bundles: []string{}, Unfit: []string{}, Steps: []string{}, Findings: []string{}}
	for _, req := range requests {
		for _, b := range req.Installed() {
			o.Never = append(o.Never, o.qualify(req.Namespace, b.Name))
		}
	}
	return o
}

func (o *outcome) took(namespace string, p resolver.Pick) {
	name, pkg := o.qualify(namespace, p.Bundle.Name), o.qualify(namespace, p.Bundle.Package)
	o.Path[pkg], o.From[name], o.Never = append(o.Path[pkg], p.Bundle.Name), p.Catalog, append(o.Never, name)
}

func (o *outcome) has(namespace string, b *catalog.Bundle, on *cluster.Cluster) {
	name := o.qualify(namespace, b.Name)
	if o.Bundles = append(o.Bundles, name); len(on.Fit(b).Reasons) > 0 {
		o.Unfit = append(o.Unfit, name)
	}
	slices.Sort(o.Bundles)
	slices.Sort(o.Unfit)
}

func (o *outcome) fails(lines ...string) {
	o.Satisfiable, o.explanation = new(false), append(o.explanation, lines...)
}

func (t *trial) act(step format.Step) (*outcome, error) {
	o := newOutcome(t.requests)
	switch step.Do {
	case format.Check:
		t.check(step, o)
		return o, nil
	case format.Plan:
		in, err := t.planInput(step)
		if err == nil {
			o.planned(in, plan.Make(in))
		}
		return o, err
	}
	r := resolver.New(t.catalogs...)
	for i := range t.requests {
		req := &t.requests[i]
		if req.Stock = step.Stock; step.Do != "" {
			o.resolve(r, req, step.Do == format.Settle)
		}
		o.ends(t.catalogs, *req)
	}
	return o, nil
}

func (o *outcome) resolve(r *resolver.Resolver, req *resolver.Request, again bool) {
	seen := map[string]bool{}
	for first := true; first || again; first = false {
		step := r.Step(*req)
		if !step.Satisfiable {
			o.fails(r.Resolve(*req).Explanation...)
			return
		}
		state := strings.Join(group.Map(step.Picks, func(p resolver.Pick) string { return p.Bundle.Name }), "\x00")
		if len(step.Changes()) == 0 {
			return
		}
		if seen[state] {
			o.fails("The upgrades go round in a loop, through " + step.Changes()[0].Bundle.Name + ".")
			return
		}
		seen[state] = true
		for _, p := range step.Changes() {
			o.took(req.Namespace, p)
		}
		install(req, step)
	}
}

var (
	pending   = cluster.Status{Phase: v1alpha1.CSVPhasePending}
	replacing = cluster.Status{Phase: v1alpha1.CSVPhaseReplacing}
)

// install does what OLM does with a step. The old CSV of an upgrade goes only once both have succeeded.
func install(req *resolver.Request, step resolver.Step) {
	*req = req.After(step)
	req.Phases = maps.Clone(req.Phases)
	for _, p := range step.Changes() {
		if req.Phases[p.Bundle] = (cluster.Status{}); hangs(p) {
			req.Phases[p.Bundle] = pending
		}
		if p.From != nil && !req.V1 && (hangs(p) || req.Phases[p.From].Failing()) {
			req.Orphans, req.Phases[p.From], req.Phases[p.Bundle] = append(req.Orphans, p.From), replacing, pending
		}
	}
}

func hangs(p resolver.Pick) bool { return resolver.Step{Picks: []resolver.Pick{p}}.Harm() != "" }

// moveTo upgrades a namespace's cluster, which frees a CSV that was only waiting for that.
func moveTo(req *resolver.Request, to *cluster.Cluster) {
	req.Phases = maps.Clone(req.Phases)
	for _, sub := range req.Subscriptions {
		b := sub.Installed
		if b == nil || !req.Phases[b].Failing() || len(to.Fit(b).Reasons) > 0 {
			continue
		}
		if reasons := req.Cluster.Fit(b).Reasons; len(reasons) > 0 && reasons[0].Code != cluster.APINotServed { // A failed InstallPlan is not tried again.
			delete(req.Phases, b)
			req.Orphans = slices.DeleteFunc(slices.Clone(req.Orphans), func(old *catalog.Bundle) bool {
				return old.Package == b.Package && req.Phases[old].Phase == replacing.Phase
			})
		}
	}
	req.Cluster = to
}

// ends records what a namespace has.
func (o *outcome) ends(catalogs []*catalog.Catalog, req resolver.Request) {
	for _, b := range req.Installed() {
		o.has(req.Namespace, b, req.Cluster)
	}
	atHead := func(b *catalog.Bundle, sources, channels []string) {
		for _, c := range catalogs {
			if b == nil || c.Package(b.Package) == nil || len(sources) > 0 && !slices.Contains(sources, c.Name) {
				continue
			}
			pkg := c.Package(b.Package)
			for _, channel := range pkg.Channels {
				heads := channel.Heads()
				if (slices.Contains(channels, channel.Name) || cmp.Or(channels...) == "" && channel.Name == pkg.DefaultChannel) && len(heads) == 1 && heads[0].Name == b.Name {
					o.Head = append(o.Head, o.qualify(req.Namespace, b.Package))
				}
			}
		}
	}
	for _, sub := range req.Subscriptions {
		atHead(sub.Installed, []string{sub.Catalog}, []string{sub.Channel})
	}
	for _, e := range req.Extensions {
		atHead(e.Installed, e.Catalogs, e.Channels)
	}
}

func (t *trial) planInput(step format.Step) (plan.Input, error) {
	in := plan.Input{Requests: t.requests, Stock: step.Stock, Stages: []plan.Stage{{Profile: t.profile, Catalogs: t.catalogs}}}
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
			o.remarks = append(o.remarks, op.Package+": "+op.Stop)
		}
	}
	for _, note := range p.Explanation {
		if !p.Feasible {
			o.fails(append([]string{note.Headline}, note.Lines...)...)
		}
	}
	o.Satisfiable = &p.Feasible
}

func (t *trial) check(step format.Step, o *outcome) {
	rules, _ := check.Select(step.Rules, nil, nil) // Parse has checked them.
	target := check.Target{Catalogs: t.catalogs}
	if on := t.profile.Cluster(""); on != nil {
		target.Clusters = []*cluster.Cluster{on}
	}
	for _, f := range check.Run(check.Input{Targets: []check.Target{target}, Rules: rules, V1: t.v1()}).Findings {
		if f.Severity > check.Note || len(step.Rules) > 0 {
			name := strings.TrimSpace(f.Rule + " " + cmp.Or(f.Bundle, f.Package))
			o.Findings, o.remarks = append(o.Findings, name), append(o.remarks, name+": "+f.Message)
		}
	}
	o.Findings = slices.Compact(slices.Sorted(slices.Values(o.Findings)))
}
