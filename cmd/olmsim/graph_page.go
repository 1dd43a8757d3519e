package main

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/sources"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/graph"
)

// defaultMinors is how many of the newest Kubernetes minors a page has if no version is given.
const defaultMinors = 10

// writePage writes the HTML of graph and of matrix, which differ only in what they open with.
func (f *graphFlags) writePage(c *console, args []string, matrixFirst bool) error {
	q, profiles, err := f.versions(c, args)
	if err != nil {
		return err
	}
	if profiles[0].Cluster("").Minor() == "" && !slices.ContainsFunc(args, sources.HasPlaceholder) {
		newest := cluster.Newest(&catalog.Bundle{}).KubeMinor()
		if profiles, err = profiles[0].Range(fmt.Sprintf("1.%d..1.%d", newest-defaultMinors+1, newest), ""); err != nil {
			return err
		}
	}
	columns, err := f.columns(q, profiles)
	if err != nil {
		return err
	}
	matrix, err := graph.BuildMatrixContext(c.ctx, columns, f.options)
	if err != nil {
		return err
	}
	page := report.NewWeb(matrix, matrixFirst)
	options, matched := f.options, false
	for _, column := range columns {
		options.Cluster, options.AllExits = column.Cluster, true
		g, err := graph.BuildContext(c.ctx, column.Catalogs, options)
		if err != nil {
			return err
		}
		page.Add(g)
		matched = matched || slices.ContainsFunc(g.Packages, func(p *graph.Package) bool { return len(p.Channels) > 0 })
	}
	if !matched {
		return nothingSelected(slices.Concat(columns[0].Catalogs, columns[len(columns)-1].Catalogs), f.options)
	}
	page.Write(&c.result)
	return nil
}
