package main

import "github.com/spf13/cobra"

// accessFlags say how any source is reached.
type accessFlags struct {
	caFile  string
	noCache bool
}

func (f *accessFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.caFile, "ca-file", "", "a PEM `FILE` of certificate authorities to trust for registries")
	cmd.Flags().BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache of catalogs and images")
}

// cacheDir is empty if there is to be no cache, or there is no place for one.
func (f *accessFlags) cacheDir() string {
	if f.noCache {
		return ""
	}
	dir, _ := cacheDir()
	return dir
}
