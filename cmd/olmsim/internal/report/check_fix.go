package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check/fix"
	"github.com/olmsim/olmsim/resolver/finding"
)

// jumpCaveat is said once in each report that adds an edge.
const jumpCaveat = "A new edge claims that the operator can make that jump, which only its authors know."

// changesOf returns none for a finding without a fix.
func (c Check) changesOf(f finding.Finding) []patch.Change {
	if f.Fix == nil {
		return nil
	}
	changes, _ := c.Files.Apply(f.Fix.Edits) // The edits were made from these files.
	return changes
}

// repeatsFix reports whether one of the earlier findings has the same fix.
func repeatsFix(f finding.Finding, earlier []finding.Finding) bool {
	return slices.ContainsFunc(earlier, func(other finding.Finding) bool {
		return other.Fix != nil && slices.Equal(other.Fix.Edits, f.Fix.Edits)
	})
}

// fixLines returns a fix for people: each place, and then the lines that go and those that come.
// Where that would be long, the last line points to --diff.
func (c Check) fixLines(f finding.Finding, most int, name func(file string) string) []string {
	const widest = 400 // A JSON catalog may be all on one line.
	var lines []string
	for _, change := range c.changesOf(f) {
		for _, h := range change.Hunks {
			marked := func(mark string) func(string) string {
				return func(line string) string {
					return mark + strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
				}
			}
			place := catalog.Position{File: name(change.File), Line: h.Line}.String()
			hunk := slices.Concat([]string{"@ " + place}, group.Map(h.Old, marked("- ")), group.Map(h.New, marked("+ ")))
			if len(lines)+len(hunk) > most || slices.ContainsFunc(hunk, func(line string) bool { return len(line) > widest }) {
				return append(lines, "--diff shows "+phrase.Agree(min(len(lines), 1), "the rest.", "it."))
			}
			lines = append(lines, hunk...)
		}
	}
	return lines
}

func (c Check) fixText(p *Page, f finding.Finding, earlier []finding.Finding) {
	const most = 12
	switch {
	case f.NoFix != "":
		p.row(plain, "    ", faint, "No fix: "+f.NoFix+".")
	case f.Fix != nil && repeatsFix(f, earlier):
		p.row(plain, "    ", faint, "A fix above mends this too.")
	case f.Fix != nil:
		p.row(bold, "    Fix: ", plain, f.Fix.Summary)
		for _, line := range c.fixLines(f, most, func(file string) string { return file }) {
			p.line(map[byte]style{'@': faint, '+': green, '-': red}[line[0]], "      "+line)
		}
	}
}

// fixAdvice says how to apply the fixes of some findings.
func (c Check) fixAdvice(p *Page, findings []finding.Finding) {
	fixable := group.Filter(findings, func(f finding.Finding) bool { return f.Fix != nil })
	if len(fixable) == 0 {
		return
	}
	addsEdges := slices.ContainsFunc(fixable, func(f finding.Finding) bool { return len(f.Fix.Jumps) > 0 })
	tried := group.Filter(c.Findings, func(f finding.Finding) bool { return f.Fix != nil || f.NoFix != "" })
	var advice []string
	if n := len(group.Filter(fixable, func(f finding.Finding) bool { return !f.Fix.OnRequest })); n > 0 {
		count := phrase.If(len(tried) >= fix.MostProposals, "at least ") + phrase.Count(n, "finding")
		advice = append(advice, fmt.Sprintf("--fix mends %s, and --diff prints the patch.", count))
	}
	advice = append(advice, onRequest(rulesOnRequest(fixable)), phrase.If(addsEdges, jumpCaveat))
	p.gap()
	p.text(plain, phrase.OneLine(strings.Join(advice, " ")))
}

func rulesOnRequest(findings []finding.Finding) []string {
	findings = group.Filter(findings, func(f finding.Finding) bool { return f.Fix != nil && f.Fix.OnRequest })
	return group.Distinct(group.Map(findings, func(f finding.Finding) string { return f.Rule }))
}

// onRequest is a sentence on how to have the warnings of some rules mended, or "" if there are none.
func onRequest(rules []string) string {
	return phrase.If(len(rules) > 0, fmt.Sprintf("Warnings are mended only on request, with --fix --rule %s.", strings.Join(rules, ",")))
}

// restoredCaveat is a sentence on the releases that a fix no longer skips, or "" if there are none.
func restoredCaveat(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("OLM then installs %s again. To keep a release withdrawn, put a comment by its skip.", phrase.And(phrase.Few(names, 4)))
}

// fixesMarkdown returns a block for each fix.
func (c Check) fixesMarkdown() []string {
	const most = 60
	var blocks []string
	addsEdges := false
	listed := c.listed()
	for i, f := range listed {
		if f.Fix == nil || repeatsFix(f, listed[:i]) {
			continue
		}
		// No line can end the block, since none starts with a backtick.
		lines := strings.Join(group.Map(c.fixLines(f, most, c.RepositoryPath), Plain), "\n")
		blocks = append(blocks, fmt.Sprintf("`%s`: %s\n\n```diff\n%s\n```\n", f.Rule, markdown(f.Fix.Summary+newJumps(f.Fix)), lines))
		addsEdges = addsEdges || len(f.Fix.Jumps) > 0
	}
	if len(blocks) == 0 {
		return nil
	}
	advice := "`olmsim check --fix` makes these edits. " + onRequest(rulesOnRequest(listed)) + phrase.If(addsEdges, " "+jumpCaveat)
	return slices.Insert(blocks, 0, phrase.OneLine(advice)+"\n")
}

