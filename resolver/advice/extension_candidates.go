package advice

import (
	"slices"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/fit"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/problem"
	"github.com/olmsim/olmsim/resolver/solve"
)

// An extensionSuggester lists what is worth trying for one extension, in one state.
type extensionSuggester struct {
	suggester
	state *lifecycle.State
	x     *lifecycle.Extension
}

// against lists first what mends the cause, and then the ways round it.
func (g extensionSuggester) against(p *problem.Problem) []alternatives {
	f := p.Fault
	switch {
	case p.Code == problem.Stranded:
		return []alternatives{g.channels(), g.selfCertified()}
	case p.Code == problem.CRDDeleted, p.Code == problem.FieldsDropped:
		return []alternatives{g.versions(p.Hop.Bundle)}
	case p.Code == problem.Retrying && f == nil:
		return []alternatives{just(Retry{})}
	case f == nil:
		return nil
	case f.Cause == lifecycle.SelectorRefused && p.Forecast != nil: // Until it tries the new release, OLM would put the Deployment back.
		return []alternatives{g.versions(nil)}
	case f.Cause == lifecycle.CatalogNotServed, f.Cause.Outside():
		return g.mends(f)
	case f.Cause.OfResolution() && g.x.NotLoaded:
		return g.againstReportedResolution(f)
	case f.Cause == lifecycle.NoEdge:
		return []alternatives{g.versions(nil), g.channels(), g.catalogs(), g.selfCertified()}
	case f.Cause == lifecycle.CatalogTie:
		return []alternatives{g.catalogs(), g.channels(), g.versions(nil)}
	case f.Cause.OfResolution():
		return append(g.clusterChanges(f.Selection.Unfit(g.Namespace.Cluster)), g.catalogs(), g.channels(), g.versions(nil), g.selfCertified())
	case f.Conflict != nil && g.x.Installed == nil && (f.Conflict.Extension != "" || len(f.Conflict.UnderV0) > 0):
		return g.mends(f)
	}
	return append(g.mends(f), g.versions(nil), g.selfCertified())
}

// mends lists what lets OLM v1 go on with what it has chosen.
func (g extensionSuggester) mends(f *lifecycle.ExtensionFault) []alternatives {
	switch f.Cause {
	case lifecycle.CatalogNotServed:
		return g.againstUnserved(f.Catalogs)
	case lifecycle.APIUnserved:
		if len(f.Missing) > 0 && !g.anyBuiltIn(f.Missing) {
			return []alternatives{just(ProvideAPIs{f.Missing})}
		}
	case lifecycle.ObjectExists:
		return g.againstConflict(f)
	case lifecycle.PreflightRefused, lifecycle.ApplyFailed:
		return g.againstRefusedCRDs(f)
	case lifecycle.NamespaceMissing:
		return []alternatives{just(CreateNamespace{})}
	case lifecycle.SelectorRefused:
		return []alternatives{just(RecreateDeployments{f.Deployments})}
	case lifecycle.NotAdmitted, lifecycle.RightsMissing, lifecycle.PullFailed:
		return []alternatives{just(MendCause{f})}
	}
	return nil
}

func (g extensionSuggester) againstUnserved(names []string) []alternatives {
	var repair, disable []Edit
	for _, name := range names {
		c := cluster.Catalog{Name: name}
		if i := slices.IndexFunc(g.state.ClusterCatalogs, func(c lifecycle.CatalogSource) bool { return c.Name == name }); i >= 0 {
			c = g.state.ClusterCatalogs[i].Catalog
		}
		repair, disable = append(repair, RepairClusterCatalog{c}), append(disable, DisableClusterCatalog{c})
	}
	another := func(c lifecycle.CatalogSource) bool { return g.x.Sees(c.Name) && !slices.Contains(names, c.Name) }
	if all := g.state.ClusterCatalogs; len(all) > 0 && !slices.ContainsFunc(all, another) {
		return []alternatives{just(repair...)}
	}
	return []alternatives{just(repair...), just(disable...)}
}

// againstRefusedCRDs migrates what is stored. The API server refuses a change of scope or kind with any preflight or none.
func (g extensionSuggester) againstRefusedCRDs(f *lifecycle.ExtensionFault) []alternatives {
	var edits []Edit
	var narrowed []fit.Obstacle
	for _, ofCRD := range group.By(f.Obstacles, func(o fit.Obstacle) string { return o.Name }) {
		var versions []string
		for _, o := range ofCRD {
			switch o.Kind {
			case fit.StoredVersionDropped:
				versions = append(versions, o.Stored.Version)
			case fit.SchemaNarrowed:
				narrowed = append(narrowed, o)
			default:
				return nil
			}
		}
		if len(versions) == 0 {
			continue
		}
		m, ok := g.migration(ofCRD[0].Name, versions, f.Bundle)
		if !ok {
			return nil
		}
		edits = append(edits, MigrateCRD{Migration: m, For: f.Bundle})
	}
	switch {
	case f.Cause == lifecycle.PreflightRefused && (len(narrowed) > 0 || len(edits) == 0):
		edits = append(edits, SkipPreflight{narrowed})
	case len(edits) == 0:
		return nil
	case f.Reported:
		edits = append(edits, MendCause{f})
	}
	return []alternatives{just(edits...)}
}

