package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by make dist. Other builds have the version that Go gives them.
var release string

func version() string {
	built := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return cmp.Or(release, built)
}

func versionText() string {
	return fmt.Sprintf("olmsim %s (%s, %s/%s)\nsimulates OLM v0.46.0, operator-controller v1.11.0 and operator-registry v1.73.0\n",
		version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the version of olmsim, and those of what it simulates",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { c.result.WriteString(versionText()) },
	}
}
