package resolver

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/internal/explain"
)

const passedOver = "OLM tries it beside a pick that it later takes back, and by a fault in its search does not try it again."

func (p *problem) why(b subject, a *Answer) {
	s := p.answer()
	if a.Chosen {
		p.whyChosen(s, b, a)
		return
	}
	if b.Prohibited {
		a.say(CauseDeprecated, "It %s.", explain.Deprecated)
	}
	isSubject := func(n *node) bool { return n.bundle == b.Bundle && !n.installed() }
	if !a.Satisfiable {
		if sub := p.subscription(b.Package); sub != nil && !slices.ContainsFunc(p.nodes, isSubject) {
			p.whyNotOffered(*sub, b, a)
		}
		return
	}
	if s.strayed && slices.ContainsFunc(p.solve(p.demands).nodes, isSubject) {
		a.say(CauseOutranked, "It belongs to the best solution, but %s", passedOver)
		return
	}
	sub := p.subscription(b.Package)
	for i, d := range s.decisions {
		// A subscription to its package decides, whatever else would take it.
		if at := slices.IndexFunc(d.nodes, isSubject); at >= 0 && (sub == nil || d.subscription != nil) {
			if a.Cause == "" {
				p.whyPassedOver(s, i, d.nodes[at], a)
			}
			return
		}
	}
	if sub != nil {
		p.whyNotOffered(*sub, b, a)
	} else {
		p.whyNotNeeded(s, b, a)
	}
}

func (p *problem) whyChosen(s *solution, b subject, a *Answer) {
	for i, d := range s.decisions {
		n := d.node
		if n.bundle.Name != b.Name {
			continue
		}
		switch sub := d.subscription; {
		case d.requirement != nil && d.earlier:
			a.say(CauseRequired, "It also meets the need of %s for %s.", explain.Name(d.owner.bundle), d.requirement)
		case d.requirement != nil && n.installed():
			a.say(CauseRequired, "%s needs %s, and what is installed comes first.", explain.Name(d.owner.bundle), d.requirement)
		case d.requirement != nil:
			a.say(CauseRequired, "%s needs %s, and this is the first provider that can be installed (catalog %s, channel %s).",
				explain.Name(d.owner.bundle), d.requirement, n.source.Name, n.channel.Name)
		case sub == nil:
			a.say(CauseInstalled, "No subscription refers to it, so OLM neither upgrades nor removes it.")
		case sub.Installed != nil && sub.Installed.Name == b.Name && d.nodes[0] == n:
			a.say(CauseInstalled, "The subscription to %s finds no upgrade from it.", sub)
		case sub.Installed != nil && sub.Installed.Name == b.Name:
			a.say(CauseInstalled, "The subscription to %s has an upgrade from it, which cannot be taken.", sub)
		case sub.Installed != nil:
			a.say(CauseSubscribed, "It has a %s edge from %s, and no upgrade that can be taken is nearer the head of %s.",
				n.entry.EdgeFrom(sub.Installed), sub.Installed.VersionString(), n.channel.Name)
		case sub.StartingCSV != "":
			a.say(CauseSubscribed, "It is the startingCSV of the subscription to %s.", sub)
		case n.channel.chain[0] == n.candidate:
			a.say(CauseSubscribed, "The subscription to %s takes the head of %s, and this is it.", sub.Package, n.channel.Name)
		default:
			a.say(CauseSubscribed, "The subscription to %s takes the entry nearest the head of %s that can be installed.", sub.Package, n.channel.Name)
		}
		if first := d.nodes[0]; first.bundle != n.bundle && (!d.earlier || d.subscription != nil) {
			a.say(a.Cause, "%s would come first, but:", explain.Name(first.bundle))
			a.Lines = append(a.Lines, p.whatStops(s, i, first)...)
		}
	}
}

// whyPassedOver explains a candidate of the i-th decision that was not taken.
func (p *problem) whyPassedOver(s *solution, i int, n *node, a *Answer) {
	d := s.decisions[i]
	wanted := "The subscription to " + fmt.Sprint(d.subscription) + " could take it"
	if d.requirement != nil {
		wanted = fmt.Sprintf("It would do for %s, which needs %s", explain.Name(d.owner.bundle), d.requirement)
	}
	switch before := slices.Index(d.nodes, n) < slices.Index(d.nodes, d.node); {
	case before && (!d.earlier || !p.solvable(n)):
		a.say(CauseHeldBack, "%s, but it is held back:", wanted)
		a.Lines = append(a.Lines, p.whatStops(s, i, n)...)
	case before:
		a.say(CauseOutranked, "%s, but %s is chosen already and will do too.", wanted, explain.Name(d.node.bundle))
	default:
		a.say(CauseOutranked, "%s, but %s comes first: %s.", wanted, explain.Name(d.node.bundle), p.precedence(d, n))
	}
}

