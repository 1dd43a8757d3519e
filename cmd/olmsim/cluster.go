package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// clusterFlags describe a cluster. They override the profile.
type clusterFlags struct {
	cmd                        *cobra.Command
	kube, openShift            string
	files, apis, architectures []string
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.kube, "kube", "", "the cluster's Kubernetes `VERSION`, such as 1.30 or v1.30.5-gke.1014001")
	cmd.Flags().StringVar(&f.openShift, "openshift", "", "the cluster's OpenShift `VERSION`, such as 4.16")
	cmd.Flags().StringArrayVar(&f.files, "profile", nil, "a cluster profile `FILE`")
	cmd.Flags().StringSliceVar(&f.apis, "api", nil, "one more API that the cluster serves, as `GROUP/VERSION/KIND`")
	cmd.Flags().StringSliceVar(&f.architectures, "arch", nil, "the `ARCHITECTURE` of the cluster's nodes, such as arm64")
}

func (f *clusterFlags) given() bool {
	return slices.ContainsFunc([]string{"kube", "openshift", "profile", "api", "arch"}, f.cmd.Flags().Changed)
}

// read returns the profile's file, or an empty profile.
func (f *clusterFlags) read() (*cluster.Profile, error) {
	if len(f.files) == 0 {
		return &cluster.Profile{}, nil
	}
	if f.several() {
		return nil, fmt.Errorf("%s answers for one cluster: give --profile one file (plan and diagnose take several)", f.cmd.Name())
	}
	return readProfile(f.files[0])
}

// several reports whether --profile is repeated or names a directory, however many files that has.
func (f *clusterFlags) several() bool {
	return len(f.files) > 1 || slices.ContainsFunc(f.files, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	})
}

func readProfile(file string) (*cluster.Profile, error) {
	text, err := document.ReadSmallFile(file)
	if err != nil {
		return nil, err
	}
	return cluster.ParseProfile(file, text)
}

// A namedProfile is one of several clusters. Its name is that of its file, without the extension.
// Where two files have one name, it has their directories too.
type namedProfile struct {
	name    string
	profile *cluster.Profile
}

// each returns the cluster of every --profile, which may be a directory of them, with the other
// flags applied. With no profile it returns the one that those flags describe.
func (f *clusterFlags) each(c *console) ([]namedProfile, error) {
	if len(f.files) == 0 {
		p, err := f.profile(c)
		return []namedProfile{{"", p}}, err
	}
	files, err := profileFiles(f.files)
	if err != nil {
		return nil, err
	}
	withoutExtension := func(file string) string { return strings.TrimSuffix(file, filepath.Ext(file)) }
	namesakes := map[string]int{}
	for _, file := range files {
		namesakes[filepath.Base(withoutExtension(file))]++
	}
	var all []namedProfile
	for _, file := range files {
		p, err := readProfile(file)
		if err != nil {
			return nil, err
		}
		name := filepath.Base(withoutExtension(file))
		if namesakes[name] > 1 {
			name = filepath.ToSlash(withoutExtension(file))
		}
		if f.several() {
			p.Gaps = group.Map(p.Gaps, func(gap string) string { return name + ": " + gap })
		}
		if p, err = f.overrideOne(c, p); err != nil {
			return nil, err
		}
		all = append(all, namedProfile{name, p})
	}
	return all, nil
}

// wrap says which cluster an error is about, where there are several.
func (n namedProfile) wrap(err error, several bool) error {
	if !several {
		return err
	}
	return fmt.Errorf("%s: %w", n.name, err)
}

// packagesOf returns those that any of the clusters has or asks for.
func packagesOf(clusters []namedProfile) []string {
	var all []string
	for _, each := range clusters {
		all = append(all, each.profile.Packages()...)
	}
	return group.Distinct(all)
}

// profileFiles puts the YAML and JSON files of each directory in its place.
func profileFiles(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		entries, err := os.ReadDir(path)
		if err != nil { // It is a file, or reading it as one says what is wrong.
			files = append(files, path)
			continue
		}
		entries = group.Filter(entries, func(e os.DirEntry) bool { return !e.IsDir() && load.IsDataFile(e.Name()) })
		if len(entries) == 0 {
			return nil, fmt.Errorf("--profile %s: the directory has no YAML or JSON file", path)
		}
		files = append(files, group.Map(entries, func(e os.DirEntry) string { return filepath.Join(path, e.Name()) })...)
	}
	return group.Distinct(files), nil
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
