package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
)

func readDoc(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// An output that ends with a line "…" is only the start of what the command prints.
func TestDocsShowWhatTheirCommandsPrint(t *testing.T) {
	t.Chdir("../..")
	example := regexp.MustCompile("(?s)```console\n\\$ (?:go run ./cmd/)?olmsim (.*?)\n(.*?)```")
	for _, doc := range []string{"README.md", "docs/diagnose.md", "docs/fix.md", "docs/resolution.md"} {
		examples := example.FindAllStringSubmatch(readDoc(t, doc), -1)
		if len(examples) == 0 {
			t.Errorf("%s has no example", doc)
		}
		for _, m := range examples {
			got, _, _ := olmsim(t, strings.Fields(m[1])...)
			if start, cut := strings.CutSuffix(m[2], "…\n"); got != m[2] && (!cut || !strings.HasPrefix(got, start)) {
				t.Errorf("%s: olmsim %s prints:\n%s", doc, m[1], got)
			}
		}
	}
}

func TestDocumentedProfileParses(t *testing.T) {
	profiles := regexp.MustCompile("(?s)\n(apiVersion: olmsim.*?)```").FindAllStringSubmatch(readDoc(t, "../../docs/clusters.md"), -1)
	if len(profiles) == 0 {
		t.Error("the page shows no profile")
	}
	for _, m := range profiles {
		if _, err := cluster.ParseProfile("clusters.md", []byte(m[1])); err != nil {
			t.Error(err)
		}
	}
}

func TestManualListsTheRules(t *testing.T) {
	if table, _, _ := olmsim(t, "check", "--rules", "-o", "markdown"); !strings.Contains(readDoc(t, "../../docs/check.md"), "\n"+table+"\n") {
		t.Error("docs/check.md must hold the output of: olmsim check --rules -o markdown")
	}
}

func TestDocumentedConfigurationParses(t *testing.T) {
	m := regexp.MustCompile("(?s)```yaml\n(apiVersion: olmsim.*?)```").FindStringSubmatch(readDoc(t, "../../docs/check.md"))
	if _, err := check.ParseConfig("check.md", []byte(m[1])); err != nil {
		t.Error(err)
	}
}

func TestDocumentedScenarioPasses(t *testing.T) {
	m := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readDoc(t, "../../docs/scenarios.md"))
	if out, errs, code := olmsim(t, "test", write(t, filepath.Join(t.TempDir(), "s.yaml"), m[1])); code != 0 {
		t.Error(out, errs)
	}
}
