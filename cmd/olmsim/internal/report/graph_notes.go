package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

// channelNotes writes what follows from a channel's rows.
func (p *Page) channelNotes(g *graph.Graph, pkg *graph.Package, c *graph.Channel) {
	if message := pkg.Source.Deprecation; message != "" {
		p.text(yellow, "The package is deprecated: "+phrase.OneLine(message))
	}
	if message := c.Source.Deprecation; message != "" {
		p.text(yellow, "The channel is deprecated: "+phrase.OneLine(message))
	}
	if c.Head.To == nil {
		p.text(red, "A fresh subscription gets nothing from this channel.")
	}
	for _, note := range stockNotes(c) {
		p.text(yellow, note)
	}
	if g.V1 && c.V0Head.To != c.Head.To {
		p.text(plain, fmt.Sprintf("Under OLM v0 a fresh subscription gets %s.", cmp.Or(version(c.V0Head.To), "nothing")))
	}
	p.exits(c)
}

// stockNotes tells where stock OLM takes someone from what runs to what does not, or fails to follow us.
func stockNotes(c *graph.Channel) []string {
	var notes []string
	switch pick := c.StockHead.Pick; {
	case pick.Fate() != "":
		notes = append(notes, fmt.Sprintf("Stock OLM would give a fresh subscription %s, which %s.", version(c.StockHead.To), pick.Fate()))
	case c.StockHead.To != c.Head.To:
		notes = append(notes, fmt.Sprintf("Stock OLM would give a fresh subscription %s%s.", cmp.Or(version(c.StockHead.To), "nothing"), otherwise(c.StockHead)))
	}

	var targets []graph.Move
	sources := map[*graph.Node][]string{}
	for _, n := range slices.Backward(c.Nodes) {
		move := n.StockNext
		if len(n.Reasons) > 0 || move.To == n.Next.To && move.Pick.Fate() == "" {
			continue
		}
		if sources[move.To] == nil {
			targets = append(targets, move)
		}
		sources[move.To] = append(sources[move.To], version(n))
	}
	const most = 3
	harm := ""
	for _, move := range targets[:min(len(targets), most)] {
		from := phrase.And(phrase.Few(sources[move.To], 4))
		switch fate := move.Pick.Fate(); {
		case fate != "":
			notes = append(notes, fmt.Sprintf("Stock OLM would move %s to %s, which %s.", from, version(move.To), fate))
			harm = cmp.Or(harm, move.Pick.Harm())
		case move.To == nil:
			notes = append(notes, fmt.Sprintf("Stock OLM would not move %s%s.", from, otherwise(move)))
		default:
			notes = append(notes, fmt.Sprintf("Stock OLM would move %s to %s%s.", from, version(move.To), otherwise(move)))
		}
	}
	if len(targets) > most {
		notes = append(notes, fmt.Sprintf("It differs on %s: see stockNext in the JSON.", phrase.Count(len(targets)-most, "more move")))
	}
	if harm != "" {
		notes = append(notes, strings.ToUpper(harm[:1])+harm[1:]+".")
	}
	return notes
}

// otherwise gives the cause of a stock move that differs from ours although its own bundle fits.
func otherwise(m graph.Move) string {
	switch {
	case m.To != nil && len(m.To.Reasons) > 0:
		return ", which " + m.To.Reasons[0].Message
	case m.To == nil:
		return ": it finds no solution"
	}
	return ": it does not count APIs that the cluster serves"
}

func (p *Page) exits(c *graph.Channel) {
	head := version(c.Head.To)
	if c.DeadEnd {
		p.text(yellow, fmt.Sprintf("Dead end: no other channel has an edge out of %s, so changing channel does nothing.", head))
	}
	var exits []string
	for _, e := range c.Exits {
		text := fmt.Sprintf("%s (→ %s)", e.Channel, e.To.Bundle.VersionString())
		if !e.Open {
			text = fmt.Sprintf("%s (✗ %s)", e.Channel, e.To.Bundle.VersionString())
		}
		exits = append(exits, text)
	}
	if len(exits) > 0 {
		p.text(plain, fmt.Sprintf("Channels with an edge out of %s: %s.", head, strings.Join(exits, ", ")))
	}
}
