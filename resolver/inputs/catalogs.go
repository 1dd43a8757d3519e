package inputs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/load/image"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// CatalogArgs are those that go with CATALOG arguments.
type CatalogArgs struct {
	// Access says how sources are reached, and where more bundles come from.
	Access load.Options
	// Priorities and Images are written NAME=VALUE.
	Priorities, Images []string
	// ImageSet is the file of a mirror set that filters the catalogs.
	ImageSet string
	// Add is a bundle directory to publish, at Placement.
	Add       string
	Placement load.Placement
	// Unmirrored is set where the question is what to mirror.
	Unmirrored bool

	// defaultsToRoot is set for a question that, given nothing, looks under the current directory.
	defaultsToRoot bool
}

// needWhole reports whether the question is about a mirror set, so that the cluster's mirrors must not be read.
func (a CatalogArgs) needWhole() bool { return a.Unmirrored || a.ImageSet != "" }

// newSet adds the arguments, and a cluster's mirrors, to what a question needs loaded.
func (r *Reader) newSet(needs load.Options, p *cluster.Profile) *source.Set {
	if !r.Catalogs.needWhole() {
		needs.Mirrors = ClusterOf(p, r.OLM).Mirrors
	}
	access := r.Catalogs.Access
	needs.Bundles, needs.Pull = access.Bundles, access.Pull
	needs.CAFile, needs.CacheDir, needs.Progress = access.CAFile, access.CacheDir, access.Progress
	return source.New(r.ctx, source.Options{Options: needs, Stdin: r.Stdin})
}

// sharedSet is newSet, but gives clusters with the same mirrors the same set.
func (r *Reader) sharedSet(needs load.Options, p *cluster.Profile) *source.Set {
	key := fmt.Sprint(needs) + phrase.If(!r.Catalogs.needWhole(), fmt.Sprint(p.ImageMirrors))
	return r.sets.Get(key, func() *source.Set { return r.newSet(needs, p) })
}

// ClusterOf returns what loading depends on of a profile.
func ClusterOf(p *cluster.Profile, generation olm.Generation) source.Cluster {
	c := p.Cluster("")
	on := source.Cluster{Minor: c.Minor(), OpenShift: c.IsOpenShift()}
	on.Mirrors = group.Map(p.ImageMirrors, func(m cluster.ImageMirror) image.Mirror { return image.Mirror(m) })
	for _, each := range catalogsOn(p, generation) {
		on.Catalogs = append(on.Catalogs, source.Served{Name: each.Name, Image: each.Image, Namespace: each.Namespace, Priority: each.Priority})
	}
	return on
}

// catalogsOn returns those that a generation reads. A cluster without ClusterCatalogs is asked
// about OLM v1 with its CatalogSources.
func catalogsOn(p *cluster.Profile, generation olm.Generation) []cluster.Catalog {
	if generation.UsesExtensions() && len(p.ClusterCatalogs) > 0 {
		return p.ClusterCatalogs
	}
	return p.Catalogs
}

// spec adds the arguments to some sources.
func (a CatalogArgs) spec(given, with []source.Source) (source.Spec, error) {
	all := slices.Concat(given, with)
	priorities, err := byCatalog("priority", a.Priorities, sourceNames(all))
	if err != nil {
		return source.Spec{}, err
	}
	images, err := byCatalog("catalog-image", a.Images, sourceNames(all))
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
	spec := source.Spec{Sources: all[:len(given)], With: all[len(given):], Add: a.Add, Placement: a.Placement}
	if a.ImageSet != "" && a.Unmirrored {
		return source.Spec{}, errors.New("-o imageset makes a new set from the whole catalogs, and takes no --imageset")
	}
	if a.ImageSet != "" {
		spec.ImageSet, err = imageset.Read(a.ImageSet)
	}
	return spec, err
}

func sourceNames(all []source.Source) []string {
	return group.Map(all, func(s source.Source) string { return s.Name })
}

