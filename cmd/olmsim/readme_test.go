package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/resolver/cluster"
)

func readDoc(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestReadmeShowsWhatItsFirstCommandPrints(t *testing.T) {
	t.Chdir("../..")
	m := regexp.MustCompile("(?s)\\$ go run ./cmd/olmsim (.*?)\n(.*?)```").FindStringSubmatch(readDoc(t, "README.md"))
	if got, _, _ := olmsim(t, strings.Fields(m[1])...); got != m[2] {
		t.Errorf("it prints:\n%s", got)
	}
}

func TestDocumentedProfileParses(t *testing.T) {
	m := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readDoc(t, "../../docs/clusters.md"))
	if _, err := cluster.ParseProfile("clusters.md", []byte(m[1])); err != nil {
		t.Error(err)
	}
}
