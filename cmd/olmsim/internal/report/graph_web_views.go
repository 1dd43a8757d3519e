package report

import (
	"math"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/graph"
)

// webPictureWidth is the room between the list and the details in a window of 1280 pixels.
const webPictureWidth = 660

type webState struct {
	Level    string           `json:"level,omitzero"`
	Troubles []picture.Line   `json:"troubles"`
	Lead     []picture.Line   `json:"lead"`
	Changes  []picture.Line   `json:"changes"`
	Notes    []picture.Line   `json:"notes"`
	Findings []int            `json:"findings"`
	Picture  *picture.Picture `json:"picture,omitzero"`
	Channels []webChannel     `json:"channels"`
}

type webChannel struct {
	Name    string `json:"name"`
	Default bool   `json:"default,omitzero"`
	Level   string `json:"level,omitzero"`
	View    int    `json:"view"`
}

type webView struct {
	Picture  picture.Picture `json:"picture"`
	Bundles  []int           `json:"bundles"`
	Notes    []picture.Line  `json:"notes"`
	Findings []int           `json:"findings"`
}

type webBundle struct {
	Name     string    `json:"name"`
	Version  string    `json:"version"`
	Facts    []string  `json:"facts,omitempty"`
	Requires []string  `json:"requires,omitempty"`
	Reasons  []string  `json:"reasons,omitempty"`
	Declares []string  `json:"declares,omitempty"`
	Findings []int     `json:"findings,omitempty"`
	End      string    `json:"end,omitzero"`
	Stock    string    `json:"stock,omitzero"`
	Route    string    `json:"route"`
	Changes  []webExit `json:"changes,omitempty"`
	Cautions []string  `json:"cautions,omitempty"`
	Exits    []webExit `json:"exits,omitempty"`
}

type webExit struct {
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	Text    string `json:"text"`
}

type webFinding struct {
	Title    string `json:"title"`
	Class    string `json:"class"`
	Message  string `json:"message"`
	Position string `json:"position"`
	Channel  string `json:"channel,omitzero"`
	Bundle   string `json:"bundle,omitzero"`
}

// level is the severity of the worst trouble, or "" if there is none.
func level(troubles []trouble) string { return worst(troubles).String() }

// webFindingOf links a finding to its newest bundle that a package, which may be nil, shows.
func webFindingOf(f *finding.Finding, pkg *graph.Package) webFinding {
	found := webFinding{
		Title: f.Severity.String() + ": " + f.Rule, Class: styleClasses[severityStyles[f.Severity]],
		Message: Plain(f.Message), Position: Plain(f.Position.String()),
	}
	if pkg == nil || pkg.Source.Broken() {
		return found
	}
	var newest *catalog.Bundle
	for _, c := range pkg.Channels {
		for _, o := range f.Occurrences {
			if isAboutNode(o, c) && (newest == nil || catalog.CompareBundles(o.Bundle, newest) > 0) {
				newest = o.Bundle
				found.Channel, found.Bundle = Plain(c.Source.Name), Plain(newest.Name)
			}
		}
	}
	return found
}

// A webDrawing adds one package on one cluster to the tables of a page.
type webDrawing struct {
	drawing
	web *Web
	// places has the index of each of the package's findings.
	places map[*finding.Finding]int
}

func (d webDrawing) placesOf(found findings) []int {
	return group.Map(found, func(f *finding.Finding) int { return d.places[f] })
}

func (w *Web) stateOf(of drawing) webState {
	d := webDrawing{drawing: of, web: w, places: map[*finding.Finding]int{}}
	for _, f := range d.findings {
		d.places[f] = w.findings.add(webFindingOf(f, d.pkg))
	}
	state := webState{Findings: d.placesOf(d.findings)}
	troubles := d.findings.troubles()
	if d.pkg.Source.Broken() {
		troubles = append(troubles, trouble{finding.Error, "broken"})
		state.Level, state.Troubles = level(troubles), troubleLines(troubles)
		state.Lead = pictureLines(brokenNotes(d.graph, d.pkg))
		return state
	}
	for _, c := range d.pkg.ChannelsByVersion() {
		own := channelTroubles(c)
		troubles = append(troubles, own...)
		state.Channels = append(state.Channels, webChannel{
			Name:    Plain(c.Source.Name),
			Default: c.Source.Name == d.pkg.Source.DefaultChannel,
			Level:   level(append(own, d.findings.ofChannel(c).troubles()...)),
			View:    w.views.add(d.viewOf(c)),
		})
	}
	state.Level, state.Troubles = level(troubles), troubleLines(troubles)
	state.Lead, state.Changes = pictureLines(startNotes(d.graph, d.pkg)), pictureLines(changeSummaries(d.pkg))
	if len(d.pkg.Channels) > 1 {
		state.Picture = new(d.wholePackage())
		state.Notes = pictureLines(packageNotes(d.graph, d.pkg))
	}
	return state
}

