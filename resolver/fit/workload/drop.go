package workload

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The minors from which a server with default feature gates keeps a field, or relaxes a rule.
const (
	startupProbesSince  = 18
	topologySpreadSince = 18
	seccompSince        = 19
	grpcProbesSince     = 23
	podOSSince          = 24
	schedulingGateSince = 27
	sidecarsSince       = 29
	sleepHooksSince     = 30
	appArmorSince       = 30
	anyEnvNameSince     = 32
	hostUsersSince      = 33
	resizePolicySince   = 33
	podResourcesSince   = 34
	// 1.34 has container restart rules behind a gate, and drops what it used to refuse.
	restartRulesGated = 34
	restartRulesSince = 35
)

func dropBefore[T any](val *validator, since int, value *T, at *field.Path) {
	if val.minor < since && !reflect.ValueOf(value).Elem().IsZero() {
		*value, val.Dropped = *new(T), append(val.Dropped, at.String())
	}
}

func (val *validator) drop(pod *corev1.PodSpec, at *field.Path) {
	dropBefore(val, topologySpreadSince, &pod.TopologySpreadConstraints, at.Child("topologySpreadConstraints"))
	dropBefore(val, podOSSince, &pod.OS, at.Child("os"))
	dropBefore(val, schedulingGateSince, &pod.SchedulingGates, at.Child("schedulingGates"))
	dropBefore(val, hostUsersSince, &pod.HostUsers, at.Child("hostUsers"))
	dropBefore(val, podResourcesSince, &pod.Resources, at.Child("resources"))
	dropBefore(val, podResourcesSince, &pod.ResourceClaims, at.Child("resourceClaims"))
	if context := pod.SecurityContext; context != nil {
		dropBefore(val, seccompSince, &context.SeccompProfile, at.Child("securityContext", "seccompProfile"))
		dropBefore(val, appArmorSince, &context.AppArmorProfile, at.Child("securityContext", "appArmorProfile"))
	}
	for i := range pod.InitContainers {
		val.dropInContainer(&pod.InitContainers[i], true, at.Child("initContainers").Index(i))
	}
	for i := range pod.Containers {
		val.dropInContainer(&pod.Containers[i], false, at.Child("containers").Index(i))
	}
}

func (val *validator) dropInContainer(c *corev1.Container, init bool, at *field.Path) {
	dropBefore(val, startupProbesSince, &c.StartupProbe, at.Child("startupProbe"))
	dropBefore(val, resizePolicySince, &c.ResizePolicy, at.Child("resizePolicy"))
	dropBefore(val, restartRulesSince, &c.RestartPolicyRules, at.Child("restartPolicyRules"))
	dropBefore(val, sidecarsSince, &c.RestartPolicy, at.Child("restartPolicy"))
	if val.minor == restartRulesGated && (!init || !restartsAlways(c)) {
		dropBefore(val, restartRulesSince, &c.RestartPolicy, at.Child("restartPolicy"))
	}
	if context := c.SecurityContext; context != nil {
		dropBefore(val, seccompSince, &context.SeccompProfile, at.Child("securityContext", "seccompProfile"))
		dropBefore(val, appArmorSince, &context.AppArmorProfile, at.Child("securityContext", "appArmorProfile"))
	}
	for name, probe := range probes(c) {
		dropBefore(val, grpcProbesSince, &probe.GRPC, at.Child(name, "grpc"))
	}
	for name, hook := range hooks(c) {
		dropBefore(val, sleepHooksSince, &hook.Sleep, at.Child("lifecycle", name, "sleep"))
	}
}
