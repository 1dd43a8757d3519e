package cluster

import "slices"

// A Feature is something that only some releases of OpenShift have.
type Feature string

// The features that are asked about by name. Others are API versions, kinds and catalogs.
const (
	OLMV1            Feature = "OLM v1"
	WebhooksInV1     Feature = "webhooks under OLM v1"
	EUSChannels      Feature = "EUS channels"
	kindInBundle     Feature = "bundles with a "
	kindInEveryPatch Feature = "in every patch, bundles with a "
	catalogPrefix    Feature = "the default catalog "
)

// openShiftReleases is all that depends on the release. Each row has the first minor of OpenShift 4
// with a feature and, unless that is 0, the last. What has no row is in every release.
var openShiftReleases = map[Feature]span{
	"apiserver.openshift.io/v1":         {first: 8},
	"gateway.networking.k8s.io/v1":      {first: 19},
	"gateway.networking.k8s.io/v1beta1": {first: 19},
	"machine.openshift.io/v1":           {first: 12},
	"monitoring.coreos.com/v1beta1":     {first: 11},
	"monitoring.openshift.io/v1":        {first: 14},
	"olm.operatorframework.io/v1":       {first: 18},

	OLMV1:        {first: 18},
	WebhooksInV1: {first: 21},

	kindInBundle + "ConsolePlugin":     {first: 20},
	kindInBundle + "NetworkPolicy":     {first: 12},
	kindInEveryPatch + "NetworkPolicy": {first: 20},

	catalogPrefix + "redhat-marketplace": {last: 21},

	EUSChannels: {last: 22}, // Nothing is known of later ones.
}

// Since returns the first OpenShift that has the feature.
func (f Feature) Since() string { return release{4, openShiftReleases[f].first}.String() }

// Has reports whether a release has a feature.
func (v OpenShiftVersion) Has(f Feature) bool {
	s := openShiftReleases[f]
	return compareOpenShift(v.release, release{4, s.first}) >= 0 && (s.last == 0 || compareOpenShift(v.release, release{4, s.last}) <= 0)
}

// Lacks reports whether the cluster is known to be an OpenShift without a feature.
func (c *Cluster) Lacks(f Feature) bool { return c.IsOpenShift() && !c.openShift.Has(f) }

// defaultCatalogs are those that any release has had.
var defaultCatalogs = []string{"redhat-operators", "certified-operators", "community-operators", "redhat-marketplace"}

// HasDefaultCatalog reports whether the cluster, if it is OpenShift, creates a catalog of this name.
// It puts such a one back if it is deleted, and moves it to the next minor's image as it upgrades.
func (c *Cluster) HasDefaultCatalog(name string) bool {
	return slices.Contains(defaultCatalogs, name) && !c.Lacks(catalogPrefix+Feature(name))
}
