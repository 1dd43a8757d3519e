// Package graph builds the upgrade graph of a package on a cluster: its channels, and the routes
// across them. Every verdict in it comes from the resolver, asked about a namespace that holds
// nothing else.
package graph

import (
	"cmp"
	"context"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/interrupt"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Options says what to build a graph of, and for whom.
type Options struct {
	// Package and Channel narrow the graph if they are set.
	Package, Channel string
	// Cluster may be nil, which constrains nothing.
	Cluster *cluster.Cluster
	// Stock makes Head and Next those of unmodified OLM.
	Stock bool
	// OLM is the generation to simulate.
	OLM olm.Generation
	// From narrows the graph to a bundle and what lies ahead of it, if it is set.
	From string
	// Installed names the bundles to mark as installed.
	Installed []string
	// AllExits asks for Package.Exits.
	AllExits bool
	// OnlyFollowedRanges lets Channel.Edges leave out the edges of a skipRange that OLM does not follow.
	// There can be one for every pair of versions. It has no effect with From, or in a comparison.
	OnlyFollowedRanges bool
	// OnlyChangedEdges lets OnlyFollowedRanges hold in a comparison too. Change.Added and Removed stay
	// complete for each channel that both sides have.
	OnlyChangedEdges bool
	// OnlyChannelChanges leaves out the routes and hindrances of a package that has no channel to change to,
	// which spares comparing its manifests. It has no effect with From.
	OnlyChannelChanges bool
}

// Graph is the channels of some packages.
type Graph struct {
	Options
	// Packages is in the order of the catalogs, then by name.
	Packages []*Package
	// Unchecked is what could not be judged about their bundles.
	Unchecked []string
	// Compared is set where the graph holds only what differs from a base, and Matched where the
	// options select anything at all.
	Compared, Matched bool
}

// Package is one package of one catalog.
type Package struct {
	Catalog  string
	Source   *catalog.Package
	Channels []*Channel
	// Before is the package in the base of a comparison, if that has it.
	Before *Package
	// Exits are those of every node, and Releases has the bundles of the nodes, oldest first. Options.AllExits sets them.
	Exits    []ExitRange
	Releases []*catalog.Bundle
}

// Channel is one channel's graph. In a broken package it has nodes and edges, but no head and no moves.
type Channel struct {
	Source *catalog.Channel
	// Nodes is every entry, from the head of the channel backwards.
	Nodes []*Node
	Edges []catalog.Edge
	// Head is what a fresh subscription gets, and StockHead what it gets from stock OLM.
	Head, StockHead Move
	// V0Head is set under OLM v1: it is what v0 does instead.
	V0Head Move
	// Exits are the other channels that have an edge out of the head.
	Exits []Exit
	// DeadEnd is set where other channels are further ahead, and none of them has an edge from the head.
	DeadEnd bool
	// Change is set in a comparison.
	Change *Change
	// Crossings lead into the package's other channels in the graph. They are the changes that routes
	// make, and the newest edge into each other channel that is further ahead.
	Crossings []Crossing

	// nodes has Nodes by name.
	nodes map[string]*Node
	start *Node
}

// Node is one entry of a channel.
type Node struct {
	Entry *catalog.Entry
	// Reasons is why the bundle cannot be installed. There are none if it can.
	Reasons []cluster.Reason
	// Next is where an installation of the bundle goes, and StockNext where stock OLM takes it.
	Next, StockNext Move
	// V0Next is set under OLM v1: it is what v0 does instead.
	V0Next Move
	// Skipped and OffChain mark the entries that OLM v0 moves from but never to.
	Skipped, OffChain bool
	// Stranded is set where an installation has no way forward although it is not at the head.
	Stranded bool
	// WayOut is, for a stranded node, the best one that has an edge from it. It is nil if none has.
	WayOut *Node
	// Route is how far an installation gets if it may change channel.
	Route Route
	// Refused is the upgrade that OLM makes at the end of Route, if the manifests show that it fails.
	Refused *catalog.Bundle
	// WithoutPreReleases is set where Route changes channel to end at a pre-release, and the bundle is none.
	// It is how far the installation gets if it takes no pre-release.
	WithoutPreReleases *Route
	// Installed is set for the bundles of Options.Installed and Options.From.
	Installed bool
	// Unlisted is set for a bundle that the channel does not have, and that someone may have installed.
	Unlisted bool
	// Before is the node in the base of a comparison, if that has it.
	Before *Node
}

// Move is where one resolution leads. To is nil where it leads nowhere.
type Move struct {
	To *Node
	// Edge is the kind of edge that an upgrade follows.
	Edge catalog.EdgeKind
	// Unfit has those changes of the resolution, dependencies included, that cannot run.
	Unfit []solve.Pick
	// Hindrance is set for a node's Next that no route takes.
	Hindrance Hindrance
	// Blocker is, for a node's Next, the Blocker of a Route that takes it.
	Blocker *catalog.Bundle
}

// Hindrance is why a real cluster does not get an upgrade that the resolver picks. The zero value is none.
type Hindrance int

// The hindrances.
const (
	NotOffered Hindrance = iota + 1 // stock OLM goes another way
	CannotRun                       // the bundle or a dependency does not fit the cluster
	Refused                         // the manifests show that it fails
)

// Name returns the name of the bundle that the move leads to, or "".
func (m Move) Name() string {
	if m.To == nil {
		return ""
	}
	return m.To.Entry.Name
}

// Exit is an edge from a bundle of one channel into another channel.
type Exit struct {
	Channel string
	To      *catalog.Entry
	Edge    catalog.EdgeKind
	// Open is false where the resolver does not take the edge, because To cannot be installed.
	Open bool
	// Hindrance is set for an open one that no route takes.
	Hindrance Hindrance
}

// Build returns the graph of the catalogs' packages. All of the catalogs provide dependencies.
func Build(ctx context.Context, catalogs []*catalog.Catalog, options Options) (*Graph, error) {
	return build(ctx, catalogs, options, func(string, *catalog.Package, string) []*catalog.Bundle { return nil })
}

// unlistedBundles returns the bundles that get a node in a channel even if it does not list them.
type unlistedBundles func(catalogName string, pkg *catalog.Package, channel string) []*catalog.Bundle

func build(ctx context.Context, catalogs []*catalog.Catalog, options Options, unlisted unlistedBundles) (*Graph, error) {
	g := &Graph{Options: options}
	type job struct {
		catalog string
		pkg     *catalog.Package
		start   *catalog.Bundle
	}
	var jobs []job
	onlyPackage := options.Package != "" || hasOnePackage(catalogs)
	for _, c := range catalogs {
		for _, pkg := range c.Packages {
			if options.Package != "" && options.Package != pkg.Name {
				continue
			}
			// A cluster may have a bundle that its mirror lacks.
			if start := options.start(cmp.Or(c.Unfiltered, c).Package(pkg.Name), onlyPackage); options.From == "" || start != nil {
				jobs = append(jobs, job{c.Name, pkg, start})
			}
		}
	}
	x := index.New(catalogs...)
	var err error
	g.Packages, err = group.ParallelWith(jobs, func() func(job) (*Package, error) {
		solver := solve.New(ctx, x)
		return func(j job) (*Package, error) {
			b := newBuilder(options, solver, j.catalog, j.pkg)
			b.start = j.start
			return interrupt.Run(func() *Package { return b.build(unlisted) })
		}
	})
	if err != nil {
		return nil, err
	}
	if options.Channel != "" || options.From != "" {
		g.Packages = slices.DeleteFunc(g.Packages, (*Package).empty)
	}
	var bundles []*catalog.Bundle
	for _, p := range g.Packages {
		bundles = append(bundles, p.bundles()...)
	}
	g.Unchecked, g.Matched = options.Cluster.Unchecked(bundles), len(g.Packages) > 0
	return g, nil
}

func (p *Package) empty() bool { return len(p.Channels) == 0 }

// bundles returns the bundles that the package's channels in the graph list.
func (p *Package) bundles() []*catalog.Bundle {
	var bundles []*catalog.Bundle
	seen := map[*catalog.Bundle]bool{nil: true}
	for _, c := range p.Channels {
		for _, n := range c.Nodes {
			if b := n.Entry.Bundle; !seen[b] {
				seen[b] = true
				bundles = append(bundles, b)
			}
		}
	}
	return bundles
}
