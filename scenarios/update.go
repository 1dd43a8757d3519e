package scenarios

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/edit/splice"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// Update rewrites the expectations that failed so that they say what was found, and returns the
// files that it has changed. All else in a file stays as it is, and no file is written unless all can be.
//
// It leaves alone head and never, which state an intent, and whatever differs between the clusters
// or the starting versions of one scenario. From a step that has lost its solution on, there is nothing to write.
func Update(results []Result) (changed []string, err error) {
	var files patch.Files
	var edits []patch.Edit
	for _, ofScenario := range group.By(results, func(r Result) *Scenario { return r.Scenario }) {
		more, err := textEdits(&files, ofScenario[0].Position, rewritesFor(ofScenario))
		if err != nil {
			return nil, fmt.Errorf("%s: cannot be updated: %w", ofScenario[0].Position.File, err)
		}
		edits = append(edits, more...)
	}
	changes, err := files.Apply(edits)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if _, err := format.Parse(c.File, []byte(strings.TrimPrefix(c.After(), "\uFEFF"))); err != nil {
			return nil, fmt.Errorf("%s: cannot be updated, since it would then read: %w", c.File, err)
		}
	}
	if err := patch.Write(changes); err != nil {
		return nil, err
	}
	return group.Map(changes, func(c patch.Change) string { return c.File }), nil
}

// A rewrite gives one expectation of a scenario another value.
type rewrite struct {
	path []string
	json string
}

// textEdits makes rewrites in the scenario that starts at some place.
func textEdits(files *patch.Files, at catalog.Position, rewrites []rewrite) ([]patch.Edit, error) {
	if len(rewrites) == 0 {
		return nil, nil
	}
	text, err := files.Read(at.File)
	if err != nil {
		return nil, err
	}
	documents, err := splice.At(at.File, text, at.Line)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("line %d does not have one scenario to itself", at.Line)
	}
	for _, r := range rewrites {
		documents[0].Replace(r.path, r.json)
	}
	return documents[0].Edits()
}

// rewritesFor takes the results of one scenario.
func rewritesFor(results []Result) []rewrite {
	var rewrites []rewrite
	spec := results[0].spec
	for i, step := range spec.Steps {
		hasNoAnswer := func(r Result) bool { return i >= len(r.seen) || expectsSolution(step) && !*r.seen[i].Satisfiable }
		if slices.ContainsFunc(results, hasNoAnswer) {
			break
		}
		if step.Expect == nil {
			continue
		}
		wanted := values(*step.Expect, *step.Expect)
		for _, key := range slices.Sorted(maps.Keys(step.Expect.Lines)) {
			found := group.Distinct(group.Map(results, func(r Result) string { return values(*step.Expect, r.seen[i])[key] }))
			if len(found) == 1 && found[0] != "" && found[0] != wanted[key] {
				rewrites = append(rewrites, rewrite{[]string{"steps", fmt.Sprint(i), "expect", key}, found[0]})
			}
		}
	}
	return rewrites
}

// values returns, as JSON by key, the part of got that want asks about and that can be rewritten.
func values(want, got format.Expect) map[string]string {
	set := func(items []string) string { return format.JSON(slices.Compact(slices.Sorted(slices.Values(items)))) }
	all := map[string]string{"bundles": set(got.Bundles), "unfit": set(got.Unfit), "findings": set(got.Findings), "steps": format.JSON(got.Steps)}
	if want.Reason == "" {
		all["satisfiable"] = format.JSON(got.Satisfiable)
	} else if strings.TrimSpace(got.Reason) != "" {
		all["reason"] = format.JSON(got.Reason)
	}
	path, from := map[string][]string{}, map[string]string{}
	for pkg := range want.Path {
		path[pkg] = got.Path[pkg]
	}
	for name := range want.From {
		from[name] = got.From[name]
	}
	if slices.Contains(slices.Collect(maps.Values(from)), "") { // Other bundles are installed now.
		from = got.From
	}
	if all["path"] = format.JSON(path); len(from) > 0 {
		all["from"] = format.JSON(from)
	}
	return all
}
