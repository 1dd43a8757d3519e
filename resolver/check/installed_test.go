package check

import "strings"

// podWith returns the Deployment with more fields for its pod, and for its container.
func podWith(pod, container string) string {
	return with(deployment, "containers:", pod+"containers:", "image: app", container+"image: app")
}

const (
	secretVolume = "volumes: [{name: v, secret: {secretName: tls}}], "
	mountsIt     = "volumeMounts: [{name: v, mountPath: /tmp/k8s-webhook-server/serving-certs}], "
	servingCert  = "{apiVersion: v1, kind: Service, metadata: {name: s, annotations: {service.beta.openshift.io/serving-cert-secret-name: tls}}}"
	fixedUser    = "securityContext: {runAsUser: 1001}, "
	onOpenShift  = `openshiftVersion: "4.18"`
	usesSCC      = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r},
  rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [nonroot-v2], verbs: [use]}]}` + "\n---\n"
)

var converted = with(bothVersion, "scope:", "conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], "+
	"clientConfig: {service: {name: hook, namespace: system}}}}, scope:")

// installedExamples are about objects that are valid, and cannot work once they are installed.
var installedExamples = []example{
	{rule: "pod-reference-missing", bundled: true, csv: whole, release: podWith(secretVolume, mountsIt), want: "warning a.v1.0.0 need the Secret tls"},
	{rule: "pod-reference-missing", bundled: true, csv: whole, release: podWith(secretVolume, "")},
	{rule: "pod-reference-missing", bundled: true, csv: whole, release: podWith(strings.Replace(secretVolume, "tls", "tls, optional: true", 1), mountsIt)},
	{rule: "pod-reference-missing", bundled: true, csv: whole + webhook, release: podWith(secretVolume, mountsIt)},
	{rule: "pod-reference-missing", bundled: true, csv: whole, release: podWith(secretVolume, mountsIt) + servingCert, on: onOpenShift},
	{rule: "pod-reference-missing", bundled: true, csv: whole, release: podWith(secretVolume, mountsIt) + servingCert, kube: "1.30", want: "warning a.v1.0.0 Secret tls"},
	{rule: "pod-reference-missing", bundled: true, csv: whole, release: podWith("", "envFrom: [{configMapRef: {name: c}}], ") + configMap("x")},
	{rule: "pod-reference-missing", bundled: true, csv: whole, release: podWith("", "envFrom: [{configMapRef: {name: c}}], "), want: "warning a.v1.0.0 ConfigMap c"},

	{rule: "scc-refused", bundled: true, csv: whole, release: podWith(fixedUser, ""), on: onOpenShift, want: "warning a.v1.0.0 refuses runAsUser: 1001"},
	{rule: "scc-refused", bundled: true, csv: whole, on: onOpenShift,
		release: podWith("securityContext: {seccompProfile: {type: Unconfined}}, ", "securityContext: {allowPrivilegeEscalation: true}, "),
		want:    "warning a.v1.0.0 allowPrivilegeEscalation: true and the seccomp profile Unconfined"},
	{rule: "scc-refused", bundled: true, csv: whole, on: onOpenShift,
		release: podWith("securityContext: {seccompProfile: {type: RuntimeDefault}}, ", "securityContext: {allowPrivilegeEscalation: false}, ")},
	{rule: "scc-refused", bundled: true, csv: whole, release: podWith(fixedUser, ""), kube: "1.30"},
	{rule: "scc-refused", bundled: true, csv: whole, release: podWith("serviceAccountName: op, ", fixedUser) + bound + usesSCC, on: onOpenShift},

	{rule: "binding-namespace-fixed", bundled: true, csv: whole, release: operator + bound},
	{rule: "binding-namespace-fixed", bundled: true, csv: whole, release: operator + with(bound, "name: op}]", "name: prometheus, namespace: monitoring}]")},
	{rule: "binding-namespace-fixed", bundled: true, csv: whole, release: operator + with(bound, "name: op}]", "name: op, namespace: system}]"),
		want: "warning a.v1.0.0 in the namespace system"},

	{rule: "conversion-unserved", bundled: true, csv: whole, release: deployment + converted, want: "warning a.v1.0.0 goes to the Service hook"},
	{rule: "conversion-unserved", bundled: true, release: deployment + converted,
		csv: whole + "webhookdefinitions: [{type: ConversionWebhook, deploymentName: app, conversionCRDs: [widgets.example.com]}], "},

	{rule: "invalid-csv", files: map[string]string{
		"manifests/csv.yaml":        "{kind: ClusterServiceVersion, metadata: {name: a.v1.0.0}, spec: {" + whole + "version: 1.0.0, install: {strategy: deployment, spec: {deployments: []}}}}",
		"metadata/annotations.yaml": packageDir("1.0.0", "")["1.0.0/metadata/annotations.yaml"],
	}, want: "error a.v1.0.0 apiVersion: is required"},

	{rule: "install-modes-clash", spec: "a/s: 1.0.0\nb/s: 1.0.0\na 1.0.0: needs b >=1.0.0; mode OwnNamespace; mode AllNamespaces\nb 1.0.0: mode AllNamespaces"},
	{rule: "install-modes-clash", spec: "a/s: 1.0.0\nb/s: 1.0.0\na 1.0.0: needs b >=1.0.0; mode OwnNamespace\nb 1.0.0: mode AllNamespaces",
		want: "error a.v1.0.0 b 1.0.0 supports only AllNamespaces"},

	{rule: "release-below-head", base: "a/s: 1.0.0", files: packageDir("1.0.0", "0.9.0", "1.0.1", "1.0.0")},
	{rule: "release-below-head", base: "a/s: 1.0.0", files: packageDir("1.0.0", "0.9.0", "1.0.0-2", "1.0.0"), want: "error a.v1.0.0-2 makes a pre-release"},
}
