package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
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
	// base is what to compare with, or empty.
	base string
	// forPage is set where check will run on the catalogs too.
	forPage bool
}

func (f *graphFlags) register(cmd *cobra.Command) {
	f.catalogs.register(cmd)
	f.catalogs.defaultsToRoot = true
	f.cluster.register(cmd)
	f.behaviour.register(cmd)
	cmd.Flags().StringVar(&f.options.Package, "package", "", "show only this `PACKAGE`")
	cmd.Flags().StringVar(&f.options.Channel, "channel", "", "show only this `CHANNEL`")
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "judge install modes by the OperatorGroup of this `NAMESPACE` of the profile")
}

// query reads the CATALOG arguments, for the first of some versions of a cluster.
func (f *graphFlags) query(c *console, args []string, p *cluster.Profile) (*catalogQuery, error) {
	if known := p.Namespaces(); f.namespace != "" && !slices.Contains(known, f.namespace) {
		return nil, fmt.Errorf("the profile has nothing in namespace %q%s", f.namespace, phrase.DidYouMean(f.namespace, known))
	}
	f.options.Stock, f.options.V1 = f.behaviour.stock, f.behaviour.v1()
	needs := load.Options{Packages: strings.Fields(f.options.Package), Manifests: f.forPage, Compress: f.forPage}
	// With one catalog, it alone tells which packages bear on another.
	namesBundles := f.options.From != "" || len(f.options.Installed) > 0
	addsBundles := f.catalogs.add != "" || f.catalogs.pull || len(f.catalogs.bundles) > 0
	if len(args) == 1 && !namesBundles && !addsBundles {
		needs.Only = f.options.Package
	}
	q, err := f.catalogs.query(c, args, needs, p, f.options.V1, f.namespace)
	if err != nil {
		return nil, err
	}
	q.spec.Base = f.base
	return q, nil
}

// versions returns the query and the cluster versions for a table. If none is given, they are those
// that a repository has catalogs for.
func (f *graphFlags) versions(c *console, args []string) (*catalogQuery, []*cluster.Profile, error) {
	profiles, err := f.cluster.profiles(c)
	if err != nil {
		return nil, nil, err
	}
	q, err := f.query(c, args, profiles[0])
	if err != nil {
		return nil, nil, err
	}
	if minors := q.repository.Minors; len(minors) > 0 && profiles[0].Cluster("").Minor() == "" {
		profiles, err = profiles[0].Range("", strings.Join(minors, ","))
	}
	return q, profiles, err
}

// columns loads the catalogs for each profile, and completes the options.
func (f *graphFlags) columns(q *catalogQuery, profiles []*cluster.Profile) ([]graph.Column, []source.Loaded, error) {
	loaded, err := q.load(profiles...)
	if err != nil {
		return nil, nil, err
	}
	columns := make([]graph.Column, len(profiles))
	var all []*catalog.Catalog
	for i, p := range profiles {
		columns[i] = graph.Column{Cluster: p.Cluster(f.namespace), Catalogs: loaded[i].Catalogs}
		all = append(all, loaded[i].Catalogs...)
	}
	return columns, loaded, f.markInstalled(profiles[0], all)
}

func graphCommand(c *console) *cobra.Command {
	var f graphFlags
	cmd := &cobra.Command{
		Use:   "graph [[NAME=]CATALOG...]",
		Short: "Show which bundles a cluster can run, and where each version goes next",
		Example: `  olmsim graph catalog --kube 1.30
  olmsim graph catalog --from app.v2.0.0 --openshift 4.16 -o svg
  olmsim graph catalog --base origin/main -o mermaid
  olmsim graph catalog --openshift 4.14..4.20 -o html`,
	}
	f.register(cmd)
	edges := cmd.Flags().Bool("edges", false, "in text and SVG, give every entry a row of its own with the edges that it declares")
	cmd.Flags().StringVar(&f.base, "base", "", "show only what differs from this `PATH`, image or git ref")
	cmd.Flags().StringVar(&f.options.From, "from", "", "show the route from this `BUNDLE`, and only what lies ahead of it")
	cmd.Flags().StringArrayVar(&f.options.Installed, "installed", nil, "mark this `BUNDLE` as installed, as those of the profile are")
	format := addOneOf(cmd, "output", "o", "the format", "text", "json", "dot", "mermaid", "svg", "html")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := notEmpty(cmd, "base", "from"); err != nil {
			return err
		}
		if format.value == "html" {
			return f.writePage(c, args, false)
		}
		f.options.OnlyFollowedRanges = format.value != "json"
		g, err := f.graph(c, args)
		if err != nil {
			return err
		}
		switch {
		case format.value == "json":
			report.GraphJSON(&c.result, g)
		case format.value == "dot":
			report.GraphDOT(&c.result, g)
		case format.value == "mermaid":
			if warning := report.GraphMermaid(&c.result, g); warning != "" {
				c.tell("warning", "%s", warning)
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

func (f *graphFlags) graph(c *console, args []string) (*graph.Graph, error) {
	profile, err := f.cluster.profile(c)
	if err != nil {
		return nil, err
	}
	q, err := f.query(c, args, profile)
	if err != nil {
		return nil, err
	}
	columns, loaded, err := f.columns(q, []*cluster.Profile{profile})
	if err != nil {
		return nil, err
	}
	options := f.options
	options.Cluster = columns[0].Cluster
	g, err := f.build(c, loaded[0], options)
	if err != nil {
		return nil, err
	}
	if !g.Matched {
		return nil, nothingSelected(slices.Concat(loaded[0].Catalogs, loaded[0].Base), options)
	}
	return g, nil
}

// build returns the graph of some catalogs or, with a base, what differs from that.
func (f *graphFlags) build(c *console, loaded source.Loaded, options graph.Options) (*graph.Graph, error) {
	if f.base == "" {
		return graph.Build(c.ctx, loaded.Catalogs, options)
	}
	return graph.Compare(c.ctx, wholeBase(loaded), loaded.Catalogs, options)
}

// wholeBase adds the catalogs that have no base of their own, as they are now.
func wholeBase(loaded source.Loaded) []*catalog.Catalog {
	before := slices.Clone(loaded.Base)
	for _, now := range loaded.Catalogs {
		if !slices.ContainsFunc(loaded.Base, func(old *catalog.Catalog) bool { return old.Name == now.Name }) {
			before = append(before, now)
		}
	}
	return before
}
