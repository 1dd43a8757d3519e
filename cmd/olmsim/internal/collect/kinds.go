package collect

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
)

const (
	v0Group = "operators.coreos.com"
	v1Group = "olm.operatorframework.io"

	csvKind               = "ClusterServiceVersion"
	subscriptionKind      = "Subscription"
	installPlanKind       = "InstallPlan"
	catalogSourceKind     = "CatalogSource"
	operatorGroupKind     = "OperatorGroup"
	operatorConditionKind = "OperatorCondition"
	clusterCatalogKind    = "ClusterCatalog"
	extensionKind         = "ClusterExtension"
	crdKind               = "CustomResourceDefinition"
)

// A kind is one that a profile is made from.
type kind struct {
	api catalog.API
	// resource is its name in a URL.
	resource   string
	namespaced bool
	read       func(*Snapshot, document.Value) error
}

var kinds = []kind{
	{
		api: catalog.APIOf(v0Group+"/v1alpha1", csvKind), resource: "clusterserviceversions", namespaced: true,
		read: (*Snapshot).readCSV,
	}, {
		api: catalog.APIOf(v0Group+"/v1alpha1", subscriptionKind), resource: "subscriptions", namespaced: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.subscriptions) },
	}, {
		api: catalog.APIOf(v0Group+"/v1alpha1", installPlanKind), resource: "installplans", namespaced: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.installPlans) },
	}, {
		api: catalog.APIOf(v0Group+"/v1alpha1", catalogSourceKind), resource: "catalogsources", namespaced: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.catalogSources) },
	}, {
		api: catalog.APIOf(v0Group+"/v1", operatorGroupKind), resource: "operatorgroups", namespaced: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.operatorGroups) },
	}, {
		api: catalog.APIOf(v0Group+"/v2", operatorConditionKind), resource: "operatorconditions", namespaced: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.operatorConditions) },
	}, {
		api: catalog.APIOf(v1Group+"/v1", clusterCatalogKind), resource: "clustercatalogs",
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.clusterCatalogs) },
	}, {
		api: catalog.APIOf(v1Group+"/v1", extensionKind), resource: "clusterextensions",
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.extensions) },
	}, {
		api: catalog.APIOf("apiextensions.k8s.io/v1", crdKind), resource: "customresourcedefinitions",
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.crds) },
	}, {
		api: catalog.APIOf("v1", "Node"), resource: "nodes",
		read: (*Snapshot).readNode,
	}, {
		api: catalog.APIOf("config.openshift.io/v1", "ClusterVersion"), resource: "clusterversions",
		read: (*Snapshot).readClusterVersion,
	}, {
		api: catalog.APIOf("config.openshift.io/v1", "OperatorHub"), resource: "operatorhubs",
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.operatorHubs) },
	}, {
		api: catalog.APIOf("config.openshift.io/v1", "ImageDigestMirrorSet"), resource: "imagedigestmirrorsets",
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.digestMirrorSets) },
	}, {
		api: catalog.APIOf("config.openshift.io/v1", "ImageTagMirrorSet"), resource: "imagetagmirrorsets",
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.tagMirrorSets) },
	}, {
		api: catalog.APIOf("operator.openshift.io/v1alpha1", "ImageContentSourcePolicy"), resource: "imagecontentsourcepolicies",
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.sourcePolicies) },
	},
}

// is reports whether an API is this kind, at any version.
func (k kind) is(api catalog.API) bool {
	return k.api.Group == api.Group && k.api.Kind == api.Kind
}

func kindOf(api catalog.API) (kind, bool) {
	i := slices.IndexFunc(kinds, func(k kind) bool { return k.is(api) })
	if i < 0 {
		return kind{}, false
	}
	return kinds[i], true
}

// readObject reads an object or a list of them, and reports whether a profile is made from its kind.
// The items of a typed list, as a server and must-gather write it, may lack their own kind.
func (s *Snapshot) readObject(v document.Value, implied catalog.API) (recognised bool, err error) {
	api := implied
	if name := textOf(v.Field("kind")); name != "" {
		api = catalog.APIOf(textOf(v.Field("apiVersion")), name)
	}
	if k, ok := kindOf(api); ok {
		if isFromCluster(v) {
			s.seen.add(api.Kind, textOf(v.Field("metadata").Field("namespace")))
		}
		return true, k.read(s, v)
	}
	var isList bool
	api.Kind, isList = strings.CutSuffix(api.Kind, "List")
	if _, ofOurKind := kindOf(api); !isList || api.Kind != "" && !ofOurKind {
		return false, nil
	}
	items, err := v.Field("items").Items()
	recognised = len(items) == 0
	for _, item := range items {
		ok, err := s.readObject(item, api)
		if err != nil {
			return true, err
		}
		recognised = recognised || ok
	}
	return recognised, err
}

// isFromCluster tells an object that a cluster returned from a manifest.
func isFromCluster(v document.Value) bool {
	return textOf(v.Field("metadata").Field("resourceVersion")) != "" || len(v.Field("status").Fields()) > 0
}

// textOf returns a string or a number as written, and "" for any other value.
func textOf(v document.Value) string {
	text, _ := document.Decode[document.Text](v)
	return string(text)
}
