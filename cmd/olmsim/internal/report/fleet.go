package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/plan"
	"github.com/olmsim/olmsim/resolver/wording"
)

// ClusterPlan is the plan for one of several clusters.
type ClusterPlan struct {
	Name string
	*plan.Plan
}

// ClusterDiagnosis is the diagnosis of one of several clusters.
type ClusterDiagnosis struct {
	Name string
	resolver.Diagnosis
}

// A hindrance is one thing that is in the way on one cluster.
type hindrance struct {
	// subject is an operator, or else an object.
	subject, text, cluster string
}

func hindranceOf(cluster string, p wording.Problem) hindrance {
	text := p.Severity.String() + ": " + phrase.If(p.Forecast, "(to come) ") + p.Lines[0] + " [" + string(p.Code) + "]"
	return hindrance{cmp.Or(phrase.And(p.Packages), strings.TrimSuffix(p.Object, "/")), text, cluster}
}

// A hindranceGroup is all that is in the way because of one subject.
type hindranceGroup struct {
	heading string
	// lines has each text once, with the clusters that it is true of.
	lines []string
}

// groupHindrances puts the subjects that concern most clusters first.
func groupHindrances(hindrances []hindrance) []hindranceGroup {
	clustersOf := func(some []hindrance) []string {
		return group.Distinct(group.Map(some, func(t hindrance) string { return t.cluster }))
	}
	bySubject := group.By(hindrances, func(t hindrance) string { return t.subject })
	slices.SortStableFunc(bySubject, func(a, b []hindrance) int { return len(clustersOf(b)) - len(clustersOf(a)) })
	return group.Map(bySubject, func(some []hindrance) hindranceGroup {
		g := hindranceGroup{heading: some[0].subject + ", on " + phrase.Count(len(clustersOf(some)), "cluster")}
		for _, alike := range group.By(some, func(t hindrance) string { return t.text }) {
			g.lines = append(g.lines, phrase.And(phrase.Few(clustersOf(alike), 6))+": "+alike[0].text)
		}
		return g
	})
}

func (p *Page) hindrances(hindrances []hindrance) {
	for _, g := range groupHindrances(hindrances) {
		p.gap()
		p.text(yellow, g.heading)
		p.sentences(g.lines)
	}
}

func planHindrances(fleet []ClusterPlan) []hindrance {
	var all []hindrance
	for _, each := range fleet {
		before := len(all)
		for _, b := range each.Blockers {
			text := fmt.Sprintf("no way to %s. %s %s.", each.Clusters[b.Stage+1].Minor(), b.Bundle.Name, b.Reason.Message)
			all = append(all, hindrance{b.Package, text, each.Name})
		}
		for _, problem := range leftProblems(each.Plan) {
			all = append(all, hindranceOf(each.Name, problem))
		}
		if !each.Feasible && len(all) == before {
			all = append(all, hindrance{"Other causes", each.Explanation[0].Headline, each.Name})
		}
	}
	return all
}

// leftProblems returns the errors and warnings that outlast a plan.
func leftProblems(p *plan.Plan) []wording.Problem {
	left := group.Filter(p.Problems, func(each plan.Problem) bool { return !each.Removed && !each.IsNote() })
	return group.Map(left, func(each plan.Problem) wording.Problem { return each.Problem })
}

// countProblems is empty where there are only notes.
func countProblems(problems []wording.Problem) string {
	errors := len(group.Filter(problems, wording.Problem.IsError))
	warnings := len(problems) - errors - len(group.Filter(problems, wording.Problem.IsNote))
	counts := []string{phrase.If(errors > 0, phrase.Count(errors, "error")), phrase.If(warnings > 0, phrase.Count(warnings, "warning"))}
	return phrase.And(group.Filter(counts, func(count string) bool { return count != "" }))
}

func fleetHeadline(fleet []ClusterPlan) (text string, good bool) {
	feasible := len(group.Filter(fleet, func(each ClusterPlan) bool { return each.Feasible }))
	text = fmt.Sprintf("%d of %s %s a plan", feasible, phrase.Count(len(fleet), "cluster"), phrase.Agree(feasible, "has", "have"))
	if i := slices.IndexFunc(fleet, func(each ClusterPlan) bool { return len(each.Clusters) > 1 }); i >= 0 {
		text += " to " + fleet[i].Clusters[len(fleet[i].Clusters)-1].String()
	}
	text += setting(nil, fleet[0].Stock, fleet[0].OLM) + "."
	withErrors := len(group.Filter(fleet, func(each ClusterPlan) bool { return each.Feasible && each.LeavesError() }))
	if withErrors > 0 {
		text += fmt.Sprintf(" On %d of those an error is left.", withErrors)
	}
	return text, feasible == len(fleet) && withErrors == 0
}

