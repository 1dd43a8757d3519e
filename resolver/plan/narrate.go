package plan

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
)

// A teller turns one unit's path into steps.
type teller struct {
	*ledger
	plan *Plan
	path path
	// at is the index of the node that the steps so far lead to.
	at int
	// gated is whether rounds wait for a person by now. That is needed from before the move to gateAt
	// on, for gateReason.
	gated      bool
	gateAt     int
	gateReason string
}

// narrate lists the steps. Within a stage it takes one namespace after the other.
func (w *world) narrate(p *Plan, paths []path) {
	tellers := group.Map(paths, func(each path) *teller {
		u := each[0].unit
		t := &teller{ledger: u.newLedger(), plan: p, path: each, gated: u.base.Manual()}
		t.gateAt, t.gateReason = t.findGate()
		return t
	})
	each := func(do func(*teller)) {
		for _, t := range tellers {
			do(t)
		}
	}
	each((*teller).begin)
	for stage := 0; ; stage++ {
		for _, together := range group.By(tellers, func(t *teller) string { return t.base.Namespace }) {
			tellStage(together)
		}
		if stage == p.Furthest {
			break
		}
		each(func(t *teller) { t.gateBefore(t.at + 1) })
		p.Steps = append(p.Steps, w.upgradeSteps(p, stage)...)
		each((*teller).arrive)
	}
	each((*teller).end)
}

func (t *teller) here() *node { return t.path[t.at] }

func (t *teller) nextMove() Kind {
	if t.at+1 == len(t.path) {
		return ""
	}
	return t.path[t.at+1].move
}

func (t *teller) add(kind Kind, text string, commands ...string) *Step {
	t.plan.Steps = append(t.plan.Steps, Step{Kind: kind, Stage: t.here().stage, Namespace: t.base.Namespace, Text: text, Commands: commands})
	return &t.plan.Steps[len(t.plan.Steps)-1]
}

// begin creates the subscriptions that are not on the cluster yet.
func (t *teller) begin() {
	for t.nextMove() == Setting && t.path[t.at+1].members[t.path[t.at+1].changed].installed == nil {
		t.at++
	}
	first := t.here().state
	if t.nextMove() == Round {
		first = t.offer(first).from
	}
	t.gateBefore(0)
	t.settings(t.start, first, true)
}

// tellStage tells the moves of one namespace up to the next cluster upgrade. It has several units
// under v1, whose rounds come about at the same time.
func tellStage(tellers []*teller) {
	for {
		var taking []*teller
		for _, t := range tellers {
			for t.nextMove() == ChannelChange || t.nextMove() == Setting {
				t.adjust()
			}
			if t.nextMove() == Round {
				taking = append(taking, t)
			}
		}
		if len(taking) == 0 {
			return
		}
		tellRound(taking)
	}
}

func (t *teller) adjust() {
	before, after := t.here(), t.path[t.at+1]
	t.gateBefore(t.at + 1)
	t.at++
	if after.move == Setting {
		return // The pin is set just before its round.
	}
	from, to := before.members[after.changed], after.members[after.changed]
	text := fmt.Sprintf("Change the channel of %s from %s to %s", to.pkg, from.channel, to.channel)
	if from.channel == "" {
		text = fmt.Sprintf("Set the channel of %s to %s", to.pkg, to.channel)
	}
	step := t.add(ChannelChange, text, t.channelCommand(to))
	step.Name, step.From, step.To = to.pkg, from.channel, to.channel
	t.dropWaiting(before)
}

func (t *teller) arrive() {
	before := t.here()
	t.at++
	t.dropWaiting(before)
	t.warnOfCatalogs(t.plan, before, t.here())
}

// dropWaiting deletes the InstallPlan that was left waiting at a node, if another is now due.
func (t *teller) dropWaiting(before *node) {
	if old := t.offer(before.state); t.gated && !t.v1 && len(old.changes) > 0 && !old.same(t.offer(t.here().state)) {
		t.add(Setting, fmt.Sprintf("Delete the waiting InstallPlan for %s, or OLM may make no new one", names(old.changes)), t.dropCommand())
	}
}

func names(picks []resolver.Pick) string {
	return phrase.And(phrase.Few(group.Map(picks, func(p resolver.Pick) string { return p.Bundle.Name }), 3))
}

func (t *teller) end() {
	if t.gateAt >= 0 && !t.base.Manual() && len(t.offer(t.here().state).changes) == 0 {
		t.openGate()
	}
}

func (u *unit) warn(p *Plan, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if u.base.Namespace != "" && len(u.Requests) > 1 && !strings.HasPrefix(text, u.base.Namespace) {
		text = "[" + u.base.Namespace + "] " + text
	}
	p.Warnings = append(p.Warnings, text)
}
