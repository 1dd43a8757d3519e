package collect

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmsim/olmsim/resolver/cluster"
)

// nameLabel is the label by which an extension selects a ClusterCatalog by name.
const nameLabel = v1Group + "/metadata.name"

type clusterCatalog struct {
	Object
	Spec struct {
		Priority         int    `json:"priority"`
		AvailabilityMode string `json:"availabilityMode"`
		Source           struct {
			Image struct {
				Ref string `json:"ref"`
			} `json:"image"`
		} `json:"source"`
	} `json:"spec"`
}

type clusterExtension struct {
	Object
	Spec struct {
		Namespace string `json:"namespace"`
		Source    struct {
			Catalog struct {
				PackageName             string                `json:"packageName"`
				Version                 string                `json:"version"`
				Channels                []string              `json:"channels"`
				Selector                *metav1.LabelSelector `json:"selector"`
				UpgradeConstraintPolicy string                `json:"upgradeConstraintPolicy"`
			} `json:"catalog"`
		} `json:"source"`
	} `json:"spec"`
	Status struct {
		Install struct {
			Bundle struct {
				Name    string `json:"name"`
				Version string `json:"version"`
			} `json:"bundle"`
		} `json:"install"`
	} `json:"status"`
}

func (s *Snapshot) addExtensions(p *cluster.Profile) error {
	labelsOf := map[string]labels.Set{}
	for _, c := range s.clusterCatalogs.sorted() {
		if c.Spec.AvailabilityMode == "Unavailable" {
			continue
		}
		name := c.Metadata.Name
		p.ClusterCatalogs = append(p.ClusterCatalogs, cluster.Catalog{Name: name, Image: c.Spec.Source.Image.Ref, Priority: c.Spec.Priority})
		labelsOf[name] = labels.Set{nameLabel: name}
		for label, value := range c.Metadata.Labels {
			labelsOf[name][label] = string(value)
		}
	}
	for _, e := range s.extensions.sorted() {
		source := e.Spec.Source.Catalog
		if source.PackageName == "" {
			s.gapf("the ClusterExtension %s names no package of a catalog, and is left out", e.Metadata.Name)
			continue
		}
		entry := cluster.Extension{Package: source.PackageName, Channels: source.Channels, Version: source.Version,
			SelfCertified: source.UpgradeConstraintPolicy == "SelfCertified", Namespace: e.Spec.Namespace}
		if bundle := e.Status.Install.Bundle; bundle.Name != "" {
			entry.Installed = &cluster.InstalledBundle{Bundle: bundle.Name, Version: bundle.Version}
		}
		selector, err := metav1.LabelSelectorAsSelector(source.Selector)
		if err != nil {
			return fmt.Errorf("the selector of the ClusterExtension %s: %w", e.Metadata.Name, err)
		}
		if source.Selector != nil && !selector.Empty() {
			for _, c := range p.ClusterCatalogs {
				if selector.Matches(labelsOf[c.Name]) {
					entry.Catalogs = append(entry.Catalogs, c.Name)
				}
			}
			if name, byName := selector.RequiresExactMatch(nameLabel); entry.Catalogs == nil && byName {
				entry.Catalogs = []string{name}
			} else if entry.Catalogs == nil {
				s.gapf("the selector of the ClusterExtension %s matches no ClusterCatalog that was read; olmsim lets it see all", e.Metadata.Name)
			}
		}
		p.Extensions = append(p.Extensions, entry)
	}
	return nil
}
