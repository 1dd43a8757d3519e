package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// A note is a paragraph about a channel.
type note struct {
	style style
	text  string
}

func (p *Page) notes(notes []note) {
	for _, n := range notes {
		p.text(n.style, n.text)
	}
}

func styled(s style, texts []string) []note {
	return group.Map(texts, func(text string) note { return note{s, text} })
}

func faultTexts(pkg *graph.Package) []string {
	return phrase.Few(group.Map(pkg.Source.Faults, catalog.Fault.Error), 10)
}

func brokenHeadline(g *graph.Graph, pkg *graph.Package) string {
	return packageTitle(g, pkg) + " is broken, and OLM would not get to see it:"
}

func brokenNotes(g *graph.Graph, pkg *graph.Package) []note {
	return append([]note{{red, brokenHeadline(g, pkg)}}, styled(plain, faultTexts(pkg))...)
}

func deprecationNote(what, message string) []note {
	if message == "" {
		return nil
	}
	return []note{{yellow, fmt.Sprintf("The %s is deprecated: %s", what, phrase.OneLine(message))}}
}

// channelNotes tells what follows from a channel's rows.
func channelNotes(g *graph.Graph, pkg *graph.Package, c *graph.Channel) []note {
	if c.Change != nil && c.Change.Gone {
		return nil
	}
	return slices.Concat(deprecationNote("package", pkg.Source.Deprecation), verdictNotes(g, c), exitNotes(c))
}

// verdictNotes tells what happens to those who stay in a channel.
func verdictNotes(g *graph.Graph, c *graph.Channel) []note {
	if c.Change != nil && c.Change.Gone {
		return nil
	}
	notes := deprecationNote("channel", c.Source.Deprecation)
	if c.Head.To == nil {
		notes = append(notes, note{red, "A fresh " + g.OLM.Words().Asker + " gets nothing from this channel."})
	}
	notes = append(notes, styled(yellow, stockNotes(c, g.OLM))...)
	if g.OLM != olm.V0 && c.V0Head.To != c.Head.To {
		notes = append(notes, note{plain, fmt.Sprintf("Under OLM v0 a fresh subscription gets %s.", versionOrNothing(c.V0Head))})
	}
	return notes
}

func versionOrNothing(m graph.Move) string { return cmp.Or(version(m.To), "nothing") }

// stockNotes tells where stock OLM takes someone from what runs to what does not, or fails to follow us.
func stockNotes(c *graph.Channel, generation olm.Generation) []string {
	var notes []string
	if outcome := stockOutcome(c.StockHead, c.Head, generation); outcome != "" {
		notes = append(notes, fmt.Sprintf("Stock OLM would give a fresh %s %s%s.", generation.Words().Asker, versionOrNothing(c.StockHead), outcome))
	}
	differing := group.Filter(c.Nodes, func(n *graph.Node) bool {
		return len(n.Reasons) == 0 && stockOutcome(n.StockNext, n.Next, generation) != ""
	})
	slices.Reverse(differing)
	byTarget := group.By(differing, func(n *graph.Node) *graph.Node { return n.StockNext.To })
	versions := func(nodes []*graph.Node) string { return phrase.And(phrase.Few(group.Map(nodes, version), 4)) }

	const most = 3
	harm := ""
	for _, alike := range byTarget[:min(len(byTarget), most)] {
		notes = append(notes, stockMoveText(alike[0], versions(alike), generation))
		harm = cmp.Or(harm, wording.Harm(lifecycle.HarmOf(alike[0].StockNext.Unfit)))
	}
	if len(byTarget) > most {
		notes = append(notes, fmt.Sprintf("It also goes another way from %s.", versions(slices.Concat(byTarget[most:]...))))
	}
	if harm != "" {
		notes = append(notes, phrase.Capital(harm)+".")
	}
	return notes
}

// stockMoveText tells what stock OLM does with a node, for which subject stands. It is empty if nothing is amiss.
func stockMoveText(n *graph.Node, subject string, generation olm.Generation) string {
	switch outcome := stockOutcome(n.StockNext, n.Next, generation); {
	case outcome == "":
		return ""
	case n.StockNext.To == nil:
		return fmt.Sprintf("Stock OLM would not move %s%s.", subject, outcome)
	default:
		return fmt.Sprintf("Stock OLM would move %s to %s%s.", subject, version(n.StockNext.To), outcome)
	}
}

// stockOutcome is the clause that says what is amiss with a stock move, or "" if nothing is.
func stockOutcome(stock, ours graph.Move, generation olm.Generation) string {
	if unfit := stock.Unfit; len(unfit) > 0 && stock.To != nil {
		if own := (solve.Step{Picks: unfit}).Pick(stock.To.Entry.Bundle.Package); own != nil && fate(*own) != "" {
			return ", which " + fate(*own)
		}
		return fmt.Sprintf(" with %s, which %s", unfit[0].Bundle.Name, fate(unfit[0]))
	}
	switch {
	case stock.To == ours.To:
		return ""
	case stock.To != nil && len(stock.To.Reasons) > 0:
		return ", which " + stock.To.Reasons[0].Message
	case generation.RefusesAfterChoosing():
		return ": it refuses its own first choice, and tries no other"
	}
	return ": it does not count APIs that the cluster serves"
}

// fate says what becomes of an unfit bundle that OLM installs: "stays Pending".
func fate(p solve.Pick) string { return wording.Fate(lifecycle.FateOf(p)) }
