package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/load/image"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// catalogFlags are those that go with CATALOG arguments.
type catalogFlags struct {
	cmd        *cobra.Command
	access     accessFlags
	priorities []string
	images     []string
	imageSet   string
	bundles    []string
	pull       bool
	// unmirrored is set where the question is what to mirror, so that the cluster's mirrors must not be read.
	unmirrored bool
	// add is a bundle directory to publish, at placement.
	add       string
	placement load.Placement
	// defaultsToRoot is set for a command that, given nothing, looks under the current directory.
	defaultsToRoot bool
	// sets is by the clusters' mirror rules. It is nil unless several clusters are to share their catalogs.
	sets *memo.Map[string, *source.Set]
}

func (f *catalogFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	f.access.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.priorities, "priority", nil, "a catalog's priority, as `NAME=N`; the highest comes first")
	flags.StringArrayVar(&f.images, "catalog-image", nil, "a catalog's image, as `NAME=IMAGE`, in which {version} may stand")
	flags.StringVar(&f.imageSet, "imageset", "", "answer for what oc-mirror would keep under this ImageSetConfiguration `FILE`")
	flags.StringArrayVar(&f.bundles, "bundles", nil, "a `DIRECTORY` of bundles that supplies manifests, and the bundles of a template")
	flags.BoolVar(&f.pull, "pull", false, "pull the images of the bundles that are not at hand")
	flags.StringVar(&f.add, "add", "", "answer as if this bundle `DIRECTORY` were published")
	flags.StringSliceVar(&f.placement.Channels, "add-channel", nil, "a `CHANNEL` for the bundle of --add")
	flags.StringVar(&f.placement.Replaces, "add-replaces", "", "the `BUNDLE` that the bundle of --add replaces")
	flags.StringSliceVar(&f.placement.Skips, "add-skips", nil, "a `BUNDLE` that the bundle of --add skips")
	flags.StringVar(&f.placement.SkipRange, "add-skip-range", "", "the skipRange of the bundle of --add, as a `RANGE`")
}

// newSet adds the flags, and a cluster's mirrors, to what a command needs loaded.
func (f *catalogFlags) newSet(c *console, needs load.Options, p *cluster.Profile) *source.Set {
	if !f.unmirrored && f.imageSet == "" {
		needs.Mirrors = group.Map(p.ImageMirrors, func(m cluster.ImageMirror) image.Mirror { return image.Mirror(m) })
	}
	needs.Bundles, needs.Pull = f.bundles, f.pull
	needs.CAFile, needs.CacheDir = f.access.caFile, f.access.cacheDir()
	needs.Progress = c.progress
	newSet := func() *source.Set { return source.New(c.ctx, source.Options{Options: needs, Stdin: c.stdin}) }
	if f.sets == nil {
		return newSet()
	}
	return f.sets.Get(fmt.Sprint(needs.Mirrors), newSet)
}

// spec adds the flags to some sources.
func (f *catalogFlags) spec(given, with []source.Source) (source.Spec, error) {
	placementFlags := []string{"add-channel", "add-replaces", "add-skips", "add-skip-range"}
	if !f.cmd.Flags().Changed("add") && slices.ContainsFunc(placementFlags, f.cmd.Flags().Changed) {
		return source.Spec{}, errors.New("the flags that place a bundle need --add")
	}
	if err := notEmpty(f.cmd, "add", "imageset"); err != nil {
		return source.Spec{}, err
	}
	all := slices.Concat(given, with)
	priorities, err := byCatalog("priority", f.priorities, sourceNames(all))
	if err != nil {
		return source.Spec{}, err
	}
	images, err := byCatalog("catalog-image", f.images, sourceNames(all))
	if err != nil {
		return source.Spec{}, err
	}
	for i, src := range all {
		all[i].Image = images[src.Name]
		if text, ok := priorities[src.Name]; ok {
			priority, err := strconv.Atoi(text)
			if err != nil {
				return source.Spec{}, fmt.Errorf("--priority %s=%s: write NAME=N, with a whole number", src.Name, text)
			}
			all[i].Priority = &priority
		}
	}
	spec := source.Spec{Sources: all[:len(given)], With: all[len(given):], Add: f.add, Placement: f.placement}
	if f.imageSet != "" && f.unmirrored {
		return source.Spec{}, errors.New("-o imageset makes a new set from the whole catalogs, and takes no --imageset")
	}
	if f.imageSet != "" {
		spec.ImageSet, err = imageset.Read(f.imageSet)
	}
	return spec, err
}

func sourceNames(all []source.Source) []string {
	return group.Map(all, func(s source.Source) string { return s.Name })
}

