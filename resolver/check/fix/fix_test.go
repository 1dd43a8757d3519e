package fix_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/check/fix"
	"github.com/olmsim/olmsim/resolver/check/fix/fixtest"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

// A catalog is in fbctest's shorthand, with "|" for a new line. Want is part of the fix of the rule's
// first finding and its jumps, or of why it has none.
var examples = []struct {
	name, rule, catalog, base, kube, want string
	// unnamed is set where the rule is not asked for by name. Policy is as in a configuration.
	unnamed bool
	policy  string
	olm     olm.Generation
}{
	{name: "under v1 a skipped release takes a jump", rule: "csv-edge-ignored", olm: olm.V1,
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.3.0: replaces 1.1.0; skips 1.2.0 | a 1.2.0: csv-range <1.2.0",
		want:    "1.0.0>1.2.0"},
	{name: "under v1 a deprecated head is not the end of a channel", rule: "channel-dead-end", olm: olm.V1,
		catalog: "a/s-1.0: 1.0.0 1.0.1 1.0.2 | a/s-1.1: 1.1.0 | a/s-1.1 1.1.0: skips 1.0.2 | a: deprecate 1.0.2",
		want:    "1.0.1>1.1.0"},
	{name: "under v1 round a skipped release that cannot run", rule: "blocked-upgrade", kube: "1.28", olm: olm.V1,
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.3.0: replaces 1.1.0; skips 1.2.0 | a/s 1.2.0: range <1.2.0 | a 1.2.0: kube 1.30.0",
		want:    "1.0.0>1.3.0"},
	{name: "an entry that skips what it replaces", rule: "invalid-catalog", unnamed: true,
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.2.0: skips 1.1.0 | a/s 1.3.0: skips 1.2.0 0.9.0",
		want:    "Stop a.v1.3.0 from skipping a.v1.2.0, which it replaces; stop a.v1.2.0 from skipping a.v1.1.0, which it replaces. $"},
	{name: "a skip that strands nobody stays", rule: "stranded", unnamed: true,
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.1.0: skips 1.0.0 | a/s 1.3.0: skips 1.2.0",
		want:    "Stop a.v1.3.0 from skipping a.v1.2.0, which it replaces. $"},
	{name: "a release that cannot be reached stays skipped", rule: "stranded",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 | a/s 1.2.0: skips 1.1.0 | a 1.0.0 1.2.0: selector x | a 1.1.0: selector y",
		want:    "1.0.0>1.2.0"},
	{name: "no jump longer than the channel has", rule: "stranded", unnamed: true,
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 | a/s 1.2.0: skips 1.1.0 | a: deprecate 1.1.0",
		want:    "No fix: an edge from 1.0.0 to 1.2.0 would cross 2 minors, which no edge of channel s does"},
	{name: "a jump as long as the channel has", rule: "stranded", unnamed: true,
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.3.0: skips 1.1.0",
		want:    "1.0.0>1.2.0"},
	{name: "a policy allows a jump", rule: "stranded", unnamed: true, policy: "{maxMinorJump: 2}",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 | a/s 1.2.0: skips 1.1.0 | a: deprecate 1.1.0",
		want:    "1.0.0>1.2.0"},
	{name: "naming the rule does not lift a policy", rule: "csv-edge-ignored", policy: "{maxMinorJump: 1}",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 | a 1.2.0: csv-range <1.2.0",
		want:    "No fix: an edge from 1.0.0 to 1.2.0 would cross 2 minors, and the policy allows 1"},
	{name: "a corrected range is the authors' own", rule: "invalid-range", unnamed: true,
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 | a/s 1.2.0: range <v1.2.0",
		want:    "1.0.0>1.2.0"},
	{name: "hotfixes go into the chain", rule: "channel-heads", unnamed: true,
		catalog: "a/s: 1.0.0 1.1.0 +1.0.1 +1.0.2 | a/s 1.0.1: replaces 1.0.0",
		want:    "Have a.v1.1.0 replace a.v1.0.2; have a.v1.0.2 replace a.v1.0.1. "},
	{name: "a new release is never skipped", rule: "channel-heads",
		base:    "a/s: 1.0.0 1.0.1 1.1.0",
		catalog: "a/s: 1.0.0 1.0.1 1.1.0 +1.0.2 | a/s 1.0.2: replaces 1.0.0",
		want:    "No fix: a.v1.0.2 is new, and nobody would get it"},
	{name: "a lost skip is put back", rule: "channel-heads",
		base:    "a/s: 1.0.0 1.1.0 +1.2.0 | a/s 1.2.0: replaces 1.0.0; skips 1.1.0",
		catalog: "a/s: 1.0.0 1.1.0 +1.2.0 | a/s 1.2.0: replaces 1.0.0",
		want:    "Add a.v1.1.0 to the skips of a.v1.2.0."},
	{name: "a skip cuts the chain", rule: "invalid-catalog",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.2.0: skips 1.1.0 | a: deprecate 1.1.0",
		want:    "Add a.v1.0.0 to the skips of a.v1.2.0. 1.0.0>1.2.0"},
	{name: "a range that opm does not count makes no new jump", rule: "invalid-catalog",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.2.0: skips 1.1.0 | a: deprecate 1.1.0 | a/s 1.3.0: range <1.3.0",
		want:    "Add a.v1.0.0 to the skips of a.v1.3.0. $"},
	{name: "a declared edge comes before the shortest", rule: "stranded",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.2.0: skips 1.1.0 | a: deprecate 1.1.0 | a 1.3.0: csv-range <1.3.0",
		want:    "to the skips of a.v1.3.0. 1.0.0>1.3.0"},
	{name: "a jump that fails is passed over", rule: "stranded",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.2.0: skips 1.1.0 | a: deprecate 1.1.0 | a 1.0.0 1.3.0: selector x | a 1.2.0: selector y",
		want:    "1.0.0>1.3.0"},
	{name: "every jump fails", rule: "stranded",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 | a/s 1.2.0: skips 1.1.0 | a: deprecate 1.1.0 | a 1.0.0: crd Cluster v1 | a 1.2.0: crd Namespaced v1",
		want:    "No fix: an edge from 1.0.0 to 1.2.0 would bring the error crd-scope-changed"},
	{name: "no jump onto what cannot run", rule: "stranded", kube: "1.28",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a/s 1.2.0: skips 1.1.0 | a: deprecate 1.1.0 | a 1.2.0: kube 1.30.0",
		want:    "1.0.0>1.3.0"},
	{name: "no downgrade", rule: "stranded",
		catalog: "a/s: 2.0.0 1.1.0 1.2.0 | a/s 1.2.0: skips 1.1.0 | a: deprecate 1.1.0",
		want:    "No fix: no release that leads to the head of s is newer than 2.0.0"},
	{name: "a lost edge is put back", rule: "upgrade-path-lost",
		base:    "a/s: 1.0.0 1.1.0 1.2.0 | a/s 1.2.0: range <1.2.0",
		catalog: "a/s: 1.2.0",
		want:    "Have a.v1.2.0 replace a.v1.1.0; give a.v1.2.0 the skipRange \"<1.2.0\"."},
	{name: "a jump from a removed release is judged too", rule: "upgrade-path-lost",
		base:    "a/s: 1.0.0 1.1.0 | a 1.0.0: crd Cluster v1",
		catalog: "a/s: 1.1.0 | a 1.1.0: crd Namespaced v1",
		want:    "No fix: an edge from 1.0.0 to 1.1.0 would bring the error crd-scope-changed"},
	{name: "a dead end leads into its own line of channels", rule: "channel-dead-end",
		catalog: "a/stable-1: 1.0.0 | a/fast: 1.5.0 | a/stable-2: 2.0.0 2.1.0 | a/stable-2 2.1.0: skips 1.5.0",
		want:    "Add a.v1.0.0 to the skips of a.v2.0.0."},
	{name: "a new warning is not excused by another of its rule", rule: "channel-dead-end",
		catalog: "a/s: 1.0.0 | a/t: 2.0.0 2.1.0 | a 1.0.0 2.0.0 2.1.0: mode AllNamespaces | a 1.0.0: mode OwnNamespace | a 2.0.0: mode SingleNamespace",
		want:    "No fix: an edge from 1.0.0 to 2.0.0 would bring the warning install-mode-dropped"},
	{name: "a warning that the long way has too is not new", rule: "csv-edge-ignored",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 | a 1.0.0 1.1.0 1.2.0: mode AllNamespaces | a 1.0.0 1.1.0: mode OwnNamespace | a 1.2.0: csv-range <1.2.0",
		want:    "1.0.0>1.2.0"},
	{name: "a declared range is copied", rule: "csv-edge-ignored",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 | a 1.2.0: csv-range >=1.0.0 <1.2.0 | a/s 1.2.0: range >=1.1.0 <1.2.0",
		want:    `the skipRange ">=1.0.0 <1.2.0". 1.0.0>1.2.0`},
	{name: "the entry's own range is not lost", rule: "csv-edge-ignored",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 | a 1.2.0: csv-range >=1.0.0 <1.2.0 | a/s 1.2.0: range <0.5.0",
		want:    `"<0.5.0 || >=1.0.0 <1.2.0"`},
	{name: "a declared range that would hold users back", rule: "csv-edge-ignored",
		catalog: "a/s: 1.0.0 1.1.0 | a/t: 2.0.0 | a/t 2.0.0: skips 1.1.0 | a 1.1.0: csv-range <3.0.0",
		want:    "No fix: an edge from 2.0.0 to 1.1.0 would be a downgrade"},
	{name: "a forgotten replaces", rule: "channel-heads",
		catalog: "a/s: 1.0.0 1.1.0 +1.2.0",
		want:    "Have a.v1.2.0 replace a.v1.1.0. 1.1.0>1.2.0"},
	{name: "a channel of nothing but ranges", rule: "channel-heads",
		catalog: "a/s: 1.0.0 +1.1.0 +1.2.0 | a/s 1.1.0: range <1.1.0 | a/s 1.2.0: range <1.2.0",
		want:    "Have a.v1.2.0 replace a.v1.1.0; have a.v1.1.0 replace a.v1.0.0. $"},
	{name: "a fork", rule: "channel-heads",
		catalog: "a/s: 1.0.0 1.1.0 +1.2.0 | a/s 1.2.0: replaces 1.0.0",
		want:    "Have a.v1.2.0 replace a.v1.1.0. "},
	{name: "a mistyped replaces", rule: "channel-heads",
		catalog: "a/s: 1.0.0 1.1.0 +1.2.0 | a/s 1.2.0: replaces 1.10",
		want:    "Have a.v1.2.0 replace a.v1.1.0. "},
	{name: "a mistyped replaces that leaves one head", rule: "stranded",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 +1.2.1 | a/s 1.2.1: replaces 1.10; skips 1.2.0",
		want:    "Have a.v1.2.1 replace a.v1.1.0. "},
	{name: "a release that is gone keeps its edge", rule: "channel-heads",
		catalog: "a/s: 1.0.0 +1.2.0 | a/s 1.2.0: replaces 1.1.0",
		want:    "Have a.v1.2.0 replace a.v1.0.0; add a.v1.1.0 to the skips of a.v1.2.0."},
	{name: "no sensible head", rule: "channel-heads",
		catalog: "a/s: 3.0.0 1.0.0 +2.0.0",
		want:    "No fix: no head is the channel's highest version, 3.0.0"},
	{name: "a comma in a range", rule: "invalid-range",
		catalog: "a/s: 1.0.0 1.2.0 | a/s 1.2.0: range =>v1.0, <v1.2.0",
		want:    `">=1.0.0 <1.2.0"`},
	{name: "a range with two readings", rule: "invalid-range",
		catalog: "a/s: 1.0.0 1.2.0 | a/s 1.2.0: range <=1.1",
		want:    "No fix: \"<=1.1\" can be read in more than one way"},
	{name: "round a release that cannot run", rule: "blocked-upgrade", kube: "1.28",
		catalog: "a/s: 1.0.0 1.1.0 1.2.0 1.3.0 | a 1.1.0 1.2.0: kube 1.30.0",
		want:    `Give a.v1.3.0 the skipRange "=1.0.0". 1.0.0>1.3.0`},
	{name: "no way round the head", rule: "blocked-upgrade", kube: "1.28",
		catalog: "a/s: 1.0.0 1.1.0 | a 1.1.0: kube 1.30.0",
		want:    "No fix: channel s has no release after 1.1.0 that can run there"},
}

