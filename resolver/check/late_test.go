package check

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

func TestRunThatIsStoppedKeepsThePackagesThatAreDone(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	firstIsDone := make(chan struct{})
	rule := &Rule{ID: "any", Severity: finding.Error, run: func(p *pass) {
		p.report(observation{message: func(summary) string { return "In " + p.name + "." }})
		if p.name == "a" {
			close(firstIsDone)
			return
		}
		<-firstIsDone
		stop()
		interrupt.Check(ctx)
	}}
	report, err := Run(ctx, Input{
		Targets:      []Target{{Catalogs: worldtest.Catalogs(t, "a/s: 1.0.0\nb/s: 1.0.0\nc/s: 1.0.0")}},
		Rules:        []*Rule{rule},
		Suppressions: []Suppression{{Rule: "any", Package: "c"}},
	})
	if !errors.Is(err, context.Canceled) || report.Judged != 1 || !slices.Equal(report.Left, []string{"b", "c"}) {
		t.Fatalf("%v: %d judged, and %q left", err, report.Judged, report.Left)
	}
	if len(report.Findings) != 1 || report.Findings[0].Package != "a" || len(report.Unused) > 0 {
		t.Errorf("the findings are %v, and the unused suppressions %v", report.Findings, report.Unused)
	}
}
