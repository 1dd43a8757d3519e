package main

import (
	"slices"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/graph"
	"github.com/olmsim/olmsim/resolver/inputs"
)

// writePage writes the HTML of graph and of matrix, which differ only in what they open with.
func writePage(c *console, r *inputs.Reader, args []string, a inputs.GraphArgs, matrixFirst bool) error {
	in, checked, err := r.Page(args, a)
	if err != nil {
		return err
	}
	c.startClock()
	matrix, err := graph.BuildMatrix(c.ctx, in.Columns, in.Options)
	if err != nil {
		return err
	}
	found, err := check.Run(c.ctx, checked)
	if err != nil {
		return err
	}

	page, matched := report.NewWeb(matrix, matrixFirst), false
	in.Options.AllExits, in.Options.OnlyFollowedRanges = true, true
	for i, column := range in.Columns {
		g, err := in.Graph(c.ctx, i)
		if err != nil {
			return err
		}
		page.Add(g, findingsInGraph(g, found.ListedOn(checked.Targets, column.Cluster)))
		matched = matched || g.Matched
	}
	if !matched {
		return in.NothingSelected()
	}
	page.Write(&c.result)
	return nil
}

// findingsInGraph leaves out the findings about the packages that --channel or --from has left out.
func findingsInGraph(g *graph.Graph, findings []finding.Finding) []finding.Finding {
	if g.Channel == "" && g.From == "" {
		return findings
	}
	return group.Filter(findings, func(f finding.Finding) bool {
		return slices.ContainsFunc(g.Packages, func(p *graph.Package) bool { return p.Source.Name == f.Package })
	})
}
