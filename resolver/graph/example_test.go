package graph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/graph"
)

func ExampleBuild() {
	ctx := context.Background()
	catalogs, err := load.Catalogs(ctx, load.Options{}, "../../scenarios/example")
	if err != nil {
		log.Fatal(err)
	}
	profile, err := cluster.ReadProfile("../../docs/cluster.yaml")
	if err != nil {
		log.Fatal(err)
	}
	g, err := graph.Build(ctx, catalogs, graph.Options{Package: "db", Cluster: profile.Cluster("")})
	if err != nil {
		log.Fatal(err)
	}
	stable := g.Packages[0].Channels[0]
	fmt.Println("head:", stable.Head.Name())
	fmt.Println("head for stock OLM:", stable.StockHead.Name())
	// Output:
	// head: db.v2.9.0
	// head for stock OLM: db.v3.0.0
}
