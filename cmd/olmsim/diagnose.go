package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/inputs"
)

type diagnoseFlags struct {
	source profileFlags
	with   []string
	choice resolver.Choice
}

func diagnoseCommand(c *console) *cobra.Command {
	f := diagnoseFlags{source: profileFlags{keepResources: true}}
	cmd := &cobra.Command{
		Use:   "diagnose [DUMP...]",
		Short: "Say what is wrong with a cluster's operators, and how to mend it",
		Long: `Say for each namespace what is wrong, the evidence, and the commands that mend it.
With no DUMP and no --profile, read the cluster of the current kubeconfig context; olmsim only reads.
A DUMP is what the command profile takes. With --with, also say what will go wrong next.
If --profile is repeated, or names a directory, there is a row for each cluster.
-o script writes the first remedy of each error as a script that checks, saves what is at risk, and can be run again.`,
		Example: `  olmsim diagnose
  olmsim diagnose must-gather/ --with redhat-operators=catalog
  olmsim diagnose --profile cluster.yaml -o script > repair.sh`,
	}
	f.source.register(c, cmd)
	addCatalogFlags(cmd, &f.source.Catalogs)
	cmd.Flags().StringArrayVar(&f.with, "with", nil, "one of the cluster's catalogs, as `[NAME=]CATALOG`")
	cmd.Flags().StringVarP(&f.source.Namespace, "namespace", "n", "", "diagnose this `NAMESPACE` alone")
	cmd.Flags().StringVar(&f.choice.Problem, "problem", "", "with -o script, mend the problems with this `CODE` or object, warnings too")
	cmd.Flags().IntVar(&f.choice.Remedy, "remedy", 1, "with -o script, take the `N`th remedy of the one problem")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "script")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.validate(cmd, format.value); err != nil {
			return err
		}
		clusters, err := f.clusters(cmd, c, args)
		if err != nil {
			return err
		}
		several := f.source.Clusters.Several()
		packages := inputs.PackagesOf(clusters)
		var fleet []report.ClusterDiagnosis
		for _, each := range clusters {
			found, err := f.diagnose(c, each.Profile, packages)
			if err != nil {
				return each.Wrap(err)
			}
			fleet = append(fleet, report.ClusterDiagnosis{Name: each.Name, Diagnosis: found})
		}
		switch {
		case several && format.value == "json":
			report.DiagnosesJSON(&c.result, fleet)
		case several:
			report.DiagnosesText(c.page(), fleet)
		case format.value == "script":
			repairs, err := fleet[0].Repairs(f.choice)
			if err != nil {
				return err
			}
			report.RepairScript(&c.result, fleet[0].Diagnosis, repairs)
		case format.value == "json":
			report.DiagnoseJSON(&c.result, fleet[0].Diagnosis)
		default:
			report.DiagnoseText(c.page(), fleet[0].Diagnosis)
		}
		if slices.ContainsFunc(fleet, report.ClusterDiagnosis.HasErrors) {
			return errBadAnswer
		}
		return nil
	}
	return cmd
}

func (f *diagnoseFlags) validate(cmd *cobra.Command, format string) error {
	switch chosen := cmd.Flags().Changed("problem") || cmd.Flags().Changed("remedy"); {
	case chosen && format != "script":
		return errors.New("--problem and --remedy go with -o script")
	case f.choice.Remedy < 1:
		return errors.New("--remedy counts from 1")
	case format == "script" && f.source.Clusters.Several():
		return errors.New("a script is for one cluster: give one --profile")
	}
	return nil
}

func (f *diagnoseFlags) clusters(cmd *cobra.Command, c *console, dumps []string) ([]inputs.Cluster, error) {
	if f.source.Clusters.Several() && len(dumps) == 0 && !isLive(cmd) {
		return f.source.EachCluster()
	}
	profile, err := f.source.read(cmd, c, dumps)
	return []inputs.Cluster{{Profile: profile}}, err
}

func (f *diagnoseFlags) diagnose(c *console, profile *cluster.Profile, packages []string) (resolver.Diagnosis, error) {
	if len(profile.Namespaces())+len(profile.InvalidExtensions)+len(profile.ClusterCatalogs) == 0 && !profile.Listed("Subscription", "") {
		return resolver.Diagnosis{}, errors.New("nothing to diagnose: no Subscription, ClusterServiceVersion or ClusterExtension was read")
	}
	// Of many clusters, some may lack the namespace.
	if err := f.source.CheckNamespace(profile); err != nil && !f.source.Clusters.Several() {
		return resolver.Diagnosis{}, err
	}
	catalogs, err := f.load(c, profile, packages)
	if err != nil {
		return resolver.Diagnosis{}, err
	}
	in := resolver.Input{Catalogs: catalogs, Profile: profile}
	if f.source.Namespace != "" {
		in = in.Narrow(f.source.Namespace)
	}
	found, err := resolver.Diagnose(c.ctx, in)
	c.notes(found.Notes)
	return found, err
}

// load returns the catalogs of --with, or none.
func (f *diagnoseFlags) load(c *console, profile *cluster.Profile, packages []string) ([]*catalog.Catalog, error) {
	if len(f.with) == 0 {
		return nil, nil
	}
	c.timeout = f.source.timeout
	defer c.pauseClock()()
	loaded, err := f.source.Load(f.with, packages, profile)
	if err != nil {
		return nil, err
	}
	return loaded[0].Catalogs, nil
}
