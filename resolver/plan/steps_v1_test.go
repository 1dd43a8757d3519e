package plan_test

import (
	"encoding/base64"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/runbook"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// Each case runs all of a plan's commands, also those after one that has failed.
func TestAStepOfV1TestsWhatItDependsOn(t *testing.T) {
	const (
		drops    = "a/s: 1.0.0 2.0.0\na 1.0.0: owns Widget"
		dropsOnT = "a/s: 1.0.0\na/t: 1.0.0 2.0.0\na 1.0.0: owns Widget"
		selector = "a/s: 1.0.0 2.0.0\na 1.0.0 2.0.0: mode AllNamespaces\na 1.0.0: selector x\na 2.0.0: selector y"
	)
	// Fails matches the arguments of the kubectl that fails. Harm is a command that must then not run.
	for _, c := range []struct{ name, catalogs, ask, fails, harm string }{
		{"a round needs the annotation", drops, "", "annotate*", `"version":"2.0.0"`},
		{"a round needs the one before", "a/s: 1.0.0 2.0.0 3.0.0\na 1.0.0: owns Widget", "", "wait*=a.v2.0.0*", `"version":"3.0.0"`},
		{"the pin is lifted after the last round", drops, "", "wait*=a.v2.0.0*", `"version":null`},
		{"a change of channel needs the pin", dropsOnT, "=a/t", "get*.version}", `"channels":["t"]`},
		{"a Deployment goes once OLM is refused", selector, "", "get*.message}", "delete deployment"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var commands []string
			for _, s := range worldtest.Must(plan.Make(t.Context(), input(t, c.catalogs, "a/s +a.v1.0.0 v1 "+c.ask))).Steps {
				commands = append(commands, s.Commands...)
			}
			for fails, harmful := range map[string]bool{"nothing": true, c.fails: false} {
				stubs := `sleep() { :; }; seq() { echo 1; }; kubectl() { case "$*" in ` + fails + `) false ;;
					get*.version}) echo 1.0.0 ;; get*.message}) echo field is immutable ;; get*) echo a ;; *) echo "$*" ;; esac; }`
				out := worldtest.Must(exec.Command("sh", "-c", stubs+"\n"+strings.Join(commands, "\n")+"\n:").Output())
				if strings.Contains(string(out), c.harm) != harmful {
					t.Errorf("where %s fails, the commands do this:\n%s", fails, out)
				}
			}
		})
	}
}

func TestACRDIsKeptBeforeALaterBuildIsInReach(t *testing.T) {
	const builds = "a/s: 1.0.0 2.0.0+1 2.0.0+2\na 1.0.0 2.0.0+1: owns Widget"
	steps := worldtest.Must(plan.Make(t.Context(), input(t, builds, "a/s +a.v1.0.0 v1"))).Steps
	kept := slices.IndexFunc(steps, func(s plan.Step) bool { _, ok := s.Action.(runbook.KeepCRDs); return ok })
	round := slices.IndexFunc(steps, func(s plan.Step) bool { return s.Kind == plan.Round })
	if kept < 0 || kept > round {
		t.Errorf("the CRD is annotated in step %d, and the first round is step %d", kept, round)
	}
}

func TestAPlanNamesTheFieldsThatGoUnchecked(t *testing.T) {
	const schema = `{"type":"object"}`
	crd := func(fields string) string {
		manifest := `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"},` +
			`"spec":{"group":"example.com","names":{"kind":"Widget","plural":"widgets"},"scope":"Namespaced",` +
			`"versions":[{"name":"v1","served":true,"storage":true,"schema":{"openAPIV3Schema":{"type":"object","properties":{` + fields + `}}}}]}}`
		// Spaces spare it the padding, which would part the stages.
		return base64.StdEncoding.EncodeToString([]byte(manifest + strings.Repeat(" ", 3-len(manifest)%3)))
	}
	specs := "a/s: 1.0.0 2.0.0\n" +
		`a 1.0.0: property olm.bundle.object {"data":"` + crd(`"spec":`+schema+`,"glaze":`+schema) + `"}` + "\n" +
		`a 2.0.0: property olm.bundle.object {"data":"` + crd(`"spec":`+schema) + `"}`
	profile := &cluster.Profile{Extensions: []cluster.Extension{{Package: "a", SkipPreflight: true, Installed: &cluster.InstalledBundle{Bundle: "a.v1.0.0"}}}}
	p := worldtest.Must(plan.Make(t.Context(), withStages(t, plan.Input{}, specs, profile, "", olm.V1)))
	if got := strings.Join(p.Warnings, "\n"); told(p) != "a.v2" || !strings.Contains(got, "v1.glaze (removed)") {
		t.Errorf("the steps are %q, and the warnings %q", told(p), got)
	}
}
