package scenarios_test

import (
	"fmt"
	"strings"
	"testing"
)

const gapped = `apiVersion: olmsim/v1
kind: Scenario
name: all
catalogs:
  - channels:
      a/stable: [1.0.0, 1.1.0, {version: 1.2.0, minKubeVersion: 1.30.0}, 1.3.0]
      a/old: [0.9.0]
cluster: 1.29
subscriptions: [a/stable]
from: a >=0.9.0
steps: [{do: settle, expect: {head: [a]}}]
`

func outcomes(t *testing.T, text string) (lines []string) {
	t.Helper()
	_, results, err := run(t, text)
	for _, r := range must(results, err) {
		line := r.Title() + ":"
		for _, f := range r.Failures {
			line += fmt.Sprintf(" %s; %s", f.Message, strings.Join(f.Details, "; "))
		}
		lines = append(lines, line)
	}
	return lines
}

func TestFromRunsForEachVersion(t *testing.T) {
	got := outcomes(t, gapped)
	want := [][]string{
		{"from a.v0.9.0 on Kubernetes 1.29: a is not at the head", "the head is a.v1.3.0", "no edge from the installed 0.9.0"},
		{"from a.v1.0.0 on", "installed: a.v1.1.0", "the head is a.v1.3.0", "a.v1.2.0 is not chosen", "1.30.0"},
		{"from a.v1.1.0 on", "a.v1.2.0 is not chosen"},
		{"from a.v1.2.0 on"},
		{"from a.v1.3.0 on"},
	}
	if len(got) != len(want) || !strings.HasSuffix(got[4], "1.29:") {
		t.Fatalf("got:\n%s", strings.Join(got, "\n"))
	}
	for i, parts := range want {
		for _, part := range parts {
			if !strings.Contains(got[i], part) {
				t.Errorf("%q lacks %q", got[i], part)
			}
		}
	}
}

func TestFailedHeadSaysWhy(t *testing.T) {
	one := strings.NewReplacer("a >=0.9.0", "a 1.0.0", "1.29", "1.30").Replace(gapped)
	for _, c := range [][3]string{
		{"settle", "resolve", "the head is a.v1.3.0; The step ends too soon: OLM would go on to a.v1.2.0."},
		{", 1.3.0]", ", {version: 1.3.0, replaces: 1.2.0, skips: [1.2.0]}]", "the head is a.v1.3.0; No catalog server would offer it: a.v1.0.0 is stranded"},
		{"head: [a]", "head: [b]", "nothing is subscribed to it"},
		{"a 1.0.0", "a >2.0.0", "no catalog has a >2.0.0, so this could never fail"},
		{"a 1.0.0", "aa >1.0.0", `the nearest is "a"`},
		{"steps:", "installed: [a.v1.1.0]\nsteps:", "a.v1.1.0 cannot be installed too"},
	} {
		if got := outcomes(t, strings.Replace(one, c[0], c[1], 1)); len(got) != 1 || !strings.Contains(got[0], c[2]) {
			t.Errorf("%s: got %q", c[1], got)
		}
	}
}

func TestFromMustBeAPackageAndARange(t *testing.T) {
	for _, from := range []string{"a", "''", "a soon"} {
		if _, _, err := run(t, strings.Replace(gapped, "a >=0.9.0", from, 1)); err == nil || !strings.Contains(err.Error(), "s.yaml:10: ") {
			t.Errorf("%s: got %v", from, err)
		}
	}
}