func (g extensionSuggester) migration(name string, dropped []string, b *catalog.Bundle) (m lifecycle.Migration, ok bool) {
	crd := g.state.CRD(name)
	if crd == nil || b == nil {
		return m, false
	}
	m = crd.MigrationDropping(dropped)
	for _, known := range g.Migrations(g.state, b) {
		if known.CRD == name {
			m = known
		}
	}
	return m, !m.Impossible && len(m.Drop) > 0
}

// againstConflict adopts only what nobody has, or what the same operator has under OLM v0.
func (g extensionSuggester) againstConflict(f *lifecycle.ExtensionFault) []alternatives {
	c := f.Conflict
	adopt := Adopt{Objects: c.Objects, Likely: c.Likely, Partial: c.Partial}
	switch {
	case c.Extension != "", c.Release != nil:
		return nil
	case len(c.UnderV0) == 0:
		return []alternatives{just(adopt)}
	}
	leave, running, ok := g.leaveV0(c.UnderV0)
	if !ok {
		return nil
	}
	adopt.Objects = group.Filter(c.Objects, func(o lifecycle.Object) bool { return fit.OutlivesCSV(o.Kind) })
	asItIs := just(leave, adopt)
	if f.Bundle == nil || f.Bundle.Name == running.Name {
		return []alternatives{asItIs}
	}
	// A move is no time for an upgrade. With the catalogs, what the pinned release needs is found afresh.
	pin := EditExtension{Extension: g.x.Extension, Version: solve.VersionPin(running), To: running}
	if g.x.NotLoaded {
		return []alternatives{just(pin, leave, adopt)}
	}
	return []alternatives{just(pin), asItIs}
}

// leaveV0 returns the removal of an operator that has the extension's package, and its newest release.
func (g extensionSuggester) leaveV0(rivals []lifecycle.Rival) (_ LeaveV0, running *catalog.Bundle, ok bool) {
	before, name := g.state.Beside, rivals[0].Namespace
	ns := before.Namespace(name)
	for _, rival := range rivals {
		if csv := ns.CSV(rival.CSV); rival.Namespace != name || csv == nil || csv.Bundle.Package != g.x.Package {
			return LeaveV0{}, nil, false
		}
	}
	v := problem.Look(g.Engine, before, name, true)
	csv := ns.CSV(rivals[len(rivals)-1].CSV)
	removal := Remedy{Namespace: name, Edits: []Edit{DeleteCSV{CSV: *csv}}, Before: before, After: before.Clone()}
	sub := ns.Subscription(g.x.Package)
	if sub != nil {
		removal.Edits = []Edit{suggester{v}.unsubscribe(*sub)}
	}
	if len(removal.DeletedCSVs()) != len(rivals) {
		return LeaveV0{}, nil, false
	}
	removal.Edits[0].apply(target{Engine: g.Engine, state: removal.After, namespace: name})
	removal.Losses = lossesOf(v, removal)
	return LeaveV0{removal, ns.PlansInstalling(csv.Name())}, csv.Bundle, true
}

func (g extensionSuggester) edit(e EditExtension) []Edit {
	e.Extension = g.x.Extension
	return []Edit{e}
}

// catalogs has first those that list the installed release.
func (g extensionSuggester) catalogs() alternatives {
	if len(g.Catalogs) < 2 {
		return nil
	}
	listings := g.Listings(index.Selection{Package: g.x.Package})
	lacksInstalled := func(l index.Listing) bool { return g.x.Installed != nil && l.Package.Bundle(g.x.Installed.Name) == nil }
	slices.SortStableFunc(listings, func(a, b index.Listing) int { return falseFirst(lacksInstalled(a), lacksInstalled(b)) })
	onCluster := func(l index.Listing) bool {
		all := g.state.ClusterCatalogs
		return len(all) == 0 || slices.ContainsFunc(all, func(c lifecycle.CatalogSource) bool { return c.Name == l.Catalog.Name })
	}
	return group.Map(group.Filter(listings, onCluster), func(l index.Listing) []Edit { return g.edit(EditExtension{Catalog: l.Catalog.Name}) })
}

