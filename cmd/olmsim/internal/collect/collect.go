// Package collect makes a cluster profile from kubectl's output or from a live cluster.
//
// It decodes little more than the fields that a profile keeps. Messages and image addresses, which
// can quote a credential, are redacted.
package collect

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Snapshot is what has been read so far. The zero value is empty.
type Snapshot struct {
	kube      reportedVersion[cluster.KubeVersion]
	openShift reportedVersion[cluster.OpenShiftVersion]
	// kubelet is the newest that any node runs.
	kubelet       cluster.KubeVersion
	architectures []string
	apis          []catalog.API
	groupVersions []string

	crds objects[crd]
	csvs objects[csv]
	// copies gives, for each copied CSV, the namespace of the original.
	copies             map[key]string
	subscriptions      objects[subscription]
	installPlans       objects[installPlan]
	catalogSources     objects[catalogSource]
	operatorGroups     objects[operatorGroup]
	operatorConditions objects[operatorCondition]
	clusterCatalogs    objects[clusterCatalog]
	extensions         objects[clusterExtension]
	clusterVersions    objects[clusterVersion]
	operatorHubs       objects[operatorHub]
	digestMirrorSets   objects[mirrorSet]
	tagMirrorSets      objects[mirrorSet]
	sourcePolicies     objects[mirrorSet]

	// live is set once a cluster has been asked, and listedLive says what it listed.
	live       bool
	listedLive kindsByNamespace
	// seen says where objects that come from a cluster, and not from manifests, were found.
	seen kindsByNamespace
	// incomplete is set if a dump could not be read to its end.
	incomplete bool

	// secrets are values that no message of the profile may quote.
	secrets []string
	gaps    []string
}

func (s *Snapshot) gapf(format string, args ...any) {
	s.gaps = append(s.gaps, fmt.Sprintf(format, args...))
}

// Profile returns the profile. Its gaps say what was assumed or passed over.
func (s *Snapshot) Profile() (*cluster.Profile, error) {
	s.secrets = s.configuredSecrets()
	p := &cluster.Profile{Architectures: sortedSet(s.architectures), Listings: s.listings()}
	s.addVersions(p)
	s.addAPIs(p)
	s.addOpenShiftSettings(p)
	s.addCatalogSources(p)
	s.addOperatorGroups(p)
	s.addSubscriptions(p)
	s.addInstallPlans(p)
	s.addCopiedCSVs(p)
	if err := cmp.Or(s.addInstalled(p), s.addExtensions(p)); err != nil {
		return nil, err
	}
	p.Gaps = group.Distinct(s.gaps)
	return p, validate(p)
}

// validate refuses what dumps can hold and no cluster would, now and not when the profile is used.
func validate(p *cluster.Profile) error {
	text, err := p.YAML()
	if err != nil {
		return err
	}
	if _, err := cluster.ParseProfile("the profile", text); err != nil {
		return fmt.Errorf("the input does not make a valid profile: %w", err)
	}
	return nil
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
