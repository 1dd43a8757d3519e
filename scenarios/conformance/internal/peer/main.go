// Peer does with a directory what opm validate does.
package main

import (
	"context"
	"log"
	"os"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
)

func main() {
	config, err := declcfg.LoadFS(context.Background(), os.DirFS(os.Args[1]))
	if err == nil {
		_, err = declcfg.ConvertToModel(*config)
	}
	if err != nil {
		log.Print(err)
		os.Exit(2) // To the benchmark, 1 is an answer.
	}
}
