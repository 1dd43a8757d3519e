package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// clusterFlags describe a cluster. They override the profile.
type clusterFlags struct {
	cmd                   *cobra.Command
	kube, openShift, file string
	apis, architectures   []string
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.kube, "kube", "", "the cluster's Kubernetes `VERSION`, such as 1.30 or v1.30.5-gke.1014001")
	cmd.Flags().StringVar(&f.openShift, "openshift", "", "the cluster's OpenShift `VERSION`, such as 4.16")
	cmd.Flags().StringVar(&f.file, "profile", "", "a cluster profile `FILE`")
	cmd.Flags().StringSliceVar(&f.apis, "api", nil, "one more API that the cluster serves, as `GROUP/VERSION/KIND`")
	cmd.Flags().StringSliceVar(&f.architectures, "arch", nil, "the `ARCHITECTURE` of the cluster's nodes, such as arm64")
}

func (f *clusterFlags) given() bool {
	return slices.ContainsFunc([]string{"kube", "openshift", "profile", "api", "arch"}, f.cmd.Flags().Changed)
}

// read returns the profile's file, or an empty profile.
func (f *clusterFlags) read() (*cluster.Profile, error) {
	if !f.cmd.Flags().Changed("profile") {
		return &cluster.Profile{}, nil
	}
	text, err := document.ReadSmallFile(f.file)
	if err != nil {
		return nil, err
	}
	return cluster.ParseProfile(f.file, text)
}

// profile returns the one cluster that the file and the flags describe.
func (f *clusterFlags) profile(c *console) (*cluster.Profile, error) {
	p, err := f.read()
	if err != nil {
		return nil, err
	}
	return f.overrideOne(c, p)
}

// profiles returns the cluster at each version of a range.
func (f *clusterFlags) profiles(c *console) ([]*cluster.Profile, error) {
	p, err := f.read()
	if err != nil {
		return nil, err
	}
	return f.override(c, p)
}

func (f *clusterFlags) overrideOne(c *console, p *cluster.Profile) (*cluster.Profile, error) {
	if strings.Contains(f.kube+f.openShift, "..") || strings.Contains(f.kube+f.openShift, ",") {
		return nil, fmt.Errorf("%s takes one cluster version, not a range or a list", f.cmd.Name())
	}
	profiles, err := f.override(c, p)
	if err != nil {
		return nil, err
	}
	return profiles[0], nil
}

// override applies the flags to a profile, and tells what is then not known of the cluster.
func (f *clusterFlags) override(c *console, p *cluster.Profile) ([]*cluster.Profile, error) {
	if err := notEmpty(f.cmd, "kube", "openshift"); err != nil {
		return nil, err
	}
	for _, text := range f.apis {
		api, err := catalog.ParseAPI(text)
		if err != nil {
			return nil, fmt.Errorf("--api: %w", err)
		}
		p.APIs = group.Distinct(append(p.APIs, api))
	}
	if len(f.architectures) > 0 {
		if err := p.SetArchitectures(f.architectures...); err != nil {
			return nil, fmt.Errorf("--arch: %w", err)
		}
	}
	profiles, err := p.Range(f.kube, f.openShift)
	if err != nil {
		return nil, err
	}
	c.notes(slices.Concat(p.Gaps, invalidNamespaces(p), profiles[len(profiles)-1].Cluster("").Assumptions()))
	return profiles, nil
}

// behaviourFlags pick the OLM to simulate.
type behaviourFlags struct {
	stock bool
	olm   *oneOf
}

func (f *behaviourFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.stock, "stock", false, "do exactly what unmodified OLM does, which ignores the cluster as it picks")
	f.olm = addOneOf(cmd, "olm", "", "the OLM generation", "v0", "v1")
}

func (f *behaviourFlags) v1() bool { return f.olm.value == "v1" }
