package load_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/load"
)

func TestPastALimitThereIsNoCatalog(t *testing.T) {
	constraint := func(value string) string { return "- {type: olm.constraint, value: " + value + "}" }
	rule := func(text string) string { return constraint("{cel: {rule: '" + text + "'}}") }
	deep := strings.Repeat("[", 10001) + strings.Repeat("]", 10001)
	for property, want := range map[string]string{
		rule(`properties.all(a, properties.exists(b, a.type == b.type && semver_compare(b.value.version, "1.0.0") > 0 && b.value.x.matches("^a.*b$")))`): "",
		constraint("{failureMessage: " + strings.Repeat("a", 70<<10) + "}"):                                                                              "",
		constraint("{failureMessage: " + strings.Repeat("a", 1<<20) + "}"):                                                                               "f:28: an olm.constraint of a.v2 is larger than the limit of 1 MiB",
		constraint(strings.Repeat("{all: {constraints: [", 101) + strings.Repeat("]}}", 101)):                                                            "deeper than the limit of 300 levels",
		rule(strings.Repeat("[0,1,2,3,4,5,6,7,8,9].all(x, ", 9) + "true" + strings.Repeat(")", 9)):                                                       "estimated cost is above the limit",
		rule(strings.Repeat("properties.all(x, ", 6) + "true" + strings.Repeat(")", 6)):                                                                  "estimated cost is above the limit",
		"- {type: unused, value: [" + strings.Repeat("1,", 2_000_000) + "]}":                                                                             "more than the limit of 2,000,000 values",
		"- {type: unused, value: " + deep + "}":                                                                                                          "f:28: nested deeper than the limit of 10000 levels",
		"- {type: olm.bundle.object, value: {data: " + base64.StdEncoding.EncodeToString([]byte(deep)) + "}}":                                            "f:28: an olm.bundle.object of a.v2: nested deeper",
	} {
		_, err := load.Options{}.Reader(t.Context(), "f", strings.NewReader(sound+property))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v", property, err)
		}
	}
}

func TestLinksThatLoopAreRefused(t *testing.T) {
	for _, target := range []string{".", "..", "loop"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "c.yaml"), []byte(sound), 0o600))
		must(t, os.Symlink(target, filepath.Join(dir, "loop")))
		if _, err := load.Source(t.Context(), dir, load.Options{}); err == nil || !strings.Contains(err.Error(), "loop: ") {
			t.Errorf("%s: got %v", target, err)
		}
		must(t, os.WriteFile(filepath.Join(dir, ".indexignore"), []byte("loop"), 0o600))
		_, err := load.Source(t.Context(), dir, load.Options{})
		must(t, err)
	}
}
