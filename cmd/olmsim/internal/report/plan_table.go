package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/plan"
)

type markSymbol struct {
	mark            plan.Mark
	symbol, meaning string
}

var markSymbols = []markSymbol{
	{plan.Supported, "+", "supported by its maker"},
	{plan.WithinLimits, "✓", "declared to fit"},
	{plan.AboveMinimum, "~", "declares only a minimum"},
	{plan.NoLimits, "?", "nothing declared"},
	{plan.Unsupported, "†", "not supported by its maker"},
	{plan.PassedThrough, "↓", "passed through, above its limit"},
	{plan.Unfit, "✗", "blocked"},
}

// markLegend explains the marks that a plan's table has.
func markLegend(p *plan.Plan) string {
	var used []plan.Mark
	for _, op := range p.Operators {
		for _, stay := range op.Stays {
			used = append(used, stay.Marks...)
		}
	}
	shown := group.Filter(markSymbols, func(s markSymbol) bool { return slices.Contains(used, s.mark) })
	return strings.Join(group.Map(shown, func(s markSymbol) string { return s.symbol + " " + s.meaning }), "   ")
}

// operatorTable has some rows for each operator: under each cluster version, the releases that it runs there.
func operatorTable(p *plan.Plan) [][]string {
	stages := min(p.Furthest+2, len(p.Clusters))
	header := []string{"OPERATOR"}
	for _, c := range p.Clusters[:stages] {
		header = append(header, cmp.Or(c.Minor(), "RELEASE"))
	}
	table := [][]string{append(header, "ENDS")}
	for _, op := range p.Operators {
		var rows [][]string
		for stage, stay := range op.Stays {
			for i, cell := range stayCells(stay) {
				if i == len(rows) {
					rows = append(rows, make([]string, stages+2))
				}
				rows[i][stage+1] = cell
			}
		}
		rows[0][0], rows[len(rows)-1][stages+1] = within(p, op.Namespace, op.Package), ending(op)
		table = append(table, rows...)
	}
	return table
}

// stayCells folds the middle of a long run of releases. The steps have them all.
func stayCells(stay plan.Stay) []string {
	const tallest = 5
	var cells []string
	for i, b := range stay.Bundles {
		symbol := markSymbols[slices.IndexFunc(markSymbols, func(s markSymbol) bool { return s.mark == stay.Marks[i] })].symbol
		cells = append(cells, symbol+" "+b.VersionString())
	}
	if len(cells) == 0 {
		return []string{"-"}
	}
	return phrase.Ends(cells, tallest)
}

func ending(op *plan.Operator) string {
	newer := ""
	if n := len(op.NewerChannels); n > 0 {
		newer = fmt.Sprintf("; %s %s newer", phrase.And(phrase.Few(op.NewerChannels, 4)), phrase.Agree(n, "is", "are"))
	}
	switch {
	case op.Stop == "":
		return "at the head" + phrase.If(op.Channel != "", " of "+op.Channel) + newer
	case op.Head == nil || op.Bundle == nil || op.Head.Name == op.Bundle.Name || op.Next == op.Head || op.PastHead:
		return op.Stop + newer
	}
	return fmt.Sprintf("short of %s: %s%s", op.Head.VersionString(), op.Stop, newer)
}
