package story

import (
	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/lib/version"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// CrashAnnotation is on the pod template of a Deployment that is never to become available.
const CrashAnnotation = "example.com/crashes"

// WebhookPort is the port of the Service for a conversion webhook that works.
const WebhookPort = 9443

// SettingsName returns the name of the ConfigMap in a package's bundles.
func SettingsName(pkg string) string { return pkg + "-settings" }

// Manifests returns the objects of the release's bundle.
func (r Release) Manifests() []runtime.Object {
	manifests := []runtime.Object{r.csv()}
	if r.Owns != nil {
		manifests = append(manifests, r.Owns.Manifest())
	}
	if r.HasSettings {
		manifests = append(manifests, &corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: metav1.ObjectMeta{Name: SettingsName(r.Package)},
			Data:       map[string]string{Setting: "as shipped"},
		})
	}
	bare := func(apiVersion, kind string) runtime.Object {
		return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}, ObjectMeta: metav1.ObjectMeta{Name: r.Package}}
	}
	switch r.Flaw {
	case UnservedManifest:
		manifests = append(manifests, bare("policy/v1beta1", "PodDisruptionBudget"))
	case UnsupportedKind:
		manifests = append(manifests, bare("batch/v1", "Job"))
	}
	return manifests
}

func (r Release) csv() *v1alpha1.ClusterServiceVersion {
	spec := v1alpha1.ClusterServiceVersionSpec{
		DisplayName:     r.Package,
		Version:         version.OperatorVersion{Version: semver.MustParse(r.Version)},
		InstallModes:    r.installModes(),
		InstallStrategy: r.installStrategy(),
	}
	crds := &spec.CustomResourceDefinitions
	if r.Owns != nil {
		for _, version := range r.Owns.Versions {
			crds.Owned = append(crds.Owned, r.Owns.API(version).description())
		}
	}
	for _, api := range []API{r.NeedsAPI, r.UsesAPI} {
		if api != (API{}) {
			crds.Required = append(crds.Required, api.description())
		}
	}
	switch r.Flaw {
	case MinKubeVersion:
		spec.MinKubeVersion = "1.99.0"
	case NativeAPI:
		spec.NativeAPIs = []metav1.GroupVersionKind{metav1.GroupVersionKind(r.Absent)}
	case RequiredCRD:
		crds.Required = append(crds.Required, r.Absent.description())
	}
	if r.Flaw == ConversionWebhook || r.Owns != nil && r.Owns.Converted() {
		spec.WebhookDefinitions = []v1alpha1.WebhookDescription{{
			Type: v1alpha1.ConversionWebhook, GenerateName: "convert." + r.Owns.Group, DeploymentName: r.Package,
			ContainerPort: WebhookPort, WebhookPath: new("/convert"), AdmissionReviewVersions: []string{"v1"},
			SideEffects: new(admissionv1.SideEffectClassNone), ConversionCRDs: []string{crds.Owned[0].Name},
		}}
	}
	return &v1alpha1.ClusterServiceVersion{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.ClusterServiceVersionAPIVersion, Kind: v1alpha1.ClusterServiceVersionKind},
		ObjectMeta: metav1.ObjectMeta{Name: r.Name()},
		Spec:       spec,
	}
}

func (a API) description() v1alpha1.CRDDescription {
	return v1alpha1.CRDDescription{Name: a.CRDName(), Version: a.Version, Kind: a.Kind}
}

func (r Release) installModes() []v1alpha1.InstallMode {
	only := r.OnlyMode
	switch r.Flaw {
	case NoOwnNamespace:
		only = v1alpha1.InstallModeTypeSingleNamespace
	case ConversionWebhook:
		only = ""
	}
	modes := []v1alpha1.InstallMode{
		{Type: v1alpha1.InstallModeTypeOwnNamespace}, {Type: v1alpha1.InstallModeTypeSingleNamespace},
		{Type: v1alpha1.InstallModeTypeMultiNamespace}, {Type: v1alpha1.InstallModeTypeAllNamespaces},
	}
	for i, mode := range modes {
		modes[i].Supported = only == "" || only == mode.Type
	}
	return modes
}

// Image returns the image of the release's operator.
func (r Release) Image() string { return "example.com/" + r.Package + ":" + r.Version }

// installStrategy has one Deployment and one ServiceAccount, both named after the package.
func (r Release) installStrategy() v1alpha1.NamedInstallStrategy {
	labels := map[string]string{"app": r.Package + r.Selector}
	pod := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec: corev1.PodSpec{
			ServiceAccountName: r.Package,
			Containers:         []corev1.Container{{Name: "operator", Image: r.Image()}},
		},
	}
	switch r.Flaw {
	case Crashes:
		pod.Annotations = map[string]string{CrashAnnotation: "true"}
	case InvalidPort:
		pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "more-than-fifteen-letters", ContainerPort: 8080}}
	}
	return v1alpha1.NamedInstallStrategy{
		StrategyName: v1alpha1.InstallStrategyNameDeployment,
		StrategySpec: v1alpha1.StrategyDetailsDeployment{
			DeploymentSpecs: []v1alpha1.StrategyDeploymentSpec{{
				Name: r.Package,
				Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: pod},
			}},
			Permissions: []v1alpha1.StrategyDeploymentPermissions{{
				ServiceAccountName: r.Package,
				Rules:              []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get"}}},
			}},
		},
	}
}
