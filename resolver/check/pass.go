package check

import (
	"fmt"
	"iter"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
)

// A scene is one target, with what its rules share.
type scene struct {
	Target
	input Input
	index int
	// resolver takes for granted what no input has at all, since that may well be in a catalog
	// that was not given.
	resolver *resolver.Resolver
	absent   func(*catalog.Requirement) bool
	routes   map[*catalog.Channel]*routes
	library  *library
}

func newScene(in Input, index int) *scene {
	s := &scene{Target: in.Targets[index], input: in, index: index, library: in.library, routes: map[*catalog.Channel]*routes{}}
	all := slices.Concat(s.Catalogs, s.With)
	s.absent = absentFrom(all)
	s.resolver = resolver.New(all...).Granting(s.absent)
	return s
}

// absentFrom returns a test for requirements on a package, an API or anything else that none of the
// catalogs has at all. A package that is there in the wrong version is not absent. The dependent's
// other releases do not count, since they cannot be installed beside it.
func absentFrom(catalogs []*catalog.Catalog) func(*catalog.Requirement) bool {
	var packages []*catalog.Package
	owner := map[*catalog.Requirement]*catalog.Bundle{}
	for _, c := range catalogs {
		packages = append(packages, c.Packages...)
		for _, pkg := range c.Packages {
			for _, b := range pkg.Bundles {
				for _, r := range b.Requirements {
					owner[r] = b
				}
			}
		}
	}
	providers := map[string][]*catalog.Package{}
	return func(r *catalog.Requirement) bool {
		having, known := providers[r.String()]
		if !known {
			having = slices.DeleteFunc(slices.Clone(packages), func(pkg *catalog.Package) bool {
				return pkg.Name != r.Package && (r.Package != "" || !slices.ContainsFunc(pkg.Bundles, r.Passes))
			})
			providers[r.String()] = having
		}
		dependent := owner[r]
		return !slices.ContainsFunc(having, func(pkg *catalog.Package) bool {
			return pkg.Name != dependent.Package || pkg.Name == r.Package || r.Passes(dependent)
		})
	}
}

func (s *scene) inScope(pkg string) bool {
	return len(s.input.Packages) == 0 && !s.input.Narrowed || slices.Contains(s.input.Packages, pkg)
}

// packagesOf yields the packages in scope, each with its catalog.
func (s *scene) packagesOf(catalogs []*catalog.Catalog) iter.Seq2[*catalog.Catalog, *catalog.Package] {
	return func(yield func(*catalog.Catalog, *catalog.Package) bool) {
		for _, c := range catalogs {
			for _, pkg := range c.Packages {
				if s.inScope(pkg.Name) && !yield(c, pkg) {
					return
				}
			}
		}
	}
}

func (s *scene) packages() iter.Seq2[*catalog.Catalog, *catalog.Package] {
	return s.packagesOf(s.Catalogs)
}

// counterpart returns what a package of an earlier catalog is now, or nil. A catalog of the same name comes first.
func (s *scene) counterpart(earlier *catalog.Catalog, name string) *catalog.Package {
	var found *catalog.Package
	for _, c := range s.Catalogs {
		if pkg := c.Package(name); pkg != nil && (found == nil || c.Name == earlier.Name) {
			found = pkg
		}
	}
	return found
}

// A pass is one rule at work on one scene.
type pass struct {
	*scene
	rule         *Rule
	observations []*observation
	lacks        []lack
}

type lack struct{ rule, reason string }

// lack says why the rule could not do all of its work.
func (p *pass) lack(reason string) { p.lacks = append(p.lacks, lack{p.rule.ID, reason}) }

func (p *pass) report(o observation) {
	o.rule, o.target = p.rule, p.index
	if o.severity == 0 {
		o.severity = p.rule.Severity
	}
	p.observations = append(p.observations, &o)
}

// soundPackages yields the packages that operator-registry accepts. In the others, one fault
// would bring a train of findings that go away with it.
func (p *pass) soundPackages() iter.Seq2[*catalog.Catalog, *catalog.Package] {
	return func(yield func(*catalog.Catalog, *catalog.Package) bool) {
		var broken []string
		for c, pkg := range p.packages() {
			if pkg.Broken() {
				broken = append(broken, pkg.Name)
			} else if len(pkg.Channels) > 0 && !yield(c, pkg) {
				return
			}
		}
		if len(broken) > 0 {
			p.lack(phrase.And(phrase.Few(broken, 4)) + phrase.Agree(len(broken), " is", " are") + " not well-formed")
		}
	}
}

// bundlesWith yields the bundles that have what the rule reads, and says how many lack it.
func (p *pass) bundlesWith(what string, has func(*catalog.Bundle) bool) iter.Seq2[*catalog.Package, *catalog.Bundle] {
	return func(yield func(*catalog.Package, *catalog.Bundle) bool) {
		for _, pkg := range p.packages() {
			for _, b := range pkg.Bundles {
				if has(b) && !yield(pkg, b) {
					return
				}
			}
		}
		p.countLacking(what, has)
	}
}

// countLacking counts over all targets, so that it is said once.
func (p *pass) countLacking(what string, has func(*catalog.Bundle) bool) {
	lacking, all := 0, 0
	for _, t := range p.input.Targets {
		for c, pkg := range p.packagesOf(t.Catalogs) {
			if c.Form == catalog.FormManifests && what == csvMetadata {
				continue
			}
			for _, b := range pkg.Bundles {
				if all++; !has(b) {
					lacking++
				}
			}
		}
	}
	switch {
	case lacking > 0 && lacking == all:
		p.lack("no bundle has " + what)
	case lacking > 0:
		p.lack(fmt.Sprintf("%d of %d bundles %s %s", lacking, all, phrase.Agree(lacking, "lacks", "lack"), what))
	}
}

const csvMetadata = "CSV metadata"

func hasCSV(b *catalog.Bundle) bool { return b.CSV != nil }
