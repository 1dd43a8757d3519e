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

func TestACapabilityThatIsOffTakesItsAPIs(t *testing.T) {
	link, snapshot := catalog.APIOf("console.openshift.io/v1", "ConsoleLink"), catalog.APIOf("snapshot.storage.k8s.io/v1", "VolumeSnapshot")
	p := mustProfile(t, "openshiftVersion: 4.18\nclusterVersion: {disabledCapabilities: [Console, CSISnapshot]}")
	p.SetServed([]catalog.API{snapshot}, nil) // Someone has installed that CRD.
	on := p.Cluster("")
	reasons := on.Fit(&catalog.Bundle{Manifests: []catalog.Manifest{{API: link}}}).Reasons
	if len(reasons) != 1 || !strings.Contains(reasons[0].Message, "capability Console is off") || !on.Serves(snapshot) {
		t.Errorf("got %v, and snapshots are served: %t", reasons, on.Serves(snapshot))
	}

	p = mustProfile(t, "openshiftVersion: 4.17")
	served := []string{"v1"}
	for groupVersion := range openShiftKinds {
		if p.OpenShiftVersion.kindsServed(groupVersion) != "" && groupVersion != "build.openshift.io/v1" {
			served = append(served, groupVersion)
		}
	}
	p.SetServed(nil, served)
	if got := strings.Join(p.ClusterVersion.DisabledCapabilities, " "); got != "Build" {
		t.Errorf("from the served APIs: got %q", got)
	}
}

func TestKindsThatAnOlderOLMDoesNotInstall(t *testing.T) {
	for question, want := range map[string][2]int{
		"4.19 console.openshift.io/v1/ConsolePlugin": {1, 0},
		"4.20 console.openshift.io/v1/ConsolePlugin": {0, 0},
		"4.11 networking.k8s.io/v1/NetworkPolicy":    {1, 0},
		"4.16 networking.k8s.io/v1/NetworkPolicy":    {0, 1},
		"5.0 networking.k8s.io/v1/NetworkPolicy":     {0, 0},
	} {
		version, name, _ := strings.Cut(question, " ")
		api, _ := catalog.ParseAPI(name)
		fit := mustProfile(t, "openshiftVersion: "+version).Cluster("").Fit(&catalog.Bundle{Manifests: []catalog.Manifest{{API: api}}})
		if got := [2]int{len(fit.Reasons), len(fit.Doubts)}; got != want {
			t.Errorf("%s: got %+v", question, fit)
		}
	}
}

func TestEachOfMultipleReasonsCounts(t *testing.T) {
	const (
		several  = "MultipleReasons, message: 'Cluster should not be upgraded between minor versions for multiple reasons: "
		operator = " * Cluster operator x should not be upgraded between minor versions: "
		olm      = "IncompatibleOperatorsInstalled"
	)
	for condition, other := range map[string]bool{
		several + "AdminAckRequired," + olm + "'":                false,
		several + "MultipleReasons," + olm + "'":                 false,
		several + "AdminAckRequired,ClusterVersionOverridesSet'": true,
		several + "AdminAckRequired,ClusterOperatorsNotUpgradeable" + operator + olm + ": a" + operator + "Installed_" + olm + ": b'": false,
		"ClusterOperatorsNotUpgradeable, message: '" + operator + olm + ": a" + operator + "DegradedPool: b'":                         true,
		"MultipleReasons": true,
	} {
		saved, err := mustProfile(t, "openshiftVersion: 4.18\nclusterVersion: {notUpgradeable: {reason: "+condition+"}}").JSON()
		if err != nil {
			t.Fatal(err)
		}
		if p, err := ParseProfile("saved", saved); err != nil || p.ClusterVersion.HasOtherObstacle() != other {
			t.Errorf("%s: got %s with %v", condition, saved, err)
		}
	}
}
