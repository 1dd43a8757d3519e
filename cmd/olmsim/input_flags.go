package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/inputs"
)

// reader returns what a command's flags are read into.
func (c *console) reader(cmd *cobra.Command) *inputs.Reader {
	r := inputs.NewReader(c.ctx, c)
	r.Command, r.Stdin, r.Catalogs.Access.Progress = cmd.Name(), c.stdin, c.progress
	return r
}

// addAccessFlags adds those that say how any source is reached.
func addAccessFlags(cmd *cobra.Command, access *load.Options) {
	dir, _ := cacheDir() // With no place for one, there is no cache.
	access.CacheDir = dir
	cmd.Flags().StringVar(&access.CAFile, "ca-file", "", "a PEM `FILE` of certificate authorities to trust for registries")
	cmd.Flags().BoolFunc("no-cache", "neither read nor write the cache of catalogs and images", func(value string) error {
		off, err := strconv.ParseBool(value)
		access.CacheDir = phrase.If(!off, dir)
		return err
	})
}

// addCatalogFlags adds those that go with CATALOG arguments.
func addCatalogFlags(cmd *cobra.Command, a *inputs.CatalogArgs) {
	addBundleFlags(cmd, a)
	addPlacementFlags(cmd, &a.Placement, "the bundle of --add")
	flags := cmd.Flags()
	flags.StringArrayVar(&a.Priorities, "priority", nil, "a catalog's priority, as `NAME=N`; the highest comes first")
	flags.StringArrayVar(&a.Images, "catalog-image", nil, "a catalog's image, as `NAME=IMAGE`, in which {version} may stand")
	flags.StringVar(&a.ImageSet, "imageset", "", "answer for what oc-mirror would keep under this ImageSetConfiguration `FILE`")
	flags.StringVar(&a.Add, "add", "", "answer as if this bundle `DIRECTORY` were published")
}

// addBundleFlags adds those that say how sources are reached, and where more bundles come from.
func addBundleFlags(cmd *cobra.Command, a *inputs.CatalogArgs) {
	addAccessFlags(cmd, &a.Access)
	flags := cmd.Flags()
	flags.StringArrayVar(&a.Access.Bundles, "bundles", nil, "a `DIRECTORY` of bundles that supplies manifests, and the bundles of a template")
	flags.BoolVar(&a.Access.Pull, "pull", false, "pull the images of the bundles that are not at hand")
}

// addPlacementFlags adds those that give a new bundle its channels and edges.
func addPlacementFlags(cmd *cobra.Command, p *load.Placement, bundle string) {
	flags := cmd.Flags()
	flags.StringSliceVar(&p.Channels, "add-channel", nil, "a `CHANNEL` for "+bundle)
	flags.StringVar(&p.Replaces, "add-replaces", "", "the `BUNDLE` that "+bundle+" replaces")
	flags.StringSliceVar(&p.Skips, "add-skips", nil, "a `BUNDLE` that "+bundle+" skips")
	flags.StringVar(&p.SkipRange, "add-skip-range", "", "the skipRange of "+bundle+", as a `RANGE`")
}

// addClusterFlags adds those that describe a cluster.
func addClusterFlags(cmd *cobra.Command, a *inputs.ClusterArgs) {
	flags := cmd.Flags()
	flags.StringVar(&a.Kube, "kube", "", "the cluster's Kubernetes `VERSION`, such as 1.30 or v1.30.5-gke.1014001")
	flags.StringVar(&a.OpenShift, "openshift", "", "the cluster's OpenShift `VERSION`, such as 4.16")
	flags.StringArrayVar(&a.Files, "profile", nil, "a cluster profile `FILE`")
	flags.StringSliceVar(&a.APIs, "api", nil, "one more API that the cluster serves, as `GROUP/VERSION/KIND`")
	flags.StringSliceVar(&a.Architectures, "arch", nil, "the `ARCHITECTURE` of the cluster's nodes, such as arm64")
}

func addGenerationFlag(cmd *cobra.Command, generation *olm.Generation, usage string) {
	f := addOneOf(cmd, "olm", "", usage, group.Map(olm.All(), olm.Generation.String)...)
	f.onSet = func(name string) { *generation = olm.Named(name) }
}

// simulationReader adds the flags for catalogs, for a cluster, and for the OLM to simulate.
func (c *console) simulationReader(cmd *cobra.Command) *inputs.Reader {
	r := c.reader(cmd)
	addCatalogFlags(cmd, &r.Catalogs)
	addClusterFlags(cmd, &r.Clusters)
	addGenerationFlag(cmd, &r.OLM, "the OLM generation")
	cmd.Flags().BoolVar(&r.Stock, "stock", false, "do exactly what unmodified OLM does, which ignores the cluster as it picks")
	return r
}

// requestReader adds all the flags that say what to resolve.
func (c *console) requestReader(cmd *cobra.Command, a *inputs.RequestArgs) *inputs.Reader {
	r, flags := c.simulationReader(cmd), cmd.Flags()
	flags.StringArrayVar(&a.Subscribe, "subscribe", nil, "a subscription, as `[CATALOG:]PKG[/CHANNEL][@CSV]`")
	flags.StringArrayVar(&a.Installed, "installed", nil, "an installed bundle, as `[CATALOG:]BUNDLE[=PKG@VERSION]`")
	flags.StringArrayVar(&a.Orphans, "orphan", nil, "an installed `BUNDLE` that no subscription refers to, written as for --installed")
	flags.StringVarP(&r.Namespace, "namespace", "n", "", "answer for this `NAMESPACE` of the profile alone")
	flags.StringVar(&a.Version, "version", "", "OLM v1: the version `RANGE` of what --subscribe names")
	flags.BoolVar(&a.SelfCertified, "self-certified", false, "OLM v1: let what --subscribe names ignore the catalog's edges")
	return r
}

// graphReader adds the flags that say which channels to look at, and for whom.
func (c *console) graphReader(cmd *cobra.Command, a *inputs.GraphArgs) *inputs.Reader {
	r, flags := c.simulationReader(cmd), cmd.Flags()
	flags.StringVar(&a.Package, "package", "", "show only this `PACKAGE`")
	flags.StringVar(&a.Channel, "channel", "", "show only this `CHANNEL`")
	flags.StringVarP(&r.Namespace, "namespace", "n", "", "judge install modes by the OperatorGroup of this `NAMESPACE` of the profile")
	return r
}

func addLifecycleFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVar(files, "lifecycle", nil, "a `FILE` of operator lifecycles, which count before those in the catalogs")
}
