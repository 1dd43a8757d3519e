package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/fbctest"
)

func TestMermaidWarnsOfWhatItWouldRefuse(t *testing.T) {
	for versions, want := range map[int]string{400: "", 600: "more than 500 edges", 1200: "more than 50,000 characters"} {
		out, stderr, code := olmsim(t, "graph", writeCatalog(t, "c.json", "a/s: "+series("1.0.", versions)), "-o", "mermaid")
		advised := strings.Contains(stderr, want) && strings.Contains(stderr, "--channel")
		if code != 0 || out == "" || want == "" && stderr != "" || want != "" && !advised {
			t.Errorf("%d versions: exit %d, %q", versions, code, stderr)
		}
	}
}

func TestOnePackageIsDrawnFromWhatItCanReach(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"app/a.json":   fbctest.JSON("app/s: 1.0.0 2.0.0 3.0.0\napp 2.0.0: uses Table\napp 3.0.0: needs absent >=1.0.0"),
		"db/a.json":    fbctest.JSON("db/s: 1.0.0\ndb 1.0.0: owns Table; needs disk >=1.0.0"),
		"disk/a.json":  fbctest.JSON("disk/s: 1.0.0\ndisk 1.0.0: kube 1.30.0"),
		"other/a.json": fbctest.JSON("other/s: 1.0.0 +2.0.0") + strings.Repeat("\n", 3<<20),
		"spare/a.json": fbctest.JSON("spare/s: 1.0.0") + strings.Repeat("\n", 3<<20),
		"third/a.json": fbctest.JSON("third/s: 1.0.0") + strings.Repeat("\n", 3<<20),
	} {
		write(t, filepath.Join(dir, name), text)
	}
	for _, kube := range []string{"1.29", "1.30"} {
		args := []string{"graph", dir, "--package", "app", "--kube", kube, "-o", "json"}
		wholeAnswer, _, _ := olmsim(t, args...)
		narrowAnswer, _, code := olmsim(t, append(args, "--no-cache")...)
		whole, wholeNotes, _ := strings.Cut(wholeAnswer, `"unread"`)
		narrow, narrowNotes, _ := strings.Cut(narrowAnswer, `"unread"`)
		if code != 0 || narrow != whole {
			t.Errorf("on %s, exit %d and\n%s\ninstead of\n%s", kube, code, narrow, whole)
		}
		if !strings.Contains(wholeNotes, "2 heads") || strings.Contains(narrowNotes, "2 heads") || !strings.Contains(narrowNotes, "only app and") {
			t.Errorf("with the cache: %s\nwithout: %s", wholeNotes, narrowNotes)
		}
	}
	if _, message, _ := olmsim(t, "graph", dir, "--package", "othr", "--no-cache"); !strings.Contains(message, `the nearest is "other"`) {
		t.Error(message)
	}
}

func TestACatalogThatIsMostlyOneFileIsReadWhole(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "all.json"), fbctest.JSON("app/s: 1.0.0")+strings.Repeat("\n", 8<<20))
	write(t, filepath.Join(dir, "other.json"), fbctest.JSON("other/s: 1.0.0 +2.0.0"))
	notes, _, code := olmsim(t, "graph", dir, "--package", "app", "--no-cache", "-o", "json")
	if code != 0 || !strings.Contains(notes, "2 heads") || strings.Contains(notes, "only app and") {
		t.Errorf("exit %d: %s", code, notes)
	}
}
