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
	if d := j.deployment; d != nil {
		deadline := int32(600) // The default.
		if d.ProgressDeadlineSeconds != nil {
			deadline = *d.ProgressDeadlineSeconds
		}
		j.check(d.MinReadySeconds >= 0 && d.MinReadySeconds < deadline, spec.Child("minReadySeconds"), "must be 0 or more, and below progressDeadlineSeconds (%d)", deadline)
		j.check(d.RevisionHistoryLimit == nil || *d.RevisionHistoryLimit >= 0, spec.Child("revisionHistoryLimit"), "must not be negative")
		j.rollout(d.Strategy, spec.Child("strategy"))
	}
}

func (j *judge) rollout(strategy appsv1.DeploymentStrategy, at *field.Path) {
	oneOf(j, at.Child("type"), strategy.Type, appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType)
	rolling := strategy.RollingUpdate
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
