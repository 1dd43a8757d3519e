package why

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/solve"
)

func (q *inquiry) isSubject(o index.Offer) bool { return o.Bundle == q.bundle && !o.Installed() }

func (q *inquiry) askV0() {
	trace := q.Trace(q.request)
	if q.Chosen {
		q.askChosen(trace)
		return
	}
	if q.bundle.Prohibited {
		q.add(Fact{Kind: Deprecated})
	}
	sub := q.request.Subscription(q.bundle.Package)
	switch {
	case !q.Round.Satisfiable:
		if sub != nil && !trace.IsCandidate(q.bundle) {
			q.askNotOffered(sub)
		}
		return
	case slices.ContainsFunc(trace.Missed, q.isSubject):
		q.add(Fact{Kind: MissedBySearch})
		return
	}

	for i, d := range trace.Decisions {
		// A subscription to its package decides, whatever else would take it.
		at := slices.IndexFunc(d.Options, q.isSubject)
		if at < 0 || sub != nil && d.Subscription == nil {
			continue
		}
		if len(q.Facts) == 0 {
			q.askPassedOver(trace, i, d.Options[at])
		}
		return
	}
	if sub != nil {
		q.askNotOffered(sub)
	} else {
		q.askNotNeeded(trace)
	}
}

func (q *inquiry) askChosen(trace *solve.Trace) {
	for i, d := range trace.Decisions {
		if d.Picked.Bundle.Name != q.bundle.Name {
			continue
		}
		q.add(Fact{Kind: q.whyPicked(d), Choice: d.Choice, Other: d.Picked})
		if best := d.Options[0]; best.Bundle != d.Picked.Bundle && (!d.Earlier || d.Subscription != nil) {
			q.add(Fact{Kind: BetterIsHeld, Other: best, Obstruction: obstruction(trace, i, best)})
		}
	}
}

func (q *inquiry) whyPicked(d solve.Decision) Kind {
	sub := d.Subscription
	switch {
	case d.Requirement != nil && d.Earlier:
		return MeetsNeedToo
	case d.Requirement != nil && d.Picked.Installed():
		return InstalledProvider
	case d.Requirement != nil:
		return FirstProvider
	case sub == nil:
		return IsOrphan
	}
	stays := sub.Installed != nil && sub.Installed.Name == q.bundle.Name
	switch {
	case stays && d.Options[0] == d.Picked:
		return NoUpgrade
	case stays:
		return UpgradeHeld
	case sub.Installed != nil:
		return BestUpgrade
	case sub.StartingCSV != "":
		return IsStartingCSV
	case q.Order(d.Picked.Package, d.Picked.Channel, olm.V0).Head() == d.Picked.Entry:
		return IsHead
	}
	return NearestTheHead
}

// askPassedOver explains a candidate of the i-th decision that was not taken.
func (q *inquiry) askPassedOver(trace *solve.Trace, i int, own index.Offer) {
	d := trace.Decisions[i]
	fact := Fact{Choice: d.Choice, Own: own, Other: d.Picked}
	better := slices.Index(d.Options, own) < slices.Index(d.Options, d.Picked)
	switch {
	case better && (!d.Earlier || !trace.Possible(own)):
		fact.Kind, fact.Obstruction = HeldBack, obstruction(trace, i, own)
	case better:
		fact.Kind = OtherChosen
	default:
		fact.Kind, fact.Precedence = Outranked, q.precedence(d, own)
	}
	q.add(fact)
}

// obstruction tells why a candidate could not be picked at the i-th decision.
func obstruction(trace *solve.Trace, i int, candidate index.Offer) Obstruction {
	if candidate.Broken() {
		return Obstruction{Faults: candidate.Package.Faults}
	}
	var earlier []index.Offer
	for _, d := range trace.Decisions[:i] {
		if !d.Earlier {
			earlier = append(earlier, d.Picked)
		}
	}
	possibleAfter := func(picks []index.Offer) bool { return trace.Possible(append(slices.Clip(picks), candidate)...) }
	if possibleAfter(earlier) {
		if d := trace.Decisions[i]; d.Earlier {
			return Obstruction{WillDo: d.Picked.Bundle}
		}
		return Obstruction{}
	}
	// Only the earlier picks that take part are kept.
	for j := len(earlier) - 1; j >= 0; j-- {
		if rest := slices.Concat(earlier[:j], earlier[j+1:]); !possibleAfter(rest) {
			earlier = rest
		}
	}
	return Obstruction{Earlier: earlier, Conflict: trace.Conflict(append([]index.Offer{candidate}, earlier...)...)}
}

