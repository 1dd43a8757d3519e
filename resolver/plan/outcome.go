package plan

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver"
)

// Operator is what becomes of one package in one namespace.
type Operator struct {
	Namespace, Package string
	// Channel and Bundle are where it ends. Bundle is nil if it is never installed.
	Channel string
	Bundle  *catalog.Bundle
	// Head is the head of that channel, or nil. Stop says why Bundle is short of it, as a clause.
	Head *catalog.Bundle
	Stop string
	// Stays has an element for each stage that the plan reaches, and for the one that it does not.
	Stays []Stay
}

// conclude adds to a plan where a path ends, and what people should know about that.
func (each path) conclude(p *Plan) {
	n := each[len(each)-1]
	u, o := n.unit, n.unit.offer(n.state)
	for i, m := range n.members {
		op := &Operator{Namespace: u.base.Namespace, Package: m.pkg, Channel: m.channel, Bundle: m.installed, Head: u.head(n.stage, m), Stop: u.stop(n, m)}
		op.Stays = each.stays(func(at *node) *catalog.Bundle {
			if i >= len(at.members) {
				return nil
			}
			return at.members[i].installed
		})
		p.Operators = append(p.Operators, op)
	}
	for _, orphan := range u.base.Orphans {
		p.Operators = append(p.Operators, &Operator{Namespace: u.base.Namespace, Package: packageOf(orphan), Bundle: orphan,
			Stop: "no subscription refers to it", Stays: each.stays(func(*node) *catalog.Bundle { return orphan })})
	}
	ends := each.stageEnds()
	for i, end := range ends {
		// A round that waits over several stages is told of once, and again if it outlasts the plan.
		if waiting := u.offer(end.state); i == 0 || end == n || len(waiting.changes) == 0 || !waiting.same(u.offer(ends[i-1].state)) {
			each.remark(p, end)
		}
	}
	if o.Satisfiable && !n.stuck {
		req := u.request(n.state)
		for _, warning := range req.Warnings(u.kept(n, req)) {
			u.warn(p, "%s", warning)
		}
	}
}

// kept returns the step in which nothing changes.
func (u *unit) kept(n *node, req resolver.Request) resolver.Step {
	step := resolver.Step{Satisfiable: true}
	for _, pick := range u.offer(n.state).Picks {
		if pick.From != nil {
			pick.Bundle, pick.From, pick.Action, pick.Fit = pick.From, nil, resolver.Keep, req.Cluster.Fit(pick.From)
		}
		if pick.Action == resolver.Keep {
			step.Picks = append(step.Picks, pick)
		}
	}
	return step
}

// remark says what keeps a stage from ending with everything at rest.
func (each path) remark(p *Plan, n *node) {
	u, o := n.unit, n.unit.offer(n.state)
	last, where := n == each[len(each)-1], ""
	if len(u.Stages) > 1 {
		where = "On " + u.clusters[n.stage].String() + ", "
	}
	note := Note{Namespace: u.base.Namespace}
	switch {
	case n.stuck:
		return
	case !o.Satisfiable && len(u.Stages) == 1:
		p.fail(u.unresolved(n.state))
		return
	case !o.Satisfiable:
		failure := u.unresolved(n.state)
		told := func(n Note) bool {
			return n.Namespace == failure.Namespace && (n.Headline == failure.Headline || len(failure.Lines) > 0 && slices.Contains(n.Lines, failure.Lines[0]))
		}
		if !slices.ContainsFunc(p.Explanation, told) {
			failure.Lines = slices.Insert(failure.Lines, 0, failure.Headline)
			failure.Headline = where + "resolution fails: what is installed keeps running, and gets no upgrades."
			p.Explanation = append(p.Explanation, failure)
		}
		return
	case len(o.changes) == 0 || slices.ContainsFunc(n.members, func(m member) bool { return m.installed == nil }) && last:
		return
	case len(o.refusals) > 0:
		note.Headline = "the plan stops before " + names(o.changes) + ", which OLM offers next."
		note.Lines = group.Map(o.refusals, refusal.sentence)
		if harm := o.Harm(); harm != "" {
			note.Lines = append(note.Lines, "If that is installed, "+harm+".")
		}
	case n.loops(o):
		note.Headline = "the upgrades go round in a loop: OLM offers " + names(o.changes) + " again."
		note.Lines = []string{"Left to itself, it never comes to rest. Only a change to the catalog's edges ends that."}
		if len(u.Stages) == 1 || u.Stock {
			p.Feasible = false
		}
	default:
		note.Headline = "the plan holds back " + names(o.changes) + ", which could run."
		note.Lines = []string{"Taking that round leaves no way to the target, or none with as few changes of channel."}
	}
	if !u.Stock && u.v1 {
		note.Lines = append(note.Lines, "Keep the extension pinned to its version.")
	} else if !u.Stock {
		note.Lines = append(note.Lines, "The namespace must be on Manual approval first, and that InstallPlan must not be approved.")
	}
	note.Headline = where + note.Headline
	note.Headline = strings.ToUpper(note.Headline[:1]) + note.Headline[1:]
	p.Explanation = append(p.Explanation, note)
}
