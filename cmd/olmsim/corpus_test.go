package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/internal/shared"
)

func TestCorpusGraphs(t *testing.T) {
	for _, name := range []string{"community/v4.16", "community/v4.18", "vendor/gatekeeper/v4.14", "vendor/kueue/v4.18"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := []string{"graph", shared.Path(t, "corpus/"+name), "--kube", "1.24"}
			text, stderr, code := olmsim(t, args...)
			if code != 0 || stderr != "" {
				t.Fatal(code, stderr)
			}
			checkWidth(t, text)
			if again, _, _ := olmsim(t, args...); again != text {
				t.Error("a second run gave other output")
			}
			if _, err := exec.LookPath("dot"); err != nil {
				t.Skip("Graphviz is not installed, so the DOT output is not checked")
			}
			diagram, _, _ := olmsim(t, append(args, "-o", "dot")...)
			dot := exec.CommandContext(t.Context(), "dot", "-Tcanon")
			dot.Stdin = strings.NewReader(diagram)
			if out, err := dot.CombinedOutput(); err != nil {
				t.Errorf("Graphviz: %v: %.500s", err, out)
			}
		})
	}
}

func TestRecordedFailuresFitOnAScreen(t *testing.T) {
	dir := t.TempDir()
	total, short := 0, 0
	measure := func(args ...string) {
		text, stderr, code := olmsim(t, args...)
		if code != exitBad {
			t.Fatal(args, code, stderr)
		}
		if total++; strings.Count(text, "\n") <= 15 {
			short++
		}
	}
	for _, c := range shared.Cases(t, "generated.jsonl") {
		if c.Stock.Satisfiable && c.OnCluster.Satisfiable {
			continue
		}
		args := caseArguments(t, c, dir)
		if !c.Stock.Satisfiable {
			measure(append(slices.Clip(args), "--stock")...)
		}
		if !c.OnCluster.Satisfiable {
			measure(append(args, "--kube", c.Cluster.Kube, "--api", strings.Join(c.Cluster.APIs, ","))...)
		}
	}
	t.Logf("%d of %d texts have at most 15 lines", short, total)
	if total == 0 || short*100 < total*95 {
		t.Error("that is less than 95%")
	}
}

func caseArguments(t *testing.T, c shared.Case, dir string) []string {
	args := []string{"resolve"}
	for _, source := range c.Catalogs {
		file := filepath.Join(dir, source.Name)
		if err := os.WriteFile(file, source.Blobs.Stream(), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, file, fmt.Sprintf("--priority=%s=%d", source.Name, source.Priority))
	}
	for _, i := range c.Installed {
		flag := "--installed"
		if i.Orphan {
			flag = "--orphan"
		}
		args = append(args, flag, i.Catalog+":"+i.Name)
	}
	for _, s := range c.Subscriptions {
		args = append(args, "--subscribe", strings.TrimSuffix(s.Catalog+":"+s.Package+"/"+s.Channel+"@"+s.StartingCSV, "@"))
	}
	return args
}

func TestCorpusBundles(t *testing.T) {
	root := shared.Path(t, "corpus/bundles")
	text, stderr, code := olmsim(t, "check", root, "--enable", "rollback-unsafe", "-o", "json")
	var report struct {
		Findings []struct{ Rule, Severity, Package, Bundle string }
	}
	if err := json.Unmarshal([]byte(text), &report); err != nil || code != exitBad {
		t.Fatal(err, code, stderr)
	}
	var found []string
	for _, f := range report.Findings {
		found = append(found, f.Severity+" "+f.Rule+" "+cmp.Or(f.Bundle, f.Package))
		// These operators were published, and install. One template lists six entries and four images.
		shortTemplate := f.Rule == "template-images" && f.Package == "ecr-secret-operator"
		// One release names templates that do not exist, and is in none of those that do.
		unpublished := f.Rule == "release-pipeline" && f.Bundle == "rabbitmq-messaging-topology-operator.v1.18.3"
		if f.Severity == "error" && f.Rule != "deployment-selector-changed" && !shortTemplate && !unpublished {
			t.Errorf("a false alarm? %+v", f)
		}
	}
	for _, want := range []string{
		"warning crd-stored-version-removed datadog-operator.v1.8.0",
		"error deployment-selector-changed cert-utils-operator.v1.0.6",
		"error template-images ecr-secret-operator",
	} {
		if !slices.Contains(found, want) {
			t.Errorf("%s is not among %q", want, found)
		}
	}
	if again, _, _ := olmsim(t, "check", root, "--enable", "rollback-unsafe", "-o", "json"); again != text {
		t.Error("a second run gave other output")
	}
}
