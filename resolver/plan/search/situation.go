package search

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// A situation is one part at one moment, however it got there.
type situation struct {
	stage     int
	state     *lifecycle.State
	operators []Operator

	// These are worked out on first use.
	offer        *offer
	upgraded     *situation
	triedUpgrade bool
}

// An offer is what stock OLM does next in a situation.
type offer struct {
	resolves bool
	// frozen is set where no change to an operator can make OLM resolve.
	frozen bool
	picks  []solve.Pick
	// pins come before the round. They keep a first install off bundles that cannot run.
	pins []Edit
	// next is nil if there is no round, or if it must not be taken.
	next  *situation
	sound bool
	// unstoppable is set where no setting keeps OLM from the round.
	unstoppable bool
}

// quiet reports whether the part lets the rest of its namespace take any number of rounds.
func (o *offer) quiet() bool { return o.resolves && len(o.picks) == 0 }

func (o *offer) changes(pkg string) bool {
	return slices.ContainsFunc(o.picks, func(p solve.Pick) bool { return p.Bundle.Package == pkg })
}

// situation returns the one situation for a state. States that differ only in their CRDs count as one.
func (p *part) situation(stage int, s *lifecycle.State) *situation {
	operators := Operators(s.Request(p.name, true))
	key := binary.AppendUvarint(make([]byte, 0, 64), uint64(stage))
	for _, o := range operators {
		key = append(key, o.Package+"\x00"+o.Channel()+"\x00"+o.Pin+"\x00"...)
		key = binary.AppendUvarint(key, p.number(o.Installed))
	}
	for _, csv := range s.Namespace(p.name).CSVs {
		key = append(binary.AppendUvarint(key, p.number(csv.Bundle)), byte(csv.Fault.Cause))
	}
	known := p.situations[string(key)]
	if known == nil {
		known = &situation{stage: stage, state: s, operators: operators}
		p.situations[string(key)] = known
	}
	return known
}

func (p *part) number(b *catalog.Bundle) uint64 {
	if p.numbers[b] == 0 {
		p.numbers[b] = uint64(len(p.numbers) + 1)
	}
	return p.numbers[b]
}

func (p *part) offerAt(at *situation) *offer {
	if at.offer == nil {
		at.offer = p.findOffer(at)
	}
	return at.offer
}

func (p *part) findOffer(at *situation) *offer {
	if p.Halted[p.name] {
		return &offer{frozen: true}
	}
	round := p.Stages[at.stage].Next(at.state, p.name, true)
	o := &offer{picks: round.Installs, resolves: !round.Halt.Blocks() && round.Halt != lifecycle.NotLoaded}
	o.frozen = !o.resolves && round.Halt != lifecycle.Unsatisfiable
	if len(o.picks) == 0 {
		return o
	}
	trial := p.try(at.stage, at.state, o.picks)
	if pins, pinned := p.pinned(at, trial); pinned != nil {
		o.pins, trial = pins, pinned
	}
	if trial.Passable() {
		o.next, o.sound = p.situation(at.stage, trial.After), trial.Sound()
	}
	o.unstoppable = at.state.OLM.PinsByVersion() && p.Unstoppable(at.stage, at.state, p.name, o.picks[0].Bundle.Package) != nil
	return o
}

// try is Try with what has been forbidden.
func (p *part) try(stage int, s *lifecycle.State, picks []solve.Pick) *Trial {
	trial := p.Try(stage, s, p.name, picks)
	for _, pick := range picks {
		if refusal, forbidden := p.forbidden[forbiddenKey{stage, pick.Bundle.Name}]; forbidden {
			trial.Refusals = append(trial.Refusals, refusal)
		}
	}
	return trial
}

// pinned returns the pins that make a round sound whose only fault is in first installs, and that round.
func (p *part) pinned(at *situation, refused *Trial) ([]Edit, *Trial) {
	unfit := slices.ContainsFunc(refused.Refusals, func(r Refusal) bool { return len(r.Reasons) > 0 })
	if !unfit || slices.ContainsFunc(refused.Refusals, func(r Refusal) bool { return r.From != nil }) {
		return nil, nil
	}
	e := p.Stages[at.stage].Engine
	survey := problem.Look(e, at.state, p.name, false)
	advised, ok := advice.Pinned(survey)
	if !ok && len(refused.Repairs)+len(refused.Migrations) > 0 {
		advised, ok = advice.PinnedUnproved(survey)
	}
	if !ok {
		return nil, nil
	}
	var pins []Edit
	for _, o := range Operators(advised.Request(p.name, true)) {
		switch before := Find(at.operators, o.Package); {
		case before == nil:
			created := *advised.Namespace(p.name).Subscription(o.Package)
			created.Approval = ""
			pins = append(pins, Edit{Package: o.Package, Pin: o.Pin, New: &created})
		case before.Pin != o.Pin:
			pins = append(pins, Edit{Package: o.Package, Pin: o.Pin})
		}
	}
	s := Edited(at.state, p.name, pins...)
	if picks := e.Next(s, p.name, true).Installs; len(picks) > 0 {
		if trial := p.try(at.stage, s, picks); trial.Sound() {
			return pins, trial
		}
	}
	return nil, nil
}

// due reports whether there is a round that is sound, or that leads on to one after which all fits.
func (p *part) due(at *situation) bool {
	o := p.offerAt(at)
	if o.next == nil || o.sound {
		return o.sound
	}
	for seen := []*situation{at}; o.next != nil && !slices.Contains(seen, o.next); o = p.offerAt(o.next) {
		if p.allFit(o.next) {
			return true
		}
		seen = append(seen, o.next)
	}
	return false
}

// allFit reports whether every bundle fits that the plan has installed.
func (p *part) allFit(at *situation) bool {
	return !slices.ContainsFunc(at.operators, func(o Operator) bool {
		first := Find(p.start.operators, o.Package)
		isNew := o.Installed != nil && (first == nil || first.Installed != o.Installed)
		return isNew && len(p.Unfit(p.name, at.stage, o.Installed)) > 0
	})
}

// afterUpgrade returns the situation on the next stage, or nil if a bundle blocks that.
func (p *part) afterUpgrade(at *situation) *situation {
	if !at.triedUpgrade && len(p.Blockers(at.state.Namespace(p.name), at.stage)) == 0 {
		at.upgraded = p.situation(at.stage+1, p.Upgraded(at.state, at.stage+1))
	}
	at.triedUpgrade = true
	return at.upgraded
}

// Standing is the same for two states of a namespace that have the same bundles on the same channels.
func Standing(operators []Operator) string {
	return strings.Join(group.Map(operators, func(o Operator) string {
		if o.Installed == nil {
			return o.Channel()
		}
		return o.Channel() + "\x00" + o.Installed.Name
	}), "\x00")
}
