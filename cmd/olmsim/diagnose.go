package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/diagnose"
	"github.com/olmsim/olmsim/internal/loader"
	"github.com/olmsim/olmsim/resolver/cluster"
)

type diagnoseFlags struct {
	source   profileFlags
	catalogs catalogFlags
	with     []string
}

func diagnoseCommand(c *console) *cobra.Command {
	var f diagnoseFlags
	cmd := &cobra.Command{
		Use:   "diagnose [DUMP...]",
		Short: "Say what is wrong with a cluster's operators, and how to mend it",
		Long: `Say for each namespace what is wrong, the evidence, and the commands that mend it.
With no DUMP and no --profile, read the cluster of the current kubeconfig context; olmsim only reads.
A DUMP is what the command profile takes. With --with, also say what will go wrong next.`,
		Example: `  olmsim diagnose
  olmsim diagnose must-gather/ --with redhat-operators=catalog`,
	}
	f.source.register(cmd)
	f.catalogs.register(cmd)
	cmd.Flags().StringArrayVar(&f.with, "with", nil, "one of the cluster's catalogs, as `[NAME=]CATALOG`")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		profile, err := f.source.read(cmd, c, args)
		if err != nil {
			return err
		}
		if len(profile.Namespaces()) == 0 && !profile.Listed("Subscription", "") {
			return errors.New("nothing to diagnose: no Subscription or ClusterServiceVersion was read")
		}
		catalogs, err := f.load(c, profile)
		if err != nil {
			return err
		}
		found, err := diagnose.Cluster(c.ctx, profile, catalogs)
		if err != nil {
			return err
		}
		c.notes(found.Notes)
		if format.value == "json" {
			report.DiagnoseJSON(&c.result, found)
		} else {
			report.DiagnoseText(c.page(), found)
		}
		if found.HasErrors() {
			return errBadAnswer
		}
		return nil
	}
	return cmd
}

// load returns the catalogs of --with, or none.
func (f *diagnoseFlags) load(c *console, profile *cluster.Profile) ([]*catalog.Catalog, error) {
	if len(f.with) == 0 {
		return nil, nil
	}
	c.timeout = f.source.timeout
	q, err := f.catalogs.query(c, f.with, loader.Options{Manifests: true, Packages: profile.Packages()}, profile, false, "")
	if err != nil {
		return nil, err
	}
	loaded, err := q.load(profile)
	if err != nil {
		return nil, err
	}
	return loaded[0].Catalogs, nil
}