// A catalogQuery is the CATALOG arguments of a command that answers for a cluster.
type catalogQuery struct {
	console    *console
	set        *source.Set
	spec       source.Spec
	repository source.Repository
	v1         bool
	// needsWhole is set for a question about a mirror set.
	needsWhole bool
	// namespace is the one that is asked about, or empty for all.
	namespace string
	// only is the one package that is asked about, if there is no cache to spare reading the others.
	only string
}

// query reads the arguments. With none it takes the images of the profile's catalogs.
func (f *catalogFlags) query(c *console, args []string, needs load.Options, p *cluster.Profile, v1 bool, namespace string) (*catalogQuery, error) {
	given, err := source.ParseAll(args)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		given = source.ClusterOf(p, v1).Images(namespace)
	}
	noCatalog := errors.New("give a CATALOG (a directory, a file, an image, or - for stdin), or a profile that names catalog images")
	if len(given) == 0 && !f.defaultsToRoot {
		return nil, noCatalog
	}
	q := &catalogQuery{console: c, set: f.newSet(c, needs, p), v1: v1, namespace: namespace, needsWhole: f.unmirrored || f.imageSet != ""}
	if q.spec, err = f.spec(given, nil); err != nil {
		return nil, err
	}
	q.repository, err = q.set.FindRoots(&q.spec)
	if errors.Is(err, source.ErrNothingFound) {
		return nil, noCatalog
	}
	if q.repository.Summary != "" {
		c.notes([]string{q.repository.Summary})
		needs.Only = "" // A root may stand for several catalogs, and a dependency may lead through all of them.
		q.set = f.newSet(c, needs, p)
	}
	if f.access.cacheDir() == "" && f.imageSet == "" {
		q.only = needs.Only
	}
	return q, err
}

// load returns the catalogs for each profile, and tells what is amiss in them.
func (q *catalogQuery) load(profiles ...*cluster.Profile) ([]source.Loaded, error) {
	defer q.console.pauseClock()()
	clusters := group.Map(profiles, func(p *cluster.Profile) source.Cluster { return source.ClusterOf(p, q.v1) })
	if minors := q.repository.Minors; len(minors) > 1 && !clusters[0].OpenShift {
		q.console.notes([]string{fmt.Sprintf("the catalogs for OpenShift %s are used; --openshift picks others", minors[len(minors)-1])})
	}
	spec, err := q.narrowed(clusters)
	if err != nil {
		return nil, err
	}
	all, err := q.set.LoadEach(spec, clusters)
	if err != nil {
		return nil, err
	}
	var catalogs []*catalog.Catalog
	for i, loaded := range all {
		q.console.notes(loaded.Notes)
		if q.needsWhole {
			noteMirrored(q.console, loaded.Sources, clusters[i])
		}
		catalogs = append(catalogs, loaded.Catalogs...)
	}
	for _, c := range group.Distinct(catalogs) {
		warnOfFaults(q.console, c)
		q.noteUnmirrored(c, profiles[0].Packages())
	}
	q.noteOtherCatalogs(clusters[0], sourceNames(all[0].Sources))
	q.set.ShareManifests(all)
	return all, nil
}

// narrowed returns the spec without the files that the one package in question cannot reach.
func (q *catalogQuery) narrowed(clusters []source.Cluster) (spec source.Spec, err error) {
	spec = q.spec
	if q.only == "" || spec.Base != "" {
		return spec, nil
	}
	spec.Change, err = q.set.FindReach(source.Question{Spec: spec, Clusters: clusters}, q.only)
	if spec.Change != nil && spec.Change.Narrowed {
		q.console.notes([]string{fmt.Sprintf("only %s and what it can depend on were read; olmsim check tells whether the rest of the catalog is valid", q.only)})
	}
	return spec, err
}

// noteUnmirrored says which packages a catalog lacks only because the mirror set leaves them out.
func (q *catalogQuery) noteUnmirrored(c *catalog.Catalog, packages []string) {
	if c.Unfiltered == nil {
		return
	}
	lacking := group.Filter(packages, func(name string) bool { return c.Package(name) == nil && c.Unfiltered.Package(name) != nil })
	if len(lacking) > 0 {
		file := q.spec.ImageSet.Place.File
		q.console.notes([]string{fmt.Sprintf("%s leaves out %s, which catalog %s has; olmsim check %[1]s gives the edit", file, phrase.And(phrase.Few(lacking, 4)), c.Name)})
	}
}

func (q *catalogQuery) noteOtherCatalogs(on source.Cluster, loaded []string) {
	var others []string
	for _, c := range on.Visible(q.namespace) {
		if !slices.Contains(loaded, c.Name) {
			others = append(others, c.Name)
		}
	}
	if len(others) > 0 {
		q.console.notes([]string{fmt.Sprintf("the cluster also has %s, in which OLM may find dependencies; add NAME=SOURCE to count %s",
			phrase.And(others), phrase.Agree(len(others), "it", "them"))})
	}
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
