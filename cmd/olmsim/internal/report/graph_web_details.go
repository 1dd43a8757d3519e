package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/cmd/olmsim/internal/picture"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/graph"
)

// A webEntry is what the catalog says of a node, and a webVerdict what follows from that on one cluster.
type webEntry struct {
	Name     string   `json:"name"`
	Version  string   `json:"version"`
	Rank     int      `json:"rank"`
	Requires []string `json:"requires,omitempty"`
	Declares []string `json:"declares,omitempty"`
}

type webVerdict struct {
	Facts    []int `json:"facts,omitempty"`
	Reasons  []int `json:"reasons,omitempty"`
	Route    int   `json:"route"`
	Changes  []int `json:"changes,omitempty"`
	Cautions []int `json:"cautions,omitempty"`
	End      int   `json:"end"`
	Stock    int   `json:"stock"`
}

type webExit struct {
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	Line    int    `json:"line"`
}

// A webExitRange is an exit that some consecutive releases have, as a skipRange gives it to them.
type webExitRange struct {
	Exit  int          `json:"exit"`
	Ranks picture.Span `json:"ranks"`
}

// hindranceClauses complete a sentence that ends with a release.
var hindranceClauses = map[graph.Hindrance]string{
	graph.NotOffered: ", which would fit this cluster, but stock OLM never offers it",
	graph.CannotRun:  ", which cannot run",
	graph.Refused:    ", but the manifests show that this fails",
}

func (d webDrawing) entryOf(c *graph.Channel, n *graph.Node) webEntry {
	declares := declarations(c, n, math.MaxInt)
	if n.Entry.Replaces != "" && !n.Unlisted {
		declares = slices.Insert(declares, 0, "replaces "+n.Entry.Replaces)
	}
	rank, known := d.ranks[n.Entry.Name]
	if !known { // Only a removed channel has it.
		rank = -1
	}
	return webEntry{
		Name:     Plain(n.Entry.Name),
		Version:  Plain(version(n)),
		Rank:     rank,
		Requires: group.Map(requirements(n.Entry.Bundle), Plain),
		Declares: group.Map(declares, Plain),
	}
}

func (d webDrawing) verdictOf(c *graph.Channel, n *graph.Node) webVerdict {
	route := "From here " + routeSummary(n) + "."
	if c.Change != nil && c.Change.Gone {
		route = "Its channel is removed."
	}
	addChange := func(change graph.ChannelChange) int {
		return d.addExit(change.Channel.Name, change.To.Name, changeText(change))
	}
	return webVerdict{
		Facts:    d.addNotes(styled(plain, bundleFacts(c, n))),
		Reasons:  d.addNotes(styled(plain, foldReasons(n.Reasons))),
		Route:    d.addLine(plain, route),
		Changes:  group.Map(n.Route.Changes, addChange),
		Cautions: d.addNotes(styled(yellow, routeCautions(d.graph, d.pkg, c, n))),
		End:      d.addLine(faint, pathEnd(d.graph, c, n)),
		Stock:    d.addLine(yellow, stockMoveText(n, "it", d.graph.OLM)),
	}
}

func (t *webTables) addExit(channel, bundle, text string) int {
	return t.Exits.add(webExit{Plain(channel), Plain(bundle), t.addLine(plain, text)})
}

// addExitRanges returns a package's exits, those that lead least far first.
func (t *webTables) addExitRanges(pkg *graph.Package) []webExitRange {
	byTarget := func(a, b graph.ExitRange) int { return catalog.CompareBundles(a.To.Bundle, b.To.Bundle) }
	return group.Map(slices.SortedStableFunc(slices.Values(pkg.Exits), byTarget), func(e graph.ExitRange) webExitRange {
		text := "→ " + e.To.Bundle.VersionString() + phrase.If(!e.Open, ", which cannot be installed") + hindranceClauses[e.Hindrance]
		return webExitRange{t.addExit(e.Channel, e.To.Name, text), picture.Span{e.First, e.Last}}
	})
}

// pathEnd says why a path ends at a node, or after its next move. It is empty if the path goes on.
func pathEnd(g *graph.Graph, c *graph.Channel, n *graph.Node) string {
	switch next := n.Next; {
	case next.Hindrance != 0:
		return fmt.Sprintf("It gets no further. An edge leads to %s%s.", version(next.To), hindranceClauses[next.Hindrance])
	case isBlockedAfter(next):
		return blockerText(next.To.Entry.Bundle, next.Blocker)
	case next.To != nil:
		return ""
	case n == c.Head.To:
		return "That is the head on this cluster."
	case n.Stranded:
		return "There is no way forward: " + whyStranded(g, n) + "."
	}
	return "An installation stays there."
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
