package main

import (
	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/load"
)

// sourceFlags say how any source is reached.
type sourceFlags struct {
	caFile  string
	noCache bool
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.caFile, "ca-file", "", "a PEM `FILE` of certificate authorities to trust for registries")
	cmd.Flags().BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache of catalogs and images")
}

func (f *sourceFlags) loadOptions() load.Options {
	options := load.Options{CAFile: f.caFile}
	if !f.noCache {
		options.CacheDir, _ = cacheDir() // Without one, there is no cache.
	}
	return options
}
