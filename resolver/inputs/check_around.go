package inputs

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

// TargetsAround returns the templates and catalogs that were not given, and must stay in step with
// the packages that are to be mended.
func (r *Reader) TargetsAround(in check.Input, packages []string) ([]check.Target, error) {
	var roots []string
	for _, name := range packages {
		var given []*catalog.Package
		for _, t := range in.Targets {
			given = append(given, group.Map(t.Catalogs, func(c *catalog.Catalog) *catalog.Package { return c.Package(name) })...)
		}
		given = group.Filter(given, func(pkg *catalog.Package) bool { return pkg != nil })
		// With both halves given, only a choice of cluster versions can have left a catalog out.
		if templates := group.Filter(given, func(pkg *catalog.Package) bool { return pkg.Template != "" }); len(templates) > 0 {
			if len(templates) < len(given) && !r.Clusters.given() {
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
		more, err := r.targetsUnder(root, packages)
		if err != nil {
			return nil, fmt.Errorf("a template and its catalog must be mended together, so %s is read too: %w", root, err)
		}
		targets = append(targets, more...)
	}
	return targets, nil
}

// targetsUnder returns none unless a directory is the root of a repository.
// It loads only what a change to the packages bears on.
func (r *Reader) targetsUnder(root string, packages []string) ([]check.Target, error) {
	anyCluster := new(cluster.Profile)
	set := r.newSet(load.Options{Manifests: true, Compress: true, KeepGoing: true, Packages: packages}, anyCluster)
	spec := source.Spec{Sources: []source.Source{{Name: "around", Location: source.Location{Path: root}}}, Templates: true}
	repository, err := set.FindRoots(&spec)
	if err != nil || repository.Summary == "" {
		return nil, err
	}
	questions, err := r.checkQuestions([]*cluster.Profile{anyCluster}, spec, repository)
	if err != nil {
		return nil, err
	}
	change, err := set.ChangeOf(packages, group.Map(questions, func(q checkQuestion) source.Question { return q.Question }))
	if err != nil {
		return nil, err
	}
	targets, _, err := loadQuestions(set, questions, change)
	return targets, err
}
