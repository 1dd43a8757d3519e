package scenarios

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/edit/splice"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// Update rewrites the expectations that failed so that they say what was found, and returns the
// files that it has changed. All else in a file stays as it is, and no file is written unless all can be.
//
// It leaves alone head and never, which state an intent, and whatever differs between the clusters
// or the starting versions of one scenario.
func Update(results []Result) (changed []string, err error) {
	var files patch.Files
	var rewrites []patch.Edit
	for _, ofFile := range group.By(results, func(r Result) string { return r.Position.File }) {
		var edits []splice.Edit
		for _, ofScenario := range group.By(ofFile, func(r Result) *Scenario { return r.Scenario }) {
			edits = append(edits, editsFor(ofScenario)...)
		}
		if len(edits) == 0 {
			continue
		}
		file := ofFile[0].Position.File
		before, err := files.Read(file)
		if err != nil {
			return nil, err
		}
		text, err := splice.Apply([]byte(before), edits)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot be updated: %w", file, err)
		}
		if _, err := format.Parse(file, bytes.TrimPrefix(text, []byte("\uFEFF"))); err != nil {
			return nil, fmt.Errorf("%s: cannot be updated, since it would then read: %w", file, err)
		}
		rewrites = append(rewrites, patch.Edit{File: file, End: len(before), Text: string(text)})
	}
	changes, err := files.Apply(rewrites)
	if err == nil {
		err = patch.Write(changes)
	}
	if err != nil {
		return nil, err
	}
	return group.Map(changes, func(c patch.Change) string { return c.File }), nil
}

// editsFor takes the results of one scenario.
func editsFor(results []Result) []splice.Edit {
	var edits []splice.Edit
	spec := results[0].spec
	for i, step := range spec.Steps {
		if step.Expect == nil || slices.ContainsFunc(results, func(r Result) bool { return i >= len(r.seen) }) {
			continue
		}
		wanted := values(*step.Expect, *step.Expect)
		for _, key := range slices.Sorted(maps.Keys(step.Expect.Lines)) {
			found := group.Distinct(group.Map(results, func(r Result) string { return values(*step.Expect, r.seen[i])[key] }))
			if len(found) == 1 && found[0] != "" && found[0] != wanted[key] {
				edits = append(edits, splice.Edit{Document: spec.Index, Path: []string{"steps", fmt.Sprint(i), "expect", key}, JSON: found[0]})
			}
		}
	}
	return edits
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
