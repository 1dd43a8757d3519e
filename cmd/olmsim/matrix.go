package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver/graph"
	"github.com/olmsim/olmsim/resolver/inputs"
)

func matrixCommand(c *console) *cobra.Command {
	var a inputs.GraphArgs
	cmd := &cobra.Command{
		Use:   "matrix [NAME=]CATALOG... --kube FIRST..LAST | --openshift FIRST..LAST",
		Short: "Show the head that each channel has on each cluster version",
		Long: `Show the head that each channel has on each cluster version.
In a CATALOG, {version} stands for each minor. At the root of a repository, the versions default
to those that it has catalogs for.`,
		Example: `  olmsim matrix catalog --kube 1.25..1.34
  olmsim matrix 'catalogs/v{version}' --openshift 4.16..4.18 -o csv`,
	}
	r := c.graphReader(cmd, &a)
	addLifecycleFlag(cmd, &a.Lifecycles)
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "csv", "markdown", "html")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if format.value == "html" && len(a.Lifecycles) > 0 {
			return errors.New("-o html does not show --lifecycle: the other formats do")
		} else if format.value == "html" {
			return writePage(c, r, args, a, true)
		}
		in, err := r.Matrix(args, a)
		if err != nil {
			return err
		}
		c.startClock()
		m, err := graph.BuildMatrix(c.ctx, in.Columns, in.Options)
		if err != nil {
			return err
		}
		if len(m.Rows) == 0 {
			return in.NothingSelected()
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
