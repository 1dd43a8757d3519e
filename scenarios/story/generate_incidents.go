package story

import (
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// FirstIncident is the lowest seed that gives an incident.
const FirstIncident = 1000

// neighbour is the package of an operator that is healthy, and must stay so.
const neighbour = "audit"

// mishaps are the ways in which an incident gets stuck.
var mishaps = []episode{
	{weight: 50, write: (*generator).failedUpgrade},
	{weight: 9, write: (*generator).refusedByPolicy},
	{weight: 9, write: (*generator).invalidConfig},
	{weight: 8, write: (*generator).subscribeBesideOrphan},
	{weight: 5, write: func(g *generator) { g.do(DeleteCSV{g.home, app}) }},
	{weight: 4, write: (*generator).heldUpgrade},
	{weight: 4, write: (*generator).upgradeBesideDeadCatalog},
	{weight: 4, write: func(g *generator) { g.do(DeleteGroup{g.home, g.group.Name}) }},
	{weight: 3, write: func(g *generator) { g.do(SetGroup{In: g.home, Name: "extra", Targets: g.group.Targets}) }},
	{weight: 2, write: (*generator).subscribeTwice},
	{weight: 2, write: func(g *generator) { g.do(ChangeChannel{g.home, app, "beta"}) }},
}

// incident installs app and puts it to use. One mishap then leaves its namespace stuck.
func (g *generator) incident() {
	g.installForIncident()
	if len(g.head(app).Owns.Versions) == 1 && g.chance(50) {
		r := g.successor(app)
		storeV2(&r)
		g.upgrade(r)
		g.createResource("second")
	}
	mishaps[g.choose(mishaps)].write(g)
	// Any upgrade resets the ConfigMap, so it is edited last.
	g.do(EditSettings{g.home, app})
	if g.chance(30) {
		g.neighbourElsewhere()
	}
}

// installForIncident installs app with a resource, and maybe with a spec.config and a neighbour.
func (g *generator) installForIncident() {
	crd := g.story.crd("Widget")
	crd.Change, crd.DeclaresWebhook = oneOf(g, AddsField, RenamesField), g.chance(65)
	if g.chance(35) {
		crd.Versions = []string{"v1", "v2"}
	}
	operator := Release{Package: app, Version: "1.0.0", Channels: []string{stable}, Owns: crd, HasSettings: true}
	beside := Release{Package: neighbour, Version: "1.0.0", Channels: []string{stable}}
	g.group = SetGroup{In: g.home, Name: "group"}
	if crd.Change == RenamesField { // OLM allows a conversion webhook in no other mode.
		operator.OnlyMode = v1alpha1.InstallModeTypeAllNamespaces
	} else {
		g.group.Targets = []string{g.home.Where()}
		beside.OnlyMode = oneOf(g, "", v1alpha1.InstallModeTypeOwnNamespace)
	}
	g.catalog = Catalog{operator, beside}
	g.noteServed(operator)
	g.do(g.group, g.publish())
	if g.chance(50) {
		g.do(Subscribe{In: g.home, Name: neighbour, Package: neighbour, Channel: stable})
	}
	g.manual = g.chance(35)
	g.do(Subscribe{In: g.home, Name: app, Package: app, Channel: stable, Manual: g.manual})
	g.approve(100)
	if g.chance(50) {
		g.do(Configure{In: g.home, Name: app})
	}
	g.createResource("first")
}

// createResource creates a resource in the version that the newest release stores.
func (g *generator) createResource(name string) {
	crd := g.head(app).Owns
	g.do(CreateResource{In: g.home, API: crd.API(crd.Storage), Name: name})
}

func storeV2(r *Release) { r.Owns.Versions, r.Owns.Storage = []string{"v1", "v2"}, "v2" }

// upgrade publishes a release, and approves its plan.
func (g *generator) upgrade(r Release) {
	g.release(r)
	g.approve(100)
	g.noteServed(r)
}

// noteServed notes the newest version of a release's CRD, unless its plan may fail before it has applied that.
func (g *generator) noteServed(r Release) {
	refused := r.Owns.ClusterScoped || r.Owns.Narrowed || !slices.Contains(r.Owns.Versions, "v1")
	if !refused && r.Flaw != UnservedManifest && r.Flaw != UnsupportedKind {
		g.served = r.Owns.API(slices.Max(r.Owns.Versions))
	}
}

// nextRelease returns a sound successor of app, which may move the storage version.
func (g *generator) nextRelease() Release {
	r := g.successor(app)
	if g.chance(50) {
		storeV2(&r)
	}
	return r
}

// failedUpgrade upgrades to a release that cannot succeed. People go on creating resources.
// A fixed release may follow, and the catalog may then lose those that ran.
func (g *generator) failedUpgrade() {
	r := g.nextRelease()
	g.spoil(&r)
	if r.Owns.Narrowed && r.Owns.Converted() {
		r.Owns.DeclaresWebhook = false // With a webhook in the manifest, OLM only warns of a resource that fails.
	}
	g.upgrade(r)
	if len(r.Owns.Versions) > 1 && g.chance(60) {
		g.createResource("late")
	}
	if !g.chance(35) {
		return
	}
	fixed := g.fix(app)
	if len(r.Owns.Versions) > 1 {
		fixed.Owns = new(*fixed.Owns)
		fixed.Owns.Versions, fixed.Owns.Storage = r.Owns.Versions, r.Owns.Storage
	}
	if g.chance(20) {
		g.catalog = slices.DeleteFunc(g.catalog, func(old Release) bool { return old.Package == app && old.Version != r.Version })
	}
	g.release(fixed)
}

// refusedByPolicy has a policy refuse the next release, and maybe the one that runs as well.
func (g *generator) refusedByPolicy() {
	r := g.nextRelease()
	g.do(AddPolicy{g.home, oneOf(g, "", r.Image())})
	g.upgrade(r)
}

func (g *generator) invalidConfig() {
	g.do(Configure{In: g.home, Name: app, Invalid: true})
	if g.chance(40) {
		g.upgrade(g.nextRelease())
	}
}

func (g *generator) subscribeBesideOrphan() {
	g.do(Unsubscribe{g.home, app}, Subscribe{In: g.home, Name: app, Package: app, Channel: stable, Manual: g.manual})
}

func (g *generator) heldUpgrade() {
	g.do(SetUpgradeable{g.home, app, false})
	g.upgrade(g.nextRelease())
}

func (g *generator) upgradeBesideDeadCatalog() {
	g.do(AddUnreachableCatalog{g.home, "retired"})
	g.release(g.nextRelease())
}

// neighbourElsewhere installs an operator in a second namespace. Its CSV requires app's API.
func (g *generator) neighbourElsewhere() {
	r := Release{Package: neighbour, Version: "1.0.0", Channels: []string{stable}, UsesAPI: g.served}
	g.do(
		SetGroup{In: g.second, Name: "group", Targets: []string{g.use(g.second)}},
		Publish{g.second, Catalog{r}},
		Subscribe{In: g.second, Name: neighbour, Package: neighbour, Channel: stable})
}
