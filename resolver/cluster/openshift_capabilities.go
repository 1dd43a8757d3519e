package cluster

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// MarketplaceCapability is the one that brings the OperatorHub and its default CatalogSources.
const MarketplaceCapability = "marketplace"

// capabilityOfGroup has the API groups that OpenShift serves only with an optional capability.
var capabilityOfGroup = map[string]string{
	"apps.openshift.io":                   "DeploymentConfig",
	"autoscaling.openshift.io":            "MachineAPI",
	"build.openshift.io":                  "Build",
	"console.openshift.io":                "Console",
	"gateway.networking.k8s.io":           "Ingress",
	"imageregistry.operator.openshift.io": "ImageRegistry",
	"ingress.operator.openshift.io":       "Ingress",
	"machine.openshift.io":                "MachineAPI",
	"olm.operatorframework.io":            "OperatorLifecycleManagerV1",
	"samples.operator.openshift.io":       "openshift-samples",
	"snapshot.storage.k8s.io":             "CSISnapshot",
	"tuned.openshift.io":                  "NodeTuning",
}

// capabilityOfAPI has such kinds in the groups that are always there.
var capabilityOfAPI = map[catalog.API]string{
	catalog.APIOf("config.openshift.io/v1", "Build"):               "Build",
	catalog.APIOf("config.openshift.io/v1", "InsightsDataGather"):  "Insights",
	catalog.APIOf("config.openshift.io/v1", "OperatorHub"):         MarketplaceCapability,
	catalog.APIOf("operator.openshift.io/v1", "CloudCredential"):   "CloudCredential",
	catalog.APIOf("operator.openshift.io/v1", "IngressController"): "Ingress",
	catalog.APIOf("operator.openshift.io/v1", "OLM"):               "OperatorLifecycleManagerV1",
}

// disabledCapability returns the capability that is off and would bring an API, or "".
func (c *Cluster) disabledCapability(api catalog.API) string {
	for _, capability := range c.disabled {
		if capability == capabilityOfGroup[api.Group] || capability == capabilityOfAPI[api] {
			return capability
		}
	}
	return ""
}

// capabilitiesNotServed returns those of which a release should serve some API version, and a cluster serves none.
// The list of what it serves must be whole.
func (v OpenShiftVersion) capabilitiesNotServed(groupVersions map[string]bool) []string {
	served := map[string]bool{}
	for groupVersion := range openShiftKinds {
		if capability := capabilityOfGroup[catalog.APIOf(groupVersion, "").Group]; capability != "" && v.kindsServed(groupVersion) != "" {
			served[capability] = served[capability] || groupVersions[groupVersion]
		}
	}
	var lacking []string
	for capability, some := range served {
		if !some {
			lacking = append(lacking, capability)
		}
	}
	slices.Sort(lacking)
	return lacking
}
