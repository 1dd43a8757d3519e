// Package mend finds the smallest edit to a catalog's edges that removes a finding, and proves it.
package mend

import (
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/patch"
	"github.com/olmsim/olmsim/resolver/check"
)

// Plan is fixes that can be made together.
type Plan struct {
	Fixes []*check.Fix
	Edits []patch.Edit
	Jumps []check.Jump
	// Mended counts the findings that they remove.
	Mended int
}

// EditsOf returns the edits of a fix.
func EditsOf(fix *check.Fix) []patch.Edit {
	return group.Map(fix.Edits, func(e check.TextEdit) patch.Edit { return patch.Edit(e) })
}

// Take adds the fixes that findings come with. It leaves out one that overlaps what the plan has.
func (p *Plan) Take(findings []check.Finding) {
	overlaps := func(e patch.Edit) bool {
		return slices.ContainsFunc(p.Edits, func(taken patch.Edit) bool { return patch.Overlap(e, taken) })
	}
	for _, f := range findings {
		if f.Fix != nil && !slices.ContainsFunc(EditsOf(f.Fix), overlaps) {
			p.Fixes = append(p.Fixes, f.Fix)
			p.Edits = append(p.Edits, EditsOf(f.Fix)...)
			p.Jumps = append(p.Jumps, f.Fix.Jumps...)
			p.Mended++
		}
	}
}
