package plan

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
)

// drift returns the paths that the units take when nobody holds anything back.
func (w *world) drift(p *Plan) []path {
	ends, ledgers := make([]*node, len(w.units)), make([]*ledger, len(w.units))
	for i, u := range w.units {
		ends[i], ledgers[i] = &node{state: u.start, unit: u}, u.newLedger()
	}
	for {
		for i := range ends {
			ends[i] = ledgers[i].run(p, ends[i])
		}
		if p.Furthest == len(w.Stages)-1 || !p.Feasible {
			break
		}
		for _, n := range ends {
			for _, b := range n.unit.running(n.state) {
				if reason := n.unit.bar(n.stage, b); reason != "" {
					p.fail(n.unit.blocks(b, n.stage, b.Name+" "+reason+"."))
				}
			}
		}
		if !p.Feasible {
			break
		}
		p.Furthest++
		for i, n := range ends {
			ends[i] = n.then(ClusterUpgrade, state{p.Furthest, n.members})
		}
	}
	paths := make([]path, len(ends))
	for i, n := range ends {
		if paths[i] = n.path(); slices.ContainsFunc(n.members, func(m member) bool { return m.installed == nil }) {
			p.fail(n.unit.unresolved(n.state))
		}
	}
	return paths
}

func (p *Plan) fail(n Note) {
	if p.Feasible = false; !slices.ContainsFunc(p.Explanation, func(old Note) bool { return old.Namespace == n.Namespace && old.Headline == n.Headline }) {
		p.Explanation = append(p.Explanation, n)
	}
}

// run takes rounds until there is none, or one leaves the unit stuck.
func (l *ledger) run(p *Plan, n *node) *node {
	for o := l.offer(n.state); len(o.changes) > 0 && !n.loops(o); o = l.offer(n.state) {
		n = n.then(Round, o.to)
		stuck := false
		for _, pick := range o.changes {
			cause, fatal := l.failure(n.stage, o, pick)
			if cause == "" {
				continue
			}
			note := Note{Namespace: l.base.Namespace, Headline: fmt.Sprintf("OLM installs %s, which fails.", pick.Bundle.Name), Lines: []string{cause}}
			if fate := pick.Fate(); fate != "" {
				note.Headline = fmt.Sprintf("OLM installs %s, which %s.", pick.Bundle.Name, fate)
			}
			if fatal && !l.v1 {
				note.Lines = append(note.Lines, "The namespace is then stuck: nothing in it can install or upgrade any more, not even a fixed release.")
			}
			p.fail(note)
			stuck = stuck || fatal
		}
		if stuck {
			n.stuck = true
			break
		}
	}
	return n
}

// failure says why a hop does not succeed, and whether OLM then does nothing more in the unit.
func (l *ledger) failure(stage int, o *offer, p resolver.Pick) (cause string, fatal bool) {
	migrations := l.take(p)
	if i := slices.IndexFunc(o.refusals, func(r refusal) bool { return r.Bundle == p.Bundle }); i >= 0 {
		hangs := len(p.Fit.Reasons) == 0 || resolver.Step{Picks: []resolver.Pick{p}}.Harm() != ""
		return o.refusals[i].sentence(), hangs && (p.From != nil || l.v1)
	}
	if i := slices.IndexFunc(migrations, func(m migration) bool { return m.certain }); i >= 0 {
		return fmt.Sprintf("It drops %s of the CRD %s, which the cluster has stored (crd-stored-version-removed).", phrase.And(migrations[i].drop), migrations[i].crd), true
	}
	if p.From == nil {
		return "", false
	}
	if names := l.checkHop(p.From, p.Bundle).Deployments; len(names) > 0 {
		return fmt.Sprintf("It changes the selector of the Deployment %s (deployment-selector-changed).", phrase.And(names)), true
	}
	if l.notRunning(stage, p.From) {
		return p.From.Name + " has never succeeded, so OLM does not remove it.", true
	}
	return "", false
}
