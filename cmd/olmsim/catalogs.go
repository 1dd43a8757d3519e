package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/perminor"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
)

const stdinSource = "-"

// catalogFlags turns CATALOG arguments into catalogs.
type catalogFlags struct {
	cmd        *cobra.Command
	sources    sourceFlags
	priorities []string
	options    load.Options
	// add is a bundle directory to publish, at placement.
	add       string
	placement load.Placement
}

func (f *catalogFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.priorities, "priority", nil, "a catalog's priority, as `NAME=N`; the highest comes first")
	f.sources.register(cmd)
	cmd.Flags().StringArrayVar(&f.options.Bundles, "bundles", nil, "a `DIRECTORY` of bundles that supplies manifests, and the bundles of a template")
	cmd.Flags().BoolVar(&f.options.Pull, "pull", false, "pull the images of the bundles that are not at hand")
	cmd.Flags().StringVar(&f.add, "add", "", "answer as if this bundle `DIRECTORY` were published")
	cmd.Flags().StringSliceVar(&f.placement.Channels, "add-channel", nil, "a `CHANNEL` for the bundle of --add")
	cmd.Flags().StringVar(&f.placement.Replaces, "add-replaces", "", "the `BUNDLE` that the bundle of --add replaces")
	cmd.Flags().StringSliceVar(&f.placement.Skips, "add-skips", nil, "a `BUNDLE` that the bundle of --add skips")
	cmd.Flags().StringVar(&f.placement.SkipRange, "add-skip-range", "", "the skipRange of the bundle of --add, as a `RANGE`")
	f.cmd = cmd
}

// A catalogArg is [NAME=]SOURCE.
type catalogArg struct{ name, source string }

