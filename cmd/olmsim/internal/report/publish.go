package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/publish"
)

// Publication is what publishing a bundle has done or, unless Written is set, what it would do.
type Publication struct {
	*publish.Answer
	Bundle           string
	Written, Verbose bool
}

// Text writes the outcome, and then the check of the change.
func (r Publication) Text(p *Page) {
	const mostFiles = 12
	files := phrase.Count(len(r.Changes), "file")
	switch {
	case r.Report == nil:
		p.text(bold, r.Bundle+" is published already, so nothing changes.")
		return
	case r.Refused:
		p.text(bold, r.Bundle+" is not published, since the change would fail check. Nothing is written.")
	case r.Written:
		p.text(bold, fmt.Sprintf("Published %s in %s:", r.Bundle, files))
	default:
		p.text(bold, fmt.Sprintf("The patch publishes %s in %s:", r.Bundle, files))
	}
	p.sentences(phrase.Few(r.files(), mostFiles))
	p.sentences(group.Map(r.Placed, func(how string) string { return how + "." }))
	if slices.ContainsFunc(r.Report.Findings, func(f finding.Finding) bool { return f.Rule == "channel-heads" }) {
		p.sentences([]string{"--add-replaces and --add-skips give it other edges, and --openshift or a PATH other catalogs."})
	}
	p.gap()
	view := Check{Report: r.Report, Threshold: r.Threshold, Verbose: r.Verbose, ListsChanges: true}
	view.Text(p)
}

func (r Publication) files() []string {
	return group.Map(r.Changes, func(c patch.Change) string { return c.File })
}

// JSON writes the outcome, with the patch.
func (r Publication) JSON(out *bytes.Buffer, diff string) {
	checked := cmp.Or(r.Report, &check.Report{})
	writeJSON(out, struct {
		Bundle   string        `json:"bundle"`
		Refused  bool          `json:"refused"`
		Files    []string      `json:"files"`
		Patch    string        `json:"patch"`
		Changes  []string      `json:"changes"`
		Findings []findingJSON `json:"findings"`
	}{r.Bundle, r.Refused, r.files(), diff, checked.Changes, findingsJSON(checked.Findings)})
}
