package load_test

import (
	"context"
	"fmt"
	"log"

	"github.com/olmsim/olmsim/catalog/load"
)

func ExampleCatalogs() {
	ctx := context.Background()
	catalogs, err := load.Catalogs(ctx, load.Options{}, "../../scenarios/example")
	if err != nil {
		log.Fatal(err)
	}
	for _, pkg := range catalogs[0].Packages {
		fmt.Println(catalogs[0].Name, pkg.Name, len(pkg.Bundles))
	}
	// Output:
	// example app 4
	// example db 2
	// example testoperatora 3
}
