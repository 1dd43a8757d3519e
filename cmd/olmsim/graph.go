package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
	"github.com/olmsim/olmsim/internal/group"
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
	// args are the catalogs, once they are loaded.
	args []catalogArg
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
	// With one catalog, it alone tells which packages bear on another.
	if len(args) == 1 && f.options.From == "" && len(f.options.Installed) == 0 && f.catalogs.add == "" && !f.catalogs.options.Pull && len(f.catalogs.options.Bundles) == 0 {
		f.catalogs.options.Only = f.options.Package
	}
	f.options.Stock, f.options.V1 = f.behaviour.stock, f.behaviour.v1()
	loaded, err := f.catalogs.loadVersions(c, args, profiles, f.options.V1, f.namespace)
	if err != nil {
		return nil, err
	}
	f.args = loaded.args
	if err := f.markInstalled(profiles[0], slices.Concat(loaded.catalogs...)); err != nil {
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
	cmd := &cobra.Command{
		Use:   "graph [NAME=]CATALOG...",
		Short: "Show which bundles a cluster can run, and where each version goes next",
		Example: `  olmsim graph catalog --kube 1.30
  olmsim graph catalog --from app.v2.0.0 --openshift 4.16 -o svg
  olmsim graph catalog --base origin/main -o mermaid
  olmsim graph catalog --openshift 4.14..4.20 -o html`,
	}
	f.register(cmd)
	edges := cmd.Flags().Bool("edges", false, "in text, give every entry a row of its own with the edges that it declares")
	base := cmd.Flags().String("base", "", "show only what differs from this `PATH`, image or git ref")
	cmd.Flags().StringVar(&f.options.From, "from", "", "show only this `BUNDLE` and what lies ahead of it")
	cmd.Flags().StringArrayVar(&f.options.Installed, "installed", nil, "mark this `BUNDLE` as installed, as those of the profile are")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "dot", "mermaid", "svg", "html")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := notEmpty(cmd, "base", "from"); err != nil {
			return err
		}
		if format.value == "html" {
			if *base != "" {
				return errors.New("--base has no html: use svg")
			}
			return f.writePage(c, args, false)
		}
		g, err := f.graph(c, args, *base)
		if err != nil {
			return err
		}
		switch {
		case format.value == "json":
			report.GraphJSON(&c.result, g)
		case format.value == "dot":
			report.GraphDOT(&c.result, g)
		case format.value == "mermaid":
			report.GraphMermaid(&c.result, g)
		case format.value == "svg":
			report.GraphSVG(&c.result, g)
		case g.Compared:
			report.ChangesText(c.page(), g)
		default:
			report.GraphText(c.page(), g, *edges)
		}
		return nil
	}
	return cmd
}

func (f *graphFlags) graph(c *console, args []string, base string) (*graph.Graph, error) {
	profile, err := f.cluster.profile(c)
	if err != nil {
		return nil, err
	}
	columns, err := f.columns(c, args, []*cluster.Profile{profile})
	if err != nil {
		return nil, err
	}
	loaded, options := columns[0].Catalogs, f.options
	options.Cluster = columns[0].Cluster
	var g *graph.Graph
	if base == "" {
		g = graph.Build(loaded, options)
	} else {
		before, err := f.base(c, expand(base, profile), profile, loaded)
		if err != nil {
			return nil, err
		}
		g, loaded = graph.Compare(before, loaded, options), slices.Concat(loaded, before)
	}
	if !g.Matched {
		return nil, nothingSelected(loaded, options)
	}
	return g, nil
}

// base returns the catalogs as they were. A path or an image stands in for the first of them.
func (f *graphFlags) base(c *console, base string, profile *cluster.Profile, now []*catalog.Catalog) ([]*catalog.Catalog, error) {
	loader := &baseLoader{catalogs: &f.catalogs, console: c, name: base}
	before, err := loader.load(base, group.Map(f.args, func(a catalogArg) catalogArg { return catalogArg{a.name, expand(a.source, profile)} }), now)
	if err != nil {
		return nil, err
	}
	for i, old := range before {
		old.Priority, old.Namespace = now[i].Priority, now[i].Namespace
	}
	return append(before, now[len(before):]...), nil
}
