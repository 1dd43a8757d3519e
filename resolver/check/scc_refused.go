package check

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check/internal/rbac"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
)

var sccRefused = &Rule{
	ID:       "scc-refused",
	Severity: finding.Warning,
	Doc: "A pod of a bundle for OpenShift that the restricted SCC refuses, such as one with a fixed user, " +
		"where its service account may use no other SCC.",
	needs:      []*need{needsManifests},
	perRelease: true,
	run: func(p *pass) {
		for r := range p.wholeBundles() {
			if !p.isForOpenShift(r) {
				continue
			}
			for _, w := range r.pods() {
				if r.accountFor(w).mayUseAnSCC() {
					continue
				}
				for _, setting := range beyondRestricted(w) {
					p.report(observation{bundle: r.Bundle, position: w.Position, detail: setting, message: refusedPods})
				}
			}
		}
	},
}

func refusedPods(all summary) string {
	return fmt.Sprintf("OpenShift makes no pods for %s, since its restricted SCC refuses %s. "+
		"Leave that out, or let the service account use an SCC that allows it, such as nonroot-v2 for a fixed user.", all.bundles(), all.details(4))
}

// isForOpenShift goes by the clusters given, and with none by what the bundle declares.
func (p *pass) isForOpenShift(r release) bool {
	if p.hasVersion() {
		return p.Clusters[0].IsOpenShift() && len(p.clustersFor(r.Bundle)) > 0
	}
	return r.OpenShiftVersions != ""
}

// mayUseAnSCC does not ask which, since a rule can name one that the cluster's administrators have made.
func (a account) mayUseAnSCC() bool {
	rules := slices.Clone(a.rules)
	for i := range rules {
		rules[i].ResourceNames = nil
	}
	a.rules = rules
	use := func(apiGroup string) bool {
		return a.may(rbac.Resource{Group: apiGroup, Name: "securitycontextconstraints"}, "use")
	}
	return use("security.openshift.io") || use("")
}

// firstNamespaceID is where the ranges of users and groups start that OpenShift gives its namespaces.
const firstNamespaceID = 1_000_000_000

// beyondRestricted names the settings of a pod that restricted-v2 refuses. Since 4.11, a new cluster grants no other SCC to all.
func beyondRestricted(w fit.Workload) []string {
	var settings []string
	add := func(applies bool, setting string) {
		if applies {
			settings = append(settings, setting)
		}
	}
	addID := func(field string, id *int64) {
		add(id != nil && *id < firstNamespaceID, fmt.Sprintf("%s: %d", field, ptr.Deref(id, 0)))
	}
	pod := w.Pod.Spec
	shared := ptr.Deref(pod.SecurityContext, corev1.PodSecurityContext{})
	add(pod.HostNetwork, "hostNetwork")
	add(pod.HostPID, "hostPID")
	add(pod.HostIPC, "hostIPC")
	add(slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }), "a hostPath volume")
	if ptr.Deref(pod.HostUsers, true) { // In a user namespace of its own, a pod may have low IDs.
		addID("fsGroup", shared.FSGroup)
	}
	for _, c := range w.Containers() {
		own := ptr.Deref(c.SecurityContext, corev1.SecurityContext{})
		if ptr.Deref(pod.HostUsers, true) {
			addID("runAsUser", cmp.Or(own.RunAsUser, shared.RunAsUser))
		}
		add(ptr.Deref(own.Privileged, false), "a privileged container")
		add(ptr.Deref(own.AllowPrivilegeEscalation, false), "allowPrivilegeEscalation: true")
		if profile := cmp.Or(own.SeccompProfile, shared.SeccompProfile); profile != nil {
			add(profile.Type != corev1.SeccompProfileTypeRuntimeDefault, "the seccomp profile "+string(profile.Type))
		}
		add(slices.ContainsFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 }), "a hostPort")
		for _, capability := range ptr.Deref(own.Capabilities, corev1.Capabilities{}).Add {
			add(capability != "NET_BIND_SERVICE", "the capability "+string(capability))
		}
	}
	return group.Distinct(settings)
}
