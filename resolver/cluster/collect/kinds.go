package collect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/phrase"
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
	// resource is its name in a URL. It is empty for a kind that is read only from files.
	resource   string
	namespaced bool
	// declared is set for a kind that people create and keep in git, as against one that OLM makes.
	declared bool
	read     func(*Snapshot, document.Value) error
}

var kinds = slices.Concat(objectKinds, policyKinds)

var objectKinds = []kind{
	{
		api: catalog.APIOf(v0Group+"/v1alpha1", csvKind), resource: "clusterserviceversions", namespaced: true,
		read: (*Snapshot).readCSV,
	}, {
		api: catalog.APIOf(v0Group+"/v1alpha1", subscriptionKind), resource: "subscriptions", namespaced: true, declared: true,
		read: (*Snapshot).readSubscription,
	}, {
		api: catalog.APIOf(v0Group+"/v1alpha1", installPlanKind), resource: "installplans", namespaced: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.installPlans) },
	}, {
		api: catalog.APIOf(v0Group+"/v1alpha1", catalogSourceKind), resource: "catalogsources", namespaced: true, declared: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.catalogSources) },
	}, {
		api: catalog.APIOf(v0Group+"/v1", operatorGroupKind), resource: "operatorgroups", namespaced: true, declared: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.operatorGroups) },
	}, {
		api: catalog.APIOf(v0Group+"/v2", operatorConditionKind), resource: "operatorconditions", namespaced: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.operatorConditions) },
	}, {
		api: catalog.APIOf(v0Group+"/v1", "OLMConfig"), resource: "olmconfigs", declared: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.olmConfigs) },
	}, {
		api: catalog.APIOf(v1Group+"/v1", clusterCatalogKind), resource: "clustercatalogs", declared: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.clusterCatalogs) },
	}, {
		api: catalog.APIOf(v1Group+"/v1", extensionKind), resource: "clusterextensions", declared: true,
		read: (*Snapshot).readExtension,
	}, {
		api: catalog.APIOf("apiextensions.k8s.io/v1", crdKind), resource: "customresourcedefinitions",
		read: (*Snapshot).readCRD,
	}, {
		api: catalog.APIOf("v1", "Node"), resource: "nodes",
		read: (*Snapshot).readNode,
	}, {
		api: catalog.APIOf("config.openshift.io/v1", "ClusterVersion"), resource: "clusterversions", declared: true,
		read: (*Snapshot).readClusterVersion,
	}, {
		api: catalog.APIOf("config.openshift.io/v1", "OperatorHub"), resource: "operatorhubs", declared: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.operatorHubs) },
	}, {
		api: catalog.APIOf("config.openshift.io/v1", "ImageDigestMirrorSet"), resource: "imagedigestmirrorsets", declared: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.digestMirrorSets) },
	}, {
		api: catalog.APIOf("config.openshift.io/v1", "ImageTagMirrorSet"), resource: "imagetagmirrorsets", declared: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.tagMirrorSets) },
	}, {
		api: catalog.APIOf("operator.openshift.io/v1alpha1", "ImageContentSourcePolicy"), resource: "imagecontentsourcepolicies", declared: true,
		read: func(s *Snapshot, v document.Value) error { return read(v, &s.sourcePolicies) },
	},
}

var policyKinds = []kind{
	{
		api:  catalog.APIOf(policyGroup+"/v1", policyKind),
		read: (*Snapshot).readPolicy,
	}, {
		api: catalog.APIOf(policyGroup+"/v1", configurationPolicyKind), resource: "configurationpolicies", namespaced: true,
		read: (*Snapshot).readPolicy,
	}, {
		api: catalog.APIOf(policyGroup+"/v1beta1", operatorPolicyKind), resource: "operatorpolicies", namespaced: true,
		read: (*Snapshot).readPolicy,
	},
}

// details has the readers of the kinds that only add to what a Subscription or a CSV says of its trouble.
var details = map[catalog.API]func(*Snapshot, document.Value) (recognised bool, err error){
	deploymentAPI:      (*Snapshot).readDeployment,
	packageManifestAPI: (*Snapshot).readPackageManifest,
}

