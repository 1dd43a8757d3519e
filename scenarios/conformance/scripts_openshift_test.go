//go:build unix

package conformance

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/scenarios/conformance/internal/olmtest"
)

// testEUS takes a cluster from one EUS release to the next. The API server has OpenShift's own CRDs,
// and the commands are run by the real oc. The test plays the cluster-version operator.
func testEUS(t *testing.T, cluster *olmtest.Cluster, openShiftAPI string) {
	if _, err := exec.LookPath("oc"); err != nil {
		t.Skip("needs openshift-cli")
	}
	r := newScriptRun(t, cluster, "eus")
	r.expect(0, fmt.Sprintf(`
		kubectl create -f %[1]s/config/v1/zz_generated.crd-manifests/*_clusterversions-Default.crd.yaml
		kubectl create -f %[1]s/machineconfiguration/v1/zz_generated.crd-manifests/*_machineconfigpools-Default.crd.yaml
		kubectl wait --for condition=Established crd/clusterversions.config.openshift.io crd/machineconfigpools.machineconfiguration.openshift.io
		kubectl create -f - <<-EOF
			{"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version"},
			 "spec": {"clusterID": "0a1b2c3d-0000-4000-8000-000000000000", "channel": "eus-4.18"}}
			{"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigPool", "metadata": {"name": "worker"}, "spec": {}}
		EOF
		kubectl create namespace openshift-config
		kubectl create namespace openshift-config-managed
		kubectl create configmap admin-acks -n openshift-config
		kubectl create configmap admin-gates -n openshift-config-managed --from-literal 'ack-4.18-removals-in-4.19=Some APIs go.'`, openShiftAPI))

	app := chain("app", 3)
	r.write("v4.18.json", app[:2].FBC())
	r.write("v4.19.json", app[:2].FBC())
	r.write("v4.20.json", app.FBC())
	r.upgradeByJSON()

	r.expect(0, `kubectl patch clusterversion version --type merge -p '{"spec":{"channel":"eus-4.18","desiredUpdate":null}}'`)
	r.setClusterVersion([]string{"Completed 4.18.12"}, "4.18.30", "4.19.10", "4.19.9")
	r.upgradeAhead(app[:2])
	r.dumped = []string{"clusterversion"}
	r.makePlan("'main=v{version}.json' --catalog-switch main=auto --to 4.20")
	state := func() string {
		return r.expect(0, `kubectl get clusterversion/version machineconfigpool/worker -o jsonpath='{.items[0].spec.channel} {.items[0].spec.desiredUpdate.version} {.items[1].spec.paused}'
			kubectl get configmap admin-acks -n openshift-config -o jsonpath='{.data}'`)
	}
	expectState := func(want string) {
		t.Helper()
		if got := strings.TrimSpace(state()); got != want {
			t.Fatalf("the channel, the update, the pause and the acknowledgements are %q, want %q", got, want)
		}
	}
	// The runbook's blocks of oc commands, in order: channel, pause, gates, start; channel, gates, start, unpause.
	var byPerson []string
	for _, block := range r.codeBlocks() {
		if strings.HasPrefix(block, "oc ") || strings.HasPrefix(block, "version=") {
			byPerson = append(byPerson, block)
		}
	}
	if len(byPerson) != 8 {
		t.Fatalf("the runbook has these commands for a person: %q", byPerson)
	}

	r.expectStop(3, "", "ack-4.18-removals-in-4.19 is not acknowledged", "oc adm upgrade channel eus-4.20")
	expectState("eus-4.18")
	r.expect(0, strings.Join(byPerson[:4], ""))
	expectState("eus-4.20 4.19.10 true")

	r.setClusterVersion([]string{"Partial 4.19.10", "Completed 4.18.12"})
	r.expectStop(1, "OLMSIM_CLUSTER_TIMEOUT=2", "waited 2 seconds for the upgrade to OpenShift 4.19")
	r.setClusterVersion([]string{"Completed 4.19.10", "Completed 4.18.12"}, "4.19.11")
	r.expectStop(3, "", "no upgrade to 4.20 has begun")
	r.expect(1, byPerson[6]) // No 4.20 is on offer.
	expectState("eus-4.20 4.19.10 true")

	r.setClusterVersion([]string{"Completed 4.19.10", "Completed 4.18.12"}, "4.19.11", "4.20.1")
	r.expect(0, strings.Join(byPerson[4:7], ""))
	expectState("eus-4.20 4.20.1 true")
	r.publish(app)
	r.setClusterVersion([]string{"Completed 4.20.1", "Completed 4.19.10", "Completed 4.18.12"})
	r.expectStop(0, "", "The pool worker is still paused")
	r.expect(0, byPerson[7])
	expectState("eus-4.20 4.20.1 false")
	r.expectEnd()
	r.expectOnly("app.v1.2.0")
}

