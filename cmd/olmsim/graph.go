package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

func graphCommand(c *console) *cobra.Command {
	var (
		catalogs  catalogFlags
		cluster   clusterFlags
		behaviour behaviourFlags
		options   graph.Options
		namespace string
		edges     bool
	)
	cmd := &cobra.Command{
		Use:   "graph [NAME=]CATALOG...",
		Short: "Show which bundles a cluster can run, and where each version goes next",
		Example: `  olmsim graph catalog --kube 1.30
  olmsim graph catalog --package app --channel stable --openshift 4.16 -o mermaid`,
	}
	catalogs.register(cmd)
	cluster.register(cmd)
	behaviour.register(cmd)
	cmd.Flags().StringVar(&options.Package, "package", "", "show only this `PACKAGE`")
	cmd.Flags().StringVar(&options.Channel, "channel", "", "show only this `CHANNEL`")
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "judge install modes by the OperatorGroup of this `NAMESPACE` of the profile")
	cmd.Flags().BoolVar(&edges, "edges", false, "in text, give every entry a row of its own with the edges that it declares")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "dot", "mermaid")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		profile, err := cluster.profile(c)
		if err != nil {
			return err
		}
		if known := profile.Namespaces(); namespace != "" && !slices.Contains(known, namespace) {
			return fmt.Errorf("the profile has nothing in namespace %q%s", namespace, phrase.DidYouMean(namespace, known))
		}
		catalogs.options.Packages = strings.Fields(options.Package)
		loaded, err := catalogs.load(c, args, catalogsOf(profile, behaviour.v1(), namespace))
		if err != nil {
			return err
		}
		options.Cluster, options.Stock, options.V1 = profile.Cluster(namespace), behaviour.stock, behaviour.v1()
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
