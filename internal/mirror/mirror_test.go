package mirror_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/bind"
	"github.com/olmsim/olmsim/internal/fbctest"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/imageset"
	"github.com/olmsim/olmsim/internal/index"
	"github.com/olmsim/olmsim/internal/mend"
	"github.com/olmsim/olmsim/internal/mirror"
	"github.com/olmsim/olmsim/internal/patch"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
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
	c := &mirror.Cluster{Input: plan.Input{Requests: group.Map(must(requests, err), resolver.RequestOf)}}
	for i, p := range must(first.Towards(minors[len(minors)-1])) {
		c.Input.Stages = append(c.Input.Stages, plan.Stage{Profile: p, Catalogs: catalogs[i : i+1]})
		c.Images = append(c.Images, []string{"example.com/index:v" + minors[i]})
	}
	c.Plan = plan.Make(c.Input)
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

// roundTrip writes the set for some clusters, reads it again, and plans for each on what it keeps.
func roundTrip(t *testing.T, name string, clusters ...*mirror.Cluster) *mirror.Set {
	t.Helper()
	set := must(mirror.Smallest(t.Context(), clusters))
	text := must(imageset.Write(set.Operators, set.AdditionalImages))
	read := must(imageset.Parse("set.yaml", text))
	for _, c := range clusters {
		in, problems := c.Input, []imageset.Problem(nil)
		in.Stages = slices.Clone(in.Stages[:c.Plan.Furthest+1])
		for i, stage := range in.Stages {
			entry := cmp.Or(group.Filter(read.Operators, func(o *imageset.Operator) bool { return o.Catalog == c.Images[i][0] })...)
			kept, found := entry.Filter(stage.Catalogs[0])
			in.Stages[i].Catalogs, problems = []*catalog.Catalog{kept}, append(problems, found...)
		}
		got, want := route(plan.Make(in)), route(c.Plan)
		if !slices.Equal(got, want) || len(problems)+len(read.Problems)+len(set.Unproved) > 0 {
			t.Errorf("%s: the mirror gives %v with %v, and the plan is %v\n%s", name, got, problems, want, text)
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

func anyCluster(random *rand.Rand, c *catalog.Catalog) *mirror.Cluster {
	channel := pick(random, c.Package("app").Channels...)
	return planned(c, "4.18", channel.Name, pick(random, channel.Entries...).Bundle)
}

func TestOneSetGivesThePlansOfSeveralClusters(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := generate(t, random)
		clusters := []*mirror.Cluster{anyCluster(random, c), anyCluster(random, c), anyCluster(random, c)}
		roundTrip(t, fmt.Sprint("seed ", seed), clusters[:1+seed%3]...)
	}
}

// anySet returns a set with random mistakes, in one of several styles.
func anySet(random *rand.Rand) string {
	var bounds []string
	for _, key := range []string{"minVersion", "maxVersion"} {
		if random.IntN(2) == 0 {
			bounds = append(bounds, key+": "+pick(random, "1.0.0", "1.1.0", "1.1.0", "1.3.0-0", "2.0.0", "9.0.0"))
		}
	}
	channel := append([]string{"name: " + pick(random, "stable", "fast", "stabel", "nightly")}, bounds...)
	name := "name: " + pick(random, "app", "app", "app", "db")
	text := "apiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\nmirror:\n  operators:\n  - catalog: example.com/index:v1\n    packages:" + pick(random,
		"\n    - "+strings.Join(append([]string{name}, bounds...), " # why\n      "),
		"\n      - "+name+"\n        channels:\n          - "+strings.Join(channel, "\n            "),
		"\n    - "+name+"\n      channels:\n      - name: none\n      - "+strings.Join(channel, "\n        ")+"\n    - name: nothing",
		" [{"+name+", channels: [{"+strings.Join(channel, ", ")+"}]}]",
	) + pick(random, "", "\n", "\n# The end.\n")
	return pick(random, text, "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
}

func TestTheFixesOfASetMendItTogether(t *testing.T) {
	file, mended := filepath.Join(t.TempDir(), "set.yaml"), 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		c := generate(t, random)
		on, text := anyCluster(random, c), anySet(random)
		run := func(text string) (*patch.Files, []check.Finding) {
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			set, files := must(imageset.Read(file)), new(patch.Files)
			views := []mirror.View{{Catalogs: []*catalog.Catalog{c}, Entries: [][]*imageset.Operator{set.Operators}}}
			q := mirror.Question{Set: set, Views: views, Clusters: []mirror.Subject{{Cluster: on, Views: views}}}
			return files, mirror.WithFixes(files, set, must(mirror.Check(t.Context(), q)))
		}
		files, findings := run(text)
		if len(findings) == 0 {
			continue
		}
		fixes := must(mend.New(t.Context(), check.Input{}, files, nil).Plan(mirror.Together(findings)))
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

func messages(findings []check.Finding) string {
	return strings.Join(group.Map(findings, func(f check.Finding) string { return f.Message + " " + f.NoFix }), "\n")
}
