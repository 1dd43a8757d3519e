package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// compare holds an outcome to its step's expectations.
func (t *trial) compare(number int, step format.Step, o *outcome) {
	want := cmp.Or(step.Expect, &format.Expect{})
	fail := func(key, message string, details ...string) {
		at := catalog.Position{File: t.Position.File, Line: cmp.Or(want.Lines[key], step.Line)}
		t.Failures = append(t.Failures, Failure{at, number, message, details})
	}
	saysReason := strings.Contains(strings.Join(o.explanation, " "), phrase.OneLine(want.Reason))
	switch satisfiable := expectsSolution(step); {
	case satisfiable && !*o.Satisfiable:
		fail("satisfiable", "there is no solution", o.explanation...)
	case !satisfiable && *o.Satisfiable:
		fail("satisfiable", "there is a solution", "installed: "+list(o.Bundles))
	case !saysReason:
		fail("reason", fmt.Sprintf("the explanation does not say %q", want.Reason), o.explanation...)
	}
	for _, set := range []struct {
		key       string
		want, got []string
		remarks   []string
	}{{"bundles", want.Bundles, o.Bundles, nil}, {"unfit", want.Unfit, o.Unfit, nil}, {"findings", want.Findings, o.Findings, o.remarks}} {
		if missing, extra := without(set.want, set.got), without(set.got, set.want); set.want != nil && len(missing)+len(extra) > 0 {
			fail(set.key, set.key+" differ", slices.Concat(marked("- expected: ", missing), marked("+ found:    ", extra), set.remarks)...)
		}
	}
	for _, pkg := range slices.Sorted(maps.Keys(want.Path)) {
		if !slices.Equal(want.Path[pkg], o.Path[pkg]) {
			fail("path", "the path of "+pkg+" differs", "- expected: "+route(want.Path[pkg]), "+ found:    "+route(o.Path[pkg]))
		} else if !t.knows(pkg, func(p *catalog.Package, name string) bool { return p.Name == name }) {
			fail("path", "no catalog has the package "+pkg)
		}
	}
	if want.Steps != nil && !slices.Equal(want.Steps, o.Steps) {
		fail("steps", "the plan differs", "- expected: "+list(want.Steps), "+ found:    "+list(o.Steps))
	}
	for _, name := range slices.Sorted(maps.Keys(want.From)) {
		if got := o.From[name]; got != want.From[name] {
			fail("from", fmt.Sprintf("%s comes from %s, not %s", name, cmp.Or(got, "no catalog in this step"), want.From[name]))
		}
	}
	for _, pkg := range without(want.Head, o.Head) {
		reasons := o.remarks
		if l, lags := o.lags[pkg]; lags {
			reasons = t.explainLag(l, step.Stock)
		} else if len(reasons) == 0 {
			reasons = []string{"nothing is subscribed to it"}
		}
		fail("head", pkg+" is not at the head of its channel", append([]string{"installed: " + list(o.Bundles)}, reasons...)...)
	}
	for _, name := range want.Never {
		if slices.Contains(o.Never, name) {
			fail("never", name+" is installed")
		} else if !t.knows(name, func(p *catalog.Package, name string) bool { return p.Bundle(name) != nil }) {
			fail("never", "no catalog has "+name+", so this could never fail")
		}
	}
	// An update keeps a reason that holds.
	if o.Reason = want.Reason; o.Reason == "" || !saysReason {
		o.Reason = phrase.OneLine(o.cause)
	}
	t.seen = append(t.seen, o.Expect)
}

func expectsSolution(step format.Step) bool {
	want := step.Expect
	return want == nil || want.Reason == "" && (want.Satisfiable == nil || *want.Satisfiable)
}

// knows reports whether a name, with its namespace where one is due, can mean anything in the catalogs.
func (t *trial) knows(name string, has func(*catalog.Package, string) bool) bool {
	if len(t.state.Namespaces) > 1 {
		namespace, rest, _ := strings.Cut(name, "/")
		if name = rest; !slices.Contains(t.profile.Namespaces(), namespace) {
			return false
		}
	}
	return slices.ContainsFunc(slices.Concat(t.catalogs, t.later), func(c *catalog.Catalog) bool {
		return slices.ContainsFunc(c.Packages, func(p *catalog.Package) bool { return has(p, name) })
	})
}

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}

func marked(mark string, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	return []string{mark + list(items)}
}

func list(items []string) string  { return cmp.Or(strings.Join(items, ", "), "nothing") }
func route(items []string) string { return cmp.Or(strings.Join(items, " → "), "no step") }
