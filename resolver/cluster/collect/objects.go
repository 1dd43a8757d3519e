package collect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// Object is the part that all kinds share. It is exported only so that the decoder can embed it.
type Object struct {
	Metadata metadata `json:"metadata"`

	file string
	line int
}

type metadata struct {
	Name            string                   `json:"name"`
	Namespace       string                   `json:"namespace"`
	UID             string                   `json:"uid"`
	Created         timestamp                `json:"creationTimestamp"`
	Owners          []owner                  `json:"ownerReferences"`
	ResourceVersion document.Text            `json:"resourceVersion"`
	Generation      document.Text            `json:"generation"`
	Labels          map[string]document.Text `json:"labels"`
	Annotations     struct {
		Properties     string `json:"operatorframework.io/properties"`
		GeneratedBy    string `json:"olm.generated-by"`
		ArgoTrackingID string `json:"argocd.argoproj.io/tracking-id"`
		HelmRelease    string `json:"meta.helm.sh/release-name"`
		HelmNamespace  string `json:"meta.helm.sh/release-namespace"`
		HelmPolicy     string `json:"helm.sh/resource-policy"`
		OperatorPolicy string `json:"operatorpolicy.policy.open-cluster-management.io/managed"`
	} `json:"annotations"`
	ManagedFields []struct {
		Manager string `json:"manager"`
	} `json:"managedFields"`
}

type owner struct {
	UID string `json:"uid"`
}

type key struct{ namespace, name string }

func (a key) compare(b key) int {
	return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
}

func (m metadata) key() key { return key{m.Namespace, m.Name} }

// newerThan compares resource versions as numbers. A manifest has none, so it is the oldest.
func (m metadata) newerThan(other metadata) bool {
	a, b := m.ResourceVersion, other.ResourceVersion
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) > 0
}

func (o *Object) object() *Object { return o }

// errorf returns an error at the place that the object was read from.
func (o Object) errorf(format string, args ...any) error {
	return &document.Error{File: o.file, Line: o.line, Message: fmt.Sprintf(format, args...)}
}

// objects holds the newest state of each object, however many dumps have it.
type objects[T any] map[key]T

// objectPointer is a pointer to a struct that embeds Object.
type objectPointer[T any] interface {
	*T
	object() *Object
}

// read decodes an object and adds it to a set.
func read[T any, P objectPointer[T]](v document.Value, set *objects[T]) error {
	decoded, err := decodeObject[T, P](v)
	if err == nil {
		keepNewest[T, P](set, decoded)
	}
	return err
}

func decodeObject[T any, P objectPointer[T]](v document.Value) (T, error) {
	decoded, err := document.Decode[T](v)
	object := P(&decoded).object()
	object.file, object.line = v.File, v.Line
	if err == nil && object.Metadata.Name == "" {
		err = unreadable{v.Errorf("an object has no name")}
	}
	return decoded, err
}

func keepNewest[T any, P objectPointer[T]](set *objects[T], object T) {
	if *set == nil {
		*set = objects[T]{}
	}
	m := P(&object).object().Metadata
	old, found := (*set)[m.key()]
	if !found || m.newerThan(P(&old).object().Metadata) {
		(*set)[m.key()] = object
	}
}

func (o objects[T]) has(k key) bool {
	_, found := o[k]
	return found
}

// sorted returns the objects by namespace and name.
func (o objects[T]) sorted() []T {
	keys := slices.SortedFunc(maps.Keys(o), key.compare)
	return group.Map(keys, func(k key) T { return o[k] })
}

// namespaces returns the set of namespaces that hold one of the objects.
func (o objects[T]) namespaces() map[string]bool {
	set := map[string]bool{}
	for k := range o {
		set[k.namespace] = true
	}
	return set
}

// A condition is an entry of status.conditions.
type condition struct {
	Type               string        `json:"type"`
	Status             status        `json:"status"`
	Reason             string        `json:"reason"`
	Message            string        `json:"message"`
	Since              timestamp     `json:"lastTransitionTime"`
	ObservedGeneration document.Text `json:"observedGeneration"`
}

// A status is True, False or Unknown.
type status string

// UnmarshalJSON also accepts a status that has lost its quotes, and so reads as a boolean.
func (s *status) UnmarshalJSON(raw []byte) error {
	switch string(raw) {
	case "true":
		raw = []byte(`"True"`)
	case "false":
		raw = []byte(`"False"`)
	}
	return (*document.Text)(s).UnmarshalJSON(raw)
}

func findCondition(conditions []condition, conditionType string) (condition, bool) {
	i := slices.IndexFunc(conditions, func(c condition) bool { return c.Type == conditionType })
	if i < 0 {
		return condition{}, false
	}
	return conditions[i], true
}

func texts(list []document.Text) []string {
	if len(list) == 0 {
		return nil
	}
	return group.Map(list, func(t document.Text) string { return string(t) })
}
