package cluster_test

import (
	"fmt"
	"log"

	"github.com/olmsim/olmsim/resolver/cluster"
)

func ExampleReadProfile() {
	profile, err := cluster.ReadProfile("../../docs/cluster.yaml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(profile.Cluster("shop"), profile.Packages())
	// Output:
	// Kubernetes 1.28.4 [db]
}
