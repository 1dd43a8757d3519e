package extensions

import (
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/scenarios/story"
)

// episodes are the things that can happen. One that is listed twice can happen twice.
var episodes = []func(*generator){
	(*generator).soundReleases,
	(*generator).badRelease, (*generator).badRelease,
	(*generator).changedSelector,
	(*generator).changedSchema, (*generator).changedSchema,
	(*generator).retiredVersion,
	(*generator).droppedCRD,
	(*generator).halfAppliedRelease,
	(*generator).pinAhead,
	(*generator).downgrade,
	(*generator).otherChannel,
	(*generator).secondCatalog,
	(*generator).unservedCatalog,
	(*generator).prunedCatalog,
	(*generator).secondExtension, (*generator).secondExtension,
}

func (g *generator) setVersion(version string) {
	g.app.Version = version
	g.do(g.app)
}

func (g *generator) certify() {
	g.app.SelfCertified = true
	g.do(g.app)
}

func (g *generator) skipPreflight() {
	g.app.NoPreflight = true
	g.do(g.app)
}

func (g *generator) soundReleases() {
	if g.chance(50) {
		g.add(g.next())
	}
	g.publish(g.next())
}

func (g *generator) badRelease() {
	sound, bad := g.head, g.next()
	g.spoil(&bad)
	g.publish(bad)
	if g.mends() {
		g.getPast(sound)
	}
}

// getPast pins the release before the newest, or publishes a fix, which OLM v1 may never reach.
func (g *generator) getPast(sound story.Release) {
	fix := g.next()
	switch g.random.IntN(4) {
	case 0:
		g.setVersion(pick(g, "", "<=") + sound.Version)
		return
	case 1:
		fix.Replaces, fix.Skips = sound.Version, []string{g.head.Version}
	case 2:
		fix.SkipRange = ">=1.0.0 <" + fix.Version
	}
	g.publish(fix)
}

func (g *generator) changedSelector() {
	r := g.next()
	r.Selector += "b"
	g.publish(r)
	if g.mends() {
		g.do(DeleteDeployment{g.app})
	}
}

// changedSchema changes the CRD in a way that the preflight may refuse.
func (g *generator) changedSchema() {
	r := g.next()
	switch lot := g.random.IntN(100); {
	case r.Owns == nil:
		r.Owns = g.crd("Gadget")
	case lot < 12:
		r.Owns.ClusterScoped = !r.Owns.ClusterScoped
	case lot < 60 && slices.Contains(r.Owns.Versions, "v2") && r.Owns.Change == story.AddsField:
		r.Owns.Change = ""
	default:
		r.Owns.Narrowed = !r.Owns.Narrowed
	}
	g.publish(r)
	if g.mends() {
		g.skipPreflight()
	}
}

// retiredVersion adds a version to the CRD, and then drops the old one.
func (g *generator) retiredVersion() {
	both := g.next()
	if both.Owns == nil || both.Owns.Storage != "v1" {
		g.changedSchema()
		return
	}
	both.Owns.Versions, both.Owns.Storage = []string{"v1", "v2"}, pick(g, "v1", "v2", "v2", "v2")
	g.publish(both)
	last := g.next()
	last.Owns.Versions, last.Owns.Storage = []string{"v2"}, "v2"
	g.publish(last)
	switch {
	case !g.mends():
	case g.chance(70):
		g.do(Migrate{last.Owns.API("v2")})
	default:
		g.skipPreflight()
	}
}

// droppedCRD publishes a release that has no CRD, or another.
func (g *generator) droppedCRD() {
	r := g.next()
	if r.Owns != nil && g.chance(40) {
		g.do(KeepCRD{r.Owns.API("")})
	}
	r.Owns = pick(g, nil, g.crd("Gadget"))
	g.publish(r)
}

// halfAppliedRelease publishes a release whose CRD is applied before its Deployment is refused.
func (g *generator) halfAppliedRelease() {
	sound, bad := g.head, g.next()
	bad.Flaw = story.InvalidPort
	if bad.Owns != nil && bad.Owns.Storage == "v1" {
		bad.Owns.Versions, bad.Owns.Storage = []string{"v1", "v2"}, pick(g, "v1", "v2")
	} else {
		bad.Owns = g.crd("Gadget")
	}
	g.publish(bad)
	if g.mends() {
		g.getPast(sound)
	}
}

