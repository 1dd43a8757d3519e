package collect

import (
	"cmp"
	"strings"

	"github.com/olmsim/olmsim/resolver/cluster"
)

// managerOf returns the tool that manages an object, going by the policies that were read and the
// marks that each tool leaves.
func (s *Snapshot) managerOf(kind string, m metadata) cluster.Manager {
	policy, inPolicy := s.policyOf[objectID{kind, m.key()}]
	if !inPolicy { // Otherwise ACM's marks may be from before the policy was set to inform.
		policy = acmPolicy(m)
	}
	return cmp.Or(policy, argoApplication(kind, m), fluxObject(m), argoByLabelAlone(m))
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
	if applied {
		application = cmp.Or(application, string(m.Labels[instanceLabel]))
	}
	if application == "" && !applied {
		return cluster.Manager{}
	}
	return argoManager(application)
}

// instanceLabel is the only mark that Argo CD leaves before 3.0. Helm charts and others set it too.
const instanceLabel = "app.kubernetes.io/instance"

// argoByLabelAlone is for a dump without managedFields, which kubectl leaves out unless asked.
func argoByLabelAlone(m metadata) cluster.Manager {
	application := string(m.Labels[instanceLabel])
	isExplained := len(m.ManagedFields) > 0 || m.Annotations.HelmRelease != "" || m.Annotations.ArgoTrackingID != "" || len(m.Owners) > 0
	if application == "" || isExplained {
		return cluster.Manager{}
	}
	manager := argoManager(application)
	manager.Unsure = true
	return manager
}

func argoManager(application string) cluster.Manager {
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