func parseCatalogArg(arg string) (catalogArg, error) {
	name, source, named := strings.Cut(arg, "=")
	if _, err := os.Stat(arg); err == nil || !named || strings.ContainsAny(name, `/\`) {
		name, source = defaultName(arg), arg
	}
	if name == "" || source == "" {
		return catalogArg{}, fmt.Errorf("%q is not a catalog: write SOURCE or NAME=SOURCE", arg)
	}
	return catalogArg{name, source}, nil
}

func defaultName(source string) string {
	if source == stdinSource {
		return "stdin"
	}
	if !load.IsImage(source) {
		source = perminor.Stem(source)
	}
	if _, err := os.Stat(source); err != nil { // An image is named after its repository.
		source, _, _ = strings.Cut(source, "@")
		name, _, _ := strings.Cut(path.Base(source), ":")
		return name
	}
	if abs, err := filepath.Abs(source); err == nil {
		source = abs
	}
	return filepath.Base(source)
}

// clusterCatalogs are the catalogs of a profile.
type clusterCatalogs struct {
	all []cluster.Catalog
	// visible are those that bear on the namespace asked about.
	visible []cluster.Catalog
	// openShift is the minor of the cluster, if it is OpenShift.
	openShift string
}

// catalogsOf takes an empty namespace for every one. A cluster without ClusterCatalogs is asked
// about OLM v1 with its CatalogSources.
func catalogsOf(p *cluster.Profile, v1 bool, namespace string) clusterCatalogs {
	all := p.Catalogs
	if v1 && len(p.ClusterCatalogs) > 0 {
		all = p.ClusterCatalogs
	}
	return clusterCatalogs{all, slices.DeleteFunc(slices.Clone(all), func(c cluster.Catalog) bool {
		return namespace != "" && c.Namespace != "" && c.Namespace != namespace
	}), openShiftMinor(p.Cluster(""))}
}

// parseCatalogArgs reads the arguments or, if there are none, takes the images of the cluster's catalogs.
func parseCatalogArgs(args []string, onCluster []cluster.Catalog) ([]catalogArg, error) {
	var parsed []catalogArg
	for _, arg := range args {
		a, err := parseCatalogArg(arg)
		switch {
		case err != nil:
			return nil, err
		case a.source == stdinSource && slices.ContainsFunc(parsed, func(b catalogArg) bool { return b.source == stdinSource }):
			return nil, errors.New("only one catalog can come from stdin")
		case slices.ContainsFunc(parsed, func(b catalogArg) bool { return b.name == a.name }):
			return nil, fmt.Errorf("two catalogs are named %q: name them with NAME=SOURCE", a.name)
		}
		parsed = append(parsed, a)
	}
	for _, c := range onCluster {
		if len(args) == 0 && c.Image != "" {
			parsed = append(parsed, catalogArg{c.Name, "docker://" + c.Image})
		}
	}
	if len(parsed) == 0 {
		return nil, errors.New("give a CATALOG (a directory, a file, an image, or - for stdin), or a profile that names catalog images")
	}
	return parsed, nil
}

// load returns the catalogs of args. One that has a namesake on the cluster takes its priority and namespace.
func (f *catalogFlags) load(c *console, args []string, onCluster clusterCatalogs) ([]*catalog.Catalog, error) {
	parsed, err := parseCatalogArgs(args, onCluster.visible)
	if err != nil {
		return nil, err
	}
	return f.loadParsed(c, parsed, make([]*catalog.Catalog, len(parsed)), onCluster)
}

// loadParsed reads the sources that have nothing in their place in loaded.
func (f *catalogFlags) loadParsed(c *console, parsed []catalogArg, loaded []*catalog.Catalog, onCluster clusterCatalogs) ([]*catalog.Catalog, error) {
	names := group.Map(parsed, func(a catalogArg) string { return a.name })
	priorities, err := f.parsePriorities(names)
	if err != nil {
		return nil, err
	}
	f.options.OpenShift = onCluster.openShift
	catalogs, err := f.readAll(c, parsed, loaded)
	if err != nil {
		return nil, err
	}
	for i, a := range parsed {
		each := catalogs[i]
		if len(each.Packages) == 0 {
			return nil, noPackages(a, each)
		}
		if i := slices.IndexFunc(onCluster.all, func(c cluster.Catalog) bool { return c.Name == a.name }); i >= 0 {
			each.Priority, each.Namespace = onCluster.all[i].Priority, onCluster.all[i].Namespace
		}
		if priority, ok := priorities[a.name]; ok {
			each.Priority = priority
		}
	}
	if catalogs, err = f.publish(c, catalogs); err != nil {
		return nil, err
	}
	for i := range catalogs {
		if loaded[i] != nil {
			catalogs[i] = loaded[i]
		} else {
			warnOfFaults(c, catalogs[i])
		}
	}
	missing := slices.DeleteFunc(group.Map(onCluster.visible, func(c cluster.Catalog) string { return c.Name }), func(name string) bool { return slices.Contains(names, name) })
	if len(missing) > 0 {
		c.notes([]string{fmt.Sprintf("the cluster also has %s, in which OLM may find dependencies; add NAME=SOURCE to count %s",
			phrase.And(missing), phrase.Agree(len(missing), "it", "them"))})
	}
	return catalogs, nil
}

func noPackages(a catalogArg, loaded *catalog.Catalog) error {
	if len(loaded.Faults) > 0 {
		return fmt.Errorf("%w, and catalog %s has no package", loaded.Faults[0], a.name)
	}
	return fmt.Errorf("%s: no packages: expected olm.package, olm.channel and olm.bundle objects", a.source)
}

func (f *catalogFlags) parsePriorities(names []string) (map[string]int, error) {
	texts, err := byCatalog("priority", f.priorities, names)
	priorities := map[string]int{}
	for _, name := range names {
		if text, given := texts[name]; given {
			if priorities[name], err = strconv.Atoi(text); err != nil {
				return nil, fmt.Errorf("--priority %s=%s: write NAME=N, with a whole number", name, text)
			}
		}
	}
	return priorities, err
}

// byCatalog reads the values of a flag that are written NAME=VALUE.
func byCatalog(flag string, texts, names []string) (map[string]string, error) {
	values := map[string]string{}
	for _, text := range texts {
		name, value, _ := strings.Cut(text, "=")
		if value == "" {
			return nil, fmt.Errorf("--%s %s: write NAME=VALUE, where NAME is %s", flag, text, phrase.Or(names))
		}
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--%s %s: unknown catalog %q%s", flag, text, name, phrase.DidYouMean(name, names))
		}
		values[name] = value
	}
	return values, nil
}
