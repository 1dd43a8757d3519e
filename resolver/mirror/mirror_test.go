package mirror_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/edit/patch"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/check/fix"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/mirror"
	"github.com/olmsim/olmsim/resolver/plan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// planned returns a cluster that has one bundle from a channel, and its plan.
func planned(c *catalog.Catalog, openShift, channel string, installed *catalog.Bundle) *mirror.Cluster {
	return plannedThrough([]*catalog.Catalog{c}, []string{openShift}, subscribed{channel, installed})
}

type subscribed struct {
	channel   string
	installed *catalog.Bundle
}

// plannedThrough takes a catalog for each minor. Each operator has a namespace of its own.
func plannedThrough(catalogs []*catalog.Catalog, minors []string, operators ...subscribed) *mirror.Cluster {
	var subscriptions, installed string
	for _, o := range operators {
		subscriptions += fmt.Sprintf("{package: %q, namespace: %[1]q, channel: %q},", o.installed.Package, o.channel)
		installed += fmt.Sprintf("{bundle: %q, namespace: %q},", o.installed.Name, o.installed.Package)
	}
	const profile = "{apiVersion: olmsim/v1, kind: ClusterProfile, openshiftVersion: %q, subscriptions: [%s], installed: [%s]}"
	first := must(cluster.ParseProfile("p.yaml", fmt.Appendf(nil, profile, minors[0], subscriptions, installed)))
	requests, _, err := bind.Requests(index.New(catalogs[0]), first, bind.Options{})
	c := &mirror.Cluster{Input: plan.Input{Requests: must(requests, err)}}
	for i, p := range must(first.Towards(minors[len(minors)-1])) {
		c.Input.Stages = append(c.Input.Stages, plan.Stage{Profile: p, Catalogs: catalogs[i : i+1]})
		c.Images = append(c.Images, []string{"example.com/index:v" + minors[i]})
	}
	c.Plan = must(plan.Make(context.Background(), c.Input))
	return c
}

func route(p *plan.Plan) []string {
	var steps []string
	for _, step := range p.Steps {
		if step.Kind == plan.ChannelChange || step.Kind == plan.ClusterUpgrade {
			steps = append(steps, step.To)
		}
		steps = append(steps, group.Map(step.Hops, func(hop plan.Hop) string { return hop.Bundle.Name })...)
	}
	return steps
}

func viewsOf(set *imageset.Set, c *mirror.Cluster) []mirror.View {
	var views []mirror.View
	for i, stage := range c.Input.Stages {
		entries := group.Filter(set.Operators, func(o *imageset.Operator) bool { return o.Reads(c.Images[i][0]) })
		views = append(views, mirror.View{Catalogs: stage.Catalogs, Entries: [][]*imageset.Operator{entries}})
	}
	return views
}

// roundTrip writes the set for some clusters, reads it again, plans for each on what it keeps, and checks it.
func roundTrip(t *testing.T, name string, clusters ...*mirror.Cluster) *mirror.Set {
	t.Helper()
	set := must(mirror.Smallest(t.Context(), clusters))
	text := must(imageset.Write(set.Operators, set.AdditionalImages))
	read := must(imageset.Parse("set.yaml", text))
	for _, c := range clusters {
		in, problems := c.Input, []imageset.Flaw(nil)
		in.Stages = slices.Clone(in.Stages[:c.Plan.Furthest+1])
		for i, stage := range in.Stages {
			kept, found := cmp.Or(viewsOf(read, c)[i].Entries[0]...).Filter(stage.Catalogs[0])
			in.Stages[i].Catalogs, problems = []*catalog.Catalog{kept}, append(problems, found...)
		}
		got, want := route(must(plan.Make(t.Context(), in))), route(c.Plan)
		if !slices.Equal(got, want) || len(problems)+len(read.Problems)+len(set.Unproved) > 0 {
			t.Errorf("%s: the mirror gives %v with %v, and the plan is %v\n%s", name, got, problems, want, text)
		}
	}
	q := mirror.Question{Set: read}
	for _, c := range clusters {
		views := viewsOf(read, c)
		q.Views, q.Clusters = append(q.Views, views...), append(q.Clusters, mirror.Subject{Cluster: c, Views: views})
	}
	for _, f := range must(mirror.Check(t.Context(), q)) {
		// These clusters may lack the dependencies of what they have installed.
		if f.Severity == finding.Error && f.Rule != check.ImageSetDependency && f.NoFix != "the mirror is not the cause" {
			t.Errorf("%s: check says of the set: %s\n%s", name, f.Message, text)
		}
	}
	for _, image := range mirror.Needed(clusters).All {
		if !slices.Contains(set.Held.All, image) {
			t.Errorf("%s: the set lacks %s", name, image)
		}
	}
	return set
}

