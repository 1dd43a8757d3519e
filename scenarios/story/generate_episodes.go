package story

import "slices"

// episode is one thing that happens in a story, in a few actions.
type episode struct {
	weight int
	// once keeps the episode from happening twice in a story.
	once  bool
	write func(*generator)
}

var episodes = []episode{
	{12, false, (*generator).soundRelease},
	{22, true, (*generator).badRelease},
	{6, true, (*generator).newDependency},
	{5, true, (*generator).dependencyRelease},
	{6, true, (*generator).changeChannel},
	{7, true, (*generator).bystander},
	{5, true, (*generator).deleteCSV},
	{5, true, (*generator).unsubscribe},
	{3, true, (*generator).uninstallDependency},
	{2, true, (*generator).subscribeTwice},
	{5, true, (*generator).holdUpgrade},
	{4, true, (*generator).unreachableCatalog},
	{2, true, (*generator).missingCatalog},
	{4, true, (*generator).disturbGroup},
	{9, true, (*generator).secondNamespace},
}

func (g *generator) release(r Release) {
	g.add(r)
	g.do(g.publish())
}

// soundRelease publishes a release. Where its plan waits, a second one may make the plan stale.
func (g *generator) soundRelease() {
	r := g.successor(app)
	if g.chance(40) {
		g.addVersion(&r)
	}
	g.release(r)
	if g.manual && g.chance(40) {
		g.release(g.fix(app))
		if g.chance(40) {
			g.do(DeleteWaitingPlans{g.home})
		}
	}
	g.approve(75)
}

// badRelease publishes a release that cannot succeed. Someone may then try to mend that.
func (g *generator) badRelease() {
	pkg := app
	if g.dependsOnLib() && g.chance(35) {
		pkg = lib
	}
	before, r := g.head(pkg), g.successor(pkg)
	g.spoil(&r)
	g.release(r)
	g.approve(85)
	switch {
	case g.chance(25) || g.group.UnsafeFailForward:
		g.release(g.fix(pkg))
		g.approve(85)
	case g.chance(65):
	case r.Flaw == NativeAPI || r.Flaw == RequiredCRD:
		g.do(CreateCRD{g.home, g.story.AbsentCRD()})
	case r.Flaw == NoOwnNamespace:
		g.retarget(g.watched)
	case r.Selector != before.Selector:
		g.do(DeleteDeployment{g.home, pkg})
	default:
		g.do(DeleteCSV{g.home, pkg})
	}
}

func (g *generator) dependsOnLib() bool {
	r := g.head(app)
	return r.NeedsPackage != "" || r.NeedsAPI != API{}
}

// newDependency publishes a release of app that needs a new release of lib, which may come late.
func (g *generator) newDependency() {
	dependency, r := g.successor(lib), g.successor(app)
	r.NeedsPackage, r.MinVersion = lib, dependency.Version
	if g.chance(20) {
		dependency.Flaw = MinKubeVersion
	}
	g.add(r)
	if g.chance(30) {
		g.do(g.publish())
	}
	g.release(dependency)
	g.approve(75)
}

func (g *generator) dependencyRelease() {
	if !g.dependsOnLib() {
		g.soundRelease()
		return
	}
	g.release(g.successor(lib))
	g.approve(75)
}

// changeChannel moves to a channel that has a newer release, or to one that does not exist and back.
func (g *generator) changeChannel() {
	if g.chance(20) {
		g.do(ChangeChannel{g.home, app, "beta"})
		if g.chance(60) {
			g.do(ChangeChannel{g.home, app, stable})
		}
		return
	}
	r := g.successor(app)
	r.Channels = []string{fast}
	g.release(r)
	g.channel = fast
	g.do(ChangeChannel{g.home, app, fast})
	g.approve(75)
}

// bystander subscribes to a package that has nothing to do with app.
func (g *generator) bystander() {
	subscribe := Subscribe{In: g.home, Name: other, Package: other, Channel: stable, Manual: g.chance(20)}
	g.manual = g.manual || subscribe.Manual
	g.do(subscribe)
	g.approve(75)
}

