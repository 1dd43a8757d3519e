package fix

import (
	"fmt"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

// longJumps objects to a new edge that the policy forbids. Without a limit there, it objects to one
// that is longer than any of its channel, unless the authors have written it or the rule was named.
func (d *draft) longJumps(rule string) (found *objection) {
	s, policy := d.start, d.start.input.Policy
	followsCustom := policy.MaxMinorJump == nil && !s.input.Names(rule)
	s.eachChannel(d.state(), func(before, after view) {
		name := after.Channel.Name
		if policy.IsDisposable(name) {
			return
		}
		for _, j := range s.originsIn(after.listing).Jumps(after.Channel) {
			if was := before.Entry(j.To.Name); was != nil && was.EdgeFrom(j.From) != "" {
				continue
			}
			added := jump{finding.Jump{Channel: name, From: j.From, To: j.To.Bundle}, after.listing}
			crosses := fmt.Sprintf("%s would cross %s", added, phrase.Count(j.Minors, "minor"))
			if policy.Forbids(name, j) {
				found = found.and(fmt.Sprintf("%s, and the policy allows %d", crosses, *policy.MaxMinorJump), added)
			} else if followsCustom && !d.corrected[j.To.Name] && j.Minors > s.longestJump(channelRef{after.number, name}) {
				found = found.and(fmt.Sprintf("%s, which no edge of channel %s does. If the operator can make that jump, give --rule %s", crosses, name, rule), added)
			}
		}
	})
	return found
}

func (s *subject) originsIn(l listing) *index.Origins {
	return s.origins.Get(l, func() *index.Origins { return index.NewOrigins(s.bundles(l)) })
}

func haveSameEdges(a, b *catalog.Entry) bool {
	return a.Name == b.Name && load.EdgesOf(a).Equal(load.EdgesOf(b))
}

// longestJump is the most minors that an edge of a channel crosses, in the files or in the base.
// A step to the next minor is no jump.
func (s *subject) longestJump(ref channelRef) int {
	return s.longest.Get(ref, func() int {
		l := s.with(nil).listings[ref.listing]
		var jumps []index.Jump
		for _, pkg := range append(s.inBase(l), l.pkg) {
			if c := pkg.Channel(ref.name); c != nil {
				jumps = append(jumps, s.originsIn(l).Jumps(c)...)
			}
		}
		longest := 1
		for _, j := range jumps {
			longest = max(longest, j.Minors)
		}
		return longest
	})
}
