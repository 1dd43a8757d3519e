package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/wording"
	"github.com/olmsim/olmsim/scenarios"
)

func resolveCommand(c *console) *cobra.Command {
	var flags requestFlags
	var strict bool
	cmd := &cobra.Command{
		Use:   "resolve [NAME=]CATALOG...",
		Short: "Show the next step that OLM takes, or why there is none",
		Example: `  olmsim resolve catalog --subscribe app/stable --kube 1.30
  olmsim resolve catalog --subscribe app --installed app.v1.0.0 --openshift 4.16
  olmsim resolve catalog --profile cluster.yaml -o json`,
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 if stock OLM would do something else, or pick a bundle that cannot run")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "scenario")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		in, err := flags.question(c, args)
		if err != nil {
			return err
		}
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
		for _, r := range results {
			if !r.Satisfiable || slices.ContainsFunc(r.Problems, wording.Problem.IsError) || strict && r.Risky {
				return errBadAnswer
			}
		}
		return nil
	}
	return cmd
}
