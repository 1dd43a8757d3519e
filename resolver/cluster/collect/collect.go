// Package collect makes a cluster profile from kubectl's output or from a live cluster.
//
// It decodes little more than the fields that a profile keeps. Messages and image addresses, which
// can quote a credential, are redacted.
//
// Nothing in it is promised.
package collect

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Snapshot is what has been read so far. The zero value is empty.
type Snapshot struct {
	// KeepResources asks for the profile's Resources. It must be set before anything is read.
	KeepResources bool
	resources     []cluster.Resource
	// server is nil unless a cluster was asked.
	server *server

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
	deployments        objects[deployment]
	packages           map[packageKey]packageManifest
	installPlans       objects[installPlan]
	catalogSources     objects[catalogSource]
	operatorGroups     objects[operatorGroup]
	operatorConditions objects[operatorCondition]
	olmConfigs         objects[olmConfig]
	clusterCatalogs    objects[clusterCatalog]
	extensions         objects[clusterExtension]
	clusterVersions    objects[clusterVersion]
	operatorHubs       objects[operatorHub]
	digestMirrorSets   objects[mirrorSet]
	tagMirrorSets      objects[mirrorSet]
	sourcePolicies     objects[mirrorSet]

	// These are merged with the objects above at the end, so that the order of the files does not matter.
	csvRows          []csvRow
	subscriptionRows []subscription
	policyObjects    []policyObject
	// policyOf gives the ACM policy that asks for an object.
	policyOf map[objectID]cluster.Manager

	// now is the newest timestamp that was read. Using it in place of a clock gives equal output for equal input.
	now time.Time

	// live is set once a cluster has been asked, and listedLive says what it listed.
	live       bool
	listedLive kindsByNamespace
	// seen says where objects that come from a cluster, and not from manifests, were found.
	seen kindsByNamespace
	// refused has the kinds that kubectl, going by its errors in a dump, was not allowed to list.
	refused kindsByNamespace
	// incomplete is set if a part of a dump was passed over.
	incomplete bool
	// invalid is the first object that makes no valid entry of a profile.
	invalid error

	gaps []gap
}

// Profile returns the profile. Its gaps say what was assumed or passed over.
func (s *Snapshot) Profile() (*cluster.Profile, error) {
	if err := s.mergePolicyObjects(); err != nil {
		return nil, err
	}
	s.mergeSubscriptionRows()
	s.anticipateStatuses()
	p := &cluster.Profile{Architectures: sortedSet(s.architectures), Listings: s.listings()}
	s.addVersions(p)
	s.addOpenShiftSettings(p)
	s.addAPIs(p)
	s.addCatalogSources(p)
	s.addOperatorGroups(p)
	s.addSubscriptions(p)
	s.addInstallPlans(p)
	s.addCopiedCSVs(p)
	s.addOLMConfig(p)
	s.addResources(p)
	if err := cmp.Or(s.addInstalled(p), s.addExtensions(p)); err != nil {
		return nil, err
	}
	s.addGaps(p)
	p.Redact()
	return p, s.invalid
}

// check reads back a profile that has the entry for one object. Dumps can hold what no cluster would,
// and the error can name the object's file now, but not when the profile is used.
func (s *Snapshot) check(source Object, entry cluster.Profile) {
	text, err := entry.JSON()
	if err == nil {
		_, err = cluster.ParseProfile("", text)
	}
	if err == nil || s.invalid != nil {
		return
	}
	reason := err.Error()
	if placed, ok := errors.AsType[*document.Error](err); ok {
		reason = placed.Message
	}
	s.invalid = source.errorf("%s: %s", source.Metadata.Name, reason)
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
