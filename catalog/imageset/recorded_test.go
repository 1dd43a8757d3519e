package imageset_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/internal/shared"
)

type recordedOutcome struct {
	Outcome string
	Kept    map[string][]string
}

func TestFilterGivesOcMirrorsRecordedAnswers(t *testing.T) {
	text, err := os.ReadFile(shared.Path(t, "cases/mirror/recorded.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		var c struct {
			ID       string
			Blobs    []json.RawMessage
			Operator json.RawMessage
			AnyOf    []recordedOutcome
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		fbc := ""
		for _, blob := range c.Blobs {
			fbc += string(blob) + "\n"
		}
		set := parse(t, fmt.Sprintf("%s\n  - %s", header, c.Operator))
		filtered, problems := set.Operators[0].Filter(loadText(t, fbc))
		problems = append(problems, set.Problems...)

		fatal := imageset.FirstFatal(problems) != nil
		agrees := func(want recordedOutcome) bool {
			if want.Outcome != "kept" {
				return fatal
			}
			return !fatal && reflect.DeepEqual(want.Kept, entryNames(filtered))
		}
		if !slices.ContainsFunc(c.AnyOf, agrees) {
			t.Errorf("%s: kept %v with %v, want any of %v", c.ID, entryNames(filtered), problems, c.AnyOf)
		}
		byChance := slices.ContainsFunc(problems, func(p imageset.Flaw) bool { return p.Kind == imageset.Chance })
		if !fatal && byChance != (len(c.AnyOf) > 1) {
			t.Errorf("%s: %v, and oc-mirror has %d outcomes", c.ID, problems, len(c.AnyOf))
		}
	}
}
