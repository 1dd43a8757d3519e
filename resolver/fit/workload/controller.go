package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// controller checks what the kind demands around its pod template.
func (val *validator) controller(pod *corev1.PodTemplateSpec) {
	spec, restart := field.NewPath("spec"), val.podPath.Child("spec", "restartPolicy")
	if val.Name != "" {
		val.valid(field.NewPath("metadata", "name"), val.Name, validation.IsDNS1123Subdomain(val.Name))
	}
	switch val.Kind {
	case "Pod":
		oneOf(val, restart, pod.Spec.RestartPolicy, corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
		return
	case "Job", "CronJob":
		val.require(pod.Spec.RestartPolicy != "", restart, "is required, as OnFailure or Never")
		oneOf(val, restart, pod.Spec.RestartPolicy, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
		return
	}
	oneOf(val, restart, pod.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	val.check(pod.Spec.ActiveDeadlineSeconds == nil,
		val.podPath.Child("spec", "activeDeadlineSeconds"), "is not allowed in a %s", val.Kind)
	val.check(val.replicas == nil || *val.replicas >= 0, spec.Child("replicas"), "must not be negative")
	if val.Selector == nil || len(val.Selector.MatchLabels)+len(val.Selector.MatchExpressions) == 0 {
		val.require(false, spec.Child("selector"), "is required, and must not be empty")
	} else if selector, err := metav1.LabelSelectorAsSelector(val.Selector); err != nil {
		val.validAll(metavalidation.ValidateLabelSelector(val.Selector, metavalidation.LabelSelectorValidationOptions{}, spec.Child("selector")))
	} else {
		judge := val.check
		if len(pod.Labels) == 0 {
			judge = val.require
		}
		judge(selector.Matches(labels.Set(pod.Labels)), spec.Child("selector"), "does not match the labels of the template")
	}
	if d := val.deployment; d != nil {
		deadline := int32(600) // The default.
		if d.ProgressDeadlineSeconds != nil {
			deadline = *d.ProgressDeadlineSeconds
		}
		val.check(d.MinReadySeconds >= 0 && d.MinReadySeconds < deadline,
			spec.Child("minReadySeconds"), "must be 0 or more, and below progressDeadlineSeconds (%d)", deadline)
		val.check(d.RevisionHistoryLimit == nil || *d.RevisionHistoryLimit >= 0, spec.Child("revisionHistoryLimit"), "must not be negative")
		val.rollout(d.Strategy, spec.Child("strategy"))
	}
}

func (val *validator) rollout(strategy appsv1.DeploymentStrategy, at *field.Path) {
	oneOf(val, at.Child("type"), strategy.Type, appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType)
	rolling := strategy.RollingUpdate
	if rolling == nil {
		return
	}
	at = at.Child("rollingUpdate")
	val.check(!val.Recreates(), at, "is not allowed with the type Recreate")
	amount := func(name string, value *intstr.IntOrString) int {
		if value == nil {
			return 1 // The default is 25%.
		}
		n, err := intstr.GetScaledValueFromIntOrPercent(value, 100, false)
		val.check(err == nil && n >= 0, at.Child(name), "must be a number or a percentage, not below 0")
		val.check(name != "maxUnavailable" || value.Type == intstr.Int || n <= 100, at.Child(name), "must not be above 100%%")
		return n
	}
	unavailable, surge := amount("maxUnavailable", rolling.MaxUnavailable), amount("maxSurge", rolling.MaxSurge)
	val.check(unavailable != 0 || surge != 0, at.Child("maxUnavailable"), "may not be 0 when maxSurge is 0")
}
