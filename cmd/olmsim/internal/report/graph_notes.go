package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/graph"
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

func brokenNotes(g *graph.Graph, pkg *graph.Package) []note {
	faults := phrase.Few(group.Map(pkg.Source.Faults, catalog.Fault.Error), 10)
	return append([]note{{red, packageTitle(g, pkg) + " is broken, and OLM would not get to see it:"}}, group.Map(faults, func(text string) note { return note{plain, text} })...)
}

// channelNotes tells what follows from a channel's rows.
func channelNotes(g *graph.Graph, pkg *graph.Package, c *graph.Channel) []note {
	if c.Change != nil && c.Change.Gone {
		return nil
	}
	var notes []note
	if message := pkg.Source.Deprecation; message != "" {
		notes = append(notes, note{yellow, "The package is deprecated: " + phrase.OneLine(message)})
	}
	if message := c.Source.Deprecation; message != "" {
		notes = append(notes, note{yellow, "The channel is deprecated: " + phrase.OneLine(message)})
	}
	if c.Head.To == nil {
		notes = append(notes, note{red, "A fresh subscription gets nothing from this channel."})
	}
	for _, text := range stockNotes(c, g.V1) {
		notes = append(notes, note{yellow, text})
	}
	if g.V1 && c.V0Head.To != c.Head.To {
		notes = append(notes, note{plain, fmt.Sprintf("Under OLM v0 a fresh subscription gets %s.", cmp.Or(version(c.V0Head.To), "nothing"))})
	}
	return append(notes, exitNotes(c)...)
}

// stockNotes tells where stock OLM takes someone from what runs to what does not, or fails to follow us.
func stockNotes(c *graph.Channel, v1 bool) []string {
	var notes []string
	if outcome := stockOutcome(c.StockHead, c.Head, v1); outcome != "" {
		notes = append(notes, fmt.Sprintf("Stock OLM would give a fresh subscription %s%s.", cmp.Or(version(c.StockHead.To), "nothing"), outcome))
	}
	var moved []*graph.Node // the first to each target
	sources := map[*graph.Node][]string{}
	for _, n := range slices.Backward(c.Nodes) {
		if to := n.StockNext.To; len(n.Reasons) == 0 && stockOutcome(n.StockNext, n.Next, v1) != "" {
			if sources[to] == nil {
				moved = append(moved, n)
			}
			sources[to] = append(sources[to], version(n))
		}
	}
	const most = 3
	harm := ""
	for _, n := range moved[:min(len(moved), most)] {
		move := n.StockNext
		action := "not move " + phrase.And(phrase.Few(sources[move.To], 4))
		if move.To != nil {
			action = strings.TrimPrefix(action, "not ") + " to " + version(move.To)
		}
		notes, harm = append(notes, fmt.Sprintf("Stock OLM would %s%s.", action, stockOutcome(move, n.Next, v1))), cmp.Or(harm, resolver.Step{Picks: move.Unfit}.Harm())
	}
	if len(moved) > most {
		notes = append(notes, fmt.Sprintf("It differs on %s: see stockNext in the JSON.", phrase.Count(len(moved)-most, "more move")))
	}
	if harm != "" {
		notes = append(notes, strings.ToUpper(harm[:1])+harm[1:]+".")
	}
	return notes
}

// stockOutcome is the clause that says what is amiss with a stock move, or "" if nothing is.
func stockOutcome(stock, ours graph.Move, v1 bool) string {
	if unfit := stock.Unfit; len(unfit) > 0 && stock.To != nil {
		if own := (resolver.Step{Picks: unfit}).Pick(stock.To.Entry.Bundle.Package); own != nil && own.Fate() != "" {
			return ", which " + own.Fate()
		}
		return fmt.Sprintf(" with %s, which %s", unfit[0].Bundle.Name, unfit[0].Fate())
	}
	switch {
	case stock.To == ours.To:
		return ""
	case stock.To != nil && len(stock.To.Reasons) > 0:
		return ", which " + stock.To.Reasons[0].Message
	case v1:
		return ": it refuses its own first choice, and tries no other"
	}
	return ": it does not count APIs that the cluster serves"
}

func exitNotes(c *graph.Channel) []note {
	head := version(c.Head.To)
	if c.DeadEnd {
		return []note{{yellow, fmt.Sprintf("Dead end: no other channel has an edge out of %s, so changing channel does nothing.", head)}}
	}
	var exits []string
	for _, e := range c.Exits {
		text := fmt.Sprintf("%s (→%s)", e.Channel, e.To.Bundle.VersionString())
		if !e.Open {
			text = fmt.Sprintf("%s (✗%s)", e.Channel, e.To.Bundle.VersionString())
		}
		exits = append(exits, text)
	}
	if len(exits) == 0 {
		return nil
	}
	return []note{{plain, fmt.Sprintf("Channels with an edge out of %s: %s.", head, strings.Join(exits, ", "))}}
}