func (g extensionSuggester) channels() alternatives {
	var found alternatives
	for _, listing := range g.Listings(solve.SelectionV1(g.x.Extension.Extension)) {
		for _, channel := range g.ChannelsByHead(listing.Package) {
			if !slices.Equal(g.x.Channels, []string{channel.Name}) {
				found = append(found, g.edit(EditExtension{Channel: channel.Name}))
			}
		}
	}
	return found
}

// releases returns those that could run, best first. Where something is installed, they are the ones that the extension asks for.
func (g extensionSuggester) releases(below *catalog.Bundle) []*catalog.Bundle {
	var found []*catalog.Bundle
	for _, c := range g.Select(g.state.Alone(g.Namespace, g.x, true), g.x.Extension).Candidates {
		b := c.Bundle
		wanted := (g.x.Installed == nil || g.x.Allows(b.Version)) && (below == nil || below.NewerThan(b))
		if wanted && c.Stopped != solve.InChannel && len(solve.RefusedRequirements(b))+len(fit.RefusalsV1(b, g.Namespace.Cluster)) == 0 {
			found = append(found, b)
		}
	}
	slices.SortStableFunc(found, func(a, b *catalog.Bundle) int {
		if order := falseFirst(!g.x.Allows(a.Version), !g.x.Allows(b.Version)); order != 0 {
			return order
		}
		return index.CompareV1(b, a)
	})
	return found
}

// versions pins each release, and last the installed one. An exact version must be one edge away, and a range up to it walks any number.
func (g extensionSuggester) versions(below *catalog.Bundle) alternatives {
	installed := g.x.Installed
	releases := group.Filter(g.releases(below), func(b *catalog.Bundle) bool { return (installed == nil || b.NewerThan(installed)) && g.mayRun(b) })
	var found alternatives
	add := func(b *catalog.Bundle, version string) {
		if version != g.x.Version {
			found = append(found, g.edit(EditExtension{Version: version, To: b}))
		}
	}
	for _, b := range releases[:min(len(releases), maxOtherReleases)] {
		if add(b, solve.VersionPin(b)); installed != nil {
			add(b, "<="+solve.VersionPin(b))
		}
	}
	if installed != nil {
		add(installed, solve.VersionPin(installed))
	}
	return found
}

// mayRun reports whether a release fits the cluster. OLM v1 does not ask.
func (g extensionSuggester) mayRun(b *catalog.Bundle) bool {
	return len(g.Fit(g.Namespace.Cluster, b).Reasons) == 0
}

// selfCertified goes to a release with no regard to the edges. It pins that, or OLM would go on to the highest.
func (g extensionSuggester) selfCertified() alternatives {
	installed := g.x.Installed
	if installed == nil || g.x.SelfCertified || g.x.NotLoaded {
		return nil
	}
	releases := group.Filter(g.releases(nil), func(b *catalog.Bundle) bool {
		asked := !g.x.Allows(installed.Version)
		return (b.NewerThan(installed) || asked) && g.mayRun(b)
	})
	return group.Map(releases[:min(len(releases), maxOtherReleases)], func(b *catalog.Bundle) []Edit {
		return g.edit(EditExtension{Version: solve.VersionPin(b), SelfCertified: true, To: b})
	})
}

// againstReportedResolution is for a resolution that only OLM tells of.
func (g extensionSuggester) againstReportedResolution(f *lifecycle.ExtensionFault) []alternatives {
	x := g.x
	if f.Cause == lifecycle.CatalogTie {
		return group.Map(f.Catalogs, func(name string) alternatives { return just(g.edit(EditExtension{Catalog: name})...) })
	}
	var kinds []alternatives
	asked, err := semver.ParseTolerant(x.Version)
	exact := err == nil && x.Installed != nil && f.Cause == lifecycle.NoMatch && !asked.EQ(x.Installed.Version)
	if exact && asked.GT(x.Installed.Version) && !x.SelfCertified {
		kinds = append(kinds, just(g.edit(EditExtension{Version: "<=" + x.Version})...))
	}
	// If the range holds the installed release and nothing matches, the channels have lost that.
	if x.Installed != nil && (f.Cause == lifecycle.HasDependency || !x.Allows(x.Installed.Version)) {
		kinds = append(kinds, g.versions(nil))
	} else if x.Installed == nil && (x.Version != "" || f.Cause == lifecycle.HasDependency) {
		kinds = append(kinds, just(ChooseRelease{}))
	}
	if len(x.Channels) > 0 && f.Cause == lifecycle.NoMatch {
		kinds = append(kinds, just(ChooseRelease{ByChannel: true}))
	}
	if x.Installed != nil && !x.SelfCertified && f.Cause == lifecycle.NoMatch {
		kinds = append(kinds, just(g.edit(EditExtension{SelfCertified: true})...))
	}
	return kinds
}
