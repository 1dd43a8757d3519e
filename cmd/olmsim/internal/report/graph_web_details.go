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
	Exit  int            `json:"exit"`
	Ranks []picture.Span `json:"ranks"`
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
	return webEntry{
		Name:     Plain(n.Entry.Name),
		Version:  Plain(version(n)),
		Rank:     d.ranks[n.Entry.Name],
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

// nodesByRelease returns the nodes that each bundle has in a package's channels, oldest bundle first.
func nodesByRelease(pkg *graph.Package) [][]*graph.Node {
	nodes := slices.Concat(group.Map(pkg.Channels, func(c *graph.Channel) []*graph.Node { return c.Nodes })...)
	releases := group.By(nodes, func(n *graph.Node) string { return n.Entry.Name })
	slices.SortStableFunc(releases, func(a, b []*graph.Node) int { return catalog.CompareBundles(a[0].Entry.Bundle, b[0].Entry.Bundle) })
	return releases
}

// addExitRanges returns each exit once, with all the releases that have it.
func (t *webTables) addExitRanges(releases [][]*graph.Node) []webExitRange {
	var exits []graph.Exit
	ranks := map[graph.Exit][]int{}
	for rank, nodes := range releases {
		for _, n := range nodes {
			for _, e := range n.Exits {
				e.Edge = "" // The page does not tell them apart.
				if ranks[e] == nil {
					exits = append(exits, e)
				}
				ranks[e] = append(ranks[e], rank)
			}
		}
	}
	slices.SortStableFunc(exits, func(a, b graph.Exit) int { return catalog.CompareBundles(a.To.Bundle, b.To.Bundle) })
	return group.Map(exits, func(e graph.Exit) webExitRange {
		text := "→ " + e.To.Bundle.VersionString() + phrase.If(!e.Open, ", which cannot be installed") + hindranceClauses[e.Hindrance]
		return webExitRange{t.addExit(e.Channel, e.To.Name, text), picture.Spans(ranks[e])}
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
