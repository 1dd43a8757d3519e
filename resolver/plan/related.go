package plan

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// relations groups the packages that can bear on each other's resolution at any stage, by a
// requirement or by owning the same API.
type relations struct {
	parent map[string]string
	// bound has the packages that require something, or are in a group with another.
	bound map[string]bool
}

func (r *relations) group(pkg string) string {
	for r.parent[pkg] != "" {
		pkg = r.parent[pkg]
	}
	return pkg
}

func (r *relations) join(a, b string) {
	if a != b {
		r.bound[a], r.bound[b] = true, true
	}
	if a, b = r.group(a), r.group(b); a != b && a != "" {
		r.parent[b] = a
	}
}

func (u *unit) relate() *relations {
	r := &relations{map[string]string{}, map[string]bool{}}
	if u.v1 {
		return r
	}
	var catalogs []*catalog.Catalog
	for _, s := range u.Stages {
		for _, c := range s.Catalogs {
			if !slices.Contains(catalogs, c) {
				catalogs = append(catalogs, c)
			}
		}
	}
	installed := u.running(u.start)
	queue, reached := slices.Clone(installed), map[string]bool{}
	reach := func(name string) {
		for _, c := range catalogs {
			if pkg := c.Package(name); pkg != nil && !reached[name] {
				queue = append(queue, pkg.Bundles...)
			}
		}
		reached[name] = true
	}
	for i, m := range u.start.members {
		reach(m.pkg)
		if slices.ContainsFunc(u.start.members[:i], func(other member) bool { return other.pkg == m.pkg }) {
			r.bound[m.pkg] = true
		}
	}
	for _, orphan := range u.base.Orphans {
		r.bound[orphan.Package] = true
	}
	owners, needers := map[catalog.API]string{}, map[string]string{}
	for ; len(queue) > 0; queue = queue[1:] {
		b := queue[0]
		for _, api := range b.APIs {
			if owner, known := owners[api]; known {
				r.join(owner, b.Package)
			} else {
				owners[api] = b.Package
			}
		}
		for _, need := range b.Requirements {
			r.bound[b.Package] = true
			if first, known := needers[need.String()]; known {
				r.join(first, b.Package)
				continue
			}
			needers[need.String()] = b.Package
			for _, name := range providers(need, catalogs, installed) {
				r.join(b.Package, name)
				reach(name)
			}
		}
	}
	return r
}

func providers(need *catalog.Requirement, catalogs []*catalog.Catalog, installed []*catalog.Bundle) []string {
	if need.Package != "" {
		return []string{need.Package}
	}
	var names []string
	for _, b := range installed {
		if need.Passes(b) {
			names = append(names, b.Package)
		}
	}
	for _, c := range catalogs {
		for _, pkg := range c.Packages {
			if slices.ContainsFunc(pkg.Bundles, need.Passes) {
				names = append(names, pkg.Name)
			}
		}
	}
	return names
}
