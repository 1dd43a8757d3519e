package plan_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
)

func ExampleMake() {
	ctx := context.Background()
	catalogs, err := load.Catalogs(ctx, load.Options{}, "../../scenarios/example")
	if err != nil {
		log.Fatal(err)
	}
	profile, err := cluster.ReadProfile("../../docs/cluster.yaml")
	if err != nil {
		log.Fatal(err)
	}
	in, err := plan.InputOf(resolver.Input{Catalogs: catalogs, Profile: profile}, "1.29")
	if err != nil {
		log.Fatal(err)
	}
	p, err := plan.Make(ctx, in)
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range p.Steps {
		if step.Kind == plan.ClusterUpgrade {
			fmt.Println("cluster", step.To)
		}
		for _, hop := range step.Hops {
			fmt.Println(hop.Action, hop.Bundle.Name)
		}
	}
	fmt.Println("feasible:", p.Feasible)
	// Output:
	// cluster 1.29
	// upgrade db.v3.0.0
	// feasible: true
}