func (g *generator) deleteCSV() {
	g.do(DeleteCSV{g.home, app})
	if g.chance(35) {
		g.do(Unsubscribe{g.home, app})
		g.resubscribe()
	}
}

// unsubscribe leaves an orphan, which a new Subscription may then conflict with.
func (g *generator) unsubscribe() {
	g.do(Unsubscribe{g.home, app})
	if g.chance(25) {
		g.do(DeleteCSV{g.home, app})
	}
	if g.chance(80) {
		g.resubscribe()
	}
}

func (g *generator) resubscribe() {
	g.do(Subscribe{In: g.home, Name: app, Package: app, Channel: g.channel, Manual: g.manual})
	g.approve(75)
}

func (g *generator) uninstallDependency() {
	if !g.dependsOnLib() {
		g.newDependency()
	}
	generated := lib + "-" + stable + "-" + CatalogName + "-" + g.home.Where()
	g.do(Unsubscribe{g.home, generated}, DeleteCSV{g.home, lib})
}

func (g *generator) subscribeTwice() {
	g.do(Subscribe{In: g.home, Name: "again", Package: app, Channel: g.channel})
}

// holdUpgrade publishes a release while the operator says that it is not upgradeable.
func (g *generator) holdUpgrade() {
	g.do(SetUpgradeable{g.home, app, false})
	g.release(g.successor(app))
	g.approve(100)
	if g.chance(55) {
		g.do(SetUpgradeable{g.home, app, true})
	}
}

func (g *generator) unreachableCatalog() {
	g.do(AddUnreachableCatalog{g.home, "retired"})
	g.release(g.successor(app))
	g.mend(DeleteCatalog{g.home, "retired"})
}

// mend lets OLM resolve again, or else ends the story.
func (g *generator) mend(action Action) {
	g.over = g.chance(40)
	if !g.over {
		g.do(action)
		g.approve(75)
	}
}

func (g *generator) missingCatalog() {
	g.do(DeleteCatalog{g.home, CatalogName})
	g.release(g.successor(app))
	g.approve(75)
}

// disturbGroup publishes a release while the namespace has two OperatorGroups, or none.
func (g *generator) disturbGroup() {
	var disturb, mend Action = DeleteGroup{g.home, g.group.Name}, g.group
	if g.chance(60) {
		extra := g.group
		extra.Name = "extra"
		disturb, mend = extra, DeleteGroup{g.home, extra.Name}
	}
	g.do(disturb)
	g.release(g.successor(app))
	g.mend(mend)
}

// retarget has the OperatorGroup watch one namespace.
func (g *generator) retarget(namespace In) {
	g.group.Targets = []string{g.use(namespace)}
	g.do(g.group)
}

// secondNamespace installs app again, in a namespace whose OperatorGroup may intersect the first.
func (g *generator) secondNamespace() {
	if len(g.group.Targets) == 0 {
		// The cluster that plays the stories makes no copies for a group that watches all namespaces.
		g.retarget(g.home)
	}
	group := SetGroup{In: g.second, Name: "group", Targets: []string{g.use(g.second)}}
	if g.chance(35) && !slices.Contains(g.group.Targets, g.second.Where()) {
		group.Targets = g.group.Targets
	}
	if g.head(app).Owns != nil && g.chance(50) {
		r := g.successor(app)
		g.addVersion(&r)
		g.release(r)
		g.approve(100)
	}
	subscribe := Subscribe{In: g.second, Name: app, Package: app, Channel: g.channel, Manual: g.chance(60)}
	if subscribe.Manual {
		subscribe.StartingCSV = CSVName(app, "1.0.0")
	}
	g.do(group, Publish{g.second, slices.Clone(g.catalog)}, subscribe)
	if subscribe.Manual {
		g.do(Approve{g.second})
	}
}
