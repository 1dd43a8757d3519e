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

// shows reports whether a page's text is some output. A text that ends with a line "…" is only its start.
func shows(text, output string) bool {
	if start, cut := strings.CutSuffix(text, "…\n"); cut {
		return strings.HasPrefix(output, start)
	}
	return text == output
}

var consoleExample = regexp.MustCompile("(?s)```console\n\\$ olmsim (.*?)\n(.*?)```")

func TestDocsShowWhatTheirCommandsPrint(t *testing.T) {
	t.Chdir("../..")
	for _, page := range []string{"../README", "check", "diagnose", "fidelity", "graph", "inputs", "plan", "reference", "scenarios"} {
		doc := filepath.Join("docs", page+".md")
		examples := consoleExample.FindAllStringSubmatch(readDoc(t, doc), -1)
		if len(examples) == 0 {
			t.Errorf("%s has no example", doc)
		}
		for _, m := range examples {
			got, _, _ := olmsim(t, strings.Fields(m[1])...)
			if !shows(m[2], got) {
				t.Errorf("%s: olmsim %s prints:\n%s", doc, m[1], got)
			}
		}
	}
}

func TestDocumentedProfileParses(t *testing.T) {
	profiles := regexp.MustCompile("(?s)\n(apiVersion: olmsim.*?)```").FindAllStringSubmatch(readDoc(t, "../../docs/inputs.md"), -1)
	if len(profiles) == 0 {
		t.Error("the page shows no profile")
	}
	for _, m := range profiles {
		if _, err := cluster.ParseProfile("inputs.md", []byte(m[1])); err != nil {
			t.Error(err)
		}
	}
}

func TestManualListsTheRules(t *testing.T) {
	page := readDoc(t, "../../docs/check.md")
	_, list, _ := strings.Cut(page, "\n## Rules\n")
	list, _, _ = strings.Cut(list, "\n## ")
	for _, rule := range append(check.Rules(), check.ImageSetRules()...) {
		if !strings.Contains(list, "`"+rule.ID+"`") {
			t.Errorf("docs/check.md does not name the rule %s", rule.ID)
		}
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
