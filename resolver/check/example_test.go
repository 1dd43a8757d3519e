package check_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
)

func ExampleRun() {
	ctx := context.Background()
	catalogs, err := load.Catalogs(ctx, load.Options{}, "../../scenarios/example")
	if err != nil {
		log.Fatal(err)
	}
	profile, err := cluster.ReadProfile("../../docs/cluster.yaml")
	if err != nil {
		log.Fatal(err)
	}
	target := check.Target{Catalogs: catalogs, Clusters: []*cluster.Cluster{profile.Cluster("")}}
	report, err := check.Run(ctx, check.Input{Targets: []check.Target{target}})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Println(f.Severity, f.Rule, f.Bundle)
	}
	// Output:
	// error unresolvable app.v2.2.0
	// error blocked-upgrade db.v3.0.0
	// error min-kube-version db.v3.0.0
}