// whatStops tells why a node could not be picked at the i-th decision.
func (p *problem) whatStops(s *solution, i int, n *node) []string {
	if n.broken() {
		return faultLines(n.pkg.Faults)
	}
	var earlier []*node
	for _, d := range s.decisions[:i] {
		if !d.earlier {
			earlier = append(earlier, d.node)
		}
	}
	if p.solvable(append(slices.Clone(earlier), n)...) {
		if !s.decisions[i].earlier {
			return []string{passedOver}
		}
		return []string{explain.Name(s.decisions[i].node.bundle) + " was chosen earlier, and will do."}
	}
	for j := len(earlier) - 1; j >= 0; j-- {
		if rest := slices.Concat(earlier[:j], earlier[j+1:]); !p.solvable(append(slices.Clone(rest), n)...) {
			earlier = rest
		}
	}
	supposed := append([]*node{n}, earlier...)
	conflict := p.describe(p.conflict(supposed...))
	conflict.Supposed = offers(supposed)
	var lines, names []string
	for _, each := range earlier {
		names = append(names, explain.Name(each.bundle))
	}
	if len(names) > 0 {
		lines = append(lines, fmt.Sprintf("OLM has chosen %s before it.", phrase.And(names)))
	}
	return append(lines, conflict.Sentences()...)
}

// precedence names the rule by which a decision's node ranks above another of its candidates.
func (p *problem) precedence(d decision, loser *node) string {
	winner := d.node
	switch {
	case winner.installed():
		return "what is installed comes before any catalog"
	case loser.installed():
		return "an upgrade comes before staying"
	case winner.source == loser.source:
	case winner.source == d.owner.source:
		return fmt.Sprintf("the dependent's own catalog, %s, comes before %s", winner.source.Name, loser.source.Name)
	case winner.source.Priority != loser.source.Priority:
		return fmt.Sprintf("catalog %s has priority %d, and %s has %d", winner.source.Name, winner.source.Priority, loser.source.Name, loser.source.Priority)
	case winner.source.Namespace == p.Namespace && loser.source.Namespace != p.Namespace && p.Namespace != "":
		return fmt.Sprintf("catalog %s is in the namespace, and %s is not", winner.source.Name, loser.source.Name)
	default:
		return fmt.Sprintf("catalogs of equal priority go by name, so %s comes before %s", winner.source.Name, loser.source.Name)
	}
	switch {
	case winner.channel == loser.channel:
		return "it is nearer the head of " + winner.channel.Name
	case winner.channel.Name == winner.pkg.DefaultChannel && loser.channel.Name != loser.pkg.DefaultChannel:
		return fmt.Sprintf("it is in a default channel, and %s is not one", loser.channel.Name)
	case winner.pkg != loser.pkg:
		return "packages go by name"
	}
	return fmt.Sprintf("channels go by name, so %s comes before %s", winner.channel.Name, loser.channel.Name)
}

// whyNotOffered explains a bundle that is no candidate of the subscription to its package.
func (p *problem) whyNotOffered(sub Subscription, b subject, a *Answer) {
	if sub.Catalog != b.source.Name {
		a.say(CauseNotRequested, "The subscription to %s takes only from catalog %s, and this is in %s.", sub, sub.Catalog, b.source.Name)
		return
	}
	listing := channelsListing(b)
	subscribed := slices.DeleteFunc(slices.Clone(listing), func(c *catalog.Channel) bool { return sub.Channel != "" && c.Name != sub.Channel })
	switch {
	case len(subscribed) == 0:
		a.say(CauseNotRequested, "It is not in %s, only in %s.", sub, phrase.And(phrase.Few(channelNames(&catalog.Package{Channels: listing}), 6)))
	case sub.Installed == nil && sub.StartingCSV != "":
		a.say(CauseNotRequested, "The subscription to %s must start with its startingCSV, %s.", sub, sub.StartingCSV)
	case whyOffChain(b, subscribed, a):
	case sub.Installed != nil:
		a.say(CauseNoEdge, "It has no edge from the installed %s: its replaces, skips and skipRange all miss it.", sub.Installed.VersionString())
	}
}

func channelsListing(b subject) []*catalog.Channel {
	return slices.DeleteFunc(slices.Clone(b.source.Package(b.Package).Channels), func(c *catalog.Channel) bool { return c.Entry(b.Name) == nil })
}

// whyOffChain answers, and reports true, if a bundle is on the chain of none of these channels, which list it.
func whyOffChain(b subject, channels []*catalog.Channel, a *Answer) bool {
	for _, c := range channels {
		if chain, _ := c.Chain(); slices.Contains(chain, c.Entry(b.Name)) {
			return false
		}
	}
	c := channels[0]
	by := c.SkippedBy()[b.Name]
	if walk, _ := c.Walk(); by == nil || !slices.Contains(walk, c.Entry(b.Name)) {
		a.say(CauseOffChain, "It is off the replaces chain of %s: following replaces from the head never comes to it.", c.Name)
	}
	if by != nil {
		a.say(CauseSkipped, "It is skipped by %s in %s.", by.Name, c.Name)
	}
	a.say(a.Cause, "OLM upgrades from such an entry, but installs it only as a startingCSV.")
	return true
}

// whyNotNeeded explains a bundle of a package that has no subscription.
func (p *problem) whyNotNeeded(s *solution, b subject, a *Answer) {
	for _, n := range s.nodes {
		for _, r := range n.bundle.Requirements {
			dependent := explain.Name(n.bundle)
			switch {
			case r.Passes(b.Bundle) && p.metByCluster(r):
				a.say(CauseNotRequested, "%s needs %s, and the cluster serves that already.", dependent, r)
			case r.Passes(b.Bundle) && whyOffChain(b, channelsListing(b), a):
			case r.Package == b.Package && !r.Passes(b.Bundle):
				a.say(CauseHeldBack, "%s needs %s, which this version does not meet.", dependent, r)
			default:
				continue
			}
			return
		}
	}
	a.say(CauseNotRequested, "There is no subscription to %s, and nothing that is chosen needs this bundle.", b.Package)
}
