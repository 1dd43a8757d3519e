package bind

import (
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// AddResources gives a state the custom resources that its coming upgrades are tested against.
// Of a live cluster it lists only the kinds whose schema may narrow. From may be nil.
//
// It returns the names of the CRDs that narrow and whose resources are not at hand.
func AddResources(ctx context.Context, e *lifecycle.Engine, s *lifecycle.State, from *cluster.Resources) (untested []string) {
	if from == nil {
		from = &cluster.Resources{}
	}
	all := slices.Clone(from.Dumped)
	dumped := fit.NewResources(from.Dumped)
	for _, test := range comingTests(e, s) {
		if from.List == nil {
			if !dumped.Has(test.next) {
				untested = append(untested, test.next.Name)
			}
			continue
		}
		listed, err := from.List(ctx, test.next.Name, test.api)
		if err != nil {
			untested = append(untested, test.next.Name)
		}
		all = append(all, listed...)
	}
	s.Resources = fit.NewResources(all)
	return group.Distinct(untested)
}

// A comingTest is an API that the cluster serves, and a CRD to come that may refuse its resources.
type comingTest struct {
	api  catalog.API
	next *fit.CRD
}

// comingTests returns one for each API, over all the rounds that stock OLM is to take.
func comingTests(e *lifecycle.Engine, s *lifecycle.State) []comingTest {
	if len(s.CRDs) == 0 {
		return nil
	}
	var tests []comingTest
	seen := map[catalog.API]bool{}
	for _, ns := range s.Namespaces {
		for round := range e.Rounds(s.Clone(), ns.Name, lifecycle.Options{Stock: true}) {
			for _, pick := range round.Installs {
				for _, next := range e.Library.CRDs(pick.Bundle) {
					onCluster := s.CRD(next.Name)
					if onCluster == nil || !e.Library.MayRefuse(e.Library.Manifests(pick.From).CRD(next.Name), next) {
						continue
					}
					for _, version := range fit.TestedVersions(onCluster.CRD, next) {
						if api := (catalog.API{Group: next.Group, Version: version, Kind: next.Kind}); !seen[api] {
							seen[api] = true
							tests = append(tests, comingTest{api, next})
						}
					}
				}
			}
		}
	}
	return tests
}
