package collect

import (
	"cmp"
	"strings"

	"github.com/olmsim/olmsim/resolver/cluster"
)

// managerOf returns the tool that manages an object, going by the policies that were read and the
// marks that each tool leaves.
func (s *Snapshot) managerOf(kind string, m metadata) cluster.Manager {
	return cmp.Or(s.policyOf[objectID{kind, m.key()}], acmPolicy(m), argoApplication(kind, m), fluxObject(m))
}

func (m metadata) wasWrittenBy(fieldManager string) bool {
	for _, fields := range m.ManagedFields {
		if fields.Manager == fieldManager {
			return true
		}
	}
	return false
}

func acmPolicy(m metadata) cluster.Manager {
	if namespace, name, ok := strings.Cut(m.Annotations.OperatorPolicy, "."); ok {
		return cluster.Manager{Tool: cluster.ACM, Kind: operatorPolicyKind, Namespace: namespace, Name: name}
	}
	if m.wasWrittenBy("config-policy-controller") {
		return cluster.Manager{Tool: cluster.ACM}
	}
	return cluster.Manager{}
}

func argoApplication(kind string, m metadata) cluster.Manager {
	// The tracking ID is APPLICATION:GROUP/KIND:NAMESPACE/NAME. One that names another object was
	// copied from that object, and Argo CD ignores it.
	application, tracked, _ := strings.Cut(m.Annotations.ArgoTrackingID, ":")
	if !strings.Contains(tracked, "/"+kind+":") || !strings.HasSuffix(tracked, "/"+m.Name) {
		application = string(m.Labels["argocd.argoproj.io/instance"])
	}
	applied := m.wasWrittenBy("argocd-controller")
	if applied { // Helm sets this label too, so alone it says nothing.
		application = cmp.Or(application, string(m.Labels["app.kubernetes.io/instance"]))
	}
	if application == "" && !applied {
		return cluster.Manager{}
	}
	manager := cluster.Manager{Tool: cluster.ArgoCD, Kind: "Application", Name: application}
	// An Application outside Argo CD's own namespace is written NAMESPACE_NAME.
	if namespace, name, ok := strings.Cut(application, "_"); ok {
		manager.Namespace, manager.Name = namespace, name
	}
	return manager
}

func fluxObject(m metadata) cluster.Manager {
	byLabels := func(kind, prefix string) cluster.Manager {
		name, namespace := string(m.Labels[prefix+"/name"]), string(m.Labels[prefix+"/namespace"])
		if name == "" {
			return cluster.Manager{}
		}
		return cluster.Manager{Tool: cluster.Flux, Kind: kind, Namespace: namespace, Name: name}
	}
	return cmp.Or(byLabels("HelmRelease", "helm.toolkit.fluxcd.io"), byLabels("Kustomization", "kustomize.toolkit.fluxcd.io"))
}
