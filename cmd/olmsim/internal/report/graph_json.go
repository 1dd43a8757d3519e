package report

import (
	"bytes"
	"cmp"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/graph"
)

type graphJSON struct {
	Packages  []packageJSON `json:"packages"`
	Unchecked []string      `json:"unchecked"`
}

type packageJSON struct {
	Name           string        `json:"name"`
	Catalog        string        `json:"catalog"`
	DefaultChannel string        `json:"defaultChannel"`
	Deprecation    string        `json:"deprecation,omitempty"`
	Faults         []string      `json:"faults"`
	Channels       []channelJSON `json:"channels"`
}

type channelJSON struct {
	Name         string     `json:"name"`
	Head         string     `json:"head"`
	StockHead    string     `json:"stockHead"`
	V0Head       *string    `json:"v0Head,omitzero"`
	Deprecation  string     `json:"deprecation,omitempty"`
	Bundles      []nodeJSON `json:"bundles"`
	Edges        []edgeJSON `json:"edges"`
	Exits        []exitJSON `json:"exits"`
	DeadEnd      bool       `json:"deadEnd"`
	Change       string     `json:"change,omitempty"`
	AddedEdges   []edgeJSON `json:"addedEdges,omitempty"`
	RemovedEdges []edgeJSON `json:"removedEdges,omitempty"`
}

type nodeJSON struct {
	Name        string       `json:"name"`
	Version     string       `json:"version"`
	Installable bool         `json:"installable"`
	Next        string       `json:"next"`
	StockNext   string       `json:"stockNext"`
	V0Next      *string      `json:"v0Next,omitzero"`
	Reasons     []reasonJSON `json:"reasons"`
	Skipped     bool         `json:"skipped"`
	OffChain    bool         `json:"offChain"`
	Stranded    bool         `json:"stranded"`
	Route       *routeJSON   `json:"route,omitzero"`
	LastExit    bool         `json:"lastExit,omitzero"`
	Installed   bool         `json:"installed,omitzero"`
	Unlisted    bool         `json:"unlisted,omitzero"`
	Change      string       `json:"change,omitempty"`
	Deprecation string       `json:"deprecation,omitempty"`
}

type routeJSON struct {
	Furthest           string              `json:"furthest"`
	Changes            []channelChangeJSON `json:"changes"`
	Blocker            string              `json:"blocker,omitempty"`
	WithoutPreReleases *routeJSON          `json:"withoutPreReleases,omitzero"`
}

type channelChangeJSON struct {
	At        string `json:"at"`
	Channel   string `json:"channel"`
	To        string `json:"to"`
	LastExit  bool   `json:"lastExit"`
	Otherwise string `json:"otherwise,omitempty"`
}

type reasonJSON struct {
	Code    cluster.Code `json:"code"`
	Message string       `json:"message"`
}

type edgeJSON struct {
	From string           `json:"from"`
	To   string           `json:"to"`
	Kind catalog.EdgeKind `json:"kind"`
}

type exitJSON struct {
	Channel string           `json:"channel"`
	To      string           `json:"to"`
	Kind    catalog.EdgeKind `json:"kind"`
	Open    bool             `json:"open"`
}

// GraphJSON writes a graph as JSON.
func GraphJSON(out *bytes.Buffer, g *graph.Graph) {
	doc := graphJSON{Unchecked: g.Unchecked}
	for _, p := range g.Packages {
		pkg := packageJSON{Name: p.Source.Name, Catalog: p.Catalog, DefaultChannel: p.Source.DefaultChannel, Deprecation: p.Source.Deprecation}
		for _, fault := range p.Source.Faults {
			pkg.Faults = append(pkg.Faults, fault.Error())
		}
		for _, c := range p.Channels {
			pkg.Channels = append(pkg.Channels, channelToJSON(c, g.OLM))
		}
		doc.Packages = append(doc.Packages, pkg)
	}
	writeJSON(out, doc)
}

func channelToJSON(c *graph.Channel, generation olm.Generation) channelJSON {
	underV0 := func(m graph.Move) *string {
		if generation == olm.V0 {
			return nil
		}
		return new(m.Name())
	}
	out := channelJSON{Name: c.Source.Name, Head: c.Head.Name(), StockHead: c.StockHead.Name(), V0Head: underV0(c.V0Head),
		Deprecation: c.Source.Deprecation, DeadEnd: c.DeadEnd}
	for _, n := range c.Nodes {
		node := nodeJSON{
			Name: n.Entry.Name, Installable: len(n.Reasons) == 0 && !n.Unlisted, Installed: n.Installed, Unlisted: n.Unlisted,
			Next: n.Next.Name(), StockNext: n.StockNext.Name(), V0Next: underV0(n.V0Next),
			Skipped: n.Skipped, OffChain: n.OffChain, Stranded: n.Stranded,
			Route: routeToJSON(n.Route), LastExit: isLastExit(n),
		}
		if r := n.WithoutPreReleases; r != nil {
			node.Route.WithoutPreReleases = routeToJSON(*r)
		}
		if b := n.Entry.Bundle; b != nil {
			node.Version, node.Deprecation = b.Version.String(), b.Deprecation
		}
		if c.Change != nil && n.Changed() {
			node.Change = cmp.Or(changeOf(c, n), changed)
		}
		node.Reasons = reasonsJSON(n.Reasons)
		out.Bundles = append(out.Bundles, node)
	}
	out.Edges = edgesJSON(c.Edges)
	if c.Change != nil {
		out.Change = cmp.Or(phrase.If(c.Change.Gone, removed), phrase.If(c.Change.Before == nil, added), changed)
		out.AddedEdges, out.RemovedEdges = edgesJSON(c.Change.Added), edgesJSON(c.Change.Removed)
	}
	for _, e := range c.Exits {
		out.Exits = append(out.Exits, exitJSON{e.Channel, e.To.Name, e.Edge, e.Open})
	}
	return out
}

func routeToJSON(r graph.Route) *routeJSON {
	if r.To == nil {
		return nil
	}
	changes := group.Map(r.Changes, func(c graph.ChannelChange) channelChangeJSON {
		return channelChangeJSON{At: c.At.Name, Channel: c.Channel.Name, To: c.To.Name, LastExit: c.Passed, Otherwise: catalog.NameOf(c.Otherwise)}
	})
	return &routeJSON{Furthest: r.To.Name, Changes: changes, Blocker: catalog.NameOf(r.Blocker)}
}

func reasonsJSON(reasons []cluster.Reason) []reasonJSON {
	return group.Map(reasons, func(r cluster.Reason) reasonJSON { return reasonJSON{r.Code, r.Message} })
}

func edgesJSON(edges []catalog.Edge) []edgeJSON {
	return group.Map(edges, func(e catalog.Edge) edgeJSON { return edgeJSON{e.From.Name, e.To.Name, e.Kind} })
}
