package resolver

import (
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/wording"
)

// addExtensions adds what is wrong under OLM v1. Whole is the profile before it was narrowed.
func (r *Diagnosis) addExtensions(ctx context.Context, in Input, whole *cluster.Profile) {
	for _, p := range problem.OfProfile(in.Profile) {
		r.Problems = append(r.Problems, wording.Describe(p, advice.ForProfile(p), nil))
	}
	for _, invalid := range in.Profile.InvalidExtensions {
		if !slices.ContainsFunc(in.Profile.Extensions, func(e cluster.Extension) bool { return e.ObjectName() == invalid.Name }) {
			r.Extensions++
		}
	}
	if len(in.Profile.Extensions) == 0 {
		return
	}
	e := lifecycle.New(ctx, index.New(asClusterCatalogs(in.Catalogs, whole)...))
	requests, notes, _ := bind.Requests(e.Index, whole, bind.Options{OLM: olm.V1, Lenient: true}) // Lenient never fails.
	if len(in.Catalogs) > 0 {
		r.Notes = group.Distinct(append(r.Notes, notes...))
	}
	s := bind.State(e, requests...)
	for _, ns := range s.Namespaces {
		if in.namespace != "" && ns.Name != in.namespace || len(ns.Extensions) == 0 {
			continue
		}
		r.Extensions += len(ns.Extensions) + len(ns.Duplicates)
		v, problems := FindProblems(e, s, ns.Name)
		problems = append(v.StillReported(), problems...)
		adviser := advice.On(v)
		for _, p := range problems {
			r.Problems = append(r.Problems, wording.Describe(p, adviser.For(p), e.Catalogs))
		}
		for _, x := range ns.Extensions {
			if x.NotLoaded {
				r.ExtensionsWithoutCatalogs = append(r.ExtensionsWithoutCatalogs, x.ObjectName())
			}
		}
	}
}

// asClusterCatalogs gives catalogs the priorities that OLM v1 has for them. They were loaded with those
// of the CatalogSources, and one that has another has it from the user.
func asClusterCatalogs(catalogs []*catalog.Catalog, profile *cluster.Profile) []*catalog.Catalog {
	priorityIn := func(all []cluster.Catalog, name string) int {
		if i := slices.IndexFunc(all, func(c cluster.Catalog) bool { return c.Name == name }); i >= 0 {
			return all[i].Priority
		}
		return 0
	}
	return group.Map(catalogs, func(c *catalog.Catalog) *catalog.Catalog {
		if len(profile.ClusterCatalogs) == 0 || c.Priority != priorityIn(profile.Catalogs, c.Name) {
			return c
		}
		served := *c
		served.Priority = priorityIn(profile.ClusterCatalogs, c.Name)
		return &served
	})
}
