package report

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/graph"
)

// A trouble is, in a few words, something that is wrong with a channel or a package.
type trouble struct {
	severity finding.Severity
	label    string
}

const (
	noWayForward = "no way forward"
	deadEnd      = "dead end"
)

// sameAsRule has the rule of check that says the same as a trouble of the graph.
var sameAsRule = map[string]string{noWayForward: "stranded", deadEnd: "channel-dead-end"}

func (t trouble) note() note { return note{severityStyles[t.severity], t.label} }

// worst returns the highest severity, which is 0 if there are no troubles.
func worst(troubles []trouble) finding.Severity {
	var highest finding.Severity
	for _, t := range troubles {
		highest = max(highest, t.severity)
	}
	return highest
}

// channelTroubles returns what the graph alone shows to be wrong with a channel of a sound package.
func channelTroubles(c *graph.Channel) []trouble {
	if c.Change != nil && c.Change.Gone {
		return []trouble{{finding.Error, "removed"}}
	}
	stranded := func(n *graph.Node) bool { return n.Stranded }
	harmedByStock := func(n *graph.Node) bool { return len(n.Reasons) == 0 && len(n.StockNext.Unfit) > 0 }
	var troubles []trouble
	if c.Head.To == nil {
		troubles = append(troubles, trouble{finding.Warning, "no head"})
	}
	if len(c.StockHead.Unfit) > 0 || slices.ContainsFunc(c.Nodes, harmedByStock) {
		troubles = append(troubles, trouble{finding.Warning, "bad stock pick"})
	}
	if slices.ContainsFunc(c.Nodes, stranded) {
		troubles = append(troubles, trouble{finding.Warning, noWayForward})
	}
	if c.DeadEnd {
		troubles = append(troubles, trouble{finding.Warning, deadEnd})
	}
	return troubles
}

// findings are those of check about one package, with only their occurrences on one cluster.
type findings []*finding.Finding

// at returns the findings that have an occurrence which matches.
func (all findings) at(matches func(finding.Occurrence) bool) findings {
	return group.Filter(all, func(f *finding.Finding) bool { return slices.ContainsFunc(f.Occurrences, matches) })
}

// listed leaves out the findings that check only counts: the suppressed, and the lesser that are no errors.
func (all findings) listed() findings {
	return group.Filter(all, func(f *finding.Finding) bool { return f.Reason == "" && (!f.Quiet || f.Severity == finding.Error) })
}

// unlistedText counts what listed leaves out. It is empty if that is nothing.
func (all findings) unlistedText() string {
	suppressed := len(group.Filter(all, func(f *finding.Finding) bool { return f.Reason != "" }))
	lesser := len(all) - len(all.listed()) - suppressed
	return words(
		phrase.If(lesser > 0, "Not listed: "+phrase.Count(lesser, "lesser finding")+". See olmsim check --verbose."),
		phrase.If(suppressed > 0, "Suppressed: "+phrase.Count(suppressed, "finding")+"."),
	)
}

// inPackage leaves out the findings about the bundles of another catalog's package of the same name.
func (all findings) inPackage(pkg *catalog.Package) findings {
	return all.at(func(o finding.Occurrence) bool {
		if o.Bundle == nil {
			return true
		}
		own := pkg.Bundle(o.Bundle.Name)
		return own == nil || own.Position == o.Bundle.Position
	})
}

// isAboutNode reports whether an occurrence is about a bundle as it is in a channel.
func isAboutNode(o finding.Occurrence, c *graph.Channel) bool {
	inChannel := o.Channel == "" || o.Channel == c.Source.Name
	return inChannel && o.Bundle != nil && c.Node(o.Bundle.Name) != nil
}

// ofChannel returns the findings about a channel or its bundles.
func (all findings) ofChannel(c *graph.Channel) findings {
	return all.at(func(o finding.Occurrence) bool { return o.Channel == c.Source.Name || isAboutNode(o, c) })
}

// byBundle returns the findings about each bundle of a channel, by the bundle's name.
func (all findings) byBundle(c *graph.Channel) map[string]findings {
	found := map[string]findings{}
	for _, f := range all {
		for _, o := range f.Occurrences {
			if isAboutNode(o, c) && !slices.Contains(found[o.Bundle.Name], f) {
				found[o.Bundle.Name] = append(found[o.Bundle.Name], f)
			}
		}
	}
	return found
}

// troubles names the rule of each finding.
func (all findings) troubles() []trouble {
	return group.Distinct(group.Map(all, func(f *finding.Finding) trouble { return trouble{f.Severity, f.Rule} }))
}