type (
	sarifFix struct {
		Description sarifText             `json:"description"`
		Changes     []sarifArtifactChange `json:"artifactChanges"`
	}
	sarifArtifactChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

func (c Check) sarifFixes(f finding.Finding) []sarifFix {
	if f.Fix == nil {
		return nil
	}
	changes := group.Map(c.changesOf(f), func(change patch.Change) sarifArtifactChange {
		artifact := c.sarifLocationOf(catalog.Position{File: change.File}).Physical.Artifact
		return sarifArtifactChange{artifact, group.Map(change.Hunks, sarifReplacementOf)}
	})
	return []sarifFix{{sarifMessage(f.Fix.Summary + newJumps(f.Fix) + phrase.If(len(f.Fix.Jumps) > 0, " "+jumpCaveat)), changes}}
}

func sarifReplacementOf(h patch.Hunk) sarifReplacement {
	deleted := sarifRegion{h.Line, 1, h.Line + len(h.Old), 1}
	if n := len(h.Old); n > 0 && !strings.HasSuffix(h.Old[n-1], "\n") { // The file ends there.
		deleted.EndLine, deleted.EndColumn = deleted.EndLine-1, len(utf16.Encode([]rune(h.Old[n-1])))+1
	}
	return sarifReplacement{deleted, sarifText{strings.Join(h.New, "")}}
}

type (
	fixJSON struct {
		Summary string     `json:"summary"`
		Edits   []editJSON `json:"edits"`
		Jumps   []jumpJSON `json:"jumps"`
	}
	editJSON struct {
		File  string `json:"file"`
		Start int    `json:"start"`
		End   int    `json:"end"`
		Text  string `json:"text"`
	}
	jumpJSON struct {
		Channel string `json:"channel"`
		From    string `json:"from"`
		To      string `json:"to"`
	}
)

func fixJSONOf(fix *finding.Fix) *fixJSON {
	if fix == nil {
		return nil
	}
	return &fixJSON{
		Summary: fix.Summary,
		Edits:   group.Map(fix.Edits, func(e patch.Edit) editJSON { return editJSON{e.File, e.Start, e.End, e.Text} }),
		Jumps:   group.Map(fix.Jumps, func(j finding.Jump) jumpJSON { return jumpJSON{j.Channel, j.From.Name, j.To.Name} }),
	}
}

// Mending says what --fix has done or, unless written is set, what it would do.
func Mending(p *Page, plan fix.Plan, changes []patch.Change, written bool) {
	if len(changes) == 0 {
		p.text(bold, strings.TrimSpace("There is nothing that --fix can mend. "+onRequest(plan.Unasked)))
		return
	}
	verb := "The patch mends"
	if written {
		verb = "Mended"
	}
	p.text(bold, fmt.Sprintf("%s %s in %s:", verb, phrase.Count(plan.Mended, "finding"), phrase.Count(len(changes), "file")))
	p.sentences(group.Distinct(plan.Summaries))
	if len(plan.Restored) > 0 {
		p.gap()
		p.text(bold, restoredCaveat(plan.Restored))
	}
	if len(plan.Jumps) > 0 {
		p.gap()
		p.text(bold, jumpCaveat+" These are new:")
		p.sentences(jumpLines(plan.Jumps))
	}
}

// newJumps returns the sentences that follow a fix's summary, or "" if it sends nobody anywhere new.
func newJumps(fix *finding.Fix) string {
	const most = 5
	jumps := phrase.If(len(fix.Jumps) > 0, " New jumps: "+strings.Join(phrase.Few(jumpLines(fix.Jumps), most), "; ")+".")
	return jumps + phrase.If(len(fix.Restored) > 0, " "+restoredCaveat(fix.Restored))
}

// jumpLines has one line for each bundle that jumps lead to: "app/stable: 1.0.0 and 1.1.0 → 1.2.0".
func jumpLines(jumps []finding.Jump) []string {
	type line struct{ pkg, channel, versions string }
	var lines []line
	for _, alike := range group.By(jumps, func(j finding.Jump) [3]string { return [3]string{j.To.Package, j.Channel, j.To.Name} }) {
		slices.SortFunc(alike, func(a, b finding.Jump) int { return catalog.CompareBundles(a.From, b.From) })
		origins := group.Distinct(group.Map(alike, func(j finding.Jump) string { return j.From.VersionString() }))
		if n := len(origins); n > 5 {
			origins = []string{fmt.Sprintf("%d versions from %s to %s", n, origins[0], origins[n-1])}
		}
		j := alike[0]
		lines = append(lines, line{j.To.Package, j.Channel, phrase.And(origins) + " → " + j.To.VersionString()})
	}
	return group.Map(group.By(lines, func(l line) [2]string { return [2]string{l.pkg, l.versions} }), func(alike []line) string {
		channels := group.Map(alike, func(l line) string { return l.channel })
		return fmt.Sprintf("%s/%s: %s", alike[0].pkg, strings.Join(channels, ", "), alike[0].versions)
	})
}

// Unmended says why each finding that a fix was looked for has none.
func Unmended(p *Page, findings []finding.Finding) {
	for _, f := range findings {
		p.gap()
		p.line(plain, fmt.Sprintf("%s: %s: [%s]", f.Position, f.Severity, f.Rule))
		p.row(plain, "    ", plain, "No fix: "+f.NoFix+".")
	}
}
