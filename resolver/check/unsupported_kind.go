package check

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// installedKinds are those that OLM v0 installs from a bundle.
var installedKinds = []string{
	"ClusterServiceVersion", "CustomResourceDefinition", "Subscription",
	"Secret", "ConfigMap", "Service", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding",
	"PodDisruptionBudget", "PriorityClass", "NetworkPolicy", "VerticalPodAutoscaler", "PrometheusRule", "ServiceMonitor",
	"ConsoleYAMLSample", "ConsoleQuickStart", "ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin",
}

var unsupportedKind = &Rule{
	ID:       "unsupported-kind",
	Severity: Error,
	Doc:      "A manifest in a bundle of a kind that OLM does not install.",
	run: func(p *pass) {
		for pkg, b := range p.bundlesWith(manifestsAtHand, func(b *catalog.Bundle) bool { return len(b.Manifests) > 0 }) {
			for _, m := range b.Manifests {
				if kind := m.API.Kind; !m.Direct && !slices.Contains(installedKinds, kind) && (kind != "PodMonitor" || !p.input.V1) {
					p.report(observation{pkg: pkg.Name, bundle: b, position: m.Position, cause: kind, say: func(all folded) string {
						return fmt.Sprintf("%s %s %q, which OLM does not install, so every install or upgrade fails. Take it out, and have the operator create it.",
							all.bundles(), all.verb("has a manifest of the kind"), kind)
					}})
				}
			}
		}
	},
}
