package solve_test

import (
	"strings"
	"testing"

	"github.com/olmsim/olmsim/resolver/worldtest"
)

// Each scenario is catalogs, and then lines of "request -> answer".
var scenarios = map[string]string{
	"minKubeVersion": `
		a/s: 0.9.0 1.0.0
		a 1.0.0: kube 1.20.0
		a kube=v1.19.0+7070803 -> a.v0.9.0
		a kube=1.19 +a.v0.9.0 -> =a.v0.9.0
		a kube=1.19 +a.v0.9.0 stock -> a.v1.0.0
		a kube=1.19 +a.v1.0.0 -> =a.v1.0.0
		a kube=1.20 +a.v0.9.0 -> a.v1.0.0
		a -> a.v1.0.0`,
	"a release above its maxOpenShiftVersion is passed through, and not ended on": `
		a/s: 1.0.0 2.0.0 3.0.0 4.0.0 5.0.0
		a 2.0.0 3.0.0 5.0.0: property olm.maxOpenShiftVersion "4.17"
		a openshift=4.18 +a.v1.0.0 -> a.v2.0.0
		a openshift=4.18 +a.v2.0.0 -> a.v3.0.0
		a openshift=4.18 +a.v4.0.0 -> =a.v4.0.0
		a openshift=4.18 +a.v4.0.0 stock -> a.v5.0.0
		a openshift=4.18 -> a.v4.0.0`,
	"an unfit dependency makes its dependent fall back": `
		a/s: 1.0.0 2.0.0
		b/s: 1.0.0 2.0.0
		a 1.0.0: needs b <2.0.0
		a 2.0.0: needs b >=2.0.0
		b 2.0.0: kube 1.30.0
		a kube=1.29 -> a.v1.0.0 b.v1.0.0
		a kube=1.29 stock -> a.v2.0.0 b.v2.0.0`,
	"edges": `
		a/s: 1.0.0 2.0.0 +2.0.1 3.0.0 1.5.0
		a/s 3.0.0: skips 2.0.1; range <1.5.0
		a/s 1.5.0: range 1.5.0
		a -> a.v1.5.0
		a +a.v1.0.0 -> a.v3.0.0
		a +a.v2.0.1 -> a.v3.0.0
		a +a.v0.1.0 -> a.v3.0.0
		a +a.v1.5.0 -> =a.v1.5.0
		a +a.v9.0.0 -> =a.v9.0.0
		a@a.v2.0.1 -> a.v2.0.1
		a@a.v2.0.1 +a.v2.0.0 -> a.v3.0.0
		a@a.v7.0.0 -> none`,
	"channels": `
		a/stable: 1.0.0
		a/fast: 1.0.0 3.0.0
		a/beta: 1.0.0 2.0.0
		a -> a.v1.0.0
		a +a.v1.0.0 -> a.v2.0.0
		a/stable +a.v1.0.0 -> =a.v1.0.0
		a/gone +a.v1.0.0 -> none`,
	"orphans": `
		a/s: 1.0.0 2.0.0
		b/s: 1.0.0
		a 1.0.0: needs b 1.0.0
		!a.v1.0.0 -> =a.v1.0.0 b.v1.0.0
		a !a.v1.0.0 -> none
		a +a.v1.0.0 +a.v2.0.0 -> none`,
	"order among providers": `
		a/s: 1.0.0
		z/s: 1.0.0
		y/s: 1.0.0
		y/other: 2.0.0
		a 1.0.0: uses X
		z 1.0.0: owns X; kube 1.25.0
		y 2.0.0: owns X; kube 1.20.0
		== low -1
		b/s: 1.0.0
		b 1.0.0: owns X
		== high 5
		c/s: 1.0.0
		c 1.0.0: owns X
		a -> a.v1.0.0 z.v1.0.0
		a kube=1.24 -> a.v1.0.0 y.v2.0.0
		a kube=1.19 -> a.v1.0.0 c.v1.0.0@high
		a !b.v1.0.0 -> a.v1.0.0 =b.v1.0.0
		a api=X -> a.v1.0.0
		a api=X stock -> a.v1.0.0 z.v1.0.0
		z y/other -> none`,
	"an installed owner makes a served API count as usual": `
		a/s: 1.0.0
		b/s: 1.0.0 2.0.0
		a 1.0.0: uses X
		b 1.0.0: owns X
		a b +b.v1.0.0 api=X -> a.v1.0.0 =b.v1.0.0
		a b api=X -> a.v1.0.0 b.v2.0.0`,
	"constraints test one bundle": `
		a/all: 1.0.0
		a/not: 2.0.0
		a/cel: 3.0.0
		a/label: 4.0.0
		b/s: 1.0.0 2.0.0
		c/s: 1.0.0
		a 1.0.0: property olm.constraint {"all":{"constraints":[{"package":{"packageName":"b","versionRange":">0.0.0"}},{"gvk":{"group":"example.com","version":"v1","kind":"X"}}]}}
		a 2.0.0: property olm.constraint {"not":{"constraints":[{"package":{"packageName":"b","versionRange":">0.0.0"}}]}}
		a 3.0.0: property olm.constraint {"cel":{"rule":"properties.exists(p, p.type == 'certified' && p.value == true)"}}
		a 4.0.0: property olm.label.required {"label":"lts"}
		b 1.0.0: property certified true
		c 1.0.0: owns X; property olm.label {"label":"lts"}
		a/all -> none
		a/not -> a.v2.0.0
		a/cel -> a.v3.0.0 b.v1.0.0
		a/label -> a.v4.0.0 c.v1.0.0`,
	"what OLM trips over": `
		old/s: 1.0.0 2.0.0
		twice/s: 1.0.0 2.0.0
		range/s: 1.0.0 2.0.0
		loop/s: 1.0.0 2.0.0 3.0.0
		old 2.0.0: property olm.deprecated {}
		twice 2.0.0: owns X; owns X
		range 1.0.0: needs old 1.0
		loop/s 1.0.0: replaces 2.0.0
		loop/s 3.0.0: skips 2.0.0 1.0.0
		old -> old.v1.0.0
		!old.v2.0.0 -> none
		twice -> twice.v1.0.0
		range/s -> none
		range/s +range.v2.0.0 -> =range.v2.0.0
		loop -> none
		loop@loop.v3.0.0 -> loop.v3.0.0`,
	"a broken package fails only what involves it": `
		broken/s: 1.0.0 +2.0.0
		a/s: 1.0.0 2.0.0
		b/s: 1.0.0 2.0.0
		a 2.0.0: needs broken >0.0.0
		b 1.0.0: needs broken >0.0.0
		broken -> none
		a -> none
		b -> b.v2.0.0`,
	"OLM v1": `
		a/s: 1.0.0 2.0.0 +2.0.0+2 +2.0.0+10 4.0.0-rc.1 3.0.0
		a/s 4.0.0-rc.1: skips 2.0.0+2 2.0.0+10
		a/dep: 3.0.0 5.0.0
		a 3.0.0: kube 1.30.0
		a 5.0.0: needs b 1.0.0
		b/s: 1.0.0 2.0.0
		c/s: 1.0.0
		b: deprecate 2.0.0
		== other 0
		c/s: 2.0.0
		v1 a/s -> a.v4.0.0-rc.1
		v1 a/s range=>=1.0.0 -> a.v3.0.0
		v1 a/s range=>=1.0.0 kube=1.29 -> a.v2.0.0+10
		v1 a/s range=>=1.0.0 kube=1.29 stock -> a.v3.0.0
		v1 a/s +a.v1.0.0 -> a.v2.0.0
		v1 a/s +a.v3.0.0 range=1.x -> none
		v1 a/s +a.v3.0.0 range=1.x self -> a.v1.0.0
		v1 a/s,dep -> none
		v1 b -> b.v1.0.0
		v1 c -> none`,
}

func TestScenarios(t *testing.T) {
	for name, text := range scenarios {
		t.Run(name, func(t *testing.T) {
			var spec, questions []string
			for line := range strings.Lines(text) {
				if strings.Contains(line, "->") {
					questions = append(questions, strings.TrimSpace(line))
				} else {
					spec = append(spec, line)
				}
			}
			catalogs := worldtest.Catalogs(t, strings.Join(spec, ""))
			for _, line := range questions {
				request, want, _ := strings.Cut(line, " -> ")
				step := solveBothWays(t, request, catalogs, worldtest.Request(t, catalogs, request).Request)
				if got := worldtest.Answer(step); got != want {
					t.Errorf("%s: got %s, want %s", request, got, want)
				}
			}
		})
	}
}
