package inputs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// ClusterArgs describe a cluster. The others override the profiles in Files.
type ClusterArgs struct {
	Files               []string
	Kube, OpenShift     string
	APIs, Architectures []string
}

func (a ClusterArgs) given() bool {
	return a.Kube+a.OpenShift != "" || len(a.Files)+len(a.APIs)+len(a.Architectures) > 0
}

// Cluster is a profile, which may be one of several.
type Cluster struct {
	// Name is empty unless there are several. It is that of the file, without the extension.
	// Where two files have one name, it has their directories too.
	Name    string
	Profile *cluster.Profile
}

func (c Cluster) prefix() string { return phrase.If(c.Name != "", c.Name+": ") }

// Wrap says which cluster an error is about, where there are several.
func (c Cluster) Wrap(err error) error { return fmt.Errorf("%s%w", c.prefix(), err) }

// readProfile returns the profile's file, or an empty profile.
func (r *Reader) readProfile() (*cluster.Profile, error) {
	if len(r.Clusters.Files) == 0 {
		return &cluster.Profile{}, nil
	}
	if r.Clusters.Several() {
		return nil, fmt.Errorf("%s answers for one cluster: give --profile one file (plan and diagnose take several)", r.Command)
	}
	return cluster.ReadProfile(r.Clusters.Files[0])
}

// Several reports whether --profile is repeated or names a directory, however many files that has.
func (a ClusterArgs) Several() bool {
	return len(a.Files) > 1 || slices.ContainsFunc(a.Files, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	})
}

// EachCluster returns the cluster of every --profile, which may be a directory of them, with the other
// flags applied. With no profile it returns the one that those flags describe.
func (r *Reader) EachCluster() ([]Cluster, error) {
	if len(r.Clusters.Files) == 0 {
		p, err := r.Profile()
		return []Cluster{{Profile: p}}, err
	}
	files, err := r.profileFiles(r.Clusters.Files)
	if err != nil {
		return nil, err
	}
	withoutExtension := func(file string) string { return strings.TrimSuffix(file, filepath.Ext(file)) }
	namesakes := map[string]int{}
	for _, file := range files {
		namesakes[filepath.Base(withoutExtension(file))]++
	}
	var all []Cluster
	for _, file := range files {
		p, err := cluster.ReadProfile(file)
		if err != nil {
			return nil, err
		}
		name := filepath.Base(withoutExtension(file))
		if namesakes[name] > 1 {
			name = filepath.ToSlash(withoutExtension(file))
		}
		if !r.Clusters.Several() {
			name = ""
		}
		each := Cluster{Name: name}
		p.Gaps = group.Map(p.Gaps, func(gap string) string { return each.prefix() + gap })
		for i := range p.Unread {
			p.Unread[i].Message = each.prefix() + p.Unread[i].Message
		}
		if each.Profile, err = r.Override(p); err != nil {
			return nil, err
		}
		all = append(all, each)
	}
	return all, nil
}

// PackagesOf returns those that any of the clusters has or asks for.
func PackagesOf(clusters []Cluster) []string {
	var all []string
	for _, each := range clusters {
		all = append(all, each.Profile.Packages()...)
	}
	return group.Distinct(all)
}

// profileFiles puts the profiles under each directory in its place.
func (r *Reader) profileFiles(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if !(load.Path{Name: path}).IsDir() {
			files = append(files, path)
			continue
		}
		found, err := r.profilesUnder(path)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("--profile %s: the directory has no YAML or JSON file that is a profile", path)
		}
		files = append(files, found...)
	}
	return group.Distinct(files), nil
}

// Profile returns the one cluster that the file and the flags describe.
func (r *Reader) Profile() (*cluster.Profile, error) {
	p, err := r.readProfile()
	if err != nil {
		return nil, err
	}
	return r.Override(p)
}

// profiles returns the cluster at each version of a range.
func (r *Reader) profiles() ([]*cluster.Profile, error) {
	p, err := r.readProfile()
	if err != nil {
		return nil, err
	}
	return r.versionsOf(p)
}

// Override applies the arguments to a profile. They must give one version, if any.
func (r *Reader) Override(p *cluster.Profile) (*cluster.Profile, error) {
	if versions := r.Clusters.Kube + r.Clusters.OpenShift; strings.Contains(versions, "..") || strings.Contains(versions, ",") {
		return nil, fmt.Errorf("%s takes one cluster version, not a range or a list", r.Command)
	}
	profiles, err := r.versionsOf(p)
	if err != nil {
		return nil, err
	}
	return profiles[0], nil
}

// versionsOf applies the arguments to a profile, and tells what is then not known of the cluster.
func (r *Reader) versionsOf(p *cluster.Profile) ([]*cluster.Profile, error) {
	for _, text := range r.Clusters.APIs {
		api, err := catalog.ParseAPI(text)
		if err != nil {
			return nil, fmt.Errorf("--api: %w", err)
		}
		p.APIs = group.Distinct(append(p.APIs, api))
	}
	if len(r.Clusters.Architectures) > 0 {
		if err := p.SetArchitectures(r.Clusters.Architectures...); err != nil {
			return nil, fmt.Errorf("--arch: %w", err)
		}
	}
	profiles, err := p.Range(r.Clusters.Kube, r.Clusters.OpenShift)
	if err != nil {
		return nil, err
	}
	r.listener.Unread(p.NotRead()...)
	r.note(slices.Concat(invalidNamespaces(p), profiles[len(profiles)-1].Cluster("").Assumptions())...)
	return profiles, nil
}

// invalidNamespaces returns a note on each namespace that no cluster can have. It is probably a
// misspelling of another, and is resolved apart from that one.
func invalidNamespaces(p *cluster.Profile) []string {
	namespaces := p.Namespaces()
	for _, g := range p.OperatorGroups {
		namespaces = append(namespaces, g.Namespace)
	}
	var notes []string
	for _, name := range group.Distinct(namespaces) {
		if name != "" && len(validation.IsDNS1123Label(name)) > 0 {
			notes = append(notes, fmt.Sprintf("%q is not a valid name for a namespace; it is taken as written", name))
		}
	}
	return notes
}

// CheckNamespace returns an error if a profile has nothing in the namespace that is asked about.
func (r *Reader) CheckNamespace(p *cluster.Profile) error {
	if known := p.Namespaces(); r.Namespace != "" && !slices.Contains(known, r.Namespace) {
		return fmt.Errorf("the profile has nothing in namespace %q%s", r.Namespace, phrase.DidYouMean(r.Namespace, known))
	}
	return nil
}
