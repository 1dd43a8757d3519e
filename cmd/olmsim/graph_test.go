package main

import (
	"strings"
	"testing"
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
