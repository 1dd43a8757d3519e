// Package collect makes a cluster profile from kubectl's output or from a live cluster.
//
// It decodes only the fields that a profile keeps, so nothing else, such as a secret in a
// Subscription's config, can end up in one.
package collect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Snapshot is what has been read so far. The zero value is empty.
type Snapshot struct {
	kube      sighting[cluster.KubeVersion]
	openShift sighting[cluster.OpenShiftVersion]
	// kubelet is the newest that any node runs.
	kubelet       cluster.KubeVersion
	architectures []string
	apis          []catalog.API
	groupVersions []string

	crds            objects[crd]
	csvs            objects[csv]
	subscriptions   objects[subscription]
	catalogSources  objects[catalogSource]
	operatorGroups  objects[operatorGroup]
	clusterCatalogs objects[clusterCatalog]
	extensions      objects[clusterExtension]
	// allCSVs is set once the CSVs of every namespace have been listed.
	allCSVs bool

	gaps []string
}

// A sighting is a value and where it was read.
type sighting[T fmt.Stringer] struct {
	value T
	where string
}

func (s *sighting[T]) see(parse func(string) (T, error), text, where string) error {
	value, err := parse(text)
	if err != nil {
		return err
	}
	if s.where != "" && s.value.String() != value.String() {
		return fmt.Errorf("%s says that the cluster is on %s, and %s says %s: are they from one cluster?", where, value, s.where, s.value)
	}
	s.value, s.where = value, where
	return nil
}

func (s *Snapshot) gapf(format string, args ...any) {
	s.gaps = append(s.gaps, fmt.Sprintf(format, args...))
}

type key struct{ namespace, name string }

// objects holds one of each object, however many dumps have it.
type objects[T interface{ meta() metadata }] map[key]T

func (o *objects[T]) add(object T) {
	if *o == nil {
		*o = objects[T]{}
	}
	m := object.meta()
	k := key{m.Namespace, m.Name}
	if old, ok := (*o)[k]; !ok || m.newerThan(old.meta()) {
		(*o)[k] = object
	}
}

func (o objects[T]) sorted() []T {
	return slices.SortedFunc(maps.Values(o), func(a, b T) int {
		return cmp.Or(cmp.Compare(a.meta().Namespace, b.meta().Namespace), cmp.Compare(a.meta().Name, b.meta().Name))
	})
}

// Profile returns the profile. Its gaps say what was assumed or passed over.
func (s *Snapshot) Profile() (*cluster.Profile, error) {
	p := &cluster.Profile{KubeVersion: s.kube.value, OpenShiftVersion: s.openShift.value}
	if p.KubeVersion.IsZero() && p.OpenShiftVersion.IsZero() && !s.kubelet.IsZero() {
		p.KubeVersion = s.kubelet
		s.gapf("the Kubernetes version is that of the newest kubelet, and the API server's may be higher")
	}
	p.Architectures = slices.Compact(slices.Sorted(slices.Values(s.architectures)))
	apis := s.apis
	for _, c := range s.crds.sorted() {
		p.CRDs = append(p.CRDs, c.entry())
		apis = append(apis, c.entry().APIs()...)
	}
	p.SetServed(apis, s.groupVersions)
	s.addSubscriptions(p)
	s.addOperatorGroups(p)
	if err := cmp.Or(s.addInstalled(p), s.addExtensions(p)); err != nil {
		return nil, err
	}
	p.Gaps = s.gaps
	return p, nil
}
