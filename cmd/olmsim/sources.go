package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/load"
)

// sourceFlags say how any source is reached.
type sourceFlags struct {
	caFile string
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.caFile, "ca-file", "", "a PEM `FILE` of certificate authorities to trust for registries")
}

func (f *sourceFlags) loadOptions() load.Options {
	options := load.Options{CAFile: f.caFile}
	if dir, err := os.UserCacheDir(); err == nil {
		options.CacheDir = filepath.Join(dir, "olmsim", "images")
	}
	return options
}
