package resolver

import (
	"cmp"
	"context"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/advice"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

// Diagnosis is what is wrong on one cluster, under either OLM.
type Diagnosis struct {
	// Problems is by namespace, and within one the most severe first.
	Problems []wording.Problem
	// Namespaces counts those that have a Subscription or a CSV, and CSVs the CSVs in them.
	Namespaces, CSVs int

	// NotRead has the kinds of object that the profile may lack.
	NotRead []string
	// WithoutCatalogs has the namespaces whose next rounds are not known, because a catalog was not given.
	WithoutCatalogs []string
	// Untested has the CRDs whose schema is to narrow, and whose resources were not at hand.
	Untested []string
	// Extensions counts the ClusterExtensions. ExtensionsWithoutCatalogs names those whose next bundles are not known.
	Extensions                int
	ExtensionsWithoutCatalogs []string
	// Notes says what had to be assumed.
	Notes []string
	// Unread is the input that was not judged. If any is decisive, a good answer does not stand.
	Unread unread.List
}

// HasErrors reports whether any problem is an error.
func (r Diagnosis) HasErrors() bool { return slices.ContainsFunc(r.Problems, wording.Problem.IsError) }

// evidenceKinds are the kinds without which a problem can go unseen.
var evidenceKinds = []string{
	v1alpha1.SubscriptionKind, v1alpha1.ClusterServiceVersionKind, v1alpha1.InstallPlanKind, "OperatorGroup", v1alpha1.CatalogSourceKind,
}

// Diagnose says what is wrong in each namespace of a profile, and what would mend it.
// Where a namespace's catalogs are among those given, it also says what will go wrong next.
func Diagnose(ctx context.Context, in Input) (Diagnosis, error) {
	profile, catalogs := cmp.Or(in.whole, in.Profile), in.Catalogs
	e := lifecycle.New(ctx, index.New(catalogs...))
	requests, notes, err := bind.Requests(e.Index, profile, bind.Options{Lenient: true})
	if err != nil {
		return Diagnosis{}, err
	}
	return interrupt.Run(func() Diagnosis {
		report := Diagnosis{Unread: in.unread()}
		if len(catalogs) > 0 {
			report.Notes = notes
		}
		s := bind.State(e, requests...)
		report.Untested = bind.AddResources(ctx, e, s, profile.Resources)
		for _, ns := range s.Namespaces {
			if in.namespace != "" && ns.Name != in.namespace {
				continue
			}
			report.Namespaces++
			report.CSVs += len(ns.CSVs)
			report.Problems = append(report.Problems, DiagnoseNamespace(e, s, ns.Name)...)
			if !ns.CatalogsLoaded() {
				report.WithoutCatalogs = append(report.WithoutCatalogs, ns.Name)
			}
		}
		report.addExtensions(ctx, in, profile)
		slices.SortStableFunc(report.Problems, func(a, b wording.Problem) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(b.Severity, a.Severity))
		})
		if report.Namespaces == 0 && len(profile.Extensions)+len(profile.InvalidExtensions)+len(profile.ClusterCatalogs) > 0 {
			return report // The cluster may well have no OLM v0.
		}
		report.NotRead = group.Filter(evidenceKinds, func(kind string) bool {
			return !slices.ContainsFunc(profile.Listings, func(l cluster.Listing) bool { return slices.Contains(l.Kinds, kind) })
		})
		return report
	})
}

// DiagnoseNamespace returns what is wrong in a namespace now, and what stock OLM will run into next.
func DiagnoseNamespace(e *lifecycle.Engine, s *lifecycle.State, namespace string) []wording.Problem {
	v, problems := FindProblems(e, s, namespace)
	adviser := advice.On(v)
	return group.Map(problems, func(p *problem.Problem) wording.Problem { return wording.Describe(p, adviser.For(p), e.Catalogs) })
}

// FindProblems is DiagnoseNamespace without the advice and the words.
func FindProblems(e *lifecycle.Engine, s *lifecycle.State, namespace string) (*problem.Survey, []*problem.Problem) {
	v := problem.Look(e, s, namespace, true)
	problems := slices.Concat(v.Problems, problem.Ahead(e, s, namespace, lifecycle.Options{Stock: true}))
	for _, p := range problems {
		if p.Explain(e.Solver); p.Failure != nil && mayBeProvidedElsewhere(v, p.Failure) {
			p.Severity = finding.Warning
		}
	}
	problem.Sort(problems)
	return v, problems
}

// mayBeProvidedElsewhere reports whether a failure that OLM itself does not report may come from
// a catalog that the cluster has, and that was not given.
func mayBeProvidedElsewhere(v *problem.Survey, f *solve.Failure) bool {
	if f.Conflict == nil || len(f.Conflict.Needs) == 0 {
		return false
	}
	reported := slices.ContainsFunc(v.Namespace.Subscriptions, func(sub lifecycle.Subscription) bool { return len(sub.Reported) > 0 })
	notGiven := func(c lifecycle.CatalogSource) bool { return v.Catalog(c.Name) == nil }
	return !reported && slices.ContainsFunc(v.State.CatalogsSeenFrom(v.Namespace.Name), notGiven)
}
