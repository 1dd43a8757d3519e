package collect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

type csv struct {
	Object
	Spec struct {
		Version        string                    `json:"version"`
		Replaces       string                    `json:"replaces"`
		MinKubeVersion document.Text             `json:"minKubeVersion"`
		NativeAPIs     []metav1.GroupVersionKind `json:"nativeAPIs"`
		CRDs           apiDescriptions           `json:"customresourcedefinitions"`
		APIServices    apiDescriptions           `json:"apiservicedefinitions"`
	} `json:"spec"`
	Status cluster.Status `json:"status"`
}

type apiDescriptions struct {
	Owned    []apiDescription `json:"owned"`
	Required []apiDescription `json:"required"`
}

// An apiDescription names its group outright for an APIService, and within its name for a CRD.
type apiDescription struct {
	Name    string `json:"name"`
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

func (d apiDescription) api() catalog.API {
	_, inName, _ := strings.Cut(d.Name, ".")
	return catalog.API{Group: cmp.Or(d.Group, inName), Version: d.Version, Kind: d.Kind}
}

func (c csv) copied() bool {
	_, labelled := c.Metadata.Labels[v1alpha1.CopiedLabelKey]
	return labelled || c.Status.Reason == string(v1alpha1.CSVReasonCopied)
}

func (s *Snapshot) addInstalled(p *cluster.Profile) error {
	subscribed, referredTo, hasCSVs := map[key]bool{}, map[key]string{}, map[string]bool{}
	for _, sub := range s.subscriptions.sorted() {
		subscribed[key{sub.Metadata.Namespace, sub.Spec.Package}] = true
		referredTo[key{sub.Metadata.Namespace, sub.Status.InstalledCSV}] = sub.Spec.Package
	}
	// OLM infers a package only for the CSV that a subscription refers to. The CSV which that one
	// replaces is of the same package, and a stuck upgrade is told by it.
	inferred := map[key]string{}
	for k, c := range s.csvs {
		hasCSVs[k.namespace] = true
		if pkg := referredTo[k]; pkg != "" {
			inferred[k], inferred[key{k.namespace, c.Spec.Replaces}] = pkg, pkg
		}
	}
	for _, c := range s.csvs.sorted() {
		if c.copied() {
			continue
		}
		k := key{c.Metadata.Namespace, c.Metadata.Name}
		entry, err := c.entry()
		if err != nil {
			return fmt.Errorf("the CSV %s in namespace %s: %w", k.name, k.namespace, err)
		}
		entry.Package = cmp.Or(entry.Package, inferred[k])
		entry.Orphan = referredTo[k] == "" && subscribed[key{k.namespace, entry.Package}]
		p.Installed = append(p.Installed, entry)
	}
	if len(p.Installed) > 0 && len(s.subscriptions) == 0 && !s.allCSVs {
		s.gapf("no Subscription was among the dumps, so every CSV counts as one that no subscription refers to")
	}
	for _, sub := range s.subscriptions.sorted() {
		k := key{sub.Metadata.Namespace, sub.Status.InstalledCSV}
		if k.name != "" && !hasCSVs[k.namespace] && !s.allCSVs {
			p.Installed = append(p.Installed, cluster.Installed{Bundle: k.name, Namespace: k.namespace, Package: sub.Spec.Package})
			s.gapf("no CSV of namespace %s was read: %s is taken from its Subscription, which does not tell whether it runs", k.namespace, k.name)
		}
	}
	return nil
}

func (c csv) entry() (cluster.Installed, error) {
	entry := cluster.Installed{
		Bundle: c.Metadata.Name, Namespace: c.Metadata.Namespace, Version: strings.TrimPrefix(c.Spec.Version, "v"), Status: c.Status,
		MinKubeVersion: string(c.Spec.MinKubeVersion),
		NativeAPIs:     group.Map(c.Spec.NativeAPIs, func(gvk metav1.GroupVersionKind) catalog.API { return catalog.API(gvk) }),
	}
	if !entry.Failing() {
		entry.Reason = ""
	}
	properties, err := c.properties()
	if err != nil {
		return entry, fmt.Errorf("its operatorframework.io/properties annotation does not parse: %w", err)
	}
	for _, p := range properties {
		var pkg property.Package
		var gvk property.GVK
		switch {
		case p.Type == property.TypeBundleObject || p.Type == property.TypeCSVMetadata:
		case p.Type == property.TypePackage && json.Unmarshal(p.Value, &pkg) == nil:
			entry.Package, entry.Version = pkg.PackageName, cmp.Or(entry.Version, pkg.Version)
		case p.Type == property.TypeGVK && json.Unmarshal(p.Value, &gvk) == nil && gvk.Group != "" && gvk.Version != "" && gvk.Kind != "":
			entry.Provides = append(entry.Provides, catalog.API{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind})
		// OLM writes each requirement twice: as the catalog has it, and from the older list of dependencies.
		case !slices.ContainsFunc(entry.Properties, func(seen cluster.Property) bool { return sameProperty(seen, p) }):
			entry.Properties = append(entry.Properties, p)
		}
	}
	if entry.Provides == nil && entry.Properties == nil {
		entry.Provides = []catalog.API{}
	}
	entry.Version = cmp.Or(entry.Version, "0.0.0") // as OLM reads a CSV without one
	return entry, nil
}

func sameProperty(a, b cluster.Property) bool {
	x, y := jsontext.Value(slices.Clone(a.Value)), jsontext.Value(slices.Clone(b.Value))
	return a.Type == b.Type && x.Canonicalize() == nil && y.Canonicalize() == nil && slices.Equal(x, y)
}

// properties returns those that OLM recorded on the CSV or, for one made by hand, infers from it.
func (c csv) properties() ([]cluster.Property, error) {
	var recorded struct {
		Properties []cluster.Property `json:"properties"`
	}
	if text := c.Metadata.Annotations.Properties; text != "" {
		err := json.Unmarshal([]byte(text), &recorded)
		return recorded.Properties, err
	}
	var inferred []cluster.Property
	for _, api := range group.Distinct(group.Map(slices.Concat(c.Spec.CRDs.Owned, c.Spec.APIServices.Owned), apiDescription.api)) {
		inferred = append(inferred, cluster.Property(property.MustBuildGVK(api.Group, api.Version, api.Kind)))
	}
	for _, api := range group.Map(slices.Concat(c.Spec.CRDs.Required, c.Spec.APIServices.Required), apiDescription.api) {
		inferred = append(inferred, cluster.Property(property.MustBuildGVKRequired(api.Group, api.Version, api.Kind)))
	}
	return inferred, nil
}