// upgradeByJSON runs the plain commands of a plan that was made without a profile, and so without the update channel.
func (r *scriptRun) upgradeByJSON() {
	r.setClusterVersion([]string{"Completed 4.18.12"}, "4.18.30", "4.19.10", "4.19.9")
	out := r.expect(0, "olmsim plan main=v4.18.json --subscribe app --installed app.v1.1.0 --openshift 4.18 --to 4.19 -o json 2>/dev/null")
	var plan struct{ Steps []commandList }
	if err := json.Unmarshal([]byte(out), &plan); err != nil || len(plan.Steps) != 1 {
		r.t.Fatalf("%v, and want one step:\n%s", err, out)
	}
	commands := plan.Steps[0].Commands
	state := func() string {
		return r.expect(0, "kubectl get clusterversion version -o jsonpath='{.spec.channel} {.spec.desiredUpdate.version}'")
	}
	instructions := r.expect(1, strings.Join(commands, " && "))
	if got := state(); got != "eus-4.18 " {
		r.t.Fatalf("the commands have changed the channel and the update to %q", got)
	}
	for line := range strings.Lines(instructions) {
		if strings.HasPrefix(line, "channel=") || strings.HasPrefix(line, "version=") {
			r.expect(0, line)
		}
	}
	if got := state(); got != "eus-4.20 4.19.10" {
		r.t.Fatalf("these instructions lead to the channel and the update %q:\n%s", got, instructions)
	}

	r.setClusterVersion([]string{"Partial 4.19.10", "Completed 4.18.12"})
	last := len(commands) - 1
	r.expect(0, strings.Join(commands[:last], " && "))
	var printed strings.Builder
	wait := r.command(commands[last] + " && oc get clusterversion version -o jsonpath='{.status.history[0].state}'")
	wait.Stdout, wait.Stderr = &printed, &printed
	if err := wait.Start(); err != nil {
		r.t.Fatal(err)
	}
	r.setClusterVersion([]string{"Completed 4.19.10", "Completed 4.18.12"})
	if err := wait.Wait(); err != nil || !strings.HasSuffix(printed.String(), "Completed") {
		r.t.Fatalf("%v:\n%s", err, &printed)
	}
}

// setClusterVersion writes the status. The history has a state and a version for each entry, the newest first.
func (r *scriptRun) setClusterVersion(history []string, offered ...string) {
	release := func(version string) string {
		return fmt.Sprintf(`"version": %q, "image": "example.com/release:%s"`, version, version)
	}
	var entries, updates []string
	for _, entry := range history {
		state, version, _ := strings.Cut(entry, " ")
		entries = append(entries, fmt.Sprintf(`{"state": %q, %s, "startedTime": "2026-01-01T00:00:00Z", "completionTime": null, "verified": true}`, state, release(version)))
	}
	for _, version := range offered {
		updates = append(updates, "{"+release(version)+"}")
	}
	r.write("status.json", fmt.Appendf(nil, `[{"op": "add", "path": "/status", "value": {"observedGeneration": 1, "versionHash": "", "capabilities": {},
		"desired": {%s, "channels": ["eus-4.18", "eus-4.20"]}, "history": [%s], "availableUpdates": [%s]}}]`,
		release(strings.Fields(history[0])[1]), strings.Join(entries, ","), strings.Join(updates, ",")))
	r.expect(0, "kubectl patch clusterversion version --subresource status --type json --patch-file status.json")
}