// precedence returns the rule by which a decision's pick ranks above another of its options.
func (q *inquiry) precedence(d solve.Decision, loser index.Offer) Precedence {
	winner := d.Picked
	isDefault := func(o index.Offer) bool { return o.Channel != nil && o.Channel.Name == o.Package.DefaultChannel }
	switch {
	case winner.Installed():
		return InstalledFirst
	case loser.Installed():
		return UpgradeFirst
	case winner.Catalog != loser.Catalog:
		_, rule := index.CompareCatalogs(winner.Catalog, loser.Catalog, d.Dependent.Catalog, q.request.Namespace)
		return OwnCatalog + Precedence(rule-index.OwnCatalog)
	case winner.Channel == loser.Channel:
		return NearerTheHead
	case isDefault(winner) && !isDefault(loser):
		return DefaultChannel
	case winner.Package != loser.Package:
		return PackageName
	}
	return ChannelName
}

// askNotOffered explains a bundle that is no candidate of the subscription to its package.
func (q *inquiry) askNotOffered(sub *solve.Subscription) {
	choice := solve.Choice{Subscription: sub}
	listing := q.channelsListing()
	subscribed := group.Filter(listing, func(c *catalog.Channel) bool { return sub.Channel == "" || c.Name == sub.Channel })
	switch {
	case sub.Catalog != q.Subject.Catalog.Name:
		q.add(Fact{Kind: OtherCatalog, Choice: choice})
	case len(subscribed) == 0:
		q.add(Fact{Kind: OtherChannel, Choice: choice, Channels: listing})
	case sub.Installed == nil && sub.StartingCSV != "":
		q.add(Fact{Kind: NotStartingCSV, Choice: choice})
	case q.askOffChain(subscribed):
	case sub.Installed != nil:
		q.add(Fact{Kind: NoEdge, Choice: choice})
	}
}

func (q *inquiry) channelsListing() []*catalog.Channel {
	return group.Filter(q.Subject.Package.Channels, func(c *catalog.Channel) bool { return c.Entry(q.bundle.Name) != nil })
}

// askOffChain answers, and reports true, if the bundle is on the chain of none of these channels, which list it.
func (q *inquiry) askOffChain(channels []*catalog.Channel) bool {
	ranks := func(c *catalog.Channel) bool {
		return q.Order(q.Subject.Package, c, olm.V0).Ranks(c.Entry(q.bundle.Name))
	}
	if len(channels) == 0 || slices.ContainsFunc(channels, ranks) {
		return false
	}
	c := channels[0]
	skipper := c.SkippedBy()[q.bundle.Name]
	if walk, _ := c.Walk(); skipper == nil || !slices.Contains(walk, c.Entry(q.bundle.Name)) {
		q.add(Fact{Kind: OffChain, Channels: channels[:1]})
	}
	if skipper != nil {
		q.add(Fact{Kind: Skipped, Channels: channels[:1], Other: index.Offer{Bundle: skipper.Bundle}})
	}
	q.add(Fact{Kind: OnlyAsStartingCSV})
	return true
}

// askNotNeeded explains a bundle of a package that has no subscription.
func (q *inquiry) askNotNeeded(trace *solve.Trace) {
	for _, d := range trace.Decisions {
		for _, r := range d.Picked.Bundle.Requirements {
			choice := solve.Choice{Dependent: d.Picked, Requirement: r}
			switch passes := r.Passes(q.bundle); {
			case passes && trace.MetByCluster(r):
				q.add(Fact{Kind: ServedByCluster, Choice: choice})
			case passes && q.askOffChain(q.channelsListing()):
			case !passes && r.Package == q.bundle.Package:
				q.add(Fact{Kind: OutsideRange, Choice: choice})
			default:
				continue
			}
			return
		}
	}
	q.add(Fact{Kind: NotNeeded})
}