func (d webDrawing) viewOf(c *graph.Channel) webView {
	notes := slices.Concat(channelChanges(d.pkg, c), edgeChanges(c), channelNotes(d.graph, d.pkg, c))
	view := webView{Picture: d.channel(c), Notes: pictureLines(notes), Findings: d.placesOf(d.findings.ofChannel(c))}
	if len(d.pkg.Channels) == 1 { // This view stands for the package.
		view.Findings = d.placesOf(d.findings)
	}
	found := d.findings.byBundle(c)
	for _, n := range newestFirst(c) {
		b := d.bundleOf(c, n)
		b.Findings = d.placesOf(found[n.Entry.Name])
		view.Bundles = append(view.Bundles, d.web.bundles.add(b))
	}
	return view
}

func (d webDrawing) bundleOf(c *graph.Channel, n *graph.Node) webBundle {
	texts := func(all []string) []string { return group.Map(all, Plain) }
	b := webBundle{
		Name:     Plain(n.Entry.Name),
		Version:  Plain(version(n)),
		Facts:    texts(bundleFacts(c, n)),
		Requires: texts(requirements(n.Entry.Bundle)),
		Reasons:  texts(foldReasons(n.Reasons)),
		Declares: texts(declarations(c, n, math.MaxInt)),
		End:      Plain(pathEnd(d.graph, c, n)),
		Stock:    Plain(stockMoveText(n, "it", d.graph.OLM)),
		Route:    Plain("From here " + routeSummary(n) + "."),
		Cautions: texts(routeCautions(d.graph, d.pkg, c, n)),
	}
	if c.Change != nil && c.Change.Gone {
		b.Route = "Its channel is removed."
	}
	if n.Entry.Replaces != "" && !n.Unlisted {
		b.Declares = slices.Insert(b.Declares, 0, Plain("replaces "+n.Entry.Replaces))
	}
	for _, change := range n.Route.Changes {
		b.Changes = append(b.Changes, webExit{Plain(change.Channel.Name), Plain(change.To.Name), Plain(changeText(change))})
	}
	for _, e := range n.Exits {
		text := "→ " + e.To.Bundle.VersionString() + phrase.If(!e.Open, ", which cannot be installed")
		b.Exits = append(b.Exits, webExit{Plain(e.Channel), Plain(e.To.Name), Plain(text)})
	}
	return b
}

// bundleFacts has what the details say of a node before all else.
func bundleFacts(c *graph.Channel, n *graph.Node) []string {
	var facts []string
	switch change := changeOf(c, n); {
	case change != "":
		facts = append(facts, "It is "+change+".")
	case n.Before != nil && len(shifts(n)) > 0:
		facts = append(facts, "Against the base: "+strings.Join(shifts(n), "; ")+".")
	case n.Unlisted:
		facts = append(facts, "This channel does not list it.")
	}
	if message := n.Entry.Bundle.Deprecation; message != "" {
		facts = append(facts, "It is deprecated: "+phrase.OneLine(message))
	}
	return facts
}

// pathEnd says why a path ends at a node, or is empty if it goes on.
func pathEnd(g *graph.Graph, c *graph.Channel, n *graph.Node) string {
	switch {
	case n.Next.To != nil:
		return ""
	case n == c.Head.To:
		return "That is the head on this cluster."
	case n.Stranded:
		return "There is no way forward: " + whyStranded(g, n) + "."
	}
	return "An installation stays there."
}

func requirements(b *catalog.Bundle) []string {
	var all []string
	if csv := b.CSV; csv != nil {
		if csv.MinKubeVersion != "" {
			all = append(all, "Kubernetes "+csv.MinKubeVersion+" or later")
		}
		all = append(all, group.Map(csv.NativeAPIs, func(api catalog.API) string { return "the native API " + api.String() })...)
	}
	for _, p := range b.MaxOpenShiftVersion {
		all = append(all, "at most OpenShift "+strings.Trim(string(p.Value), `"`))
	}
	return append(all, group.Map(b.Requirements, (*catalog.Requirement).String)...)
}
