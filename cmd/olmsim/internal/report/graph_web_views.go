package report

import (
	"cmp"
	"slices"

	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/graph"
)

type webState struct {
	Absent   bool           `json:"absent,omitzero"`
	Level    string         `json:"level,omitzero"`
	Troubles []int          `json:"troubles"`
	Lead     []int          `json:"lead"`
	Changes  []int          `json:"changes"`
	Notes    []int          `json:"notes"`
	Findings []int          `json:"findings"`
	Unlisted string         `json:"unlisted,omitzero"`
	Picture  *webPicture    `json:"picture,omitzero"`
	Channels []webChannel   `json:"channels"`
	Exits    []webExitRange `json:"exits"`
}

type webChannel struct {
	Name    string `json:"name"`
	Default bool   `json:"default,omitzero"`
	Gone    bool   `json:"gone,omitzero"`
	Level   string `json:"level,omitzero"`
	View    int    `json:"view"`
}

type webView struct {
	Picture  webPicture `json:"picture"`
	Entries  []int      `json:"entries"`
	Verdicts []int      `json:"verdicts"`
	Notes    []int      `json:"notes"`
	Findings []webFlag  `json:"findings"`
}

type webFlag struct {
	Finding int            `json:"finding"`
	Rows    []picture.Span `json:"rows"`
}

type webFinding struct {
	Level    string   `json:"level"`
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
	Position string   `json:"position"`
	Channels []string `json:"channels"`
}

// level is the severity of the worst trouble, or "" if there is none.
func level(troubles []trouble) string { return worst(troubles).String() }

// troubleNotes has each trouble once, the worst first.
func troubleNotes(troubles []trouble) []note {
	troubles = group.Distinct(troubles)
	labels := group.Map(troubles, func(t trouble) string { return t.label })
	troubles = group.Filter(troubles, func(t trouble) bool { return !slices.Contains(labels, sameAsRule[t.label]) })
	slices.SortStableFunc(troubles, func(a, b trouble) int { return cmp.Compare(b.severity, a.severity) })
	return group.Map(troubles, trouble.note)
}

func (t *webTables) addFinding(f *finding.Finding) int {
	channels := group.Distinct(group.Map(f.Occurrences, func(o finding.Occurrence) string { return Plain(o.Channel) }))
	return t.Findings.add(webFinding{f.Severity.String(), f.Rule, Plain(f.Message), Plain(f.Position.String()), channels})
}

// findingsState returns a state that has only what is wrong: the findings, and the troubles that its graph shows.
func (t *webTables) findingsState(found findings, troubles []trouble) webState {
	listed := found.listed()
	troubles = append(listed.troubles(), troubles...)
	return webState{
		Level:    level(troubles),
		Troubles: t.addNotes(troubleNotes(troubles)),
		Findings: group.Map(listed, t.addFinding),
		Unlisted: found.unlistedText(),
	}
}

// A webDrawing adds one sound package on one cluster to the tables of a page.
type webDrawing struct {
	drawing
	*webTables
	// places has the index of each of the package's findings.
	places map[*finding.Finding]int
	// ranks has, by name, the index of each of the package's Releases.
	ranks map[string]int
}

func (t *webTables) stateOf(g *graph.Graph, pkg *graph.Package, found findings) webState {
	if pkg.Source.Broken() {
		state := t.findingsState(found, []trouble{{finding.Error, "broken"}})
		state.Lead = t.addNotes(brokenNotes(g, pkg))
		return state
	}
	channels := pkg.ChannelsByVersion()
	troubles := group.Map(channels, channelTroubles)
	state := t.findingsState(found, slices.Concat(troubles...))
	d := webDrawing{drawing{g, pkg, found.listed()}, t, map[*finding.Finding]int{}, map[string]int{}}
	for i, f := range d.findings {
		d.places[f] = state.Findings[i]
	}
	for rank, release := range pkg.Releases {
		d.ranks[release.Name] = rank
	}

	for i, c := range channels {
		state.Channels = append(state.Channels, webChannel{
			Name:    Plain(c.Source.Name),
			Default: c.Source.Name == pkg.Source.DefaultChannel,
			Gone:    c.Change != nil && c.Change.Gone,
			Level:   level(append(troubles[i], d.findings.ofChannel(c).troubles()...)),
			View:    t.Views.add(d.viewOf(c)),
		})
	}
	state.Exits = t.addExitRanges(pkg)
	state.Lead, state.Changes = t.addNotes(startNotes(g, pkg)), t.addNotes(changeSummaries(pkg))
	if len(channels) > 1 {
		state.Picture = new(t.addPicture(d.wholePackage()))
		state.Notes = t.addNotes(packageNotes(g, pkg))
	}
	return state
}

func (d webDrawing) viewOf(c *graph.Channel) webView {
	notes := slices.Concat(channelChanges(d.graph, d.pkg, c), edgeChanges(c), channelNotes(d.graph, d.pkg, c))
	view := webView{Picture: d.addPicture(d.channel(c)), Notes: d.addNotes(notes)}
	found := d.findings.byBundle(c)
	rows := map[*finding.Finding][]int{}
	for row, n := range newestFirst(c) {
		view.Entries = append(view.Entries, d.Entries.add(d.entryOf(c, n)))
		view.Verdicts = append(view.Verdicts, d.Verdicts.add(d.verdictOf(c, n)))
		for _, f := range found[n.Entry.Name] {
			rows[f] = append(rows[f], row)
		}
	}
	for _, f := range d.findings.ofChannel(c) {
		view.Findings = append(view.Findings, webFlag{d.places[f], picture.Spans(rows[f])})
	}
	return view
}
