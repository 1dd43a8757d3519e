package collect

import "testing"

func TestSuccessWithAnEarlierSpecDoesNotCount(t *testing.T) {
	for seen, settled := range map[string]bool{"1": false, "2": true} {
		p := profileOf(t, "ClusterExtension /app,resourceVersion='1',generation=2 spec: {namespace: a, source: {sourceType: Catalog, catalog: {packageName: app}}}, "+
			"status: {conditions: [{type: Progressing, reason: Succeeded, observedGeneration: "+seen+"}]}")
		if status := p.Extensions[0].Status; (status == nil) != settled {
			t.Errorf("with generation %s observed, the status is %+v", seen, status)
		}
	}
}
