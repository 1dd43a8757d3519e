package report

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/wording"
)

type resolveJSON struct {
	Namespace     string        `json:"namespace,omitempty"`
	Satisfiable   bool          `json:"satisfiable"`
	Bundles       []bundleJSON  `json:"bundles"`
	Varies        bool          `json:"varies"`
	NeedsApproval bool          `json:"needsApproval"`
	Stuck         bool          `json:"stuck"`
	Stock         stockJSON     `json:"stock"`
	Warnings      []string      `json:"warnings"`
	Unchecked     []string      `json:"unchecked"`
	Explanation   []string      `json:"explanation"`
	Remedies      []string      `json:"remedies"`
	Hints         []string      `json:"hints"`
	Problems      []problemJSON `json:"problems"`
	// Namespaces has each namespace's own answer, where there are several.
	Namespaces []resolveJSON `json:"namespaces,omitempty"`
}

type bundleJSON struct {
	Name      string       `json:"name"`
	Package   string       `json:"package"`
	Version   string       `json:"version"`
	Catalog   string       `json:"catalog"`
	Channel   string       `json:"channel"`
	Action    solve.Action `json:"action"`
	From      string       `json:"from,omitempty"`
	Namespace string       `json:"namespace,omitempty"`
}

type stockJSON struct {
	Differs     bool     `json:"differs"`
	Satisfiable bool     `json:"satisfiable"`
	Bundles     []string `json:"bundles"`
	Outcome     string   `json:"outcome"`
	Avoid       string   `json:"avoid"`
}

// ResolveJSON writes the results of one or more namespaces as one answer.
func ResolveJSON(out *bytes.Buffer, results []resolver.Result) {
	if len(results) == 1 {
		writeJSON(out, oneNamespace(results[0]))
		return
	}
	all := resolveJSON{Satisfiable: true, Stock: stockJSON{Satisfiable: true}}
	var outcomes, ways []string
	for _, result := range results {
		one := oneNamespace(result)
		add := func(to *[]string, lines ...string) {
			*to = append(*to, inNamespace(result.Request.Namespace, lines)...)
		}
		all.Namespaces = append(all.Namespaces, one)
		all.Satisfiable = all.Satisfiable && one.Satisfiable
		all.Varies = all.Varies || one.Varies
		all.NeedsApproval = all.NeedsApproval || one.NeedsApproval
		all.Stuck = all.Stuck || one.Stuck
		all.Bundles = append(all.Bundles, one.Bundles...)
		all.Problems = append(all.Problems, one.Problems...)
		all.Stock.Differs = all.Stock.Differs || one.Stock.Differs
		all.Stock.Satisfiable = all.Stock.Satisfiable && one.Stock.Satisfiable
		all.Stock.Bundles = append(all.Stock.Bundles, one.Stock.Bundles...)
		add(&outcomes, one.Stock.Outcome)
		add(&ways, one.Stock.Avoid)
		add(&all.Warnings, one.Warnings...)
		add(&all.Unchecked, one.Unchecked...)
		add(&all.Explanation, one.Explanation...)
		add(&all.Remedies, one.Remedies...)
		add(&all.Hints, one.Hints...)
	}
	all.Stock.Outcome, all.Stock.Avoid = strings.Join(outcomes, ". "), strings.Join(ways, ". ")
	slices.SortStableFunc(all.Bundles, func(a, b bundleJSON) int { return strings.Compare(a.Name, b.Name) })
	slices.Sort(all.Stock.Bundles)
	if !all.Satisfiable {
		all.Bundles = nil
	}
	if !all.Stock.Satisfiable {
		all.Stock.Bundles = nil
	}
	writeJSON(out, all)
}

// inNamespace marks lines with their namespace, and drops empty ones.
func inNamespace(namespace string, lines []string) []string {
	var marked []string
	for _, line := range lines {
		if line != "" {
			marked = append(marked, namespaceName(namespace)+": "+line)
		}
	}
	return marked
}

func namespaceName(namespace string) string { return cmp.Or(namespace, "(unnamed)") }

func oneNamespace(r resolver.Result) resolveJSON {
	out := resolveJSON{
		Namespace: r.Request.Namespace, Satisfiable: r.Satisfiable, Varies: r.Varies, NeedsApproval: r.NeedsApproval, Stuck: r.Stuck,
		Stock:    stockJSON{Differs: r.Stock.Differs, Satisfiable: r.Stock.Satisfiable, Outcome: r.Stock.Outcome, Avoid: r.Stock.Avoid},
		Warnings: r.Warnings, Unchecked: r.Unchecked,
	}
	for _, p := range r.Picks {
		b := bundleJSON{Name: p.Bundle.Name, Package: p.Bundle.Package, Version: p.Bundle.Version.String(),
			Catalog: p.Catalog, Channel: p.Channel, Action: p.Action, Namespace: r.Request.Namespace}
		if p.From != nil {
			b.From = p.From.Name
		}
		out.Bundles = append(out.Bundles, b)
	}
	for _, p := range r.Stock.Picks {
		out.Stock.Bundles = append(out.Stock.Bundles, p.Bundle.Name)
	}
	out.Problems = problemsJSON(r.Problems)
	if cause := r.Cause; cause != nil {
		out.Explanation, out.Hints = cause.Lines, cause.Hints
		out.Remedies = group.Map(cause.Remedies, remedyLine)
	}
	return out
}

func remedyLine(r wording.Remedy) string {
	return strings.TrimSuffix(r.TextWithLosses()+": "+strings.Join(r.Procedure.Links(), " && "), ": ")
}
