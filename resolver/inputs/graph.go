package inputs

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/graph"
)

// defaultMinors is how many of the newest Kubernetes minors a page has if no version is given.
const defaultMinors = 10

// GraphArgs say which channels to look at.
type GraphArgs struct {
	graph.Options
	// Base is what to compare with, or empty.
	Base string
	// Lifecycles are files that say which OpenShift versions each release is supported on.
	Lifecycles []string
}

// Channels is the input of graphs and of a matrix: a column for each version of a cluster.
type Channels struct {
	Options graph.Options
	Columns []graph.Column
	// Paths are the absolute paths that the catalogs and their bundles were read from.
	Paths []string

	loaded   []source.Loaded
	compared bool
}

// Graph returns the channels for one cluster, which may be none in particular.
func (r *Reader) Graph(args []string, a GraphArgs) (*Channels, error) {
	profile, err := r.Profile()
	if err != nil {
		return nil, err
	}
	q, err := r.graphQuery(args, a, load.Options{Manifests: true, Compress: true}, profile)
	if err != nil {
		return nil, err
	}
	in, err := q.channels(a, profile)
	if err != nil {
		return nil, err
	}
	for _, c := range in.catalogs() {
		if c.Form == catalog.FormManifests {
			return nil, fmt.Errorf("%s: plain manifests have no graph: give a catalog, or a bundle with its metadata", c.Packages[0].Position)
		}
	}
	return in, nil
}

// Matrix returns the channels for a range of versions.
func (r *Reader) Matrix(args []string, a GraphArgs) (*Channels, error) {
	support, err := readLifecycles(a.Lifecycles)
	if err != nil {
		return nil, err
	}
	q, profiles, err := r.graphVersions(args, a, load.Options{})
	if err != nil {
		return nil, err
	}
	if profiles[0].Cluster("").Minor() == "" {
		return nil, errors.New("give the cluster versions, as --kube 1.25..1.34 or --openshift 4.12..4.22")
	}
	in, err := q.channels(a, profiles...)
	if err != nil {
		return nil, err
	}
	for i := range in.Columns {
		in.Columns[i].Support = support
	}
	r.warnOfUnusedLifecycles(support, in.catalogs())
	return in, nil
}

// Page returns the channels for a range of versions, and the check of them that the current directory configures.
func (r *Reader) Page(args []string, a GraphArgs) (in *Channels, checked check.Input, err error) {
	q, profiles, err := r.graphVersions(args, a, load.Options{Manifests: true, Compress: true})
	if err != nil {
		return nil, checked, err
	}
	if profiles[0].Cluster("").Minor() == "" && !slices.ContainsFunc(args, source.HasPlaceholder) {
		newest := cluster.Newest(&catalog.Bundle{}).KubeMinor()
		if profiles, err = profiles[0].Range(fmt.Sprintf("1.%d..1.%d", newest-defaultMinors+1, newest), ""); err != nil {
			return nil, checked, err
		}
	}
	if in, err = q.channels(a, profiles...); err != nil {
		return nil, checked, err
	}
	config, err := ReadConfig(DefaultConfig, false)
	if err != nil {
		return nil, checked, err
	}
	checked, err = r.selection(CheckArgs{Config: config, Packages: strings.Fields(a.Package)}, check.Select)
	checked.Targets = Targets(in.loaded, group.Map(in.Columns, func(c graph.Column) *cluster.Cluster { return c.Cluster }))
	return in, checked, err
}

// graphQuery reads the CATALOG arguments, for the first of some versions of a cluster.
func (r *Reader) graphQuery(args []string, a GraphArgs, needs load.Options, p *cluster.Profile) (*catalogQuery, error) {
	if err := r.CheckNamespace(p); err != nil {
		return nil, err
	}
	r.Catalogs.defaultsToRoot = true
	needs.Packages = strings.Fields(a.Package)
	// With one catalog, it alone tells which packages bear on another.
	namesBundles := a.From != "" || len(a.Installed) > 0
	addsBundles := r.Catalogs.Add != "" || r.Catalogs.Access.Pull || len(r.Catalogs.Access.Bundles) > 0
	if len(args) == 1 && !namesBundles && !addsBundles {
		needs.Only = a.Package
	}
	q, err := r.query(args, needs, p)
	if err != nil {
		return nil, err
	}
	q.spec.Base = a.Base
	return q, nil
}

// graphVersions returns the query and the cluster versions for a table. If none is given, they are
// those that a repository has catalogs for.
func (r *Reader) graphVersions(args []string, a GraphArgs, needs load.Options) (*catalogQuery, []*cluster.Profile, error) {
	profiles, err := r.profiles()
	if err != nil {
		return nil, nil, err
	}
	q, err := r.graphQuery(args, a, needs, profiles[0])
	if err != nil {
		return nil, nil, err
	}
	if minors := q.repository.Minors; len(minors) > 0 && profiles[0].Cluster("").Minor() == "" {
		profiles, err = profiles[0].Range("", strings.Join(minors, ","))
	}
	return q, profiles, err
}

// channels loads the catalogs for each profile, and completes the options.
func (q *catalogQuery) channels(a GraphArgs, profiles ...*cluster.Profile) (*Channels, error) {
	loaded, err := q.load(profiles...)
	if err != nil {
		return nil, err
	}
	in := &Channels{Options: a.Options, Paths: q.absolutePaths(loaded), loaded: loaded, compared: a.Base != ""}
	in.Options.Stock, in.Options.OLM = q.Stock, q.OLM
	for i, p := range profiles {
		in.Columns = append(in.Columns, graph.Column{Cluster: p.Cluster(q.Namespace), Catalogs: loaded[i].Catalogs})
	}
	return in, q.markInstalled(&in.Options, profiles[0], in.catalogs())
}

func (q *catalogQuery) absolutePaths(loaded []source.Loaded) []string {
	paths := append([]string{q.spec.Base, q.spec.Add}, q.Catalogs.Access.Bundles...)
	sources := slices.Concat(q.spec.Sources, q.spec.With)
	for _, l := range loaded {
		sources = append(sources, l.Sources...)
	}
	for _, s := range sources {
		paths = append(paths, s.Path)
		for _, at := range s.ByMinor {
			paths = append(paths, at.Path)
		}
	}
	for i, path := range paths {
		if _, inRegistry := load.Reference(path); load.IsImage(path) && !inRegistry {
			_, paths[i], _ = strings.Cut(path, ":")
		}
	}
	return group.Distinct(group.Map(group.Filter(paths, filepath.IsAbs), filepath.Clean))
}

func (in *Channels) catalogs() []*catalog.Catalog {
	var all []*catalog.Catalog
	for _, column := range in.Columns {
		all = append(all, column.Catalogs...)
	}
	return group.Distinct(all)
}

// Graph returns the graph of one column or, with a base, what differs from that.
func (in *Channels) Graph(ctx context.Context, column int) (*graph.Graph, error) {
	loaded, options := in.loaded[column], in.Options
	options.Cluster = in.Columns[column].Cluster
	if in.compared {
		return graph.Compare(ctx, wholeBase(loaded), loaded.Catalogs, options)
	}
	return graph.Build(ctx, loaded.Catalogs, options)
}

// NothingSelected is the error for options that match no channel.
func (in *Channels) NothingSelected() error {
	return nothingSelected(slices.Concat(in.catalogs(), in.loaded[0].Base), in.Options)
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
