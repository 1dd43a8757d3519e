package cluster

import (
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
)

// everyKind stands for the kinds of a group that grows with each release.
const everyKind = "*"

// openShiftKinds is what a default OpenShift 4 serves beyond Kubernetes. It was not recorded
// from servers, and is the same for every release.
var openShiftKinds = map[string]string{
	"apps.openshift.io/v1":                   "DeploymentConfig",
	"authorization.openshift.io/v1":          everyKind,
	"autoscaling.openshift.io/v1":            "ClusterAutoscaler",
	"autoscaling.openshift.io/v1beta1":       "MachineAutoscaler",
	"build.openshift.io/v1":                  "Build BuildConfig",
	"cloudcredential.openshift.io/v1":        "CredentialsRequest",
	"config.openshift.io/v1":                 everyKind,
	"console.openshift.io/v1":                everyKind,
	"helm.openshift.io/v1beta1":              "HelmChartRepository ProjectHelmChartRepository",
	"image.openshift.io/v1":                  everyKind,
	"imageregistry.operator.openshift.io/v1": "Config ImagePruner",
	"k8s.cni.cncf.io/v1":                     "NetworkAttachmentDefinition",
	"machine.openshift.io/v1beta1":           "Machine MachineHealthCheck MachineSet",
	"machineconfiguration.openshift.io/v1":   everyKind,
	"metrics.k8s.io/v1beta1":                 "NodeMetrics PodMetrics",
	"monitoring.coreos.com/v1":               "Alertmanager PodMonitor Probe Prometheus PrometheusRule ServiceMonitor ThanosRuler",
	"monitoring.coreos.com/v1alpha1":         "AlertmanagerConfig",
	"oauth.openshift.io/v1":                  everyKind,
	"operator.openshift.io/v1":               everyKind,
	"operator.openshift.io/v1alpha1":         "ImageContentSourcePolicy",
	"operators.coreos.com/v1":                "OLMConfig Operator OperatorCondition OperatorGroup",
	"operators.coreos.com/v1alpha1":          "CatalogSource ClusterServiceVersion InstallPlan Subscription",
	"operators.coreos.com/v2":                "OperatorCondition",
	"packages.operators.coreos.com/v1":       "PackageManifest",
	"project.openshift.io/v1":                "Project ProjectRequest",
	"quota.openshift.io/v1":                  "AppliedClusterResourceQuota ClusterResourceQuota",
	"route.openshift.io/v1":                  "Route",
	"security.openshift.io/v1":               everyKind,
	"snapshot.storage.k8s.io/v1":             "VolumeSnapshot VolumeSnapshotClass VolumeSnapshotContent",
	"template.openshift.io/v1":               "BrokerTemplateInstance Template TemplateInstance",
	"tuned.openshift.io/v1":                  "Profile Tuned",
	"user.openshift.io/v1":                   "Group Identity User UserIdentityMapping",
}

func openShiftServes(api catalog.API) bool {
	kinds := openShiftKinds[api.GroupVersion()]
	return kinds == everyKind || slices.Contains(strings.Fields(kinds), api.Kind)
}
