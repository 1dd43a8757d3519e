package fix_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/check/fix/fixtest"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// refusal returns why operator-registry refuses a catalog, or nil.
func refusal(text []byte) error {
	config, err := declcfg.LoadReader(bytes.NewReader(text))
	if err == nil {
		_, err = declcfg.ConvertToModel(*config)
	}
	return err
}

func TestBrokenCatalogsAreMended(t *testing.T) {
	const seeds = 300
	file := filepath.Join(t.TempDir(), "catalog")
	refused := 0
	for seed := range uint64(seeds) {
		before, _ := fixtest.Broken(seed)
		if refusal(before) != nil {
			refused++
		}
		must(0, os.WriteFile(file, before, 0o600))
		in := fixtest.Input(t, file)
		wasSound := len(worldtest.Must(check.Run(t.Context(), in)).Findings) == 0
		plan := fixtest.Fix(t, in)
		after := must(os.ReadFile(file))
		fail := func(format string, args ...any) {
			t.Errorf(format, args...)
			t.Fatalf("seed %d, %v, unmended %v:\n%s\nbecame\n%s", seed, plan.Summaries, plan.Unmended, before, after)
		}

		if err := refusal(after); err != nil {
			fail("operator-registry: %v", err)
		}
		if left := worldtest.Must(check.Run(t.Context(), fixtest.Input(t, file))).Findings; len(left) > 0 {
			fail("left: %s", left[0].Message)
		}
		if wasSound != bytes.Equal(before, after) {
			fail("it was sound: %t", wasSound)
		}
		count := func(text []byte, part string) int { return bytes.Count(text, []byte(part)) }
		if count(after, "# kept") != count(before, "# kept") || count(before, "\r\n") > 0 && count(after, "\r\n") != count(after, "\n") {
			fail("comments or line ends are lost")
		}
		if again := fixtest.Fix(t, fixtest.Input(t, file)); len(again.Edits) > 0 {
			fail("a second run would %v", again.Summaries)
		}
	}
	if refused < seeds/2 {
		t.Errorf("only %d of %d catalogs were broken", refused, seeds)
	}
}
