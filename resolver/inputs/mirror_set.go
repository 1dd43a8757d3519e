package inputs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/mirror"
	"github.com/olmsim/olmsim/resolver/plan"
)

// IsMirrorSet reports whether a path is an ImageSetConfiguration.
// It looks only at regular files, since a pipe cannot be read twice.
func IsMirrorSet(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && imageset.Is(path)
}

// MirrorSet returns the question about an ImageSetConfiguration, with the catalogs of With, and what to report of it.
func (r *Reader) MirrorSet(a CheckArgs) (q mirror.Question, in check.Input, err error) {
	if len(a.Paths) > 1 {
		return q, in, errors.New("a mirror set is checked by itself: give its catalogs with --with")
	}
	for _, other := range [][2]string{{"base", a.Base}, {"releases", a.Releases}, {"imageset", r.Catalogs.ImageSet}} {
		if name, value := other[0], other[1]; value != "" {
			return q, in, fmt.Errorf("--%s does not apply to a mirror set", name)
		}
	}
	if in, err = r.selection(a, check.SelectImageSetRules); err != nil {
		return q, in, err
	}
	q.OLM = in.OLM
	if q.Set, err = imageset.Read(a.Paths[0]); err != nil {
		return q, in, err
	}
	if others := q.Set.Unread; len(others) > 0 {
		r.leftOutf("%s %s not checked", phrase.And(others), phrase.Agree(len(others), "is", "are"))
	}
	if !q.Set.Refused() {
		err = r.loadViews(a, &q)
	}
	return q, in, err
}

// loadViews gives a question the catalogs at every version that matters, and the clusters.
func (r *Reader) loadViews(a CheckArgs, q *mirror.Question) error {
	if len(q.Set.Operators) == 0 {
		return fmt.Errorf("%s mirrors no operators, and olmsim checks nothing else in a mirror set", q.Set.Place.File)
	}
	if len(a.With) == 0 {
		return fmt.Errorf("%s is a mirror set, which can only be checked against its catalogs: give --with %s, or a directory that has it",
			q.Set.Place.File, q.Set.Operators[0].Catalog)
	}
	given, err := source.ParseAll(a.With)
	if err != nil {
		return err
	}
	v := &viewLoader{Reader: r, question: q}
	v.set = r.newSet(load.Options{Manifests: true, Compress: true}, &cluster.Profile{})
	if v.spec, err = r.Catalogs.spec(given, nil); err != nil {
		return err
	}
	repository, err := v.set.FindRoots(&v.spec)
	if err != nil {
		return err
	}
	clusters, err := r.EachCluster()
	if err != nil {
		return err
	}
	for _, each := range clusters {
		if len(clusters) == 1 {
			each.Name = ""
		}
		if err := v.addCluster(each, a.To); err != nil {
			return err
		}
	}
	if err := v.addOtherMinors(len(repository.Minors) > 0); err != nil {
		return err
	}
	if !slices.ContainsFunc(q.Set.Operators, v.isMatched) {
		return source.NoEntryError(q.Set, v.spec.Sources)
	}
	isListed := func(name string) bool {
		return slices.ContainsFunc(q.Set.Operators, func(o *imageset.Operator) bool { return o.Package(name) != nil })
	}
	var catalogs []*catalog.Catalog
	for _, view := range q.Views {
		catalogs = append(catalogs, view.Catalogs...)
	}
	return checkPackagesExist(slices.DeleteFunc(slices.Clone(a.Packages), isListed), catalogs)
}

// A viewLoader adds views and clusters to a question.
type viewLoader struct {
	*Reader
	question *mirror.Question
	set      *source.Set
	spec     source.Spec
}

func (v *viewLoader) isMatched(entry *imageset.Operator) bool {
	return slices.ContainsFunc(v.question.Views, func(view mirror.View) bool { return slices.Contains(slices.Concat(view.Entries...), entry) })
}

