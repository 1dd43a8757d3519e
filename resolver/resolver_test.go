package resolver

import (
	"fmt"
	"strings"
	"testing"
)

func TestStockBesideOurs(t *testing.T) {
	r := world(t, `
		a/s: 1.0.0 2.0.0
		b/s: 1.0.0
		c/s: 1.0.0 2.0.0
		a 2.0.0: kube 1.30.0
		b 1.0.0: uses X
		c 2.0.0: manifest policy/v1beta1/PodDisruptionBudget`)
	for request, want := range map[string][2]string{
		"a kube=1.30":           {"", ""},
		"a kube=1.29":           {"installs a.v2.0.0, which stays Pending; any upgrade of that", "set startingCSV a.v1.0.0 with Manual approval"},
		"a kube=1.29 stock":     {"installs a.v2.0.0, which stays Pending", ""},
		"a +a.v1.0.0 kube=1.29": {"installs a.v2.0.0, which stays Pending; the namespace is then stuck", "set Manual approval and do not approve"},
		"c +c.v1.0.0 kube=1.30": {"installs c.v2.0.0, which fails to install (the InstallPlan fails)", "set Manual approval"},
		"b api=X":               {"finds no solution: it wants an operator for the API example.com/v1/X", "no setting"},
		"v1 a kube=1.29":        {"installs a.v2.0.0, which risks failing", "pin the version of a to 1.0.0"},

		"a +a.v1.0.0 c kube=1.29": {"installs a.v2.0.0, which stays Pending, and c.v2.0.0", "nothing gives this answer"},
	} {
		stock := resolve(r, ask(t, r, request)).Stock
		for i, got := range []string{stock.Outcome, stock.Avoid} {
			if !strings.HasPrefix(got, want[i]) || want[i] == "" && got != "" {
				t.Errorf("%s:\n got %s\nwant %s", request, got, want[i])
			}
		}
	}
}

// largeSpec has packages p0, p1 and so on, of which each needs the next but every fifth.
func largeSpec(packages, versions int) string {
	var spec strings.Builder
	for p := range packages {
		all := ""
		for v := range versions {
			all += fmt.Sprintf(" 1.%d.0", v)
		}
		fmt.Fprintf(&spec, "p%d/s:%s\np%[1]d%[2]s: owns K%[1]d\np%[1]d 1.%[3]d.0: kube 1.33.0\n", p, all, versions-1)
		if p%5 != 4 {
			fmt.Fprintf(&spec, "p%d%s: uses K%d\n", p, all, p+1)
		}
	}
	return spec.String()
}

func BenchmarkResolve(b *testing.B) {
	r := world(b, largeSpec(500, 40)+"clash/s: 1.0.0\nclash 1.0.0: needs p4 <1.5.0\nstuck/s: 1.0.0\nstuck 1.0.0: needs p0 1.39.0")
	thirty := ""
	for p := range 30 {
		thirty += fmt.Sprintf("p%d ", p*5)
	}
	for _, c := range []struct{ name, request string }{
		{"1", "p0"}, {"30", thirty}, {"30-backtracking", thirty + "p4 clash"}, {"30-unsatisfiable", thirty + "stuck"},
	} {
		req := ask(b, r, c.request+" kube=1.30")
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if resolve(r, req).Satisfiable == strings.Contains(c.name, "unsatisfiable") {
					b.Fatal("wrong answer")
				}
			}
		})
	}
}
