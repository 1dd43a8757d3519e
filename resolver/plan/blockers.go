package plan

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
)

// explainBlockers says why the units in blocked get no further than the paths do.
func (w *world) explainBlockers(p *Plan, paths []path, blocked []*unit) {
	if p.Feasible {
		return
	}
	var later []Note
	for _, each := range paths {
		n := each[len(each)-1]
		u := n.unit
		if slices.ContainsFunc(n.members, func(m member) bool { return m.installed == nil }) {
			p.fail(u.unresolved(n.state))
		}
		if n.stage == len(w.Stages)-1 {
			continue
		}
		lost := u.lostAt()
		running := u.running(n.state)
		blockers := slices.DeleteFunc(slices.Clone(running), func(b *catalog.Bundle) bool { return u.bar(n.stage, b) == "" })
		// One that cannot get through by itself is to blame before those that it may be holding up.
		if own := slices.DeleteFunc(slices.Clone(blockers), func(b *catalog.Bundle) bool { return lost[packageOf(b)] != n.stage+1 }); len(own) > 0 {
			blockers = own
		}
		for _, b := range running {
			switch stage := lost[packageOf(b)]; {
			case slices.Contains(blockers, b) && slices.Contains(blocked, u):
				p.fail(u.blocks(b, n.stage, u.whyBlocked(n, b, stage == n.stage+1)...))
			case stage > n.stage+1:
				later = append(later, Note{Namespace: u.base.Namespace, Headline: fmt.Sprintf("Further on, %s blocks the upgrade from %s to %s: no release that it can reach runs on both.",
					packageOf(b), u.clusters[stage-1], u.clusters[stage].Minor())})
			}
		}
	}
	p.Explanation = append(p.Explanation, later...)
}

// lostAt returns, by package, the first stage that it cannot reach even by itself.
func (u *unit) lostAt() map[string]int {
	lost := map[string]int{}
	for target := len(u.Stages) - 1; target > 0; target-- {
		s := u.newSearch(terms{target: target, holds: true})
		for _, m := range u.start.members {
			if s.estimate(spot{0, m}) == never {
				lost[m.pkg] = target
			}
		}
		for _, orphan := range u.base.Orphans {
			if u.bar(target-1, orphan) != "" {
				lost[packageOf(orphan)] = target
			}
		}
	}
	return lost
}

func (u *unit) blocks(b *catalog.Bundle, stage int, lines ...string) Note {
	return Note{Namespace: u.base.Namespace, Lines: lines,
		Headline: fmt.Sprintf("%s blocks the upgrade from %s to %s.", packageOf(b), u.clusters[stage], u.clusters[stage+1].Minor())}
}

func (u *unit) whyBlocked(n *node, b *catalog.Bundle, alone bool) []string {
	lines := []string{b.Name + " " + u.bar(n.stage, b) + "."}
	m := n.member(b.Package)
	if m.installed != b {
		return append(lines, "No subscription refers to it, so it is never upgraded.")
	}
	if stop := u.stop(n, m); stop != "" {
		lines = append(lines, "It goes no further: "+stop+".")
	} else if m.channel != "" {
		lines = append(lines, "It is the head of "+m.channel+".")
	}
	if o := u.offer(n.state); !o.Satisfiable {
		lines = append(lines, u.unresolved(n.state).Lines...)
	} else if len(o.refusals) > 0 && o.refusals[0].finding != nil {
		lines = append(lines, o.refusals[0].sentence())
	}
	both := u.clusters[n.stage].Minor() + " and " + u.clusters[n.stage+1].Minor()
	switch {
	case u.v1 && u.extension(m).Version != "":
		return append(lines, fmt.Sprintf("No release in its version range, %q, that it can reach runs on both %s. To try another range, give --subscribe with --version.", u.extension(m).Version, both))
	case alone:
		return append(lines, "No release that it can reach, in any channel, runs on both "+both+".")
	}
	return append(lines, "No change of channel gets it onto a release that runs on both "+both+", with what else is in the namespace.")
}

// unresolved says why a state leaves something uninstalled, or fails to resolve.
func (u *unit) unresolved(s state) Note {
	r, req := u.resolvers[s.stage], u.request(s)
	req.Stock = u.Stock || !u.offer(s).Satisfiable
	result := r.Resolve(req)
	note := Note{Namespace: req.Namespace, Remedies: result.Remedies}
	if !result.Satisfiable {
		note.Headline, note.Lines = result.Explanation[0], slices.Clone(result.Explanation[1:])
		for _, hint := range result.Hints {
			note.Lines = append(note.Lines, "Hint: "+hint+".")
		}
		return note
	}
	var waiting []string
	for _, m := range s.members {
		if m.installed == nil {
			waiting = append(waiting, m.pkg)
		}
	}
	note.Headline = phrase.And(waiting) + " cannot be installed without harm."
	for _, refused := range u.offer(s).refusals {
		note.Lines = append(note.Lines, refused.sentence())
	}
	if len(note.Lines) > 0 {
		note.Lines = slices.Insert(note.Lines, 0, "OLM offers "+names(u.offer(s).changes)+", and takes all of that or nothing.")
	}
	return note
}
