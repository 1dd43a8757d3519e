package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver/graph"
)

func matrixCommand(c *console) *cobra.Command {
	var f graphFlags
	var lifecycle lifecycleFlag
	cmd := &cobra.Command{
		Use:   "matrix [NAME=]CATALOG... --kube FIRST..LAST | --openshift FIRST..LAST",
		Short: "Show the head that each channel has on each cluster version",
		Long: `Show the head that each channel has on each cluster version.
In a CATALOG, {version} stands for each minor. At the root of a repository, the versions default
to those that it has catalogs for.`,
		Example: `  olmsim matrix catalog --kube 1.25..1.34
  olmsim matrix 'catalogs/v{version}' --openshift 4.16..4.18 -o csv`,
	}
	f.register(cmd)
	lifecycle.register(cmd)
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "csv", "markdown", "html")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		support, err := lifecycle.read()
		if err != nil {
			return err
		}
		if format.value == "html" && support != nil {
			return errors.New("-o html does not show --lifecycle: the other formats do")
		} else if format.value == "html" {
			return f.writePage(c, args, true)
		}
		q, profiles, err := f.versions(c, args)
		if err != nil {
			return err
		}
		if profiles[0].Cluster("").Minor() == "" {
			return errors.New("give the cluster versions, as --kube 1.25..1.34 or --openshift 4.12..4.22")
		}
		columns, _, err := f.columns(q, profiles)
		if err != nil {
			return err
		}
		var catalogs []*catalog.Catalog
		for i := range columns {
			columns[i].Support = support
			catalogs = append(catalogs, columns[i].Catalogs...)
		}
		warnOfUnusedLifecycles(c, support, catalogs)
		m, err := graph.BuildMatrix(c.ctx, columns, f.options)
		if err != nil {
			return err
		}
		if len(m.Rows) == 0 {
			return nothingSelected(slices.Concat(columns[0].Catalogs, columns[len(columns)-1].Catalogs), f.options)
		}
		switch format.value {
		case "json":
			report.MatrixJSON(&c.result, m)
		case "csv":
			report.MatrixCSV(&c.result, m)
		case "markdown":
			report.MatrixMarkdown(&c.result, m)
		default:
			report.MatrixText(c.page(), m)
		}
		return nil
	}
	return cmd
}
