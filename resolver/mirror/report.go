package mirror

import (
	"context"

	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/plan"
)

// Report plans each cluster on the whole catalogs and checks the set. It reports under the rules,
// severities and suppressions of an input. Files is left with the text that the fixes edit.
func Report(ctx context.Context, q Question, in check.Input, files *patch.Files) (*check.Report, error) {
	plans, err := plan.MakeAll(ctx, group.Map(q.Clusters, func(s Subject) plan.Input { return s.Input }))
	if err != nil {
		return nil, err
	}
	for i, p := range plans {
		q.Clusters[i].Plan = p
	}
	found, err := Check(ctx, q)
	if err != nil {
		return nil, err
	}
	report := check.ReportOf(in, WithFixes(files, q.Set, found))
	report.Unchecked = q.Unchecked()
	return report, nil
}
