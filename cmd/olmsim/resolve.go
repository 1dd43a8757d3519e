package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/scenarios"
)

func resolveCommand(c *console) *cobra.Command {
	var a inputs.RequestArgs
	var strict bool
	cmd := &cobra.Command{
		Use:   "resolve [NAME=]CATALOG...",
		Short: "Show the next step that OLM takes, or why there is none",
		Example: `  olmsim resolve catalog --subscribe app/stable --kube 1.30
  olmsim resolve catalog --subscribe app --installed app.v1.0.0 --openshift 4.16
  olmsim resolve catalog --profile cluster.yaml -o json`,
	}
	r := c.requestReader(cmd, &a)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 if stock OLM would do something else or pick a bundle that cannot run, or no server would load a catalog")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "scenario")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		in, err := r.Request(args, a)
		if err != nil {
			return err
		}
		c.startClock()
		resolution, err := resolver.Resolve(c.ctx, in)
		if err != nil {
			return err
		}
		c.notes(resolution.Notes)
		results := resolution.Namespaces
		switch format.value {
		case "json":
			report.ResolveJSON(&c.result, results)
		case "scenario":
			text, err := scenarios.RecordResolve(c.ctx, in)
			if err != nil {
				return err
			}
			c.result.Write(text)
		default:
			report.ResolveText(c.page(), results)
		}
		for _, result := range results {
			if !result.Satisfiable || slices.ContainsFunc(result.Problems, wording.Problem.IsError) || strict && result.Risky {
				return errBadAnswer
			}
		}
		return nil
	}
	return cmd
}
