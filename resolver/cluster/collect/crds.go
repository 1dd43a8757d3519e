package collect

import (
	"cmp"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog"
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
}

type clientConfig struct {
	Service reference `json:"service"`
}

// addAPIs adds the CRDs, and the other APIs that are not built in. The versions must be set.
func (s *Snapshot) addAPIs(p *cluster.Profile) {
	ofCRDs := map[catalog.API]bool{}
	for _, c := range s.crds.sorted() {
		entry := c.entry()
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
