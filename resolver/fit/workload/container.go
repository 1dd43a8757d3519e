package workload

import (
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func restartsAlways(c *corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// present yields the values that are not nil, by name.
func present[T any](byName map[string]*T) iter.Seq2[string, *T] {
	return func(yield func(string, *T) bool) {
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			if byName[name] != nil && !yield(name, byName[name]) {
				return
			}
		}
	}
}

func probes(c *corev1.Container) iter.Seq2[string, *corev1.Probe] {
	return present(map[string]*corev1.Probe{
		"livenessProbe": c.LivenessProbe, "readinessProbe": c.ReadinessProbe, "startupProbe": c.StartupProbe,
	})
}

func hooks(c *corev1.Container) iter.Seq2[string, *corev1.LifecycleHandler] {
	if c.Lifecycle == nil {
		return present[corev1.LifecycleHandler](nil)
	}
	return present(map[string]*corev1.LifecycleHandler{"postStart": c.Lifecycle.PostStart, "preStop": c.Lifecycle.PreStop})
}

func (val *validator) container(c *corev1.Container, init bool, volumes []string, at *field.Path) {
	val.require(c.Image != "", at.Child("image"), "is required")
	oneOf(val, at.Child("imagePullPolicy"), c.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	oneOf(val, at.Child("terminationMessagePolicy"), c.TerminationMessagePolicy,
		corev1.TerminationMessageReadFile, corev1.TerminationMessageFallbackToLogsOnError)
	val.lifetime(c, init, at)
	val.environment(c, at)
	val.resources(c.Resources, at.Child("resources"))

	var portNames, mountPaths []string
	for i, port := range c.Ports {
		at := at.Child("ports").Index(i)
		if port.Name != "" {
			val.valid(at.Child("name"), port.Name, validation.IsValidPortName(port.Name))
			val.unique(at.Child("name"), port.Name, &portNames)
		}
		val.port(at.Child("containerPort"), intstr.FromInt32(port.ContainerPort))
		if port.HostPort != 0 {
			val.port(at.Child("hostPort"), intstr.FromInt32(port.HostPort))
		}
		oneOf(val, at.Child("protocol"), port.Protocol, corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
	}
	for i, mount := range c.VolumeMounts {
		at := at.Child("volumeMounts").Index(i)
		val.require(slices.Contains(volumes, mount.Name), at.Child("name"), "there is no volume %q", mount.Name)
		val.require(mount.MountPath != "", at.Child("mountPath"), "is required")
		val.unique(at.Child("mountPath"), mount.MountPath, &mountPaths)
		escapes := strings.HasPrefix(mount.SubPath, "/") || slices.Contains(strings.Split(mount.SubPath, "/"), "..")
		val.check(!escapes, at.Child("subPath"), "must be a relative path without ..")
	}
	if context := c.SecurityContext; context != nil {
		val.identity(context.RunAsUser, context.RunAsGroup, context.SeccompProfile, at.Child("securityContext"))
		if escalates := context.AllowPrivilegeEscalation; escalates != nil && !*escalates {
			privileged := context.Privileged != nil && *context.Privileged
			addsAdmin := context.Capabilities != nil && slices.Contains(context.Capabilities.Add, "CAP_SYS_ADMIN")
			val.check(!privileged, at.Child("securityContext"), "cannot be privileged with allowPrivilegeEscalation false")
			val.check(!addsAdmin, at.Child("securityContext"), "cannot add CAP_SYS_ADMIN with allowPrivilegeEscalation false")
		}
	}
}

// lifetime checks restarts, hooks and probes, which an init container may have only as a sidecar.
func (val *validator) lifetime(c *corev1.Container, init bool, at *field.Path) {
	switch policy := c.RestartPolicy; {
	case policy == nil:
	case val.minor >= restartRulesSince:
		oneOf(val, at.Child("restartPolicy"), *policy,
			corev1.ContainerRestartPolicyAlways, corev1.ContainerRestartPolicyOnFailure, corev1.ContainerRestartPolicyNever)
	case init:
		oneOf(val, at.Child("restartPolicy"), *policy, corev1.ContainerRestartPolicyAlways)
	default:
		val.check(false, at.Child("restartPolicy"), "is allowed only on an init container")
	}
	const onlySidecars = "is allowed on an init container only with restartPolicy: Always, from Kubernetes 1.29 on"
	allowed := !init || restartsAlways(c)
	val.check(allowed || c.Lifecycle == nil, at.Child("lifecycle"), onlySidecars)
	for name, hook := range hooks(c) {
		asProbe := corev1.ProbeHandler{Exec: hook.Exec, HTTPGet: hook.HTTPGet, TCPSocket: hook.TCPSocket}
		val.handler(countSet(*hook), asProbe, at.Child("lifecycle", name))
	}
	for name, probe := range probes(c) {
		at := at.Child(name)
		val.check(allowed, at, onlySidecars)
		val.handler(countSet(probe.ProbeHandler), probe.ProbeHandler, at)
		val.check(name == "readinessProbe" || probe.SuccessThreshold <= 1, at.Child("successThreshold"), "must be 1")
		least := min(probe.InitialDelaySeconds, probe.TimeoutSeconds, probe.PeriodSeconds, probe.SuccessThreshold, probe.FailureThreshold)
		val.check(least >= 0, at, "has a negative number")
	}
}

func (val *validator) handler(count int, h corev1.ProbeHandler, at *field.Path) {
	val.check(count == 1, at, "needs exactly one handler that this version knows, and has %d", count)
	val.require(h.Exec == nil || len(h.Exec.Command) > 0, at.Child("exec", "command"), "is required")
	if h.HTTPGet != nil {
		val.port(at.Child("httpGet", "port"), h.HTTPGet.Port)
		oneOf(val, at.Child("httpGet", "scheme"), h.HTTPGet.Scheme, corev1.URISchemeHTTP, corev1.URISchemeHTTPS)
	}
	if h.TCPSocket != nil {
		val.port(at.Child("tcpSocket", "port"), h.TCPSocket.Port)
	}
	if h.GRPC != nil {
		val.port(at.Child("grpc", "port"), intstr.FromInt32(h.GRPC.Port))
	}
}

func (val *validator) port(at *field.Path, port intstr.IntOrString) {
	if port.Type == intstr.String {
		val.valid(at, port.StrVal, validation.IsValidPortName(port.StrVal))
	} else {
		val.valid(at, port.String(), validation.IsValidPortNum(port.IntValue()))
	}
}

func (val *validator) resources(r corev1.ResourceRequirements, at *field.Path) {
	names := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(r.Limits)), maps.Keys(r.Requests))))
	for _, name := range slices.Compact(names) {
		request, at := r.Requests[name], at.Key(string(name))
		limit, limited := r.Limits[name]
		standard := name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
		qualified := strings.Contains(string(name), "/")
		hugePages := strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
		val.check(standard || qualified || hugePages, at, "is not a resource of containers")
		val.check(request.Sign() >= 0 && limit.Sign() >= 0, at, "must not be negative")
		_, requested := r.Requests[name]
		exact := hugePages || qualified && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
		val.check(!exact || !requested || limited && request.Cmp(limit) >= 0, at, "needs a limit equal to the request")
		val.check(!limited || request.Cmp(limit) <= 0, at, "the request, %s, is above the limit, %s", &request, &limit)
	}
}
