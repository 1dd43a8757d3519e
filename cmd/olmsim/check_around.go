package main

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// keepInStep gives the mender the other half of each template or catalog that it may edit.
func (f *checkFlags) keepInStep(c *console, run checkRun) error {
	around, err := f.targetsAround(c, run.in, run.mender.Packages(run.report.Findings))
	run.mender.KeepInStep(around)
	return err
}

// targetsAround returns the templates and catalogs that were not given, and must stay in step with
// the packages that are to be mended.
func (f *checkFlags) targetsAround(c *console, in check.Input, packages []string) ([]check.Target, error) {
	var roots []string
	for _, name := range packages {
		var given []*catalog.Package
		for _, t := range in.Targets {
			given = append(given, group.Map(t.Catalogs, func(c *catalog.Catalog) *catalog.Package { return c.Package(name) })...)
		}
		given = group.Filter(given, func(pkg *catalog.Package) bool { return pkg != nil })
		// With both halves given, only a choice of cluster versions can have left a catalog out.
		if templates := group.Filter(given, func(pkg *catalog.Package) bool { return pkg.Template != "" }); len(templates) > 0 {
			if len(templates) < len(given) && !f.cluster.given() {
				continue
			}
			given = templates
		}
		for _, pkg := range given {
			if root, found := source.RootAround(pkg); found && !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	var targets []check.Target
	for _, root := range roots {
		more, err := f.targetsUnder(c, root, packages, in.V1)
		if err != nil {
			return nil, fmt.Errorf("a template and its catalog must be mended together, so %s is read too: %w", root, err)
		}
		targets = append(targets, more...)
	}
	return targets, nil
}

// targetsUnder returns none unless a directory is the root of a repository.
// It loads only what a change to the packages bears on.
func (f *checkFlags) targetsUnder(c *console, root string, packages []string, v1 bool) ([]check.Target, error) {
	defer c.pauseClock()()
	anyCluster := new(cluster.Profile)
	set := f.catalogs.newSet(c, load.Options{Manifests: true, Compress: true, KeepGoing: true, Packages: packages}, anyCluster)
	spec := source.Spec{Sources: []source.Source{{Name: "around", Location: source.Location{Path: root}}}, Templates: true}
	repository, err := set.FindRoots(&spec)
	if err != nil || repository.Summary == "" {
		return nil, err
	}
	questions, err := checkQuestions(c, []*cluster.Profile{anyCluster}, spec, repository, v1)
	if err != nil {
		return nil, err
	}
	change, err := set.ChangeOf(packages, group.Map(questions, func(q checkQuestion) source.Question { return q.Question }))
	if err != nil {
		return nil, err
	}
	var targets []check.Target
	for _, q := range questions {
		if change.Narrowed {
			q.Spec.Change = change
		}
		all, err := set.LoadEach(q.Spec, q.Clusters)
		if err != nil {
			return nil, err
		}
		targets = append(targets, q.targets(all)...)
	}
	return targets, nil
}