// generate returns a valid catalog with pre-releases, equal versions, skips, ranges, limits and a dependency.
func generate(t *testing.T, random *rand.Rand) *catalog.Catalog {
	all := []string{"1.0.0", "1.1.0-rc.1", "1.1.0", "1.1.0+2", "1.2.0", "1.3.0-7", "2.0.0", "2.1.0"}
	spec := "db/stable: 1.0.0 2.0.0\ndb/old: 0.5.0\n"
	for _, channel := range []string{"app/stable", "app/fast"} {
		versions := append(group.Filter(all[:7], func(string) bool { return random.IntN(3) > 0 }), all[7])
		facts, words := "", slices.Clone(versions)
		for i, version := range versions[:len(versions)-1] {
			switch random.IntN(9) {
			case 0:
				words[i] = "+" + version
				facts += fmt.Sprintf("%s 2.1.0: skips %s\n", channel, version)
			case 1:
				facts += fmt.Sprintf("%s %s: range <%[2]s\n", channel, version)
			case 2:
				facts += fmt.Sprintf("app %s: kube 1.99.0\n", versions[i+1])
			case 3:
				facts += fmt.Sprintf("app %s: needs db %s\n", version, []string{"<1.0.0", ">=1.0.0"}[random.IntN(2)])
			}
		}
		spec += channel + ": " + strings.Join(words, " ") + "\n" + facts
	}
	return must(load.Options{}.Reader(t.Context(), "c.json", strings.NewReader(fbctest.JSON(spec))))
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

// anyCluster has a release of app, and goes through a minor for each catalog.
func anyCluster(random *rand.Rand, catalogs ...*catalog.Catalog) *mirror.Cluster {
	channel := pick(random, catalogs[0].Package("app").Channels...)
	return plannedThrough(catalogs, []string{"4.17", "4.18"}[:len(catalogs)], subscribed{channel.Name, pick(random, channel.Entries...).Bundle})
}

func TestOneSetGivesThePlansOfSeveralClusters(t *testing.T) {
	seeds := []uint64{304, 785, 811} // In these, a dependency of a release that is not installed decides what OLM offers.
	for seed := range uint64(200) {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		catalogs := []*catalog.Catalog{generate(t, random), generate(t, random)}[:1+seed%2]
		var clusters []*mirror.Cluster
		for range 1 + seed%3 {
			clusters = append(clusters, anyCluster(random, catalogs...))
		}
		roundTrip(t, fmt.Sprint("seed ", seed), clusters...)
	}
}

// anyEntry returns an entry with random mistakes, in one of several styles.
func anyEntry(random *rand.Rand, image string) string {
	var bounds []string
	for _, key := range []string{"minVersion", "maxVersion"} {
		if random.IntN(2) == 0 {
			bounds = append(bounds, key+": "+pick(random, "1.0.0", "1.1.0", "1.1.0", "1.3.0-0", "2.0.0", "9.0.0"))
		}
	}
	channel := append([]string{"name: " + pick(random, "stable", "fast", "stabel", "Fast")}, bounds...)
	name := "name: " + pick(random, "app", "app", "app", "db")
	return "\n  - catalog: " + image + "\n    packages:" + pick(random,
		"\n    - "+strings.Join(append([]string{name}, bounds...), " # why\n      "),
		"\n      - "+name+"\n        channels:\n          - "+strings.Join(channel, "\n            "),
		"\n    - "+name+"\n      channels:\n      - "+strings.Join(channel, "\n        "),
		" [{"+name+", channels: [{"+strings.Join(channel, ", ")+"}]}]",
	)
}

// anySet may lack the entry for the last of several images.
func anySet(random *rand.Rand, images []string) string {
	text := "apiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\nmirror:\n  operators:"
	for _, image := range images[:max(1, len(images)-random.IntN(2))] {
		text += anyEntry(random, image)
	}
	text += pick(random, "", "\n", "\n# The end.\n")
	return pick(random, text, "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
}

func TestTheFixesOfASetMendItTogether(t *testing.T) {
	file, mended := filepath.Join(t.TempDir(), "set.yaml"), 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		first := generate(t, random)
		catalogs := []*catalog.Catalog{first, new(*first)}[:1+seed%2]
		on := anyCluster(random, catalogs...)
		if on.Plan.Furthest < len(catalogs)-1 { // No edit helps.
			continue
		}
		text := anySet(random, slices.Concat(on.Images...))
		run := func(text string) (*patch.Files, []finding.Finding) {
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			set, files := must(imageset.Read(file)), new(patch.Files)
			views := viewsOf(set, on)
			q := mirror.Question{Set: set, Views: views, Clusters: []mirror.Subject{{Cluster: on, Views: views}}}
			return files, mirror.WithFixes(files, set, must(mirror.Check(t.Context(), q)))
		}
		files, findings := run(text)
		if len(findings) == 0 {
			continue
		}
		for i := range findings { // A warning is mended only on request.
			findings[i].Severity = finding.Error
		}
		fixes := must(fix.New(t.Context(), check.Input{}, files, nil).Plan(mirror.Together(findings)))
		if slices.ContainsFunc(findings, func(f finding.Finding) bool { return strings.HasPrefix(f.NoFix, "what was meant") }) {
			continue // The bounds hold nothing, or the channel is not there.
		}
		if fixes.Mended < len(findings) {
			t.Errorf("seed %d: only %d of these have a fix:\n%s\n%s", seed, fixes.Mended, messages(findings), text)
			continue
		}
		after := must(files.Apply(fixes.Edits))[0].After()
		if _, left := run(after); len(left) > 0 {
			t.Errorf("seed %d: %s\nbecomes\n%s\nwhich still has\n%s", seed, text, after, messages(left))
		}
		mended++
	}
	if mended < 100 {
		t.Errorf("only %d sets had anything to mend", mended)
	}
}

func messages(findings []finding.Finding) string {
	return strings.Join(group.Map(findings, func(f finding.Finding) string { return f.Message + " " + f.NoFix }), "\n")
}