func (v *viewLoader) load(clusters []source.Cluster) ([]source.Loaded, []mirror.View, error) {
	all, err := v.set.LoadEach(v.spec, clusters)
	if err != nil {
		return nil, nil, err
	}
	v.set.ShareManifests(all)
	var views []mirror.View
	for i, loaded := range all {
		v.note(loaded.Notes...)
		v.tellOf(loaded.Catalogs...)
		v.noteMirrored(loaded.Sources, clusters[i])
		views = append(views, mirror.View{Catalogs: loaded.Catalogs, Entries: source.Entries(v.question.Set, loaded.Sources, clusters[i])})
	}
	v.question.Views = append(v.question.Views, views...)
	return all, views, nil
}

// addOtherMinors loads the catalogs for the entries that no cluster uses.
func (v *viewLoader) addOtherMinors(inRepository bool) error {
	var clusters []source.Cluster
	varies := inRepository || slices.ContainsFunc(v.spec.Sources, source.Source.Varies)
	for _, minor := range source.MinorsOf(group.Filter(v.question.Set.Operators, func(o *imageset.Operator) bool { return varies && !v.isMatched(o) })) {
		clusters = append(clusters, source.Cluster{Minor: minor, OpenShift: true})
	}
	if len(clusters) == 0 && len(v.question.Views) > 0 {
		return nil
	}
	if len(clusters) == 0 {
		clusters = []source.Cluster{{}}
	}
	_, _, err := v.load(clusters)
	return err
}

func (v *viewLoader) addCluster(each Cluster, to string) (err error) {
	profiles := []*cluster.Profile{each.Profile}
	if to != "" {
		if profiles, err = each.Profile.Towards(to); err != nil {
			return each.Wrap(fmt.Errorf("--to %s: %w", to, err))
		}
	}
	clusters := clustersOf(profiles, v.spec.Sources, v.OLM)
	if clusters[0].Minor == "" && len(each.Profile.Packages()) == 0 {
		return nil
	}
	all, views, err := v.load(clusters)
	if err != nil {
		return err
	}
	v.tellOfOtherGeneration(each.Profile)
	requests, notes, err := bind.Requests(index.New(all[0].Catalogs...), each.Profile, bind.Options{OLM: v.question.OLM})
	if err != nil || len(requests) == 0 {
		return err
	}
	v.note(notes...)
	for i, src := range all[0].Sources {
		if last := len(all) - 1; last > 0 && all[last].Catalogs[i] == all[0].Catalogs[i] && len(source.MinorsOf(views[0].Entries[i])) > 0 {
			v.note(fmt.Sprintf("catalog %s is taken to stay as it is on the way to %s; write %s in its path if it has one for each minor", src.Name, to, source.Placeholder))
		}
	}

	c := &mirror.Cluster{Name: each.Name, Input: plan.Input{Requests: requests}}
	for stage, p := range profiles {
		c.Input.Stages = append(c.Input.Stages, plan.Stage{Profile: p, Catalogs: all[stage].Catalogs})
		var images []string
		for i, src := range all[stage].Sources {
			images = append(images, imageToAdd(src, i, views, clusters, stage))
		}
		c.Images = append(c.Images, images)
	}
	v.question.Clusters = append(v.question.Clusters, mirror.Subject{Cluster: c, Views: views})
	return nil
}

// imageToAdd returns the image for a new entry, should a catalog need one at some stage. That is
// the one of its entry at another stage with the tag changed, or else the source's own. It may be "".
func imageToAdd(src source.Source, i int, views []mirror.View, clusters []source.Cluster, stage int) string {
	on := clusters[stage]
	for other, view := range views {
		for _, entry := range view.Entries[i] {
			if pattern := source.ImageForEachMinor(entry.Catalog, clusters[other].Minor); source.HasPlaceholder(pattern) {
				return source.Expand(pattern, on.Minor)
			}
		}
	}
	namesake, _ := on.Catalog(src.Name)
	image, _ := sourceImage(cmp.Or(src.Images(on)...), src.Image != "", namesake, on)
	return image
}
