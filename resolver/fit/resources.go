package fit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit/crd"
)

// Resources is a set of custom resources, which remembers what it has been tested against.
type Resources struct {
	byKind  map[groupKind][]cluster.Resource
	results memo.Lazy[schemaTest, []InvalidResource]
}

type groupKind struct{ group, kind string }

type schemaTest struct {
	// old is nil where a resource cannot be shown at another version than its own.
	old, next *crd.CRD
	version   string
}

// InvalidResource is a custom resource that a new schema refuses.
type InvalidResource struct {
	Namespace, Name string
	// Version is that at which it was tested.
	Version    string
	Violations []crd.Violation
}

// NewResources returns a set of some resources.
func NewResources(all []cluster.Resource) *Resources {
	r := &Resources{byKind: map[groupKind][]cluster.Resource{}}
	for _, each := range all {
		key := groupKind{each.API.Group, each.API.Kind}
		r.byKind[key] = append(r.byKind[key], each)
	}
	return r
}

// Has reports whether the set, which may be nil, has any resource of a CRD.
func (r *Resources) Has(c *CRD) bool {
	return r != nil && len(r.byKind[groupKind{c.Group, c.Kind}]) > 0
}

// Without returns the set without the resources of the CRD at which an obstacle lies.
func (r *Resources) Without(o Obstacle) *Resources {
	_, apiGroup, _ := strings.Cut(o.Name, ".")
	rest := &Resources{byKind: maps.Clone(r.byKind)}
	delete(rest.byKind, groupKind{apiGroup, o.ObjectKind})
	return rest
}

// TestedVersions returns those at which OLM v0 holds existing resources to a new CRD: the ones that
// it and the cluster both serve. If the new CRD names a conversion webhook, a failure is only a warning.
func TestedVersions(onCluster cluster.CRD, next *CRD) []string {
	if next.Definition.Converts() {
		return nil
	}
	return group.Filter(next.Served, func(version string) bool { return slices.Contains(onCluster.Served, version) })
}

// MayRefuse reports whether a CRD may refuse resources that fit the one before it. Old is nil if that is not at hand.
func (l *Library) MayRefuse(old, next *CRD) bool {
	return old == nil || slices.ContainsFunc(l.Narrowings(old, next), func(n crd.Narrowing) bool { return !n.Harmless && !n.Untested })
}

// NarrowedCRDs names the CRDs with which an upgrade under OLM v0 fails if a resource does not fit them. From may be nil.
func (l *Library) NarrowedCRDs(from, to *catalog.Bundle) []string {
	var names []string
	for _, next := range l.CRDs(to) {
		if old := l.Manifests(from).CRD(next.Name); old != nil && l.MayRefuse(old, next) {
			names = append(names, next.Name)
		}
	}
	return names
}

// Test returns the obstacle that the resources are to replacing a CRD, or nil.
// Old is the manifest of the CRD on the cluster, or nil. The set may be nil.
func (r *Resources) Test(onCluster cluster.CRD, old, next *CRD) *Obstacle {
	if !r.Has(next) {
		return nil
	}
	var invalid []InvalidResource
	for _, version := range TestedVersions(onCluster, next) {
		test := schemaTest{next: next.Definition, version: version}
		if old != nil && onCluster.Conversion == nil {
			test.old = old.Definition
		}
		resources := r.byKind[groupKind{next.Group, next.Kind}]
		invalid = append(invalid, r.results.Get(test, func() []InvalidResource { return test.run(resources) })...)
	}
	if len(invalid) == 0 {
		return nil
	}
	byName := func(a, b InvalidResource) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}
	slices.SortStableFunc(invalid, byName)
	obstacle := next.obstacle(ResourcesInvalid, true)
	obstacle.Invalid = slices.CompactFunc(invalid, func(a, b InvalidResource) bool { return byName(a, b) == 0 })
	return &obstacle
}

func (t schemaTest) run(resources []cluster.Resource) []InvalidResource {
	validate := t.next.Validator(t.version)
	if validate == nil {
		return nil
	}
	var read func(crd.Object)
	if t.old != nil {
		read = t.old.Reader(t.version)
	}
	var invalid []InvalidResource
	for _, resource := range resources {
		var object crd.Object
		if resource.API.Version != t.version && read == nil || json.Unmarshal(resource.JSON, &object) != nil {
			continue
		}
		// A manifest lacks the defaults that the API server has given the resource.
		stored, _, _ := unstructured.NestedString(object, "metadata", "resourceVersion")
		if read != nil && (resource.API.Version != t.version || stored == "") {
			read(object)
		}
		if violations := validate(object); len(violations) > 0 {
			invalid = append(invalid, InvalidResource{resource.Namespace, resource.Name, t.version, violations})
		}
	}
	return invalid
}
