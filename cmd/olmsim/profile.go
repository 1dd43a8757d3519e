package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/cluster/collect"
	"github.com/olmsim/olmsim/resolver/inputs"
)

// profileFlags say where a cluster is read from: a live cluster, dumps, a profile, or flags alone.
type profileFlags struct {
	*inputs.Reader
	kubeconfig, context string
	timeout             time.Duration
	// keepResources is set by a command that tests custom resources.
	keepResources bool
}

func (f *profileFlags) register(c *console, cmd *cobra.Command) {
	f.Reader = c.reader(cmd)
	addClusterFlags(cmd, &f.Clusters)
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "read the cluster of this kubeconfig `FILE`")
	cmd.Flags().StringVar(&f.context, "context", "", "read the cluster of this kubeconfig `CONTEXT`")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 2*time.Minute, "how long reading a cluster may take")
}

func profileCommand(c *console) *cobra.Command {
	var flags profileFlags
	cmd := &cobra.Command{
		Use:   "profile [DUMP...]",
		Short: "Write a cluster profile from a live cluster, or from kubectl's output",
		Long: `Write a cluster profile. With no DUMP and no cluster flag, read the cluster of the current
kubeconfig context; olmsim only reads.

A DUMP is a file, a directory or .tar.gz such as a must-gather, or - for stdin. It holds
manifests, or the output of kubectl version, api-resources, api-versions or get.`,
		Example: `  olmsim profile > cluster.yaml
  olmsim profile must-gather/ version.json > cluster.yaml`,
	}
	flags.register(c, cmd)
	format := addOneOf(cmd, "output", "o", "the format", "yaml", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := flags.read(cmd, c, args)
		if err != nil {
			return err
		}
		write := p.YAML
		if format.value == "json" {
			write = p.JSON
		}
		text, err := write()
		if err != nil {
			return err
		}
		c.result.Write(text)
		return nil
	}
	return cmd
}

// read returns the cluster that the dumps and the flags describe, and tells the user of its gaps.
// With no dump and no cluster flag, it reads the cluster of the current kubeconfig context.
func (f *profileFlags) read(cmd *cobra.Command, c *console, dumps []string) (*cluster.Profile, error) {
	live := isLive(cmd)
	switch {
	case !live && len(dumps) == 0 && anyGiven(cmd, "kube", "openshift", "profile", "api", "arch"):
		return f.Profile()
	case cmd.Flags().Changed("profile"):
		return nil, errors.New("--profile cannot be merged with dumps or a live cluster")
	}
	snapshot := collect.Snapshot{KeepResources: f.keepResources}
	if live || len(dumps) == 0 {
		ctx, cancel := context.WithTimeoutCause(cmd.Context(), f.timeout, fmt.Errorf("timed out after %s (see --timeout)", f.timeout))
		defer cancel()
		if err := snapshot.Live(ctx, f.kubeconfig, f.context); err != nil {
			return nil, err
		}
	}
	for _, dump := range dumps {
		if err := readDump(c, &snapshot, dump); err != nil {
			return nil, err
		}
	}
	p, err := snapshot.Profile()
	if err != nil {
		return nil, err
	}
	return f.Override(p)
}

// isLive reports whether a flag names a cluster to read.
func isLive(cmd *cobra.Command) bool { return anyGiven(cmd, "kubeconfig", "context") }

func readDump(c *console, snapshot *collect.Snapshot, dump string) error {
	if dump == source.Stdin {
		return snapshot.Read("stdin", c.stdin)
	}
	return snapshot.Path(dump)
}
