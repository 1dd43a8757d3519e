package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver"
)

func readinessCommand(c *console) *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "v1-readiness [NAME=]CATALOG... --profile FILE",
		Short: "Say which of a cluster's operators can move to OLM v1, and from which version",
		Long: `Say for each operator of a profile whether it can move from OLM v0 to OLM v1, why not, and from
which version of OpenShift it can. With no CATALOG, the profile's catalog images are read.`,
		Example: `  olmsim v1-readiness redhat-operators=catalog --profile cluster.yaml
  olmsim v1-readiness catalog --profile cluster.yaml --openshift 4.21 -o json`,
	}
	r := c.reader(cmd)
	addCatalogFlags(cmd, &r.Catalogs)
	addClusterFlags(cmd, &r.Clusters)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 unless every operator is known to be able to move now")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		profile, err := r.Profile()
		if err != nil {
			return err
		}
		if len(profile.Subscriptions)+len(profile.Installed)+len(profile.Extensions) == 0 {
			return errors.New("no operators to answer for: give --profile with a file that olmsim profile has written")
		}
		loaded, err := r.Load(args, profile.Packages(), profile)
		if err != nil {
			return err
		}
		operators, err := resolver.Readiness(c.ctx, resolver.Input{Catalogs: loaded[0].Catalogs, Profile: profile})
		if err != nil {
			return err
		}
		if format.value == "json" {
			report.ReadinessJSON(&c.result, profile.Cluster(""), operators)
		} else {
			report.ReadinessText(c.page(), profile.Cluster(""), operators)
		}
		stays := func(o resolver.OperatorReadiness) bool {
			return o.Verdict == resolver.CannotMove || o.Verdict == resolver.MayMove
		}
		if strict && slices.ContainsFunc(operators, stays) {
			return errBadAnswer
		}
		return nil
	}
	return cmd
}
