package mirror

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

// WithFixes returns the findings with their edits as fixes of the set's file. Each can be made by itself.
func WithFixes(files *patch.Files, set *imageset.Set, findings []Fixable) []finding.Finding {
	return group.Map(findings, func(f Fixable) finding.Finding {
		if len(f.Edits) == 0 {
			return f.Finding
		}
		summaries := group.Map(f.Edits, func(e imageset.Edit) string { return e.Summary })
		advice := phrase.Capital(strings.Join(phrase.Few(summaries, 6), "; ")) + "."
		edits, err := place(files, set.Place.Position, f.Edits)
		if err != nil {
			f.Message, f.NoFix = f.Message+" "+advice, err.Error()
			return f.Finding
		}
		f.Fix = &finding.Fix{Summary: advice, Edits: deepestFirst(edits)}
		return f.Finding
	})
}

func place(files *patch.Files, at catalog.Position, edits []imageset.Edit) ([]patch.Edit, error) {
	text, err := files.Read(at.File)
	if err != nil {
		return nil, err
	}
	var placed []patch.Edit
	for _, e := range edits {
		made, err := e.In(at.File, text, at.Line)
		if err != nil {
			return nil, err
		}
		placed = append(placed, made...)
	}
	return placed, nil
}

// deepestFirst orders edits. A channel, its package and their entry can all end on one line, and what
// is inserted there means what it should only if the most indented comes first.
func deepestFirst(edits []patch.Edit) []patch.Edit {
	depth := func(e patch.Edit) int {
		line, isNew := strings.CutPrefix(strings.TrimPrefix(e.Text, "\r"), "\n")
		if !isNew {
			return math.MaxInt
		}
		return len(line) - len(strings.TrimLeft(line, " "))
	}
	return slices.SortedStableFunc(slices.Values(group.Distinct(edits)), func(a, b patch.Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(depth(b), depth(a)))
	})
}

// Together returns the findings with fixes that can all be made at once, in any order.
// For that, each has all the edits that start where one of its own does.
func Together(findings []finding.Finding) []finding.Finding {
	var all []patch.Edit
	for _, f := range findings {
		if f.Fix != nil {
			all = append(all, f.Fix.Edits...)
		}
	}
	all = deepestFirst(all)
	return group.Map(findings, func(f finding.Finding) finding.Finding {
		if own := f.Fix; own != nil {
			f.Fix = &finding.Fix{Summary: own.Summary, Edits: group.Filter(all, func(e patch.Edit) bool {
				return slices.ContainsFunc(own.Edits, func(other patch.Edit) bool { return other.Start == e.Start })
			})}
		}
		return f
	})
}
