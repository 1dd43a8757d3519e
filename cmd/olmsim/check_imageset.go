package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/check/fix"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/mirror"
	"github.com/olmsim/olmsim/resolver/plan"
)

// isImageSet looks only at regular files, since a pipe cannot be read twice.
func isImageSet(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && imageset.Is(path)
}

// runOnImageSet checks oc-mirror's ImageSetConfiguration against the catalogs of --with.
func (f *checkFlags) runOnImageSet(c *console, config *check.Config, paths []string) (run checkRun, err error) {
	if len(paths) > 1 {
		return run, errors.New("a mirror set is checked by itself: give its catalogs with --with")
	}
	for _, name := range []string{"base", "releases", "imageset"} {
		if f.cluster.cmd.Flags().Changed(name) {
			return run, fmt.Errorf("--%s does not apply to a mirror set", name)
		}
	}
	if err := notEmpty(f.cluster.cmd, "to"); err != nil {
		return run, err
	}
	if run.in, err = f.selection(config, check.SelectImageSetRules); err != nil {
		return run, err
	}
	q := mirror.Question{V1: run.in.V1}
	if q.Set, err = imageset.Read(paths[0]); err != nil {
		return run, err
	}
	if len(q.Set.Unread) > 0 {
		c.notes([]string{phrase.And(q.Set.Unread) + phrase.Agree(len(q.Set.Unread), " is", " are") + " not checked"})
	}
	if !q.Set.Refused() {
		if err := f.loadViews(c, &q); err != nil {
			return run, err
		}
	}
	plans, err := plan.MakeAll(c.ctx, group.Map(q.Clusters, func(s mirror.Subject) plan.Input { return s.Input }))
	if err != nil {
		return run, err
	}
	for i, p := range plans {
		q.Clusters[i].Plan = p
	}
	found, err := mirror.Check(c.ctx, q)
	if err != nil {
		return run, err
	}
	run.files = new(patch.Files)
	run.mender = fix.New(c.ctx, run.in, run.files, nil)
	run.report = check.ReportOf(run.in, mirror.WithFixes(run.files, q.Set, found))
	run.report.Unchecked = q.Unchecked()
	if f.fix.given() {
		run.report.Findings = mirror.Together(run.report.Findings)
	}
	return run, nil
}

// loadViews gives a question the catalogs at every version that matters, and the clusters.
func (f *checkFlags) loadViews(c *console, q *mirror.Question) error {
	defer c.pauseClock()()
	if len(q.Set.Operators) == 0 {
		return fmt.Errorf("%s mirrors no operators, and olmsim checks nothing else in a mirror set", q.Set.Place.File)
	}
	if len(f.with) == 0 {
		return fmt.Errorf("%s is a mirror set, which can only be checked against its catalogs: give --with %s, or a directory that has it",
			q.Set.Place.File, q.Set.Operators[0].Catalog)
	}
	given, err := source.ParseAll(f.with)
	if err != nil {
		return err
	}
	v := &viewLoader{console: c, question: q}
	v.set = f.catalogs.newSet(c, load.Options{Manifests: true, Compress: true}, &cluster.Profile{})
	if v.spec, err = f.catalogs.spec(given, nil); err != nil {
		return err
	}
	repository, err := v.set.FindRoots(&v.spec)
	if err != nil {
		return err
	}
	clusters, err := f.cluster.each(c)
	if err != nil {
		return err
	}
	for _, each := range clusters {
		if err := v.addCluster(each, f.to, len(clusters) > 1); err != nil {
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
	targets := group.Map(q.Views, func(view mirror.View) check.Target { return check.Target{Catalogs: view.Catalogs} })
	return checkPackagesExist(slices.DeleteFunc(slices.Clone(f.packages), isListed), targets)
}

// A viewLoader adds views and clusters to a question.
type viewLoader struct {
	console  *console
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
		v.console.notes(loaded.Notes)
		noteMirrored(v.console, loaded.Sources, clusters[i])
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

func (v *viewLoader) addCluster(each namedProfile, to string, named bool) (err error) {
	profiles := []*cluster.Profile{each.profile}
	if to != "" {
		if profiles, err = each.profile.Towards(to); err != nil {
			return fmt.Errorf("%s--to %s: %w", phrase.If(named, each.name+": "), to, err)
		}
	}
	clusters := group.Map(profiles, func(p *cluster.Profile) source.Cluster { return source.ClusterOf(p, v.question.V1) })
	if clusters[0].Minor == "" && len(each.profile.Packages()) == 0 {
		return nil
	}
	all, views, err := v.load(clusters)
	if err != nil {
		return err
	}
	requests, notes, err := bind.Requests(index.New(all[0].Catalogs...), each.profile, bind.Options{V1: v.question.V1})
	if err != nil || len(requests) == 0 {
		return err
	}
	v.console.notes(notes)
	for i, src := range all[0].Sources {
		if last := len(all) - 1; last > 0 && all[last].Catalogs[i] == all[0].Catalogs[i] && len(source.MinorsOf(views[0].Entries[i])) > 0 {
			v.console.notes([]string{fmt.Sprintf("catalog %s is taken to stay as it is on the way to %s; write %s in its path if it has one for each minor", src.Name, to, source.Placeholder)})
		}
	}

	c := &mirror.Cluster{Name: phrase.If(named, each.name), Input: plan.Input{Requests: requests}}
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
