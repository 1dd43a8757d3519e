package scenarios_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/edit/splice"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// A scenario that is accepted has inline catalogs that load, and an edit changes only what it names.
func FuzzScenario(f *testing.F) {
	f.Add(string(must(os.ReadFile("testdata/v1.scenario"))))
	f.Add(start + "  - do: settle\n    expect:\n      bundles: # All.\n        - a\n")
	f.Fuzz(func(t *testing.T, text string) {
		all, err := format.Parse("the-file", []byte(text))
		if err != nil && !strings.HasPrefix(err.Error(), "the-file:") {
			t.Fatal(err)
		}
		if err != nil || len(all) == 0 {
			return
		}
		s := all[0]
		for _, c := range s.Catalogs {
			if _, err := (load.Options{}).Reader(t.Context(), "f", bytes.NewReader(c.Channels.FBC())); err != nil && !strings.Contains(err.Error(), "limit") {
				t.Error(err)
			}
		}
		documents, err := splice.At("f", text, s.Line)
		if err != nil || len(documents) != 1 {
			return
		}
		documents[0].Replace([]string{"steps", "0", "expect", "bundles"}, `["x"]`)
		edits, err := documents[0].Edits()
		if err != nil {
			return
		}
		edited := []byte(text)
		for _, e := range slices.Backward(edits) {
			edited = slices.Replace(edited, e.Start, e.End, []byte(e.Text)...)
		}
		// Update refuses an edit after which the file cannot be read.
		if after, err := format.Parse("f", edited); err == nil {
			if s.Steps[0].Expect.Bundles, after[0].Name = []string{"x"}, s.Name; format.JSON(after[0]) != format.JSON(s) {
				t.Errorf("edited into %s", edited)
			}
		}
	})
}
