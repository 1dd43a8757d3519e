package resolver_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

func exampleInput(ctx context.Context) resolver.Input {
	catalogs, err := load.Catalogs(ctx, load.Options{}, "../scenarios/example")
	if err != nil {
		log.Fatal(err)
	}
	profile, err := cluster.ReadProfile("../docs/cluster.yaml")
	if err != nil {
		log.Fatal(err)
	}
	return resolver.Input{Catalogs: catalogs, Profile: profile}
}

func ExampleResolve() {
	ctx := context.Background()
	resolution, err := resolver.Resolve(ctx, exampleInput(ctx))
	if err != nil {
		log.Fatal(err)
	}
	shop := resolution.Namespaces[0]
	for _, pick := range shop.Picks {
		fmt.Println(pick.Action, pick.Bundle.Name)
	}
	for _, pick := range shop.Stock.Picks {
		fmt.Println("stock OLM:", pick.Action, pick.Bundle.Name)
	}
	// Output:
	// keep db.v2.9.0
	// stock OLM: upgrade db.v3.0.0
}

func ExampleWhy() {
	ctx := context.Background()
	why, err := resolver.Why(ctx, exampleInput(ctx), "db.v3.0.0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(why.Namespaces[0].Chosen, why.Namespaces[0].Cause)
	// Output:
	// false unfit
}

func ExampleDiagnose() {
	ctx := context.Background()
	diagnosis, err := resolver.Diagnose(ctx, exampleInput(ctx))
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range diagnosis.Problems {
		fmt.Println(p.Severity, p.Code, p.Object, "to come:", p.Forecast)
	}
	// Output:
	// warning min-kube-version ClusterServiceVersion/db.v3.0.0 to come: true
}

func ExampleReadiness() {
	ctx := context.Background()
	operators, err := resolver.Readiness(ctx, exampleInput(ctx))
	if err != nil {
		log.Fatal(err)
	}
	for _, o := range operators {
		fmt.Println(o.Package, o.Verdict)
	}
	// Output:
	// db can-move
}
