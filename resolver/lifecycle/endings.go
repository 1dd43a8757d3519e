package lifecycle

import (
	"iter"
	"reflect"

	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/memo"
)

// Endings lets many runs share their ends. From each release of a channel, the upgrades soon come to
// a state that those from the next release have been in, and the same then happens again.
//
// The zero value is ready, and is safe for concurrent use. It takes engines that share an index to be alike.
type Endings struct {
	known memo.Map[endingKey, *SharedRun]
}

type endingKey struct {
	index     *index.Index
	options   Options
	namespace string
	// round is the key of the round that has led to the start of an ending.
	round string
}

// A SharedRun is a Run whose later rounds may be those of another.
type SharedRun struct {
	// Last and Loop are as in a Run.
	Last Round
	Loop bool

	rounds []Taken
	// rest follows the rounds. It may be nil.
	rest       *SharedRun
	start, end *State
}

// Rounds yields those that were installed. The caller must not change them.
func (c *SharedRun) Rounds() iter.Seq[*Taken] {
	return func(yield func(*Taken) bool) {
		for part := c; part != nil; part = part.rest {
			for i := range part.rounds {
				if !yield(&part.rounds[i]) {
					return
				}
			}
		}
	}
}

// Settle is Engine.Settle.
func (k *Endings) Settle(e *Engine, s *State, namespace string, options Options) *SharedRun {
	keyAfter := func(taken Taken) endingKey { return endingKey{e.Index, options, namespace, taken.key()} }
	var run Run
	var rest *SharedRun
	var afterFirst *State
	for taken := range e.rounds(s, namespace, options, &run) {
		run.Rounds = append(run.Rounds, taken)
		if afterFirst == nil {
			afterFirst = s.Clone()
		}
		if known, ok := k.known.Lookup(keyAfter(taken)); ok && known.start.hasFutureOf(s) {
			rest, run.Last = known, known.Last
			*s = *known.end.Clone()
			break
		}
	}
	if afterFirst != nil && !run.Loop && options.Rounds == 0 {
		k.known.Store(keyAfter(run.Rounds[0]), &SharedRun{Last: run.Last, rounds: run.Rounds[1:], rest: rest, start: afterFirst, end: s.Clone()})
	}
	return &SharedRun{Last: run.Last, Loop: run.Loop, rounds: run.Rounds, rest: rest}
}

// hasFutureOf reports whether two states differ in nothing but how many plans have come and gone.
func (s *State) hasFutureOf(other *State) bool {
	return reflect.DeepEqual(s.withoutPastPlans(), other.withoutPastPlans())
}

func (s *State) withoutPastPlans() *State {
	s = s.Clone()
	for _, old := range s.Namespaces {
		if len(old.Plans) > 0 {
			continue
		}
		ns := s.Edit(old.Name)
		ns.plansMade = 0
		for i := range ns.Subscriptions {
			ns.Subscriptions[i].ownsFrom = min(ns.Subscriptions[i].ownsFrom, 1)
		}
	}
	return s
}
