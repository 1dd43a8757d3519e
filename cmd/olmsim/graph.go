package main

import (
	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver/inputs"
)

func graphCommand(c *console) *cobra.Command {
	var a inputs.GraphArgs
	cmd := &cobra.Command{
		Use:   "graph [[NAME=]CATALOG...]",
		Short: "Show which bundles a cluster can run, and where each version goes next",
		Example: `  olmsim graph catalog --kube 1.30
  olmsim graph catalog --from app.v2.0.0 --openshift 4.16 -o svg
  olmsim graph catalog --base origin/main -o mermaid
  olmsim graph catalog --openshift 4.14..4.20 -o html`,
	}
	r := c.graphReader(cmd, &a)
	edges := cmd.Flags().Bool("edges", false, "in text and SVG, give every entry a row of its own with the edges that it declares")
	cmd.Flags().StringVar(&a.Base, "base", "", "show only what differs from this `PATH`, image or git ref")
	cmd.Flags().StringVar(&a.From, "from", "", "show the route from this `BUNDLE`, and only what lies ahead of it")
	cmd.Flags().StringArrayVar(&a.Installed, "installed", nil, "mark this `BUNDLE` as installed, as those of the profile are")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "dot", "mermaid", "svg", "html")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if format.value == "html" {
			return writePage(c, r, args, a, false)
		}
		a.OnlyFollowedRanges = format.value != "json"
		a.OnlyChangedEdges = format.value == "text" || format.value == "svg"
		a.OnlyChannelChanges = format.value != "json" && format.value != "svg"
		in, err := r.Graph(args, a)
		if err != nil {
			return err
		}
		c.startClock()
		g, err := in.Graph(c.ctx, 0)
		if err != nil {
			return err
		}
		if !g.Matched {
			return in.NothingSelected()
		}
		switch {
		case format.value == "json":
			report.GraphJSON(&c.result, g)
		case format.value == "dot":
			report.GraphDOT(&c.result, g)
		case format.value == "mermaid":
			if warning := report.GraphMermaid(&c.result, g); warning != "" {
				c.Warn(warning)
			}
		case format.value == "svg":
			report.GraphSVG(&c.result, g, *edges)
		case g.Compared:
			report.ChangesText(c.page(), g)
		default:
			report.GraphText(c.page(), g, *edges)
		}
		return nil
	}
	return cmd
}
