package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

// routeSummary completes a sentence that starts with where a route starts.
func routeSummary(n *graph.Node) string {
	r := n.Route
	switch {
	case r.To == nil:
		return "the upgrades go round in a loop"
	case r.To == n.Entry.Bundle:
		return "no other release can be reached, in any channel"
	case len(r.Changes) == 0:
		return "the furthest release is " + r.To.VersionString() + ", with no change of channel"
	}
	return fmt.Sprintf("the furthest release is %s, with %s of channel", r.To.VersionString(), phrase.Count(len(r.Changes), "change"))
}

func changeText(c graph.ChannelChange) string {
	text := fmt.Sprintf("At %s%s, change to %s, which moves it to %s.",
		c.At.VersionString(), phrase.If(c.Passed, " and no later"), c.Channel.Name, c.To.VersionString())
	if c.Otherwise != nil {
		text += fmt.Sprintf(" Otherwise it ends at %s.", c.Otherwise.VersionString())
	}
	return text
}

// routeCautions tells what to know before taking a node's route, such as where OLM has to be held back.
func routeCautions(g *graph.Graph, pkg *graph.Package, c *graph.Channel, n *graph.Node) []string {
	hold := g.OLM.Words().Held
	var cautions []string
	var passed []string
	for _, change := range n.Route.Changes {
		if change.Passed {
			passed = append(passed, change.At.VersionString())
		}
	}
	if len(passed) > 0 {
		cautions = append(cautions, fmt.Sprintf("OLM does not wait at %s unless %s.", phrase.Or(passed), hold))
	}
	if n.WithoutPreReleases != nil {
		cautions = append(cautions, preReleaseText(n))
	}
	if blocker := n.Route.Blocker; blocker != nil {
		return append(cautions, blockerText(n.Route.To, blocker)+" See olmsim plan for the steps.")
	}
	if n.Refused != nil {
		return append(cautions, fmt.Sprintf("Unless %s, OLM goes on from %s to %s, and the manifests show that this fails. See olmsim plan for why.",
			hold, n.Route.To.VersionString(), n.Refused.VersionString()))
	}
	last := n.Route.LastChannel(c.Source)
	i := slices.IndexFunc(pkg.Channels, func(c *graph.Channel) bool { return c.Source == last })
	if i < 0 || n.Route.To == nil {
		return cautions
	}
	if end := pkg.Channels[i].Node(n.Route.To.Name); end != nil && len(end.StockNext.Unfit) > 0 && end.StockNext.To != nil {
		cautions = append(cautions, fmt.Sprintf("Unless %s, stock OLM goes on from %s to %s%s.",
			hold, version(end), version(end.StockNext.To), stockOutcome(end.StockNext, end.Next, g.OLM)))
	}
	return cautions
}

func blockerText(from, blocker *catalog.Bundle) string {
	return fmt.Sprintf("From %s on, OLM offers an upgrade only together with %s, which cannot run.", from.VersionString(), blocker.Name)
}

// preReleaseText gives the route that is left to those who take no pre-release.
func preReleaseText(n *graph.Node) string {
	r := n.WithoutPreReleases
	text := n.Route.To.VersionString() + " is a pre-release. Without any, "
	if r.To == n.Entry.Bundle {
		return text + "no other release can be reached."
	}
	steps := group.Map(r.Changes, changeText)
	return text + strings.Join(append([]string{"the furthest release is " + r.To.VersionString() + "."}, steps...), " ")
}

// startNotes has the route of the bundle that --from names, for each channel that it can be installed from.
// Channels from which the route is the same share it.
func startNotes(g *graph.Graph, pkg *graph.Package) []note {
	starts := group.Filter(pkg.Channels, func(c *graph.Channel) bool { return c.Start() != nil })
	if listing := group.Filter(starts, func(c *graph.Channel) bool { return !c.Start().Unlisted }); len(listing) > 0 {
		starts = listing
	}
	wording := func(c *graph.Channel) string {
		return fmt.Sprint(routeSummary(c.Start()), routeSteps(g, pkg, c, c.Start()))
	}
	var notes []note
	for _, alike := range group.By(starts, wording) {
		n := alike[0].Start()
		channels := phrase.Or(group.Map(alike, func(c *graph.Channel) string { return c.Source.Name }))
		notes = append(notes, note{bold, fmt.Sprintf("From %s in %s, %s.", version(n), channels, routeSummary(n))})
		notes = append(notes, routeSteps(g, pkg, alike[0], n)...)
	}
	return notes
}

func routeSteps(g *graph.Graph, pkg *graph.Package, c *graph.Channel, n *graph.Node) []note {
	var notes []note
	for i, change := range n.Route.Changes {
		notes = append(notes, note{plain, fmt.Sprintf("%d. %s", i+1, changeText(change))})
	}
	return append(notes, styled(yellow, routeCautions(g, pkg, c, n))...)
}

// exitPart is what a node's row says of a change of channel, if it says anything.
func exitPart(n *graph.Node) string {
	change, changes := n.ChangesHere()
	if !changes || !change.Passed && !n.Stranded {
		return ""
	}
	return fmt.Sprintf("%schange to %s here to reach %s", phrase.If(change.Passed, "last exit: "), change.Channel.Name, n.Route.To.VersionString())
}

// lastExitNotes has a note for each channel that last exits lead into.
func lastExitNotes(c *graph.Channel) []note {
	type destination struct {
		channel *catalog.Channel
		end     *catalog.Bundle
	}
	destinationOf := func(n *graph.Node) destination { return destination{n.Route.Changes[0].Channel, n.Route.To} }
	var notes []note
	for _, alike := range group.By(group.Filter(c.Nodes, isLastExit), destinationOf) {
		to := destinationOf(alike[0])
		versions := phrase.Or(phrase.Few(group.Map(alike, version), 4))
		text := fmt.Sprintf("Last exit: change to %s at %s to reach %s.", to.channel.Name, versions, to.end.VersionString())
		notes = append(notes, note{yellow, text})
	}
	return notes
}

func isLastExit(n *graph.Node) bool {
	_, is := n.LastExit()
	return is
}

// exitNotes tells what a change of channel does at the head, and where one has to be made before that.
func exitNotes(c *graph.Channel) []note {
	head := c.Head.To
	var notes []note
	if c.DeadEnd {
		text := fmt.Sprintf("Dead end: no newer channel has an edge out of %s, so changing channel does nothing.", version(head))
		if slices.ContainsFunc(c.Nodes, isLastExit) {
			text = fmt.Sprintf("Dead end at %s: no newer channel has an edge out of it, so the change has to come earlier.", version(head))
		}
		notes = append(notes, note{yellow, text})
	}
	notes = append(notes, lastExitNotes(c)...)
	if len(c.Exits) == 0 {
		return notes
	}
	exits := group.Map(c.Exits, func(e graph.Exit) string {
		arrow := "✗"
		if e.Open {
			arrow = "→"
		}
		return fmt.Sprintf("%s (%s%s)", e.Channel, arrow, e.To.Bundle.VersionString())
	})
	notes = append(notes, note{plain, fmt.Sprintf("Channels with an edge out of %s: %s.", version(head), strings.Join(exits, ", "))})
	if changes := head.Route.Changes; len(changes) > 0 && changes[0].To != head.Route.To {
		channels := group.Map(changes, func(c graph.ChannelChange) string { return c.Channel.Name })
		text := fmt.Sprintf("The furthest release from there is %s, by %s.", head.Route.To.VersionString(), strings.Join(channels, ", then "))
		notes = append(notes, note{plain, text})
	}
	return notes
}
