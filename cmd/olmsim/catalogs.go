package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
)

const stdinSource = "-"

// catalogFlags turns CATALOG arguments into catalogs.
type catalogFlags struct {
	cmd        *cobra.Command
	priorities []string
	caFile     string
}

func (f *catalogFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.priorities, "priority", nil, "a catalog's priority, as `NAME=N`; the highest comes first")
	cmd.Flags().StringVar(&f.caFile, "ca-file", "", "a PEM `FILE` of certificate authorities to trust for registries")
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
	})}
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
	names := group.Map(parsed, func(a catalogArg) string { return a.name })
	priorities, err := f.parsePriorities(names)
	if err != nil {
		return nil, err
	}
	var catalogs []*catalog.Catalog
	for _, a := range parsed {
		loaded, err := f.read(c, a)
		if err == nil && len(loaded.Packages) == 0 {
			err = noPackages(a, loaded)
		}
		if err != nil {
			return nil, err
		}
		loaded.Name = a.name
		if i := slices.IndexFunc(onCluster.all, func(c cluster.Catalog) bool { return c.Name == a.name }); i >= 0 {
			loaded.Priority, loaded.Namespace = onCluster.all[i].Priority, onCluster.all[i].Namespace
		}
		if priority, ok := priorities[a.name]; ok {
			loaded.Priority = priority
		}
		warnOfFaults(c, loaded)
		catalogs = append(catalogs, loaded)
	}
	missing := slices.DeleteFunc(group.Map(onCluster.visible, func(c cluster.Catalog) string { return c.Name }), func(name string) bool { return slices.Contains(names, name) })
	if len(missing) > 0 {
		c.tell("note", "the cluster also has %s, in which OLM may find dependencies; add NAME=SOURCE to count %s",
			phrase.And(missing), phrase.Agree(len(missing), "it", "them"))
	}
	return catalogs, nil
}

func (f *catalogFlags) read(c *console, a catalogArg) (*catalog.Catalog, error) {
	ctx, options := f.cmd.Context(), load.Options{CAFile: f.caFile}
	if load.IsImage(a.source) {
		// An interrupt must get the chance to remove what is half unpacked.
		var stop, done func()
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		options.Progress, done = c.progress(a.name)
		defer done()
		if dir, err := os.UserCacheDir(); err == nil {
			options.CacheDir = filepath.Join(dir, "olmsim", "images")
		}
	}
	if a.source == stdinSource {
		return load.Reader("stdin", c.stdin)
	}
	return load.Source(ctx, a.source, options)
}

func noPackages(a catalogArg, loaded *catalog.Catalog) error {
	if len(loaded.Faults) > 0 {
		return fmt.Errorf("%w, and catalog %s has no package", loaded.Faults[0], a.name)
	}
	return fmt.Errorf("%s: no packages: expected olm.package, olm.channel and olm.bundle objects", a.source)
}

func (f *catalogFlags) parsePriorities(names []string) (map[string]int, error) {
	priorities := map[string]int{}
	for _, text := range f.priorities {
		name, number, _ := strings.Cut(text, "=")
		n, err := strconv.Atoi(number)
		if err != nil {
			return nil, fmt.Errorf("--priority %s: write NAME=N, with a whole number", text)
		}
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--priority %s: unknown catalog %q%s", text, name, phrase.DidYouMean(name, names))
		}
		priorities[name] = n
	}
	return priorities, nil
}
