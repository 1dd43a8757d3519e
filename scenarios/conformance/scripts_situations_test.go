//go:build unix

package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/scenarios/story"
)

// chain returns releases 1.0.0, 1.1.0 and so on in the channel stable, each of which replaces the one before.
func chain(pkg string, length int) story.Catalog {
	var releases story.Catalog
	for i := range length {
		r := story.Release{Package: pkg, Version: fmt.Sprintf("1.%d.0", i), Channels: []string{"stable"}}
		if i > 0 {
			r.Replaces = releases[i-1].Version
		}
		releases = append(releases, r)
	}
	return releases
}

// skip makes a release one that cannot run, and has the next skip it.
func skip(releases story.Catalog, i int) {
	releases[i].Flaw = story.MinKubeVersion
	releases[i+1].Replaces, releases[i+1].Skips = releases[i].Replaces, []string{releases[i].Version}
}

// moveStorage gives the releases a CRD. The one at the index stores v2 in place of v1, and the next drops v1.
func (r *scriptRun) moveStorage(releases story.Catalog, at int) {
	for i := range releases {
		crd := story.CRD{Group: r.in.Where() + ".example.com", Kind: "Widget", Versions: []string{"v2"}, Storage: "v2"}
		if i < at {
			crd.Versions, crd.Storage = []string{"v1"}, "v1"
		} else if i == at {
			crd.Versions = []string{"v1", "v2"}
		}
		releases[i].Owns = &crd
	}
}

// upgradeAhead installs the first release of app with Manual approval, and then publishes each catalog.
func (r *scriptRun) upgradeAhead(catalogs ...story.Catalog) {
	first := catalogs[0][0]
	r.publish(story.Catalog{first})
	r.install("app", true)
	if first.Owns != nil {
		r.Play(story.CreateResource{In: r.in, API: first.Owns.API("v1")})
	}
	for _, c := range catalogs {
		r.publish(c)
	}
}

// onlyInFast puts all the releases in the channel fast, and leaves the first few in stable.
func onlyInFast(releases story.Catalog, inStable int) {
	for i := range releases {
		if releases[i].Channels = []string{"stable", "fast"}; i >= inStable {
			releases[i].Channels = []string{"fast"}
		}
	}
}

// manualSteps has a situation for each kind of step that OLM does not take by itself.
var manualSteps = []situation{
	{name: "migration", calls: []string{"migrated"}, arrange: func(r *scriptRun) string {
		app := chain("app", 3)
		r.moveStorage(app, 1)
		r.upgradeAhead(app)
		return ""
	}},
	{name: "selector", calls: []string{"delete_old_deployment"}, arrange: func(r *scriptRun) string {
		app := chain("app", 3)
		app[1].Selector, app[2].Selector = "x", "x"
		r.upgradeAhead(app)
		return ""
	}},
	{name: "never-ran", calls: []string{"delete_old_csv"}, arrange: func(r *scriptRun) string {
		app := chain("app", 3)
		app[0].Flaw = story.MinKubeVersion
		r.upgradeAhead(app)
		return ""
	}},
	{name: "fail-forward", calls: []string{"approve_plan"}, arrange: func(r *scriptRun) string {
		app := chain("app", 3)
		app[1].Flaw = story.Crashes
		r.Play(story.SetGroup{In: r.in, Name: "group", Targets: []string{r.in.Where()}, UnsafeFailForward: true})
		r.upgradeAhead(app[:2])
		r.Play(story.Approve{In: r.in})
		r.publish(app)
		return ""
	}},
	{name: "stale-plan", calls: []string{"if_spare"}, arrange: func(r *scriptRun) string {
		app := chain("app", 3)
		skip(app, 1)
		r.upgradeAhead(app[:2], app)
		return ""
	}},
	{name: "stale-dependency", calls: []string{"if_spare"}, arrange: func(r *scriptRun) string {
		app, lib := chain("app", 2), chain("lib", 2)
		app[1].NeedsPackage, app[1].MinVersion, lib[0].Flaw = "lib", "1.0.0", story.MinKubeVersion
		r.upgradeAhead(slices.Concat(app, lib[:1]), slices.Concat(app, lib))
		return ""
	}},
	{name: "channel", calls: []string{"spec.channel fast", "spec.installPlanApproval Manual"}, arrange: func(r *scriptRun) string {
		app := chain("app", 4)
		onlyInFast(app, 1)
		app[3].Flaw = story.MinKubeVersion
		r.publish(app)
		r.install("app", false)
		return "--subscribe app/fast"
	}},
	{name: "pin", calls: []string{"spec.startingCSV"}, arrange: func(r *scriptRun) string {
		app := chain("app", 2)
		app[1].Flaw = story.MinKubeVersion
		r.publish(app)
		r.Play(story.Subscribe{In: r.in, Name: "app", Package: "app", Channel: "stable", Manual: true})
		return ""
	}},
	{name: "pinned-dependency", calls: []string{`"startingCSV":"lib.v1.0.0"`}, arrange: func(r *scriptRun) string {
		app, lib := chain("app", 2), chain("lib", 2)
		app[1].NeedsPackage, app[1].MinVersion, lib[1].Flaw = "lib", "1.0.0", story.MinKubeVersion
		r.upgradeAhead(slices.Concat(app, lib))
		return ""
	}},
}

