package search

import (
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Course is all that happens to a cluster. Within a stage, the namespaces take their turns in order.
type Course struct {
	Tracks []*Track
	// Furthest is the stage that it ends on, and End the state there.
	Furthest int
	End      *lifecycle.State
}

// Track is what happens in one namespace.
type Track struct {
	Namespace string
	Moments   []*Moment
}

// Moment is a namespace after one thing has happened.
type Moment struct {
	// Edit or Trial is what has happened. With neither, this is the first moment of a stage.
	Edit  *Edit
	Trial *Trial

	Stage     int
	State     *lifecycle.State
	Operators []Operator
	// Next is what stock OLM offers now.
	Next lifecycle.Round
}

// Last returns the moment that the track ends with.
func (t *Track) Last() *Moment { return t.Moments[len(t.Moments)-1] }

// ByStage returns the moments of each stage.
func (t *Track) ByStage() [][]*Moment {
	return group.By(t.Moments, func(m *Moment) int { return m.Stage })
}

// Offered returns the bundle that OLM offers next for a package, or nil.
func (m *Moment) Offered(pkg string) *solve.Pick { return solve.Step{Picks: m.Next.Installs}.Pick(pkg) }

// Loops reports whether a round from one of the track's moments leads back to where it has been in that stage.
func (t *Track) Loops(from *Moment, round *Trial) bool {
	standing := Standing(Operators(round.After.Request(t.Namespace, true)))
	return slices.ContainsFunc(t.Moments, func(m *Moment) bool { return m.Stage == from.Stage && Standing(m.Operators) == standing })
}

// begin returns a course in which nothing has happened yet, and no InstallPlan waits.
func (p *Planner) begin() *Course {
	c := &Course{End: p.Start.Clone()}
	for _, name := range p.Namespaces {
		deleteUnfinishedPlans(c.End, name)
	}
	for _, name := range p.Namespaces {
		t := &Track{Namespace: name}
		p.record(c, t, &Moment{State: c.End})
		c.Tracks = append(c.Tracks, t)
	}
	return c
}

func deleteUnfinishedPlans(s *lifecycle.State, namespace string) {
	for _, plan := range s.Namespace(namespace).Plans {
		if !plan.Failed() {
			s.DeletePlan(namespace, plan)
		}
	}
}

// record completes a moment that has its State, and ends the course with it.
func (p *Planner) record(c *Course, t *Track, m *Moment) {
	m.Stage = c.Furthest
	m.Next = p.Stages[m.Stage].Next(m.State, t.Namespace, true)
	m.Operators = Operators(m.Next.Request)
	if p.Halted[t.Namespace] {
		m.Next.Installs = nil
	}
	t.Moments, c.End = append(t.Moments, m), m.State
}

// upgrade takes a course on to its next stage, unless a bundle blocks that.
func (p *Planner) upgrade(c *Course) bool {
	for _, t := range c.Tracks {
		if len(p.Blockers(c.End.Namespace(t.Namespace), c.Furthest)) > 0 {
			return false
		}
	}
	c.Furthest++
	c.End = p.Upgraded(c.End, c.Furthest)
	for _, t := range c.Tracks {
		p.record(c, t, &Moment{State: c.End})
	}
	return true
}

// Best returns the best course to the furthest stage that every namespace can reach.
func (p *Planner) Best() *Course {
	target := len(p.Stages) - 1
	for _, name := range p.Namespaces {
		for _, stage := range p.OutOfReach(name) {
			target = min(target, stage-1)
		}
	}
	for {
		if target > 0 && slices.ContainsFunc(p.Namespaces, func(name string) bool { return p.Schedule(name, target) == nil }) {
			target--
		} else if c := p.play(target); c != nil {
			return c
		}
	}
}

// play carries out the schedules on the whole cluster, where namespaces share CRDs and watch each other.
// If that shows a round to be harmful, it forbids the round and returns nil.
func (p *Planner) play(target int) *Course {
	c := p.begin()
	abandoned := map[*Track]bool{}
	for {
		for _, t := range c.Tracks {
			schedule := p.Schedule(t.Namespace, target)
			if schedule == nil || abandoned[t] {
				continue
			}
			switch refused := p.playStage(c, t, schedule[c.Furthest]); {
			case refused == nil:
			case p.forbid(t.Namespace, c.Furthest, refused.Refusals):
				return nil
			default:
				abandoned[t], p.Incomplete = true, true
			}
		}
		if c.Furthest == target {
			return c
		}
		if !p.upgrade(c) {
			p.Incomplete = true
			return c
		}
	}
}

// playStage makes a namespace's moves, up to the first round that must not be taken. It returns that, or nil.
func (p *Planner) playStage(c *Course, t *Track, moves []Move) (refused *Trial) {
	for _, move := range moves {
		for _, edit := range move.Edits {
			p.record(c, t, &Moment{Edit: &edit, State: Edited(c.End, t.Namespace, edit)})
		}
		picks := t.Last().Next.Installs
		if !c.End.OLM.ResolvesTogether() {
			picks = group.Filter(picks, func(pick solve.Pick) bool { return slices.Contains(move.Packages, pick.Bundle.Package) })
		}
		if !move.Round || len(picks) == 0 {
			continue
		}
		trial := p.Try(c.Furthest, c.End, t.Namespace, picks)
		if !trial.Passable() {
			return trial
		}
		p.record(c, t, &Moment{Trial: trial, State: trial.After})
	}
	return nil
}

// Unattended returns the course in which nobody holds anything back, or helps.
// It ends with the first stage in which a round does harm, or that a bundle blocks.
func (p *Planner) Unattended() *Course {
	c := p.begin()
	for {
		harmless := true
		for _, t := range c.Tracks {
			if !p.Halted[t.Namespace] {
				harmless = p.settle(c, t) && harmless
			}
		}
		if !harmless || c.Furthest == len(p.Stages)-1 || !p.upgrade(c) {
			return c
		}
	}
}

// settle lets stock OLM take every round of a namespace, and reports whether they are all passable.
func (p *Planner) settle(c *Course, t *Track) (harmless bool) {
	harmless = true
	s := c.End.Clone()
	for taken := range p.Stages[c.Furthest].Rounds(s, t.Namespace, lifecycle.Options{Stock: true}) {
		trial := &Trial{Picks: taken.Installs, After: s.Clone()}
		if t.Loops(t.Last(), trial) && len(problem.NewlyFailing(c.End, s)) == 0 {
			break
		}
		p.judge(trial, c.Furthest, c.End, t.Namespace)
		p.record(c, t, &Moment{Trial: trial, State: trial.After})
		harmless = harmless && trial.Passable()
	}
	return harmless
}
