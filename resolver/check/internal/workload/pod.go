package workload

import (
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// controller checks what the kind demands around its pod template.
func (j *judge) controller(pod *corev1.PodTemplateSpec) {
	spec, restart := field.NewPath("spec"), j.podPath.Child("spec", "restartPolicy")
	if j.Name != "" {
		j.valid(field.NewPath("metadata", "name"), j.Name, validation.IsDNS1123Subdomain(j.Name))
	}
	switch j.Kind {
	case "Pod":
		oneOf(j, restart, pod.Spec.RestartPolicy, corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
		return
	case "Job", "CronJob":
		j.check(pod.Spec.RestartPolicy != "", restart, "is required, as OnFailure or Never")
		oneOf(j, restart, pod.Spec.RestartPolicy, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
		return
	}
	oneOf(j, restart, pod.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	j.check(pod.Spec.ActiveDeadlineSeconds == nil, j.podPath.Child("spec", "activeDeadlineSeconds"), "is not allowed in a %s", j.Kind)
	j.check(j.replicas == nil || *j.replicas >= 0, spec.Child("replicas"), "must not be negative")
	if j.Selector == nil || len(j.Selector.MatchLabels)+len(j.Selector.MatchExpressions) == 0 {
		j.check(false, spec.Child("selector"), "is required, and must not be empty")
	} else if selector, err := metav1.LabelSelectorAsSelector(j.Selector); err != nil {
		j.validAll(metavalidation.ValidateLabelSelector(j.Selector, metavalidation.LabelSelectorValidationOptions{}, spec.Child("selector")))
	} else {
		j.check(selector.Matches(labels.Set(pod.Labels)), spec.Child("selector"), "does not match the labels of the template")
	}
	if j.strategy != nil {
		j.rollout(spec.Child("strategy"))
	}
}

func (j *judge) rollout(at *field.Path) {
	oneOf(j, at.Child("type"), j.strategy.Type, appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType)
	rolling := j.strategy.RollingUpdate
	if rolling == nil {
		return
	}
	at = at.Child("rollingUpdate")
	j.check(!j.Recreates(), at, "is not allowed with the type Recreate")
	amount := func(name string, value *intstr.IntOrString) int {
		if value == nil {
			return 1 // The default is 25%.
		}
		n, err := intstr.GetScaledValueFromIntOrPercent(value, 100, false)
		j.check(err == nil && n >= 0, at.Child(name), "must be a number or a percentage, not below 0")
		j.check(name != "maxUnavailable" || value.Type == intstr.Int || n <= 100, at.Child(name), "must not be above 100%%")
		return n
	}
	unavailable, surge := amount("maxUnavailable", rolling.MaxUnavailable), amount("maxSurge", rolling.MaxSurge)
	j.check(unavailable != 0 || surge != 0, at.Child("maxUnavailable"), "may not be 0 when maxSurge is 0")
}

func (j *judge) pod(template *corev1.PodTemplateSpec) {
	pod, at := &template.Spec, j.podPath.Child("spec")
	j.validAll(metavalidation.ValidateLabels(template.Labels, j.podPath.Child("metadata", "labels")))
	j.validAll(apivalidation.ValidateAnnotations(template.Annotations, j.podPath.Child("metadata", "annotations")))
	j.validAll(metavalidation.ValidateLabels(pod.NodeSelector, at.Child("nodeSelector")))
	oneOf(j, at.Child("dnsPolicy"), pod.DNSPolicy, corev1.DNSClusterFirst, corev1.DNSClusterFirstWithHostNet, corev1.DNSDefault, corev1.DNSNone)
	j.check(pod.DNSPolicy != corev1.DNSNone || pod.DNSConfig != nil, at.Child("dnsConfig"), "is required with the dnsPolicy None")
	if name := pod.ServiceAccountName; name != "" {
		j.valid(at.Child("serviceAccountName"), name, validation.IsDNS1123Subdomain(name))
	}
	if name := pod.PriorityClassName; name != "" {
		j.valid(at.Child("priorityClassName"), name, validation.IsDNS1123Subdomain(name))
	}
	if context := pod.SecurityContext; context != nil {
		j.identity(context.RunAsUser, context.SeccompProfile, at.Child("securityContext"))
	}
	for i, t := range pod.Tolerations {
		at := at.Child("tolerations").Index(i)
		oneOf(j, at.Child("operator"), t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists)
		oneOf(j, at.Child("effect"), t.Effect, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
		j.check(t.Operator != corev1.TolerationOpExists || t.Value == "", at.Child("value"), "must be empty with the operator Exists")
		j.check(t.Key != "" || t.Operator == corev1.TolerationOpExists, at.Child("operator"), "must be Exists where there is no key")
		j.check(t.TolerationSeconds == nil || t.Effect == corev1.TaintEffectNoExecute, at.Child("effect"), "must be NoExecute with tolerationSeconds")
	}

	var volumes, names []string
	for i, v := range pod.Volumes {
		at := at.Child("volumes").Index(i)
		j.label(at.Child("name"), v.Name, &volumes)
		j.check(countSet(v.VolumeSource) <= 1, at, "has more than one source")
		j.check(v.Secret == nil || v.Secret.SecretName != "", at.Child("secret", "secretName"), "is required")
		j.check(v.ConfigMap == nil || v.ConfigMap.Name != "", at.Child("configMap", "name"), "is required")
		j.check(v.PersistentVolumeClaim == nil || v.PersistentVolumeClaim.ClaimName != "", at.Child("persistentVolumeClaim", "claimName"), "is required")
	}
	volumes = append(volumes, j.Injected...)
	j.check(len(pod.Containers) > 0, at.Child("containers"), "is required")
	for i := range pod.Containers {
		j.label(at.Child("containers").Index(i).Child("name"), pod.Containers[i].Name, &names)
		j.container(&pod.Containers[i], false, volumes, at.Child("containers").Index(i))
	}
	for i := range pod.InitContainers {
		j.label(at.Child("initContainers").Index(i).Child("name"), pod.InitContainers[i].Name, &names)
		j.container(&pod.InitContainers[i], true, volumes, at.Child("initContainers").Index(i))
	}
}

// label checks a name that must be a DNS label.
func (j *judge) label(at *field.Path, name string, taken *[]string) {
	j.valid(at, name, validation.IsDNS1123Label(name))
	j.unique(at, name, taken)
}

func (j *judge) unique(at *field.Path, name string, taken *[]string) {
	j.check(!slices.Contains(*taken, name), at, "%q is used twice", name)
	*taken = append(*taken, name)
}

func (j *judge) identity(user *int64, seccomp *corev1.SeccompProfile, at *field.Path) {
	if user != nil {
		j.valid(at.Child("runAsUser"), "", validation.IsValidUserID(*user))
	}
	if seccomp != nil {
		j.check(seccomp.Type != "", at.Child("seccompProfile", "type"), "is required")
		oneOf(j, at.Child("seccompProfile", "type"), seccomp.Type, corev1.SeccompProfileTypeRuntimeDefault, corev1.SeccompProfileTypeLocalhost, corev1.SeccompProfileTypeUnconfined)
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