// is reports whether an API is this kind, at any version.
func (k kind) is(api catalog.API) bool {
	return k.api.Group == api.Group && k.api.Kind == api.Kind
}

func kindOf(api catalog.API) (kind, bool) { return findKind(kinds, api) }

func findKind(kinds []kind, api catalog.API) (kind, bool) {
	i := slices.IndexFunc(kinds, func(k kind) bool { return k.is(api) })
	if i < 0 {
		return kind{}, false
	}
	return kinds[i], true
}

// reads reports whether objects of an API are of any use.
func (s *Snapshot) reads(api catalog.API) bool {
	_, ours := kindOf(api)
	return ours || details[api] != nil || s.keepsResourcesOf(api)
}

// readObject reads an object or a list of them, and reports whether a profile is made from its kind.
// The items of a typed list, as a server and must-gather write it, may lack their own kind.
func (s *Snapshot) readObject(v document.Value, implied catalog.API) (recognised bool, err error) {
	if !v.IsObject() {
		items, _ := v.Items() // Any other value than a list has none.
		return s.readItems(items, implied)
	}
	api := apiOf(v)
	if implied.Kind != "" && (api.Kind == "" || api.Kind == implied.Kind && api.Group == "") {
		api = implied
	}
	if k, ok := kindOf(api); ok {
		err := s.readKind(k, v)
		return err == nil, err
	}
	if read := details[api]; read != nil {
		return read(s, v)
	}
	if isMisspelt(api) {
		return false, unreadable{v.Errorf("%s has no kind %q", api.Group, api.Kind)}
	}
	if lacksItsGroup(api) {
		return false, unreadable{v.Errorf("a %s whose apiVersion is not of %s", api.Kind, v0Group)}
	}
	if s.keepsResourcesOf(api) && !v.Field("metadata").Field("name").IsNull() {
		s.resources = append(s.resources, resourceOf(api, v))
		return true, nil
	}
	var isList bool
	api.Kind, isList = strings.CutSuffix(api.Kind, "List")
	if !isList || api.Kind != "" && !s.reads(api) {
		return false, nil
	}
	if field, found := v.RepeatedMember(); found {
		return false, unreadable{field.Errorf("the field %s is there twice in one List", field.Key)}
	}
	items, err := v.Field("items").Items()
	if err != nil || len(items) == 0 {
		return true, err
	}
	return s.readItems(items, api)
}

func (s *Snapshot) readItems(items []document.Value, implied catalog.API) (recognised bool, err error) {
	for _, item := range items {
		ok, err := s.readObject(item, implied)
		if err != nil {
			return recognised, err
		}
		recognised = recognised || ok
	}
	return recognised, nil
}

func (s *Snapshot) readKind(k kind, v document.Value) error {
	for _, part := range []document.Value{v, v.Field("metadata"), v.Field("spec"), v.Field("status")} {
		if field, found := part.RepeatedMember(); found {
			return unreadable{field.Errorf("the field %s is there twice in one %s", field.Key, k.api.Kind)}
		}
	}
	s.noteTimes(v)
	if isFromCluster(v) {
		s.seen.add(k.api.Kind, textOf(v.Field("metadata").Field("namespace")))
	}
	return k.read(s, v)
}

var kindSyntax = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// isMisspelt reports whether an unknown API is in one of our groups, with a kind that cannot be right.
func isMisspelt(api catalog.API) bool {
	return api.Group != "" && slices.ContainsFunc(kinds, func(k kind) bool {
		return k.api.Group == api.Group && (strings.EqualFold(k.api.Kind, api.Kind) || !kindSyntax.MatchString(api.Kind))
	})
}

// lacksItsGroup reports whether an unknown API has a kind of OLM's, and no group or a misspelt one.
// Other projects have Subscriptions too, in groups of their own.
func lacksItsGroup(api catalog.API) bool {
	_, isOurs := kindOf(catalog.API{Group: v0Group, Kind: api.Kind})
	return isOurs && (api.Group == "" || phrase.Mistyped(api.Group, []string{v0Group}) != "")
}

func apiOf(v document.Value) catalog.API {
	return catalog.APIOf(textOf(v.Field("apiVersion")), textOf(v.Field("kind")))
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
