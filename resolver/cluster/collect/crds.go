package collect

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

type crd struct {
	Object
	Spec struct {
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Scope    string `json:"scope"`
		Version  string `json:"version"` // of apiextensions.k8s.io/v1beta1
		Versions []struct {
			Name    string `json:"name"`
			Served  bool   `json:"served"`
			Storage bool   `json:"storage"`
		} `json:"versions"`
		Conversion struct {
			Strategy string `json:"strategy"`
			Webhook  struct {
				ClientConfig clientConfig `json:"clientConfig"`
			} `json:"webhook"`
			ClientConfig clientConfig `json:"webhookClientConfig"` // of apiextensions.k8s.io/v1beta1
		} `json:"conversion"`
	} `json:"spec"`
	Status struct {
		StoredVersions []string `json:"storedVersions"`
	} `json:"status"`

	// schema is its digest, where the CRD is a Helm release's.
	schema string
}

func (s *Snapshot) readCRD(v document.Value) error {
	c, err := decodeObject[crd](v)
	if err != nil {
		return err
	}
	var versions []apiextensionsv1.CustomResourceDefinitionVersion
	if c.Metadata.Annotations.HelmRelease != "" && json.Unmarshal(v.Field("spec").Field("versions").JSON(), &versions) == nil {
		c.schema = cluster.SchemaDigest(versions)
	}
	keepNewest(&s.crds, c)
	return nil
}

// addHelm adds what OLM v1 goes by.
func (c crd) addHelm(entry *cluster.CRD) {
	marks := c.Metadata.Annotations
	entry.Keep, entry.Schema = marks.HelmPolicy == "keep", c.schema
	for _, label := range slices.Sorted(maps.Keys(c.Metadata.Labels)) {
		// The label ends in PACKAGE.NAMESPACE, and outlasts the operator.
		if operator, ok := strings.CutPrefix(label, v0Group+"/"); ok && strings.Contains(operator, ".") {
			entry.UnderV0 = append(entry.UnderV0, operator[:strings.LastIndex(operator, ".")])
		}
	}
	if marks.HelmRelease != "" {
		labelled := c.Metadata.Labels["app.kubernetes.io/managed-by"] == "Helm"
		entry.Release = &cluster.HelmRelease{Name: marks.HelmRelease, Namespace: marks.HelmNamespace, Unlabelled: !labelled}
	}
}

type clientConfig struct {
	Service reference `json:"service"`
}

// addAPIs adds the CRDs, and the other APIs that are not built in. The versions must be set.
func (s *Snapshot) addAPIs(p *cluster.Profile) {
	ofCRDs := map[catalog.API]bool{}
	for _, c := range s.crds.sorted() {
		entry := c.entry()
		if len(s.extensions) > 0 {
			c.addHelm(&entry)
		}
		s.check(c.Object, cluster.Profile{CRDs: []cluster.CRD{entry}})
		p.CRDs = append(p.CRDs, entry)
		for _, api := range entry.APIs() {
			ofCRDs[api] = true
		}
	}
	p.SetServed(slices.AppendSeq(slices.Clone(s.apis), maps.Keys(ofCRDs)), s.groupVersions)
	p.APIs = slices.DeleteFunc(p.APIs, func(api catalog.API) bool { return ofCRDs[api] })
}

func (c crd) entry() cluster.CRD {
	entry := cluster.CRD{Name: c.Metadata.Name, Kind: c.Spec.Names.Kind, Scope: c.Spec.Scope, Stored: c.Status.StoredVersions}
	storage := c.Spec.Version
	for _, v := range c.Spec.Versions {
		if v.Served {
			entry.Served = append(entry.Served, v.Name)
		}
		if v.Storage {
			storage = v.Name
		}
	}
	if len(c.Spec.Versions) == 0 && c.Spec.Version != "" {
		entry.Served = []string{c.Spec.Version}
	}
	if storage != entry.StorageVersion() {
		entry.Storage = storage
	}
	if conversion := c.Spec.Conversion; conversion.Strategy == "Webhook" {
		service := cmp.Or(conversion.Webhook.ClientConfig, conversion.ClientConfig).Service
		entry.Conversion = &cluster.Conversion{Namespace: service.Namespace, Service: service.Name}
	}
	return entry
}
