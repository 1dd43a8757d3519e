package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver/inputs"
	"github.com/olmsim/olmsim/resolver/mirror"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/scenarios"
)

type planFlags struct {
	inputs.PlanArgs
	reader *inputs.Reader
	strict bool
}

func planCommand(c *console) *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan [NAME=]CATALOG...",
		Short: "Show every step until the operators settle, or until the cluster reaches a version",
		Long: `Show every step until the operators settle or, with --to, until the cluster reaches a version.
In a CATALOG, {version} stands for each minor on the way. If --profile is repeated, or names a
directory, there is a row for each cluster.`,
		Example: `  olmsim plan catalog --subscribe app --installed app.v1.0.0 --kube 1.30
  olmsim plan 'redhat-operators=catalogs/v{version}' --profile cluster.yaml --to 4.18 -o markdown
  olmsim plan 'redhat-operators=catalogs/v{version}' --profile clusters/ --to 4.18`,
	}
	f.reader = c.requestReader(cmd, &f.RequestArgs)
	addLifecycleFlag(cmd, &f.Lifecycles)
	cmd.Flags().StringArrayVar(&f.Holds, "hold", nil, "an operator that must stay on its release, as `[NAMESPACE/]PKG`")
	cmd.Flags().StringArrayVar(&f.Channels, "channel", nil, "the channel that an operator must end on, as `[NAMESPACE/]PKG=CHANNEL`")
	cmd.Flags().StringVar(&f.To, "to", "", "the `VERSION` that the cluster must reach")
	cmd.Flags().StringArrayVar(&f.Switches, "catalog-switch", nil, "whether the cluster moves a catalog to its next version, as `NAME=auto|manual`")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "exit 1 if the plan leaves any problem, even a warning, or no server would load a catalog")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "markdown", "script", "images", "imageset", "scenario")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		several := f.reader.Clusters.Several()
		if several && (format.value == "script" || format.value == "scenario") {
			return fmt.Errorf("-o %s is for one cluster: give --profile one file", format.value)
		}
		f.AsGiven = format.value == "scenario"
		if f.AsGiven && len(f.Holds)+len(f.Channels)+len(f.Lifecycles) > 0 {
			return errors.New("a scenario cannot hold --hold, --channel or --lifecycle: leave those out, or choose another format")
		}
		f.reader.Catalogs.Unmirrored = format.value == "imageset"
		clusters, err := f.reader.EachCluster()
		if err != nil {
			return err
		}
		questions, err := f.reader.Plans(args, f.PlanArgs, clusters)
		if err != nil {
			return err
		}
		c.startClock()
		plans, err := plan.MakeAll(c.ctx, questions)
		if err != nil {
			return err
		}
		if several {
			err = f.writeFleet(c, format.value, clusters, questions, plans)
		} else {
			err = f.writePlan(c, format.value, questions[0], plans[0])
		}
		if err == nil && slices.ContainsFunc(plans, f.isBad) {
			return errBadAnswer
		}
		return err
	}
	return cmd
}

func (f *planFlags) isBad(p *plan.Plan) bool {
	return !p.Feasible || p.LeavesError() || f.strict && p.LeavesProblem()
}

func (f *planFlags) writeFleet(c *console, format string, clusters []inputs.Cluster, questions []plan.Input, plans []*plan.Plan) error {
	var fleet []report.ClusterPlan
	for i, each := range clusters {
		fleet = append(fleet, report.ClusterPlan{Name: each.Name, Plan: plans[i]})
	}
	switch format {
	case "text":
		report.FleetText(c.page(), fleet)
	case "json":
		report.FleetJSON(&c.result, fleet)
	case "markdown":
		report.FleetMarkdown(&c.result, fleet)
	default:
		var mirrored []*mirror.Cluster
		for i, each := range clusters {
			mirrored = append(mirrored, f.reader.Mirrored(each.Name, questions[i], plans[i]))
		}
		return writeMirror(c, format, mirrored...)
	}
	return nil
}

func (f *planFlags) writePlan(c *console, format string, in plan.Input, p *plan.Plan) error {
	switch format {
	case "scenario":
		text, err := scenarios.RecordPlan(c.ctx, in, p)
		c.result.Write(text)
		return err
	case "text":
		report.PlanText(c.page(), p)
		return nil
	case "json":
		report.PlanJSON(&c.result, p)
		return nil
	case "script":
		report.PlanScript(&c.result, p)
		return nil
	case "markdown":
		report.PlanMarkdown(&c.result, p)
		return nil
	}
	return writeMirror(c, format, f.reader.Mirrored("", in, p))
}
