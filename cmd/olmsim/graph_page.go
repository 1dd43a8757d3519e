package main

import (
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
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
	in.Options.AllExits, in.Options.OnlyFollowedRanges, in.Options.OnlyChangedEdges = true, true, true
	for i, column := range in.Columns {
		g, err := in.Graph(c.ctx, i)
		if err != nil {
			return err
		}
		page.Add(g, found.On(checked.Targets, column.Cluster))
		matched = matched || g.Matched
	}
	if !matched {
		return in.NothingSelected()
	}
	page.Write(&c.result, in.Paths, group.Distinct(c.unread))
	return nil
}
