package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/wording"
)

type diagnoseJSON struct {
	Namespaces int           `json:"namespaces"`
	CSVs       int           `json:"csvs"`
	Extensions int           `json:"extensions,omitzero"`
	Problems   []problemJSON `json:"problems"`
	Unchecked  []string      `json:"unchecked"`
}

// DiagnoseJSON writes a diagnosis.
func DiagnoseJSON(out *bytes.Buffer, r resolver.Diagnosis) { writeJSON(out, jsonOfDiagnosis(r)) }

func jsonOfDiagnosis(r resolver.Diagnosis) diagnoseJSON {
	return diagnoseJSON{Namespaces: r.Namespaces, CSVs: r.CSVs, Extensions: r.Extensions, Problems: problemsJSON(r.Problems), Unchecked: undiagnosed(r)}
}

func undiagnosed(r resolver.Diagnosis) []string {
	var items []string
	if len(r.NotRead) > 0 {
		items = append(items, phrase.And(group.Map(r.NotRead, func(kind string) string { return kind + "s" }))+" (none was read)")
	}
	switch unknown := len(r.WithoutCatalogs) + len(r.ExtensionsWithoutCatalogs); {
	case unknown == 0:
	case unknown == r.Namespaces+r.Extensions:
		items = append(items, "what comes next (give --with)")
	case len(r.WithoutCatalogs) > 0:
		items = append(items, "what comes next in "+phrase.And(phrase.Few(r.WithoutCatalogs, 3))+" (give --with)")
		fallthrough
	default:
		if names := r.ExtensionsWithoutCatalogs; len(names) > 0 {
			items = append(items, "what comes next for "+phrase.And(phrase.Few(names, 3))+" (give --with)")
		}
	}
	if len(r.Untested) > 0 {
		items = append(items, "whether the resources of "+phrase.And(r.Untested)+" fit their next schema (none was read)")
	}
	return items
}

// DiagnoseText writes the errors and warnings of each namespace. A healthy cluster gets one line.
func DiagnoseText(p *Page, r resolver.Diagnosis) {
	notes := group.Filter(r.Problems, wording.Problem.IsNote)
	faults := slices.DeleteFunc(slices.Clone(r.Problems), wording.Problem.IsNote)
	scope := fmt.Sprintf("%s in %s", phrase.Count(r.CSVs, "CSV"), phrase.Count(r.Namespaces, "namespace"))
	if extensions := phrase.Count(r.Extensions, "extension"); r.Namespaces == 0 && len(r.NotRead) == 0 {
		scope = extensions
	} else if r.Extensions > 0 {
		scope += ", and " + extensions
	}
	if len(faults) == 0 {
		line := "No problems found: " + scope + "." + phrase.If(len(notes) > 0, " "+countNotes(notes, r.Namespaces))
		if items := undiagnosed(r); len(items) > 0 {
			line += " Not checked: " + strings.Join(items, "; ") + "."
		}
		p.out.WriteString(Plain(line) + "\n")
		return
	}

	p.text(bold, countProblems(faults)+" among "+scope+".")

	// One unreachable catalog blocks every namespace that sees it, and is told of once.
	told := map[string]string{}
	for _, ofNamespace := range group.By(faults, func(f wording.Problem) string { return f.Namespace }) {
		if ofNamespace[0].Namespace != "" || !ofNamespace[0].OfV1 {
			p.namespaceHeading(ofNamespace[0].Namespace, r.Namespaces)
		}
		for _, problem := range ofNamespace {
			if first, known := told[problem.Object]; known && problem.IsOfCatalog() {
				problem.Lines, problem.Evidence, problem.Remedies = []string{problem.Lines[0], "See the namespace " + first + "."}, nil, nil
			} else {
				told[problem.Object] = problem.Namespace
			}
			p.problem(problem)
		}
	}
	p.gap()
	if len(notes) > 0 {
		p.text(faint, countNotes(notes, r.Namespaces))
	}
	p.unchecked(undiagnosed(r))
	p.trimGap()
}

func countNotes(notes []wording.Problem, namespaces int) string {
	if len(notes) == 1 {
		return phrase.If(namespaces > 1, "In "+notes[0].Namespace+": ") + notes[0].Lines[0]
	}
	return fmt.Sprintf("%d InstallPlans, Subscriptions or extensions wait, or CSVs have no Subscription (see -o json).", len(notes))
}
