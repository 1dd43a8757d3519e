package collect

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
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
	Status struct {
		Conditions []condition `json:"conditions"`
	} `json:"status"`
}

// state returns what is amiss with the catalog, and why. One with no status is taken to be well.
func (c clusterCatalog) state() (state, message string) {
	serving, _ := findCondition(c.Status.Conditions, "Serving")
	progress, _ := findCondition(c.Status.Conditions, "Progressing")
	switch {
	case len(c.Status.Conditions) > 0 && serving.Status != "True":
		return cluster.NotServing, cmp.Or(progress.Message, serving.Message)
	case progress.Reason == "Retrying" || progress.Reason == "Blocked":
		return cluster.ServingOld, progress.Message
	}
	return "", ""
}

type clusterExtension struct {
	Object
	Spec struct {
		Namespace string `json:"namespace"`
		Source    struct {
			Catalog struct {
				PackageName             string                `json:"packageName"`
				Version                 document.Text         `json:"version"`
				Channels                []document.Text       `json:"channels"`
				Selector                *metav1.LabelSelector `json:"selector"`
				UpgradeConstraintPolicy string                `json:"upgradeConstraintPolicy"`
			} `json:"catalog"`
		} `json:"source"`
		Install struct {
			Preflight struct {
				CRDs struct {
					Enforcement string `json:"enforcement"`
				} `json:"crdUpgradeSafety"`
			} `json:"preflight"`
		} `json:"install"`
	} `json:"spec"`
	Status struct {
		Conditions []condition `json:"conditions"`
		Install    struct {
			Bundle struct {
				Name    string `json:"name"`
				Version string `json:"version"`
			} `json:"bundle"`
		} `json:"install"`
	} `json:"status"`

	onCluster bool
	// faults are those for which the API server would refuse a manifest.
	faults []string
}

func (e clusterExtension) status() *cluster.ExtensionStatus {
	progress, found := findCondition(e.Status.Conditions, "Progressing")
	seen, now := progress.ObservedGeneration, e.Metadata.Generation
	outdated, succeeded := seen != "" && now != "" && seen != now, progress.Reason == "Succeeded"
	switch {
	case !e.onCluster, succeeded && !outdated, !found && e.Status.Install.Bundle.Name != "":
		return nil
	case succeeded: // That was with an earlier spec.
		return &cluster.ExtensionStatus{}
	}
	return &cluster.ExtensionStatus{Reason: progress.Reason, Message: progress.Message, Outdated: outdated}
}

// addExtensions adds the ClusterCatalogs and ClusterExtensions of OLM v1.
func (s *Snapshot) addExtensions(p *cluster.Profile) error {
	for _, c := range s.availableCatalogs() {
		state, message := c.state()
		p.ClusterCatalogs = append(p.ClusterCatalogs, cluster.Catalog{
			Name:      c.Metadata.Name,
			Image:     withoutLogin(c.Spec.Source.Image.Ref),
			Priority:  c.Spec.Priority,
			State:     state,
			Message:   message,
			ManagedBy: s.managerOf(clusterCatalogKind, c.Metadata),
		})
	}
	for _, e := range s.extensions.sorted() {
		source := e.Spec.Source.Catalog
		if len(e.faults) > 0 {
			p.InvalidExtensions = append(p.InvalidExtensions, cluster.InvalidExtension{Name: e.Metadata.Name, Namespace: e.Spec.Namespace, Faults: e.faults})
		}
		if source.PackageName == "" {
			s.gapf("the ClusterExtension %s names no package of a catalog, and is left out", e.Metadata.Name)
			continue
		}
		catalogs, none, err := s.catalogsSelectedBy(e)
		if err != nil {
			return e.errorf("the selector of the ClusterExtension %s: %v", e.Metadata.Name, err)
		}
		entry := cluster.Extension{
			Package:       source.PackageName,
			Channels:      texts(source.Channels),
			Version:       string(source.Version),
			SelfCertified: source.UpgradeConstraintPolicy == "SelfCertified",
			Namespace:     e.Spec.Namespace,
			Catalogs:      catalogs,
			NoCatalog:     none,
			SkipPreflight: e.Spec.Install.Preflight.CRDs.Enforcement == "None",
			Status:        e.status(),
			ManagedBy:     s.managerOf(extensionKind, e.Metadata),
		}
		if e.Metadata.Name != source.PackageName {
			entry.Name = e.Metadata.Name
		}
		if bundle := e.Status.Install.Bundle; bundle.Name != "" {
			entry.Installed = &cluster.InstalledBundle{Bundle: bundle.Name, Version: bundle.Version}
		}
		s.check(e.Object, cluster.Profile{Extensions: []cluster.Extension{entry}})
		p.Extensions = append(p.Extensions, entry)
	}
	return nil
}

func (s *Snapshot) availableCatalogs() []clusterCatalog {
	return slices.DeleteFunc(s.clusterCatalogs.sorted(), func(c clusterCatalog) bool {
		return c.Spec.AvailabilityMode == "Unavailable"
	})
}

// catalogsSelectedBy returns the names of the ClusterCatalogs that an extension sees, or none for all.
// It also reports whether the cluster is known to have none for it.
func (s *Snapshot) catalogsSelectedBy(e clusterExtension) (names []string, none bool, err error) {
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(e.Spec.Source.Catalog.Selector, &metav1.LabelSelector{}))
	if err != nil {
		return nil, false, err
	}
	among := func(catalogs []clusterCatalog) []string {
		selected := group.Filter(catalogs, func(c clusterCatalog) bool { return selector.Matches(c.labels()) })
		return group.Map(selected, func(c clusterCatalog) string { return c.Metadata.Name })
	}
	available, all := among(s.availableCatalogs()), among(s.clusterCatalogs.sorted())
	none = len(all) == 0 && (s.listedLive.has(clusterCatalogKind, "") || s.seen.has(clusterCatalogKind, ""))
	switch name, byName := selector.RequiresExactMatch(nameLabel); {
	case selector.Empty():
		return nil, none, nil
	case len(available) > 0:
		return available, false, nil
	case len(all) > 0:
		return all, false, nil
	case byName:
		return []string{name}, none, nil
	}
	s.gapf("the selector of the ClusterExtension %s matches no ClusterCatalog that was read; olmsim lets it see all", e.Metadata.Name)
	return nil, none, nil
}

// labels includes the one that the cluster adds, which a manifest lacks.
func (c clusterCatalog) labels() labels.Set {
	set := labels.Set{nameLabel: c.Metadata.Name}
	for label, value := range c.Metadata.Labels {
		set[label] = string(value)
	}
	return set
}
