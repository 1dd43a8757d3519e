package workload

import (
	"reflect"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (val *validator) pod(template *corev1.PodTemplateSpec) {
	pod, at := &template.Spec, val.podPath.Child("spec")
	val.validAll(metavalidation.ValidateLabels(template.Labels, val.podPath.Child("metadata", "labels")))
	val.validAll(apivalidation.ValidateAnnotations(template.Annotations, val.podPath.Child("metadata", "annotations")))
	val.validAll(metavalidation.ValidateLabels(pod.NodeSelector, at.Child("nodeSelector")))
	oneOf(val, at.Child("dnsPolicy"), pod.DNSPolicy, corev1.DNSClusterFirst, corev1.DNSClusterFirstWithHostNet, corev1.DNSDefault, corev1.DNSNone)
	val.require(pod.DNSPolicy != corev1.DNSNone || pod.DNSConfig != nil, at.Child("dnsConfig"), "is required with the dnsPolicy None")
	if name := pod.ServiceAccountName; name != "" {
		val.valid(at.Child("serviceAccountName"), name, validation.IsDNS1123Subdomain(name))
	}
	if name := pod.PriorityClassName; name != "" {
		val.valid(at.Child("priorityClassName"), name, validation.IsDNS1123Subdomain(name))
	}
	if pod.Hostname != "" {
		val.valid(at.Child("hostname"), pod.Hostname, validation.IsDNS1123Label(pod.Hostname))
	}
	if pod.OS != nil {
		oneOf(val, at.Child("os", "name"), pod.OS.Name, corev1.Linux, corev1.Windows)
	}
	if context := pod.SecurityContext; context != nil {
		val.identity(context.RunAsUser, context.RunAsGroup, context.SeccompProfile, at.Child("securityContext"))
		val.id(context.FSGroup, at.Child("securityContext", "fsGroup"))
	}
	val.placement(pod, at)

	var volumes, names []string
	for i, v := range pod.Volumes {
		val.label(at.Child("volumes").Index(i).Child("name"), v.Name, &volumes)
		val.volume(v.VolumeSource, at.Child("volumes").Index(i))
	}
	volumes = append(volumes, val.suppliedVolumes...)
	val.require(len(pod.Containers) > 0, at.Child("containers"), "is required")
	val.check(len(pod.EphemeralContainers) == 0, at.Child("ephemeralContainers"), "can only be added to a running pod")
	for i := range pod.Containers {
		c, at := &pod.Containers[i], at.Child("containers").Index(i)
		val.label(at.Child("name"), c.Name, &names)
		val.container(c, false, volumes, at)
		for i, port := range c.Ports {
			val.check(!pod.HostNetwork || port.HostPort == 0 || port.HostPort == port.ContainerPort,
				at.Child("ports").Index(i).Child("hostPort"), "must equal containerPort with hostNetwork")
		}
	}
	for i := range pod.InitContainers {
		val.label(at.Child("initContainers").Index(i).Child("name"), pod.InitContainers[i].Name, &names)
		val.container(&pod.InitContainers[i], true, volumes, at.Child("initContainers").Index(i))
	}
}

// placement checks what decides on the node.
func (val *validator) placement(pod *corev1.PodSpec, at *field.Path) {
	if pod.Affinity != nil && pod.Affinity.NodeAffinity != nil {
		required := pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		val.check(required == nil || len(required.NodeSelectorTerms) > 0,
			at.Child("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"), "needs nodeSelectorTerms")
	}
	for i, spread := range pod.TopologySpreadConstraints {
		at := at.Child("topologySpreadConstraints").Index(i)
		val.check(spread.MaxSkew > 0 && spread.TopologyKey != "" && spread.WhenUnsatisfiable != "",
			at, "needs topologyKey, whenUnsatisfiable and a maxSkew above 0")
		oneOf(val, at.Child("whenUnsatisfiable"), spread.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
	}
	for i, t := range pod.Tolerations {
		at := at.Child("tolerations").Index(i)
		oneOf(val, at.Child("operator"), t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists)
		oneOf(val, at.Child("effect"), t.Effect, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
		val.check(t.Operator != corev1.TolerationOpExists || t.Value == "", at.Child("value"), "must be empty with the operator Exists")
		val.check(t.Key != "" || t.Operator == corev1.TolerationOpExists, at.Child("operator"), "must be Exists where there is no key")
		val.check(t.TolerationSeconds == nil || t.Effect == corev1.TaintEffectNoExecute,
			at.Child("effect"), "must be NoExecute with tolerationSeconds")
	}
}

func (val *validator) volume(v corev1.VolumeSource, at *field.Path) {
	mode := func(mode *int32, at *field.Path) {
		val.check(mode == nil || *mode >= 0 && *mode <= 0o777, at.Child("defaultMode"), "must be from 0 to 511, which is 0777 in octal")
	}
	val.check(countSet(v) <= 1, at, "has more than one source")
	if v.Secret != nil {
		val.require(v.Secret.SecretName != "", at.Child("secret", "secretName"), "is required")
		mode(v.Secret.DefaultMode, at.Child("secret"))
	}
	if v.ConfigMap != nil {
		val.require(v.ConfigMap.Name != "", at.Child("configMap", "name"), "is required")
		mode(v.ConfigMap.DefaultMode, at.Child("configMap"))
	}
	val.require(v.HostPath == nil || v.HostPath.Path != "", at.Child("hostPath", "path"), "is required")
	val.require(v.PersistentVolumeClaim == nil || v.PersistentVolumeClaim.ClaimName != "",
		at.Child("persistentVolumeClaim", "claimName"), "is required")
}

// label checks a name that must be a DNS label.
func (val *validator) label(at *field.Path, name string, taken *[]string) {
	val.valid(at, name, validation.IsDNS1123Label(name))
	val.unique(at, name, taken)
}

func (val *validator) unique(at *field.Path, name string, taken *[]string) {
	val.check(!slices.Contains(*taken, name), at, "%q is used twice", name)
	*taken = append(*taken, name)
}

// id checks the number of a user or of a group, which have the same range.
func (val *validator) id(id *int64, at *field.Path) {
	if id != nil {
		val.valid(at, strconv.FormatInt(*id, 10), validation.IsValidUserID(*id))
	}
}

func (val *validator) identity(user, group *int64, seccomp *corev1.SeccompProfile, at *field.Path) {
	val.id(user, at.Child("runAsUser"))
	val.id(group, at.Child("runAsGroup"))
	if seccomp != nil {
		val.require(seccomp.Type != "", at.Child("seccompProfile", "type"), "is required")
		val.check((seccomp.Type == corev1.SeccompProfileTypeLocalhost) == (seccomp.LocalhostProfile != nil),
			at.Child("seccompProfile", "localhostProfile"), "goes with the type Localhost, and only with it")
		oneOf(val, at.Child("seccompProfile", "type"), seccomp.Type, corev1.SeccompProfileTypeRuntimeDefault, corev1.SeccompProfileTypeLocalhost, corev1.SeccompProfileTypeUnconfined)
	}
}

// countSet counts the fields that are set in a struct of alternatives.
func countSet[T any](alternatives T) int {
	n := 0
	for _, value := range reflect.ValueOf(alternatives).Fields() {
		if !value.IsZero() {
			n++
		}
	}
	return n
}