// generatedSituation mixes all of those, for an operator that is Manual, Automatic or not yet subscribed to.
func generatedSituation(seed int) situation {
	return situation{name: fmt.Sprintf("seed%d", seed), calls: []string{"_plan "}, arrange: func(r *scriptRun) string {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		chance := func(percent int) bool { return random.IntN(100) < percent }
		app, lib, other := chain("app", 3+random.IntN(3)), chain("lib", 1+random.IntN(3)), chain("other", 1+random.IntN(3))
		fromSomeUpgradeOn := func() story.Catalog { return app[1+random.IntN(len(app)-1):] }

		if chance(35) {
			r.moveStorage(app, 1+random.IntN(len(app)-2))
		} else if chance(40) {
			skip(app, 1)
		}
		if chance(30) {
			later := fromSomeUpgradeOn()
			for i := range later {
				later[i].Selector = "x"
			}
		}
		if chance(45) {
			later := fromSomeUpgradeOn()
			for i := range later {
				later[i].NeedsPackage, later[i].MinVersion = "lib", "1.0.0"
			}
		}
		if len(lib) > 1 && chance(40) {
			lib[len(lib)-1].Flaw = story.MinKubeVersion
		}
		if len(app) > 3 && chance(40) {
			app[len(app)-1].Flaw = story.MinKubeVersion
		}

		switch start := random.IntN(10); {
		case start < 2:
			r.publish(slices.Concat(app, lib))
			return "--subscribe app/stable@app.v1.0.0"
		case start < 4:
			onlyInFast(app, 1)
			r.publish(slices.Concat(app, lib))
			r.install("app", false)
			return "--subscribe app/fast"
		}
		arguments := ""
		if chance(30) {
			onlyInFast(app, 1+random.IntN(2))
			arguments = "--subscribe app/fast"
		}
		if chance(15) {
			app[0].Flaw = story.MinKubeVersion
		}
		r.publish(story.Catalog{app[0], other[0]})
		if chance(40) {
			r.install("other", false)
		}
		r.install("app", true)
		if chance(50) { // The plan that OLM makes now may be stale by the end.
			r.publish(slices.Concat(app[:2], lib[:1], other[:1]))
		}
		r.publish(slices.Concat(app, lib, other))
		return arguments
	}}
}

// A stop is a situation in which the script must not go on.
type stop struct {
	situation
	test func(*scriptRun)
}

func oneUpgrade(name string) situation {
	return situation{name: name, arrange: func(r *scriptRun) string {
		r.upgradeAhead(chain("app", 2))
		return ""
	}}
}

// expectStop runs the script, which must end with that status and say all of these.
func (r *scriptRun) expectStop(status int, settings string, says ...string) {
	r.t.Helper()
	out := r.expect(status, settings+" sh plan.sh")
	for _, text := range says {
		if !strings.Contains(out, text) {
			r.t.Fatalf("the script does not say %q:\n%s", text, out)
		}
	}
}