func TestFixes(t *testing.T) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "catalog.json")
			must(0, os.WriteFile(file, []byte(fbctest.JSON(strings.ReplaceAll(e.catalog, " | ", "\n"))), 0o600))
			input := func() check.Input {
				in := fixtest.Input(t, file)
				in.Policy = must(check.ParseConfig("config", []byte("{apiVersion: olmsim/v1, kind: CheckConfig, policy: "+e.policy+" }"))).Policy
				if in.OLM = e.olm; e.unnamed {
					in.Named = nil
				}
				if e.base != "" {
					in.Targets[0].Base = worldtest.Catalogs(t, strings.ReplaceAll(e.base, " | ", "\n"))
				}
				if e.kube != "" {
					in.Targets[0].Clusters = []*cluster.Cluster{must(new(cluster.Profile).Range(e.kube, ""))[0].Cluster("")}
				}
				return in
			}
			ofRule := func(in check.Input) (found []finding.Finding) {
				for _, f := range worldtest.Must(check.Run(t.Context(), in)).Findings {
					if f.Rule == e.rule {
						found = append(found, f)
					}
				}
				return found
			}
			in, files := input(), new(patch.Files)
			findings := ofRule(in)
			must(0, fix.New(t.Context(), in, files, nil).Propose(findings))
			if len(findings) == 0 {
				t.Fatal("there is no finding")
			}
			found, got := findings[0].Fix, "No fix: "+findings[0].NoFix
			if found != nil {
				got = found.Summary + " "
				for _, j := range found.Jumps {
					got += fmt.Sprintf("%s>%s ", j.From.Version, j.To.Version)
				}
				must(0, patch.Write(must(files.Apply(found.Edits))))
				if left := ofRule(input()); len(left) >= len(findings) {
					t.Errorf("left: %s", left[0].Message)
				}
			}
			if !strings.Contains(got+"$", e.want) {
				t.Errorf("got  %s\nwant %s", got, e.want)
			}
		})
	}
}
