// Package scenariotest runs scenario files from a Go test:
//
//	func TestChannels(t *testing.T) { scenariotest.Run(t, "testdata") }
package scenariotest

import (
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/scenarios"
)

// Run runs the scenarios in files and directories, with a subtest for each on each of its clusters.
func Run(t *testing.T, paths ...string) {
	t.Helper()
	all, passedOver, err := scenarios.Load(paths...)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range passedOver {
		if part.Effect == unread.Decisive {
			t.Fail()
		}
		t.Log("not read:", part.Message)
	}
	results, err := scenarios.Run(t.Context(), all, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		t.Run(r.Title(), func(t *testing.T) {
			for _, f := range r.Failures {
				t.Error(strings.Join(append([]string{f.String()}, f.Details...), "\n"))
			}
		})
	}
}
