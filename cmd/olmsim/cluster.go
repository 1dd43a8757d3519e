package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// clusterFlags describe a cluster. They override the profile.
type clusterFlags struct {
	cmd                   *cobra.Command
	kube, openShift, file string
	apis                  []string
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.kube, "kube", "", "the cluster's Kubernetes `VERSION`, such as 1.30 or v1.30.5-gke.1014001")
	cmd.Flags().StringVar(&f.openShift, "openshift", "", "the cluster's OpenShift `VERSION`, such as 4.16")
	cmd.Flags().StringVar(&f.file, "profile", "", "a cluster profile `FILE`")
	cmd.Flags().StringSliceVar(&f.apis, "api", nil, "one more API that the cluster serves, as `GROUP/VERSION/KIND`")
}

func (f *clusterFlags) profile(c *console) (*cluster.Profile, error) {
	p := &cluster.Profile{}
	if f.cmd.Flags().Changed("profile") {
		text, err := document.ReadFile(f.file)
		if err != nil {
			return nil, err
		}
		if p, err = cluster.ParseProfile(f.file, text); err != nil {
			return nil, err
		}
	}
	return p, f.override(c, p)
}

func (f *clusterFlags) given() bool {
	return slices.ContainsFunc([]string{"kube", "openshift", "profile", "api"}, f.cmd.Flags().Changed)
}

// override applies the flags to a profile, and tells what is then not known of the cluster.
func (f *clusterFlags) override(c *console, p *cluster.Profile) (err error) {
	// An empty value, as from an unset shell variable, must not pass for "no cluster".
	var kube cluster.KubeVersion
	if f.cmd.Flags().Changed("kube") {
		if kube, err = cluster.ParseKubeVersion(f.kube); err != nil {
			return fmt.Errorf("--kube: %w", err)
		}
	}
	var openShift cluster.OpenShiftVersion
	if f.cmd.Flags().Changed("openshift") {
		if openShift, err = cluster.ParseOpenShiftVersion(f.openShift); err != nil {
			return fmt.Errorf("--openshift: %w", err)
		}
	}
	p.MoveTo(kube, openShift)
	for _, text := range f.apis {
		api, err := catalog.ParseAPI(text)
		if err != nil {
			return fmt.Errorf("--api: %w", err)
		}
		if !slices.Contains(p.APIs, api) {
			p.APIs = append(p.APIs, api)
		}
	}
	c.notes(slices.Concat(p.Gaps, p.Cluster("").Assumptions()))
	return nil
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
