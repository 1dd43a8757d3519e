package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/graph"
)

// graphFlags say which channels to look at, and for whom.
type graphFlags struct {
	catalogs  catalogFlags
	cluster   clusterFlags
	behaviour behaviourFlags
	options   graph.Options
	namespace string
}

func (f *graphFlags) register(cmd *cobra.Command) {
	f.catalogs.register(cmd)
	f.cluster.register(cmd)
	f.behaviour.register(cmd)
	cmd.Flags().StringVar(&f.options.Package, "package", "", "show only this `PACKAGE`")
	cmd.Flags().StringVar(&f.options.Channel, "channel", "", "show only this `CHANNEL`")
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "judge install modes by the OperatorGroup of this `NAMESPACE` of the profile")
}

// columns loads the catalogs for each profile, and completes the options.
func (f *graphFlags) columns(c *console, args []string, profiles []*cluster.Profile) ([]graph.Column, error) {
	if known := profiles[0].Namespaces(); f.namespace != "" && !slices.Contains(known, f.namespace) {
		return nil, fmt.Errorf("the profile has nothing in namespace %q%s", f.namespace, phrase.DidYouMean(f.namespace, known))
	}
	f.catalogs.options.Packages = strings.Fields(f.options.Package)
	f.options.Stock, f.options.V1 = f.behaviour.stock, f.behaviour.v1()
	loaded, err := f.catalogs.loadVersions(c, args, profiles, f.options.V1, f.namespace)
	if err != nil {
		return nil, err
	}
	columns := make([]graph.Column, len(profiles))
	for i, p := range profiles {
		columns[i] = graph.Column{Cluster: p.Cluster(f.namespace), Catalogs: loaded.catalogs[i]}
	}
	return columns, nil
}

func graphCommand(c *console) *cobra.Command {
	var f graphFlags
	var edges bool
	cmd := &cobra.Command{
		Use:   "graph [NAME=]CATALOG...",
		Short: "Show which bundles a cluster can run, and where each version goes next",
		Example: `  olmsim graph catalog --kube 1.30
  olmsim graph catalog --package app --channel stable --openshift 4.16 -o mermaid`,
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&edges, "edges", false, "in text, give every entry a row of its own with the edges that it declares")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "dot", "mermaid")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		profile, err := f.cluster.profile(c)
		if err != nil {
			return err
		}
		columns, err := f.columns(c, args, []*cluster.Profile{profile})
		if err != nil {
			return err
		}
		loaded, options := columns[0].Catalogs, f.options
		options.Cluster = columns[0].Cluster
		g := graph.Build(loaded, options)
		if len(g.Packages) == 0 {
			return nothingSelected(loaded, options)
		}
		switch format.value {
		case "json":
			report.GraphJSON(&c.result, g)
		case "dot":
			report.GraphDOT(&c.result, g)
		case "mermaid":
			report.GraphMermaid(&c.result, g)
		default:
			report.GraphText(c.page(), g, edges)
		}
		return nil
	}
	return cmd
}

// nothingSelected says which of the package and the channel is unknown.
func nothingSelected(catalogs []*catalog.Catalog, options graph.Options) error {
	var packages, channels []string
	for _, c := range catalogs {
		for _, pkg := range c.Packages {
			packages = append(packages, pkg.Name)
			for _, channel := range pkg.Channels {
				if options.Package == "" || options.Package == pkg.Name {
					channels = append(channels, channel.Name)
				}
			}
		}
	}
	switch nearest := phrase.DidYouMean(options.Channel, channels); {
	case options.Package == "":
		return fmt.Errorf("no package has a channel %q%s", options.Channel, nearest)
	case slices.Contains(packages, options.Package):
		return fmt.Errorf("package %s has no channel %q%s", options.Package, options.Channel, nearest)
	}
	return fmt.Errorf("unknown package %q%s", options.Package, phrase.DidYouMean(options.Package, packages))
}