// A catalogQuery is the CATALOG arguments of a command that answers for a cluster.
type catalogQuery struct {
	*Reader
	set        *source.Set
	spec       source.Spec
	repository source.Repository
	// only is the one package that is asked about, if there is no cache to spare reading the others.
	only string
}

// Load returns what CATALOG arguments give on each version of a cluster, with the manifests of some packages.
func (r *Reader) Load(args, packages []string, profiles ...*cluster.Profile) ([]source.Loaded, error) {
	q, err := r.query(args, load.Options{Manifests: true, Packages: packages}, profiles[0])
	if err != nil {
		return nil, err
	}
	return q.load(profiles...)
}

// query reads the arguments. With none it takes the images of the profile's catalogs.
func (r *Reader) query(args []string, needs load.Options, p *cluster.Profile) (*catalogQuery, error) {
	given, err := source.ParseAll(args)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		given = ClusterOf(p, r.OLM).Images(r.Namespace)
	}
	noCatalog := errors.New("give a CATALOG (a directory, a file, an image, or - for stdin), or a profile that names catalog images")
	if len(given) == 0 && !r.Catalogs.defaultsToRoot {
		return nil, noCatalog
	}
	q := &catalogQuery{Reader: r, set: r.sharedSet(needs, p)}
	if q.spec, err = r.Catalogs.spec(given, nil); err != nil {
		return nil, err
	}
	q.repository, err = q.set.FindRoots(&q.spec)
	if errors.Is(err, source.ErrNothingFound) {
		return nil, noCatalog
	}
	if q.repository.Summary != "" {
		r.tellOfRepository(q.repository)
		needs.Only = "" // A root may stand for several catalogs, and a dependency may lead through all of them.
		q.set = r.sharedSet(needs, p)
	}
	if r.Catalogs.Access.CacheDir == "" && r.Catalogs.ImageSet == "" {
		q.only = needs.Only
	}
	return q, err
}

// load returns the catalogs for each profile, and tells what is amiss in them.
func (q *catalogQuery) load(profiles ...*cluster.Profile) ([]source.Loaded, error) {
	clusters := clustersOf(profiles, q.spec.Sources, q.OLM)
	if minors := q.repository.Minors; len(minors) > 1 && !clusters[0].OpenShift {
		q.note(fmt.Sprintf("the catalogs for OpenShift %s are used; --openshift picks others", minors[len(minors)-1]))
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
		q.note(loaded.Notes...)
		if q.Catalogs.needWhole() {
			q.noteMirrored(loaded.Sources, clusters[i])
		}
		catalogs = append(catalogs, loaded.Catalogs...)
	}
	for _, c := range group.Distinct(catalogs) {
		q.tellOf(c)
		q.noteUnmirrored(c, profiles[0].Packages())
	}
	// A subscription's own catalog is loaded, has a stand-in, or is asked for.
	subscribed := group.Map(profiles[0].Subscriptions, func(s cluster.Subscription) string { return s.Catalog })
	q.tellOfOtherCatalogs(clusters[0], append(sourceNames(all[0].Sources), subscribed...))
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
		q.leftOutf("only %s and what it can depend on were read; olmsim check tells whether the rest of the catalog is valid", q.only)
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
		q.note(fmt.Sprintf("%s leaves out %s, which catalog %s has; olmsim check %[1]s gives the edit", file, phrase.And(phrase.Few(lacking, 4)), c.Name))
	}
}

func (q *catalogQuery) tellOfOtherCatalogs(on source.Cluster, known []string) {
	var others []string
	for _, c := range on.Visible(q.Namespace) {
		if !slices.Contains(known, c.Name) {
			others = append(others, c.Name)
		}
	}
	sought := "dependencies"
	if !q.OLM.InstallsDependencies() {
		sought = "the same packages"
	}
	if len(others) > 0 {
		q.leftOutf("the cluster also has %s, in which OLM may find %s; add NAME=SOURCE to count %s",
			phrase.And(others), sought, phrase.Agree(len(others), "it", "them"))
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