// pinAhead holds app where it is while two releases come out, and then asks for one of them.
func (g *generator) pinAhead() {
	g.setVersion(g.head.Version)
	g.add(g.next())
	g.publish(g.next())
	g.setVersion(pick(g, g.head.Version, g.head.Version, g.head.Replaces, ">="+g.head.Version, "1.x", "9.0.0"))
	switch {
	case !g.mends():
	case g.chance(70):
		g.setVersion("<=" + g.head.Version)
	default:
		g.certify()
	}
}

func (g *generator) downgrade() {
	older, r := g.head, g.next()
	if r.Owns != nil && g.chance(30) {
		r.Owns.Versions = []string{"v1", "v2"}
	}
	g.publish(r)
	g.setVersion(older.Version)
	if g.mends() {
		g.certify()
	}
}

// otherChannel publishes a release in one channel alone, and moves app to a channel that may not exist.
func (g *generator) otherChannel() {
	r := g.next()
	r.Channels = []string{fast}
	g.publish(r)
	g.app.Channel = pick(g, fast, fast, "", "beta")
	g.leftStuck = g.leftStuck || g.app.Channel == "beta"
	g.do(g.app)
}

// secondCatalog adds a catalog that has app too, and maybe a newer release of it.
func (g *generator) secondCatalog() {
	second := SetCatalog{Name: g.name("second"), Releases: g.main.Releases, Priority: pick(g, 0, 0, 0, -1, 1)}
	if g.chance(50) {
		g.head = g.next()
		second.Releases = append(slices.Clone(second.Releases), withImage(g.head))
		// The main catalog has it too from its next release on.
		g.main.Releases = second.Releases
	}
	g.do(second)
	switch {
	case second.Priority != 0 || !g.mends():
	case g.chance(60):
		second.Priority = pick(g, -1, 1)
		g.do(second)
	default:
		g.app.Catalog = pick(g, g.main.Name, second.Name)
		g.do(g.app)
	}
}

func (g *generator) unservedCatalog() {
	down := SetCatalog{Name: g.name("down"), Priority: pick(g, -1, 0)}
	g.do(down)
	switch {
	case !g.mends():
	case g.chance(60):
		down.Unavailable = true
		g.do(down)
	default:
		g.do(DeleteCatalog{down.Name})
	}
}

// prunedCatalog takes the installed release away, or the whole catalog.
func (g *generator) prunedCatalog() {
	if g.chance(25) {
		off := g.main
		off.Unavailable = true
		g.do(pick[Action](g, off, DeleteCatalog{off.Name}))
		g.leftStuck = true
		return
	}
	r := g.next()
	if g.chance(70) {
		r.Replaces = ""
	}
	g.main.Releases = group.Filter(g.main.Releases, func(old story.Release) bool { return old.Package != r.Package })
	g.publish(r)
	if r.Replaces == "" && g.mends() {
		g.certify()
	}
}

// secondExtension installs another operator, which may be bad or have app's CRD, or app a second time.
func (g *generator) secondExtension() {
	name := g.name("other")
	if _, taken := g.main.Releases.Find(story.CSVName(name, "1.0.0")); taken {
		g.badRelease()
		return
	}
	other := SetExtension{Name: name, Package: name, Namespace: g.app.Namespace}
	r := story.Release{Package: name, Version: "1.0.0", Channels: []string{stable}, Owns: g.crd("Sprocket")}
	switch lot := g.random.IntN(100); {
	case lot < 15:
		other.Package = g.app.Package
	case lot < 35:
		r.Owns = g.head.Owns
	case lot < 55:
		g.spoil(&r)
	}
	g.publish(r)
	// The lifecycle follows one extension for a package in a namespace.
	if g.chance(35) || other.Package == g.app.Package {
		other.Namespace = g.name("away")
		g.do(CreateNamespace{other.Namespace})
	}
	g.do(other)
}
