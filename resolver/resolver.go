// Package resolver works out the next step that OLM takes in a namespace, and why there is none.
//
// For OLM v0 a step is a SAT problem. Candidates (candidates.go) that a request can reach make a
// problem (problem.go), whose rules become clauses (clauses.go). A search (search.go) picks among
// the solutions in OLM's order of preference; where there is none, a minimal conflict (conflict.go)
// is worded and remedies are tried (remedy.go). Most requests take a shortcut (shortcut.go), and a few
// lead OLM's own search astray (stray.go). OLM v1 needs no solver (v1.go).
package resolver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/internal/olmv1"
)

// Resolver answers requests over a fixed set of catalogs. It indexes them as it goes, so it is
// cheap to make, quicker when reused, and not safe for concurrent use.
type Resolver struct {
	catalogs []*catalog.Catalog
	sources  []*source
	granted  func(*catalog.Requirement) bool
	// faulty has the answers of leadsToFault, by the requirement's text.
	faulty       map[string]bool
	claimNumbers map[claim]int
	indexV1      olmv1.Index
}

// New returns a resolver over catalogs, whose names must differ.
func New(catalogs ...*catalog.Catalog) *Resolver {
	r := &Resolver{catalogs: catalogs, faulty: map[string]bool{}, claimNumbers: map[claim]int{}, indexV1: olmv1.Index{}}
	for _, c := range catalogs {
		r.sources = append(r.sources, newSource(c))
	}
	return r
}

// Granting returns a resolver that takes some requirements as met by a catalog that it has not
// been given. The two share their indexes.
func (r *Resolver) Granting(granted func(*catalog.Requirement) bool) *Resolver {
	granting := *r
	granting.granted = granted
	return &granting
}

// Step returns what is present after one resolution, and spends no time on why.
func (r *Resolver) Step(req Request) Step {
	if req.V1 {
		return r.stepV1(req)
	}
	p := r.pose(req)
	if s := p.shortcut(); s != nil {
		return p.stepOf(s)
	}
	return r.newProblem(req).step()
}

// Resolve returns one step, with stock OLM's beside it. If there is no step, it says why, and
// what would give one.
func (r *Resolver) Resolve(req Request) Result {
	result := Result{Namespace: req.Namespace, Step: r.Step(req)}
	result.Stock = r.compareWithStock(req, result.Step)
	if result.Satisfiable {
		result.Varies = !req.V1 && (result.backtracked || len(req.Subscriptions)+len(req.Orphans) > 1) && r.newProblem(req).varies()
		result.NeedsApproval = req.Manual() && len(result.Changes()) > 0
		result.Warnings = req.Warnings(result.Step)
		result.Unchecked = req.Cluster.Unchecked(bundlesOf(result.Changes()))
		return result
	}
	d := r.diagnose(req)
	result.Explanation, result.Stuck = d.lines, d.stuck
	result.Remedies, result.Hints = r.remedies(req, d)
	return result
}

func (r *Resolver) source(name string) *source {
	if i := slices.IndexFunc(r.sources, func(s *source) bool { return s.Name == name }); i >= 0 {
		return r.sources[i]
	}
	return nil
}

// pkg returns a package of the named catalog, or nil.
func (r *Resolver) pkg(catalogName, name string) *catalog.Package {
	if s := r.source(catalogName); s != nil {
		return s.Package(name)
	}
	return nil
}

// ranked returns the catalogs that a namespace sees, in the order in which OLM v0 looks for a
// dependency of a bundle from own, which is nil for an installed one.
func (r *Resolver) ranked(own *source, namespace string) []*source {
	if len(r.sources) == 1 && r.sources[0].Namespace == "" {
		return r.sources
	}
	local := func(s *source) bool { return s.Namespace != "" && s.Namespace == namespace }
	visible := slices.DeleteFunc(slices.Clone(r.sources), func(s *source) bool {
		return namespace != "" && s.Namespace != "" && s != own && !local(s)
	})
	return slices.SortedFunc(slices.Values(visible), func(a, b *source) int {
		return cmp.Or(
			trueFirst(a == own, b == own),
			cmp.Compare(b.Priority, a.Priority),
			trueFirst(local(a), local(b)),
			strings.Compare(a.Name, b.Name),
		)
	})
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
