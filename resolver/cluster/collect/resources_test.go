package collect

import (
	"strings"
	"testing"
)

func TestResourcesAndDeploymentsInEveryForm(t *testing.T) {
	const (
		pot = "- apiVersion: example.com/v1\n  kind: Pot\n  metadata:\n    name: big\n    namespace: a\n  spec:\n    glaze: hunter2\n"
		csv = "- apiVersion: operators.coreos.com/v1alpha1\n  kind: ClusterServiceVersion\n  metadata: {name: app.v1, namespace: a}\n" +
			"  spec: {install: {spec: {deployments: [{name: web}]}}}\n  status: {phase: Failed}\n"
		web = "- apiVersion: apps/v1\n  kind: Deployment\n  metadata: {name: web, namespace: a, labels: {olm.owner: app.v1}}\n" +
			"  status: {conditions: [{type: ReplicaFailure, status: 'True', message: no quota}]}\n"
	)
	list := listOf(pot, csv, web, podItem)
	for _, dump := range []string{list, indentedJSON(list), single(pot) + "---\n" + single(csv) + "---\n" + single(web)} {
		s := Snapshot{KeepResources: true}
		must(t, s.Read("dump", strings.NewReader(dump)))
		p, err := s.Profile()
		must(t, err)
		expectEntries(t, p, "replicaFailure: {deployment: web, message: no quota}", "!hunter2", "!big")
		if kept := p.Resources.Dumped; len(kept) != 1 || kept[0].Name != "big" || !strings.Contains(string(kept[0].JSON), "hunter2") {
			t.Errorf("got %+v from:\n%s", kept, dump)
		}
	}
}
