package cluster

import (
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
)

func TestOpenShiftServesItsDefaultAPIs(t *testing.T) {
	for question, want := range map[string]bool{
		"4.18 gateway.networking.k8s.io/v1/HTTPRoute":           false,
		"4.19 gateway.networking.k8s.io/v1/HTTPRoute":           true,
		"5.0 gateway.networking.k8s.io/v1/HTTPRoute":            true,
		"4.19 gateway.networking.k8s.io/v1alpha2/TCPRoute":      false,
		"4.13 monitoring.openshift.io/v1/AlertingRule":          false,
		"4.16 monitoring.openshift.io/v1/AlertingRule":          true,
		"4.16 monitoring.coreos.com/v1beta1/AlertmanagerConfig": true,
		"4.16 ingress.operator.openshift.io/v1/DNSRecord":       true,
		"4.1 route.openshift.io/v1/Route":                       true,
	} {
		version, name, _ := strings.Cut(question, " ")
		api, _ := catalog.ParseAPI(name)
		if got := mustProfile(t, "openshiftVersion: "+version).Cluster("").Serves(api); got != want {
			t.Errorf("%s: got %t", question, got)
		}
		if mustProfile(t, "kubeVersion: 1.33").Cluster("").Serves(api) {
			t.Errorf("Kubernetes serves %s", api)
		}
	}
}

func TestOpenShift4EndsAt23(t *testing.T) {
	if _, err := mustProfile(t, "openshiftVersion: 4.22").Towards("4.24"); err == nil || !strings.Contains(err.Error(), "5.1") {
		t.Errorf("got %v", err)
	}
	// A file that names such a version still opens.
	notes := mustProfile(t, "openshiftVersion: 4.24").Cluster("").Assumptions()
	if !strings.Contains(strings.Join(notes, "\n"), "there is no OpenShift 4.24") {
		t.Errorf("got %q", notes)
	}
}

func TestOperatorHubExceptions(t *testing.T) {
	allOff := OperatorHub{DisableAllDefaultSources: true, Sources: []HubSource{{Name: "kept"}}}
	oneOff := OperatorHub{Sources: []HubSource{{Name: "off", Disabled: true}}}
	if allOff.Disabled("kept") || !allOff.Disabled("other") || !oneOff.Disabled("off") || oneOff.Disabled("other") {
		t.Error("an exception was not honoured")
	}
}
