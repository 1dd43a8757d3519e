package collect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// A kind is one that a profile is made from.
type kind struct {
	api catalog.API
	// resource is its name in a URL.
	resource   string
	namespaced bool
	read       func(*Snapshot, document.Value) error
}

const (
	v0Group = "operators.coreos.com"
	v1Group = "olm.operatorframework.io"
	csvKind = "ClusterServiceVersion"
)

var kinds = []kind{
	{catalog.APIOf(v0Group+"/v1alpha1", csvKind), "clusterserviceversions", true, into(func(s *Snapshot) *objects[csv] { return &s.csvs })},
	{catalog.APIOf(v0Group+"/v1alpha1", "Subscription"), "subscriptions", true, into(func(s *Snapshot) *objects[subscription] { return &s.subscriptions })},
	{catalog.APIOf(v0Group+"/v1alpha1", "CatalogSource"), "catalogsources", true, into(func(s *Snapshot) *objects[catalogSource] { return &s.catalogSources })},
	{catalog.APIOf(v0Group+"/v1", "OperatorGroup"), "operatorgroups", true, into(func(s *Snapshot) *objects[operatorGroup] { return &s.operatorGroups })},
	{catalog.APIOf(v1Group+"/v1", "ClusterCatalog"), "clustercatalogs", false, into(func(s *Snapshot) *objects[clusterCatalog] { return &s.clusterCatalogs })},
	{catalog.APIOf(v1Group+"/v1", "ClusterExtension"), "clusterextensions", false, into(func(s *Snapshot) *objects[clusterExtension] { return &s.extensions })},
	{catalog.APIOf("apiextensions.k8s.io/v1", "CustomResourceDefinition"), "customresourcedefinitions", false, into(func(s *Snapshot) *objects[crd] { return &s.crds })},
	{catalog.APIOf("config.openshift.io/v1", "ClusterVersion"), "clusterversions", false, (*Snapshot).readClusterVersion},
	{catalog.APIOf("v1", "Node"), "nodes", false, (*Snapshot).readNode},
}

func into[T interface{ meta() metadata }](place func(*Snapshot) *objects[T]) func(*Snapshot, document.Value) error {
	return func(s *Snapshot, v document.Value) error {
		object, err := document.Decode[T](v)
		if err != nil {
			return err
		}
		if object.meta().Name == "" {
			return v.Errorf("an object has no name")
		}
		place(s).add(object)
		return nil
	}
}

type metadata struct {
	Name            string                   `json:"name"`
	Namespace       string                   `json:"namespace"`
	ResourceVersion document.Text            `json:"resourceVersion"`
	Labels          map[string]document.Text `json:"labels"`
	Annotations     struct {
		Properties string `json:"operatorframework.io/properties"`
	} `json:"annotations"`
}

func (m metadata) newerThan(other metadata) bool {
	a, b := m.ResourceVersion, other.ResourceVersion
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) > 0
}

// Object is the part that all kinds share. It is exported only so that the decoder can embed it.
type Object struct {
	Metadata metadata `json:"metadata"`
}

func (o Object) meta() metadata { return o.Metadata }

// readObject reads an object or a list of them, and reports whether it was of a kind that counts.
// The items of a typed list, as a server and must-gather write it, may lack their own kind.
func (s *Snapshot) readObject(v document.Value, implied catalog.API) (bool, error) {
	apiVersion, _ := document.Decode[string](v.Field("apiVersion"))
	name, _ := document.Decode[string](v.Field("kind"))
	api := implied
	if name != "" {
		api = catalog.APIOf(apiVersion, name)
	}
	find := func() int {
		return slices.IndexFunc(kinds, func(k kind) bool { return k.api.Group == api.Group && k.api.Kind == api.Kind })
	}
	if i := find(); i >= 0 {
		return true, kinds[i].read(s, v)
	}
	var isList bool
	if api.Kind, isList = strings.CutSuffix(api.Kind, "List"); !isList || api.Kind != "" && find() < 0 {
		return false, nil
	}
	items, err := v.Field("items").Items()
	counted := len(items) == 0
	for _, item := range items {
		ok, err := s.readObject(item, api)
		if err != nil {
			return true, err
		}
		counted = counted || ok
	}
	return counted, err
}

type crd struct {
	Object
	Spec struct {
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Version  string `json:"version"` // of apiextensions.k8s.io/v1beta1
		Versions []struct {
			Name   string `json:"name"`
			Served bool   `json:"served"`
		} `json:"versions"`
	} `json:"spec"`
	Status struct {
		StoredVersions []string `json:"storedVersions"`
	} `json:"status"`
}

func (c crd) entry() cluster.CRD {
	entry := cluster.CRD{Name: c.Metadata.Name, Kind: c.Spec.Names.Kind, Stored: c.Status.StoredVersions}
	for _, v := range c.Spec.Versions {
		if v.Served {
			entry.Served = append(entry.Served, v.Name)
		}
	}
	if len(c.Spec.Versions) == 0 && c.Spec.Version != "" {
		entry.Served = []string{c.Spec.Version}
	}
	return entry
}

func (s *Snapshot) readNode(v document.Value) error {
	node, err := document.Decode[struct {
		Object
		Status struct {
			NodeInfo struct {
				Architecture   string `json:"architecture"`
				KubeletVersion string `json:"kubeletVersion"`
			} `json:"nodeInfo"`
		} `json:"status"`
	}](v)
	info := node.Status.NodeInfo
	if architecture := cmp.Or(string(node.Metadata.Labels["kubernetes.io/arch"]), info.Architecture); architecture != "" {
		s.architectures = append(s.architectures, architecture)
	}
	if kubelet, err := cluster.ParseKubeVersion(info.KubeletVersion); err == nil {
		this, _ := semver.ParseTolerant(kubelet.String())
		if newest, _ := semver.ParseTolerant(s.kubelet.String()); this.GT(newest) {
			s.kubelet = kubelet
		}
	}
	return err
}

// readClusterVersion takes the last version that was rolled out in full.
func (s *Snapshot) readClusterVersion(v document.Value) error {
	type update struct {
		State   string `json:"state"`
		Version string `json:"version"`
	}
	status, err := document.Decode[struct {
		Desired update   `json:"desired"`
		History []update `json:"history"`
	}](v.Field("status"))
	if err != nil {
		return err
	}
	current := status.Desired.Version
	if i := slices.IndexFunc(status.History, func(u update) bool { return u.State == "Completed" }); i >= 0 {
		if current = status.History[i].Version; i > 0 {
			s.gapf("the cluster was on its way from OpenShift %s to %s", current, status.History[0].Version)
		}
	}
	if current == "" {
		return v.Errorf("the ClusterVersion has no version in its status")
	}
	if err := s.seeVersions("", current, v.File); err != nil {
		return v.Errorf("%v", err)
	}
	return nil
}
