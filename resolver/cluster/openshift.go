package cluster

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
)

// everyKind stands for the kinds of a group that grows with each release.
const everyKind = "*"

// openShiftKinds is what a default OpenShift 4 serves beyond Kubernetes. It follows the default
// CRDs of openshift/api, and was not recorded from servers.
var openShiftKinds = map[string]string{
	"apiserver.openshift.io/v1":                   "APIRequestCount",
	"apps.openshift.io/v1":                        "DeploymentConfig",
	"authorization.openshift.io/v1":               everyKind,
	"autoscaling.openshift.io/v1":                 "ClusterAutoscaler",
	"autoscaling.openshift.io/v1beta1":            "MachineAutoscaler",
	"build.openshift.io/v1":                       "Build BuildConfig",
	"cloudcredential.openshift.io/v1":             "CredentialsRequest",
	"config.openshift.io/v1":                      everyKind,
	"console.openshift.io/v1":                     everyKind,
	"controlplane.operator.openshift.io/v1alpha1": "PodNetworkConnectivityCheck",
	"gateway.networking.k8s.io/v1":                "GRPCRoute Gateway GatewayClass HTTPRoute",
	"gateway.networking.k8s.io/v1beta1":           "Gateway GatewayClass HTTPRoute ReferenceGrant",
	"helm.openshift.io/v1beta1":                   "HelmChartRepository ProjectHelmChartRepository",
	"image.openshift.io/v1":                       everyKind,
	"imageregistry.operator.openshift.io/v1":      "Config ImagePruner",
	"ingress.operator.openshift.io/v1":            "DNSRecord",
	"k8s.cni.cncf.io/v1":                          "NetworkAttachmentDefinition",
	"machine.openshift.io/v1":                     "ControlPlaneMachineSet",
	"machine.openshift.io/v1beta1":                "Machine MachineHealthCheck MachineSet",
	"machineconfiguration.openshift.io/v1":        everyKind,
	"metrics.k8s.io/v1beta1":                      "NodeMetrics PodMetrics",
	"monitoring.coreos.com/v1":                    "Alertmanager PodMonitor Probe Prometheus PrometheusRule ServiceMonitor ThanosRuler",
	"monitoring.coreos.com/v1alpha1":              "AlertmanagerConfig",
	"monitoring.coreos.com/v1beta1":               "AlertmanagerConfig",
	"monitoring.openshift.io/v1":                  "AlertRelabelConfig AlertingRule",
	"network.operator.openshift.io/v1":            "EgressRouter",
	"oauth.openshift.io/v1":                       everyKind,
	"olm.operatorframework.io/v1":                 "ClusterCatalog ClusterExtension",
	"operator.openshift.io/v1":                    everyKind,
	"operator.openshift.io/v1alpha1":              "ImageContentSourcePolicy",
	"operators.coreos.com/v1":                     "OLMConfig Operator OperatorCondition OperatorGroup",
	"operators.coreos.com/v1alpha1":               "CatalogSource ClusterServiceVersion InstallPlan Subscription",
	"operators.coreos.com/v2":                     "OperatorCondition",
	"packages.operators.coreos.com/v1":            "PackageManifest",
	"project.openshift.io/v1":                     "Project ProjectRequest",
	"quota.openshift.io/v1":                       "AppliedClusterResourceQuota ClusterResourceQuota",
	"route.openshift.io/v1":                       "Route",
	"samples.operator.openshift.io/v1":            "Config",
	"security.internal.openshift.io/v1":           "RangeAllocation",
	"security.openshift.io/v1":                    everyKind,
	"snapshot.storage.k8s.io/v1":                  "VolumeSnapshot VolumeSnapshotClass VolumeSnapshotContent",
	"template.openshift.io/v1":                    "BrokerTemplateInstance Template TemplateInstance",
	"tuned.openshift.io/v1":                       "Profile Tuned",
	"user.openshift.io/v1":                        "Group Identity User UserIdentityMapping",
}

// kindsServed returns the entry of openShiftKinds for an API version, or "" if this release lacks it.
func (v OpenShiftVersion) kindsServed(groupVersion string) string {
	if !v.Has(Feature(groupVersion)) {
		return ""
	}
	return openShiftKinds[groupVersion]
}

func (v OpenShiftVersion) serves(api catalog.API) bool {
	kinds := v.kindsServed(api.GroupVersion())
	return kinds == everyKind || slices.Contains(strings.Fields(kinds), api.Kind)
}

// MarketplaceNamespace is that of OpenShift's global catalogs.
const MarketplaceNamespace = "openshift-marketplace"

// CatalogNamespace returns the usual place of a cluster's global catalogs.
func (c *Cluster) CatalogNamespace() string {
	if c.IsOpenShift() {
		return MarketplaceNamespace
	}
	return "olm"
}
