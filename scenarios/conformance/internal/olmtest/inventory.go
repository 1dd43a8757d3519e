package olmtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
)

// Asset is one thing that a remedy could lose.
type Asset struct {
	Kind      AssetKind
	Namespace string
	// Name is that of a package, or for the kinds from Size on, that of a custom resource.
	Name string
	// Version is set for a Reading.
	Version string
}

func (a Asset) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s/%s: %s %s", a.Namespace, a.Name, a.Kind, a.Version))
}

// AssetKind says what is so as long as an asset is not lost.
type AssetKind string

// The kinds of asset.
const (
	Running    AssetKind = "its Deployment is available"
	Succeeded  AssetKind = "its CSV is Succeeded"
	Subscribed AssetKind = "it has a Subscription"
	Config     AssetKind = "its spec.config has our variable"
	Edit       AssetKind = "its ConfigMap has our edit"
	// Conversion counts as lost if it was gone for a while, since a write at that time does lasting harm.
	Conversion AssetKind = "its webhook converts"

	Size       AssetKind = "it has its size"
	AddedField AssetKind = "it has the field that v2 adds"
	Reading    AssetKind = "its size can be read in"
)

// Inventory is what a player's namespaces have at one moment.
type Inventory struct {
	Assets []Asset
	// Misread has a Reading for each served version in which a resource lacks its size, or cannot be read.
	Misread []Asset

	// uids has the object behind an asset that does not outlive its CSV: a Deployment, or a webhook's Service.
	uids map[Asset]types.UID
	csvs []key
}

// Has reports whether something is so of a package or a resource.
func (i Inventory) Has(kind AssetKind, namespace, name string) bool {
	return slices.Contains(i.Assets, Asset{Kind: kind, Namespace: namespace, Name: name})
}

// LostSince returns what an earlier inventory had, and this one lacks.
func (i Inventory) LostSince(before Inventory) []Asset {
	return slices.DeleteFunc(slices.Clone(before.Assets), func(a Asset) bool {
		switch {
		case a.Kind == Reading: // A version that is no longer served loses nothing by itself.
			return !slices.Contains(i.Misread, a)
		case a.Kind == Config && !i.Has(Subscribed, a.Namespace, a.Name): // The Subscription's own loss stands for it.
			return true
		case a.Kind == Conversion && i.uids[a] != before.uids[a]:
			return false
		}
		return slices.Contains(i.Assets, a)
	})
}

// UpgradedSince reports whether OLM has gone on to a new release of a package in the ordinary way, which keeps the Deployment.
func (i Inventory) UpgradedSince(before Inventory, namespace, pkg string) bool {
	deployment := Asset{Kind: Running, Namespace: namespace, Name: pkg}
	isNew := func(csv key) bool {
		return csv.Namespace == namespace && packageOf(csv.Name) == pkg && !slices.Contains(before.csvs, csv)
	}
	return i.uids[deployment] != "" && i.uids[deployment] == before.uids[deployment] && slices.ContainsFunc(i.csvs, isNew)
}

func packageOf(csv string) string {
	pkg, _, _ := strings.Cut(csv, ".")
	return pkg
}

func (i *Inventory) add(a Asset, held bool) {
	if held && !slices.Contains(i.Assets, a) {
		i.Assets = append(i.Assets, a)
	}
}

// Inventory reads what the player's namespaces have.
func (p *Player) Inventory() Inventory {
	i := Inventory{uids: map[Asset]types.UID{}}
	for _, namespace := range p.namespaces {
		p.readOperators(&i, namespace)
		p.readSettings(&i, namespace)
	}
	for _, created := range p.resources {
		crd := p.crdOf(created.API)
		p.readResource(&i, crd, created)
		p.readConversion(&i, crd)
	}
	return i
}

func (p *Player) readOperators(i *Inventory, namespace string) {
	for _, csv := range p.csvs(namespace) {
		i.csvs = append(i.csvs, client.ObjectKeyFromObject(&csv))
		i.add(Asset{Kind: Succeeded, Namespace: namespace, Name: packageOf(csv.Name)}, csv.Status.Phase == v1alpha1.CSVPhaseSucceeded)
	}
	var deployments appsv1.DeploymentList
	check(p.t, p.Client.List(p.t.Context(), &deployments, client.InNamespace(namespace)))
	for _, d := range deployments.Items {
		asset := Asset{Kind: Running, Namespace: namespace, Name: d.Name}
		i.add(asset, available(d))
		i.uids[asset] = d.UID
	}
}

func (p *Player) readSettings(i *Inventory, namespace string) {
	var subscriptions v1alpha1.SubscriptionList
	check(p.t, p.Client.List(p.t.Context(), &subscriptions, client.InNamespace(namespace)))
	for _, s := range subscriptions.Items {
		i.add(Asset{Kind: Subscribed, Namespace: namespace, Name: s.Spec.Package}, true)
		i.add(Asset{Kind: Config, Namespace: namespace, Name: s.Spec.Package}, s.Spec.Config != nil && slices.Contains(s.Spec.Config.Env, ownVariable))
	}
	var configMaps corev1.ConfigMapList
	check(p.t, p.Client.List(p.t.Context(), &configMaps, client.InNamespace(namespace)))
	for _, c := range configMaps.Items {
		if pkg, ok := strings.CutSuffix(c.Name, story.SettingsName("")); ok {
			i.add(Asset{Kind: Edit, Namespace: namespace, Name: pkg}, c.Data[story.Setting] == story.OwnValue)
		}
	}
}

// readResource reads a resource in every version. It can be read in the one that it is stored in
// whatever has become of the conversion, so a field that no version shows is gone for good.
func (p *Player) readResource(i *Inventory, crd *apiextensionsv1.CustomResourceDefinition, created story.CreateResource) {
	for _, version := range crd.Spec.Versions {
		api := created.API
		api.Version = version.Name
		var size, added int64
		if object, err := p.resourcesOf(api, created.Where()).Get(p.t.Context(), created.Name, metav1.GetOptions{}); err == nil {
			size, _ = sizeOf(object)
			added, _, _ = unstructured.NestedInt64(object.Object, "spec", story.AddedField)
		}
		i.add(Asset{Kind: Size, Namespace: created.Where(), Name: created.Name}, size == story.FieldValue)
		i.add(Asset{Kind: AddedField, Namespace: created.Where(), Name: created.Name}, added == story.FieldValue)
		reading := Asset{Kind: Reading, Namespace: created.Where(), Name: created.Name, Version: version.Name}
		i.add(reading, size == story.FieldValue)
		if size != story.FieldValue {
			i.Misread = append(i.Misread, reading)
		}
	}
}

func (p *Player) readConversion(i *Inventory, crd *apiextensionsv1.CustomResourceDefinition) {
	if crd.Spec.Conversion.Strategy != apiextensionsv1.WebhookConverter {
		return
	}
	reference := crd.Spec.Conversion.Webhook.ClientConfig.Service
	var service corev1.Service
	check(p.t, client.IgnoreNotFound(p.Client.Get(p.t.Context(), key{Namespace: reference.Namespace, Name: reference.Name}, &service)))
	asset := Asset{Kind: Conversion, Namespace: reference.Namespace, Name: operatorBehind(reference.Name)}
	i.add(asset, service.UID != "" && i.Has(Running, asset.Namespace, asset.Name))
	i.uids[asset] = service.UID
}
