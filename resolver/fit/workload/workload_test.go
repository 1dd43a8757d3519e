package workload

import (
	"fmt"
	"strings"
	"testing"
)

// The rules were compared with kube-apiserver 1.34.
func TestRefusals(t *testing.T) {
	const deployment = `{"spec": {%s "selector": {"matchLabels": {"a": "b"}}, "template": {"metadata": {"labels": {"a": "b"}},
		"spec": {%s "containers": [{%s "name": "c", "image": "i"}]}}}}`
	for _, c := range []struct{ spec, pod, container, refused string }{
		{},
		{spec: `"replicas": "1",`, refused: "spec.replicas"},
		{spec: `"replicas": 1.5,`, refused: "spec.replicas"},
		{spec: `"minReadySeconds": 700,`, refused: "minReadySeconds"},
		{spec: `"revisionHistoryLimit": -1,`, refused: "revisionHistoryLimit"},
		{spec: `"strategy": {"rollingUpdate": {"maxSurge": 0}},`},
		{spec: `"strategy": {"rollingUpdate": {"maxSurge": "0%", "maxUnavailable": "0%"}},`, refused: "maxUnavailable"},
		{pod: `"volumes": [{"name": "v", "secret": {"secretName": "s", "defaultMode": 644}}],`, refused: "defaultMode"},
		{pod: `"volumes": [{"name": "v", "hostPath": {}}],`, refused: "hostPath.path"},
		{pod: `"securityContext": {"fsGroup": -1},`, refused: "fsGroup"},
		{pod: `"hostname": "A",`, refused: "hostname"},
		{pod: `"os": {"name": "mac"},`, refused: "os.name"},
		{pod: `"topologySpreadConstraints": [{"topologyKey": "k"}],`, refused: "topologySpreadConstraints[0]"},
		{pod: `"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": []}}},`, refused: "IgnoredDuringExecution"},
		{pod: `"ephemeralContainers": [{"name": "e", "image": "i"}],`, refused: "ephemeralContainers"},
		{pod: `"hostNetwork": true,`, container: `"ports": [{"containerPort": 1, "hostPort": 2}],`, refused: "hostPort"},
		{container: `"livenessProbe": {"exec": {}},`, refused: "exec.command"},
		{container: `"livenessProbe": {"grpc": {"port": 0}},`, refused: "grpc.port"},
		{container: `"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"key": "s"}}}],`, refused: "secretKeyRef.name"},
		{container: `"env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.nme"}}}],`, refused: "fieldPath"},
		{container: `"env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.annotations['olm.targetNamespaces']"}}}],`},
		{container: `"resources": {"limits": {"nvidia.com/gpu": "1"}},`},
		{container: `"resources": {"requests": {"nvidia.com/gpu": "1"}},`, refused: "resources[nvidia.com/gpu]"},
		{container: `"resources": {"limits": {"cpu": 1, "memory": "1GB"}},`, refused: "resources.limits.memory"},
		{container: `"securityContext": {"runAsGroup": -1},`, refused: "runAsGroup"},
		{container: `"securityContext": {"seccompProfile": {"type": "Localhost"}},`, refused: "localhostProfile"},
	} {
		problems := Parse("apps/v1", "Deployment", "app", fmt.Appendf(nil, deployment, c.spec, c.pod, c.container)).Judge(34).Problems
		if c.refused == "" && len(problems) > 0 || c.refused != "" && (len(problems) != 1 || !strings.Contains(problems[0], c.refused+": ")) {
			t.Errorf("%+v: got %q", c, problems)
		}
	}
}
