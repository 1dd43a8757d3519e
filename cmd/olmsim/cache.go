package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/report"
)

func cacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "olmsim"), nil
}

func cacheCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{Use: "cache", Short: "Look after the cache of loaded catalogs and pulled images"}
	onlySubcommands(cmd)
	cmd.AddCommand(&cobra.Command{
		Use:   "clean",
		Short: "Remove all that the cache holds",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, err := cacheDir()
			if err != nil {
				return err
			}
			size, err := load.CleanCache(dir)
			fmt.Fprintf(&c.result, "Removed %.1f MB from %s.\n", float64(size)/1e6, report.Plain(dir))
			return err
		},
	})
	return cmd
}
