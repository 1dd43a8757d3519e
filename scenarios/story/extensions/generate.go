package extensions

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/scenarios/story"
)

// The channels of the operator that a story is about.
const (
	stable = "stable"
	fast   = "fast"
)

// generator writes one story. It does not know what OLM v1 will make of the actions.
type generator struct {
	random *rand.Rand
	story  Story
	// app is the extension that the story is about, and main its catalog, as they were last set.
	app  SetExtension
	main SetCatalog
	// head is the newest release of app.
	head story.Release
	// leftStuck is set once a mishap was not mended, so that more episodes would mostly show the same.
	leftStuck bool
}

// Generate returns the story of a seed: an extension is created, and then up to three things happen.
func Generate(seed int) Story {
	g := &generator{random: rand.New(rand.NewPCG(uint64(seed), 1)), story: Story{Name: fmt.Sprintf("x%03d", seed)}}
	g.begin()
	lots := g.random.Perm(len(episodes))
	for _, i := range lots[:2+g.random.IntN(2)] {
		if g.leftStuck && g.chance(65) {
			break
		}
		episodes[i](g)
	}
	return g.story
}

func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

// mends reports whether someone deals with the last mishap.
func (g *generator) mends() bool {
	mended := g.chance(55)
	g.leftStuck = g.leftStuck || !mended
	return mended
}

func (g *generator) do(actions ...Action) { g.story.Actions = append(g.story.Actions, actions...) }

func (g *generator) name(short string) string { return g.story.Name + "-" + short }

// Group returns the API group of the story's CRDs.
func (s Story) Group() string { return s.Name + ".example.com" }

func (g *generator) crd(kind string) *story.CRD {
	crd := story.CRD{Group: g.story.Group(), Kind: kind, Versions: []string{"v1"}, Storage: "v1", Change: story.AddsField}
	if g.chance(25) {
		crd.Versions, crd.Storage = []string{"v2"}, "v2"
	}
	return &crd
}

// begin publishes the first release and creates app, now and then with something in its way.
func (g *generator) begin() {
	home := CreateNamespace{g.name("home")}
	g.main = SetCatalog{Name: g.name("main")}
	g.app = SetExtension{Name: g.name("app"), Package: g.name("app"), Namespace: home.Name, Channel: pick(g, "", stable, stable)}
	first := story.Release{Package: g.app.Package, Version: "1.0.0", Channels: []string{stable, fast}, Owns: g.crd("Widget")}
	widgets := first.Owns.API(first.Owns.Storage)
	if g.chance(8) {
		g.spoil(&first)
	}
	g.publish(first)
	var mend Action
	switch lot := g.random.IntN(100); {
	case lot < 8:
		g.do(g.app)
		mend = home
	case lot < 18:
		existing := *first.Owns
		existing.ClusterScoped = g.chance(15)
		g.do(home, CreateCRD{existing}, CreateResource{home.Name, widgets}, g.app)
		mend = AdoptCRD{widgets, g.app}
	case lot < 24:
		g.do(home, CreateAccount{g.app}, g.app)
		mend = AdoptAccount{g.app}
	default:
		g.do(home, g.app, CreateResource{home.Name, widgets})
	}
	if mend != nil && g.mends() {
		g.do(mend)
	}
}

// next returns a sound release that replaces the newest, and is otherwise like it.
func (g *generator) next() story.Release {
	version := semver.MustParse(g.head.Version)
	version.Minor++
	r := story.Release{
		Package: g.head.Package, Version: version.String(), Replaces: g.head.Version,
		Channels: g.head.Channels, Selector: g.head.Selector,
	}
	if g.head.Owns != nil {
		r.Owns = new(*g.head.Owns)
	}
	return r
}

// withImage gives a release the image of its bundle, under a domain that cannot exist.
func withImage(r story.Release) story.Release {
	r.BundleImage = "example.invalid/" + r.Package + ":" + r.Version
	return r
}

// add puts a release in the main catalog without publishing that.
func (g *generator) add(r story.Release) {
	g.main.Releases = append(slices.Clone(g.main.Releases), withImage(r))
	if r.Package == g.app.Package {
		g.head = r
	}
}

func (g *generator) publish(r story.Release) {
	g.add(r)
	g.do(g.main)
}

// spoil gives a release a dependency or a flaw. OLM v1 does not look for the last four flaws.
func (g *generator) spoil(r *story.Release) {
	absent := story.API{Group: g.story.Group(), Version: "v1", Kind: "Gizmo"}
	switch lot := g.random.IntN(100); {
	case lot < 12:
		r.NeedsPackage, r.MinVersion = r.Package+"-lib", "1.0.0"
	case lot < 20:
		r.NeedsAPI = absent
	case lot < 40:
		r.Flaw = story.InvalidPort
	case lot < 50 && r.Owns != nil:
		r.Flaw = story.ConversionWebhook
	case lot < 85:
		r.Flaw = pick(g, story.NoOwnNamespace, story.UnservedManifest, story.UnsupportedKind)
	default:
		r.Flaw, r.Absent = pick(g, story.MinKubeVersion, story.NativeAPI, story.RequiredCRD, story.Crashes), absent
	}
}
