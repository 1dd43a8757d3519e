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

func dropBefore[T any](j *judge, since int, value *T, at *field.Path) {
	if j.minor < since && !reflect.ValueOf(value).Elem().IsZero() {
		*value, j.Dropped = *new(T), append(j.Dropped, at.String())
	}
}

func (j *judge) drop(pod *corev1.PodSpec, at *field.Path) {
	dropBefore(j, topologySpreadSince, &pod.TopologySpreadConstraints, at.Child("topologySpreadConstraints"))
	dropBefore(j, podOSSince, &pod.OS, at.Child("os"))
	dropBefore(j, schedulingGateSince, &pod.SchedulingGates, at.Child("schedulingGates"))
	dropBefore(j, hostUsersSince, &pod.HostUsers, at.Child("hostUsers"))
	dropBefore(j, podResourcesSince, &pod.Resources, at.Child("resources"))
	dropBefore(j, podResourcesSince, &pod.ResourceClaims, at.Child("resourceClaims"))
	if context := pod.SecurityContext; context != nil {
		dropBefore(j, seccompSince, &context.SeccompProfile, at.Child("securityContext", "seccompProfile"))
		dropBefore(j, appArmorSince, &context.AppArmorProfile, at.Child("securityContext", "appArmorProfile"))
	}
	for i := range pod.InitContainers {
		j.dropInContainer(&pod.InitContainers[i], true, at.Child("initContainers").Index(i))
	}
	for i := range pod.Containers {
		j.dropInContainer(&pod.Containers[i], false, at.Child("containers").Index(i))
	}
}

func (j *judge) dropInContainer(c *corev1.Container, init bool, at *field.Path) {
	dropBefore(j, startupProbesSince, &c.StartupProbe, at.Child("startupProbe"))
	dropBefore(j, resizePolicySince, &c.ResizePolicy, at.Child("resizePolicy"))
	dropBefore(j, restartRulesSince, &c.RestartPolicyRules, at.Child("restartPolicyRules"))
	dropBefore(j, sidecarsSince, &c.RestartPolicy, at.Child("restartPolicy"))
	if j.minor == restartRulesGated && (!init || !restartsAlways(c)) {
		dropBefore(j, restartRulesSince, &c.RestartPolicy, at.Child("restartPolicy"))
	}
	if context := c.SecurityContext; context != nil {
		dropBefore(j, seccompSince, &context.SeccompProfile, at.Child("securityContext", "seccompProfile"))
		dropBefore(j, appArmorSince, &context.AppArmorProfile, at.Child("securityContext", "appArmorProfile"))
	}
	for name, probe := range probes(c) {
		dropBefore(j, grpcProbesSince, &probe.GRPC, at.Child(name, "grpc"))
	}
	for name, hook := range hooks(c) {
		dropBefore(j, sleepHooksSince, &hook.Sleep, at.Child("lifecycle", name, "sleep"))
	}
}