func (r *scriptRun) expectOnly(csv string) {
	r.t.Helper()
	if csvs := r.Outcome(r.in.Where()).CSVs; len(csvs) != 1 || csvs[0].Name != csv {
		r.t.Fatalf("the namespace has %v, want %s", csvs, csv)
	}
}

// republish changes the catalog after the plan was made, and has OLM offer the new one.
func (r *scriptRun) republish(c story.Catalog) {
	r.publish(c)
	r.Play(story.DeleteWaitingPlans{In: r.in})
}

var stops = []stop{
	{oneUpgrade("one-bundle-more"), func(r *scriptRun) {
		app := chain("app", 2)
		app[1].NeedsPackage, app[1].MinVersion = "lib", "1.0.0"
		r.republish(slices.Concat(app, chain("lib", 1)))
		r.expectStop(1, "OLMSIM_POLL=0", "OLM keeps offering something else", "lib.v1.0.0")
		r.expectOnly("app.v1.0.0")
		r.publish(chain("app", 2)) // The wrong plan still waits.
		r.whole()
		r.expectEnd()
	}},
	{oneUpgrade("dead-catalog"), func(r *scriptRun) {
		r.Play(story.AddUnreachableCatalog{In: r.in, Name: "dead"})
		r.Play(story.DeleteWaitingPlans{In: r.in})
		r.expectStop(1, "OLMSIM_TIMEOUT=5", "waited 5 seconds", "CatalogSource stop-dead-catalog/dead is ")
		r.Play(story.DeleteCatalog{In: r.in, Name: "dead"})
		r.whole()
		r.expectEnd()
	}},
	{oneUpgrade("crash"), func(r *scriptRun) {
		app := chain("app", 2)
		app[1].Flaw = story.Crashes
		r.republish(app)
		r.expectStop(1, "OLMSIM_POLL=0.1", "keeps failing", "CSV app.v1.1.0 is ", "progress deadline")
	}},
	{oneUpgrade("failed-plan"), func(r *scriptRun) {
		app := chain("app", 2)
		app[1].Flaw = story.UnsupportedKind
		r.republish(app)
		r.expectStop(1, "OLMSIM_POLL=0.1", "keeps failing", "is Failed", "Job")
	}},
	{oneUpgrade("other-release"), func(r *scriptRun) {
		r.Play(story.DeleteCSV{In: r.in, Package: "app"})
		r.expectStop(1, "", "the plan expects the CSV app.v1.0.0")
	}},
	{situation{name: "narrowed", arrange: func(r *scriptRun) string {
		app := chain("app", 2)
		for i := range app {
			app[i].Owns = &story.CRD{Group: r.in.Where() + ".example.com", Kind: "Widget", Versions: []string{"v1"}, Storage: "v1", Narrowed: i > 0}
		}
		r.upgradeAhead(app)
		return ""
	}}, func(r *scriptRun) {
		r.expectStop(3, "", "app.v1.1.0 narrows the schema")
		r.expectOnly("app.v1.0.0")
		const diagnose = "olmsim diagnose -n stop-narrowed --with main=catalog.json"
		if out := r.expect(1, diagnose); !strings.Contains(out, "stop-narrowed/example") {
			r.t.Fatalf("the resource is not named:\n%s", out)
		}
		r.expect(0, `kubectl patch widgets.stop-narrowed.example.com example -n stop-narrowed --type merge -p '{"spec":{"size":1}}'`)
		r.expect(0, diagnose)
		r.expect(0, "OLMSIM_CONFIRM=app.v1.1.0 sh plan.sh")
		r.expectEnd()
	}},
	{situation{name: "argo", arrange: func(r *scriptRun) string {
		app := chain("app", 2)
		onlyInFast(app, 1)
		r.publish(app)
		r.install("app", false)
		r.expect(0, "kubectl annotate sub app -n stop-argo argocd.argoproj.io/tracking-id=ops:operators.coreos.com/Subscription:stop-argo/app")
		return "--subscribe app/fast"
	}}, func(r *scriptRun) {
		r.expectStop(3, "", "Argo CD", `channel: "fast"`)
		r.Settle(r.t, r.in.Where())
		r.expectOnly("app.v1.0.0")
		r.Play(story.ChangeChannel{In: r.in, Name: "app", Channel: "fast"})
		r.whole()
		r.expectEnd()
	}},
}