func fleetTable(fleet []ClusterPlan) [][]string {
	rows := [][]string{{"CLUSTER", "FROM", "REACHES", "STEPS", "RESULT"}}
	for _, each := range fleet {
		var results []string
		if blockers := group.Distinct(group.Map(each.Blockers, func(b plan.Blocker) string { return b.Package })); len(blockers) > 0 {
			results = append(results, "blocked by "+phrase.And(phrase.Few(blockers, 3)))
		} else if !each.Feasible {
			results = append(results, "no plan")
		}
		if left := countProblems(leftProblems(each.Plan)); left != "" {
			results = append(results, "leaves "+left)
		}
		if !each.Proved {
			results = append(results, "the search reached its limit")
		}
		from, furthest := cmp.Or(each.Clusters[0].Minor(), "-"), cmp.Or(each.Clusters[each.Furthest].Minor(), "-")
		rows = append(rows, []string{each.Name, from, furthest, strconv.Itoa(len(each.Steps)), cmp.Or(strings.Join(results, "; "), "ok")})
	}
	return rows
}

const oneProfile = "One --profile gives a cluster's steps, warnings and remedies, and what was not checked. -o json has them for all."

// FleetText writes a row for each cluster, and then what is in the way, by operator.
func FleetText(page *Page, fleet []ClusterPlan) {
	headline, good := fleetHeadline(fleet)
	page.headline(headline, good)
	page.gap()
	page.table(fleetTable(fleet), faintHeader)
	page.hindrances(planHindrances(fleet))
	page.gap()
	page.text(faint, oneProfile)
}

func (p *Page) headline(text string, good bool) {
	if good {
		p.text(bold, text)
	} else {
		p.text(red, text)
	}
}

// FleetMarkdown is FleetText as Markdown.
func FleetMarkdown(out *bytes.Buffer, fleet []ClusterPlan) {
	headline, _ := fleetHeadline(fleet)
	fmt.Fprintf(out, "# Upgrade plans\n\n**%s**\n\n", markdown(headline))
	markdownTable(out, fleetTable(fleet))
	for _, g := range groupHindrances(planHindrances(fleet)) {
		fmt.Fprintf(out, "\n## %s\n\n", markdown(g.heading))
		for _, line := range g.lines {
			fmt.Fprintf(out, "- %s\n", markdown(line))
		}
	}
	fmt.Fprintf(out, "\n%s\n", markdown(oneProfile))
}

// FleetJSON writes each cluster as a single plan is written.
func FleetJSON(out *bytes.Buffer, fleet []ClusterPlan) {
	type clusterJSON struct {
		Name string `json:"name"`
		planJSON
	}
	writeJSON(out, struct {
		Feasible bool          `json:"feasible"`
		Clusters []clusterJSON `json:"clusters"`
	}{
		!slices.ContainsFunc(fleet, func(each ClusterPlan) bool { return !each.Feasible }),
		group.Map(fleet, func(each ClusterPlan) clusterJSON { return clusterJSON{each.Name, jsonOfPlan(each.Plan)} }),
	})
}

// DiagnosesText writes a row for each cluster, and then the problems by operator.
func DiagnosesText(page *Page, fleet []ClusterDiagnosis) {
	rows := [][]string{{"CLUSTER", "NAMESPACES", "CSVS", "PROBLEMS"}}
	var hindrances []hindrance
	var unchecked []string
	troubled := 0
	for _, each := range fleet {
		counts := countProblems(each.Problems)
		if counts != "" {
			troubled++
		}
		rows = append(rows, []string{each.Name, strconv.Itoa(each.Namespaces), strconv.Itoa(each.CSVs), cmp.Or(counts, "none")})
		for _, p := range slices.DeleteFunc(slices.Clone(each.Problems), wording.Problem.IsNote) {
			hindrances = append(hindrances, hindranceOf(each.Name, p))
		}
		if len(undiagnosed(each.Diagnosis)) > 0 {
			unchecked = append(unchecked, each.Name)
		}
	}
	headline := fmt.Sprintf("%d of %s %s problems.", troubled, phrase.Count(len(fleet), "cluster"), phrase.Agree(troubled, "has", "have"))
	page.headline(headline, !slices.ContainsFunc(fleet, ClusterDiagnosis.HasErrors))
	page.gap()
	page.table(rows, faintHeader)
	page.hindrances(hindrances)
	page.gap()
	partly := phrase.If(len(unchecked) > 0, "Not everything was checked on "+phrase.And(phrase.Few(unchecked, 4))+". ")
	page.text(faint, partly+"One --profile gives a cluster's evidence and remedies, and what was not checked. -o json has them for all.")
}

// DiagnosesJSON writes each cluster as a single diagnosis is written.
func DiagnosesJSON(out *bytes.Buffer, fleet []ClusterDiagnosis) {
	type clusterJSON struct {
		Name string `json:"name"`
		diagnoseJSON
	}
	writeJSON(out, struct {
		Clusters []clusterJSON `json:"clusters"`
	}{group.Map(fleet, func(each ClusterDiagnosis) clusterJSON {
		return clusterJSON{each.Name, jsonOfDiagnosis(each.Diagnosis)}
	})})
}
