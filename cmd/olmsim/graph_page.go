package main

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/graph"
)

// defaultMinors is how many of the newest Kubernetes minors a page has if no version is given.
const defaultMinors = 10

// writePage writes the HTML of graph and of matrix, which differ only in what they open with.
func (f *graphFlags) writePage(c *console, args []string, matrixFirst bool) error {
	f.forPage = true
	q, profiles, err := f.versions(c, args)
	if err != nil {
		return err
	}
	if profiles[0].Cluster("").Minor() == "" && !slices.ContainsFunc(args, source.HasPlaceholder) {
		newest := cluster.Newest(&catalog.Bundle{}).KubeMinor()
		if profiles, err = profiles[0].Range(fmt.Sprintf("1.%d..1.%d", newest-defaultMinors+1, newest), ""); err != nil {
			return err
		}
	}
	columns, loaded, err := f.columns(q, profiles)
	if err != nil {
		return err
	}
	matrix, err := graph.BuildMatrix(c.ctx, columns, f.options)
	if err != nil {
		return err
	}
	findings, err := f.pageFindings(c, columns, loaded)
	if err != nil {
		return err
	}

	page := report.NewWeb(matrix, matrixFirst)
	options, matched := f.options, false
	options.AllExits, options.OnlyFollowedRanges = true, true
	for i, column := range columns {
		options.Cluster = column.Cluster
		g, err := f.build(c, loaded[i], options)
		if err != nil {
			return err
		}
		page.Add(g, findingsInGraph(g, findings[i]))
		matched = matched || g.Matched
	}
	if !matched {
		return nothingSelected(slices.Concat(columns[0].Catalogs, columns[len(columns)-1].Catalogs), f.options)
	}
	page.Write(&c.result)
	return nil
}

// pageFindings runs check, and returns for each column the findings that it would list, with
// only their occurrences on that column's cluster.
func (f *graphFlags) pageFindings(c *console, columns []graph.Column, loaded []source.Loaded) ([][]finding.Finding, error) {
	in, err := configuredCheck()
	if err != nil {
		return nil, err
	}
	in.V1 = f.options.V1
	if f.options.Package != "" {
		in.Packages = []string{f.options.Package}
	}
	targetOf := make([]int, len(columns))
	for i, column := range columns {
		if i == 0 || !slices.Equal(loaded[i].Catalogs, loaded[i-1].Catalogs) || !slices.Equal(loaded[i].Base, loaded[i-1].Base) {
			in.Targets = append(in.Targets, check.Target{Catalogs: loaded[i].Catalogs, Base: loaded[i].Base})
		}
		targetOf[i] = len(in.Targets) - 1
		if target := &in.Targets[targetOf[i]]; column.Cluster != nil {
			target.Clusters = append(target.Clusters, column.Cluster)
		}
	}
	r, err := check.Run(c.ctx, in)
	if err != nil {
		return nil, err
	}

	byColumn := make([][]finding.Finding, len(columns))
	for i, column := range columns {
		holds := func(o finding.Occurrence) bool {
			onAnother := o.Cluster != column.Cluster && slices.Contains(in.Targets[o.Target].Clusters, o.Cluster)
			return o.Target == targetOf[i] && !onAnother
		}
		for _, found := range r.Findings {
			found.Occurrences = group.Filter(found.Occurrences, holds)
			listed := !found.Quiet || found.Severity == finding.Error
			if listed && len(found.Occurrences) > 0 {
				byColumn[i] = append(byColumn[i], found)
			}
		}
	}
	return byColumn, nil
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

// configuredCheck has the rules, severities and suppressions that check would use in the current directory.
func configuredCheck() (check.Input, error) {
	config := &check.Config{}
	text, err := document.ReadSmallFile(defaultConfig)
	if err == nil {
		config, err = check.ParseConfig(defaultConfig, text)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return check.Input{}, err
	}
	rules, err := check.Select(nil, config.Enable, config.Skip)
	return check.Input{Rules: rules, Severities: config.Severities, Suppressions: config.Suppress}, err
}
