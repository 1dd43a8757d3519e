package scenarios

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/resolver/advice/why"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/wording"
)

// A lag is an operator that is short of the head of its channel.
type lag struct {
	namespace string
	selection index.Selection
	// installed is nil if nothing of the package is.
	installed *catalog.Bundle
}

// explainLag says what the head is, and why the operator is not there after a step.
func (t *trial) explainLag(l lag, stock bool) []string {
	e := t.engine()
	head := e.Head(l.selection, l.installed)
	if head == nil {
		return explainNoHead(e.Index, l.selection)
	}
	lines := []string{"the head is " + head.Name}
	survey := problem.Look(e, t.state, l.namespace, stock)
	if survey.Blocked() {
		return append(lines, wording.ProblemLines(survey.Blocker())...)
	}

	// The way ends at the first bundle that OLM does not go on to.
	next := head
	for _, order := range e.Orders(l.selection) {
		if l.installed != nil && order.WayOut(l.installed) != nil {
			next = order.WayOut(l.installed).Bundle
			break
		}
	}
	subject, _ := why.Find(survey, "", next.Name) // A catalog has just given it.
	answer := why.Ask(survey, subject)
	if pick := answer.Pick; pick != nil && pick.Bundle.Name != catalog.NameOf(l.installed) {
		return append(lines, fmt.Sprintf("The step ends too soon: OLM would go on to %s.", pick.Bundle.Name))
	}
	failure := []string{"there is no solution."}
	if cause := survey.Cause(); cause != nil {
		failure = wording.ProblemLines(cause)
	}
	return append(lines, wording.Why(answer, failure)...)
}

// explainNoHead is for channels that OLM cannot rank, or does not get to see.
func explainNoHead(x *index.Index, selection index.Selection) []string {
	for _, listing := range x.Listings(selection) {
		for _, c := range listing.Package.Channels {
			if len(selection.Channels) > 0 && !slices.Contains(selection.Channels, c.Name) {
				continue
			}
			walk, fault := c.Walk()
			switch {
			case fault != nil:
				return []string{fault.Message}
			case listing.Package.Broken():
				return []string{"the head is " + walk[0].Name, "No catalog server would offer it: " + listing.Package.Faults[0].Message + "."}
			}
		}
	}
	return []string{"no catalog has that channel"}
}
