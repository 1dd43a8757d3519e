package scenarios

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/graph"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/solve"
	"github.com/olmsim/olmsim/resolver/worldtest"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

// A world is two catalogs and one namespace, as the files that a user would have.
type world struct {
	dir        string
	text       string
	catalogs   []*catalog.Catalog
	profile    *cluster.Profile
	generation olm.Generation
}

type dice struct{ *rand.Rand }

func (d dice) pick(items ...string) string { return items[d.IntN(len(items))] }
func (d dice) oneIn(n int) bool            { return d.IntN(n) == 0 }

var (
	worldPackages = []string{"a", "b", "c"}
	worldVersions = []string{"1.0.0", "2.0.0", "3.0.0", "4.0.0"}
)

func (d dice) catalog(packages []string, v1 bool) string {
	var spec strings.Builder
	for _, pkg := range packages {
		inStable := 2 + d.IntN(2)
		fmt.Fprintf(&spec, "%s/stable: %s\n", pkg, strings.Join(worldVersions[:inStable], " "))
		fmt.Fprintf(&spec, "%s/fast: %s\n", pkg, strings.Join(worldVersions[d.IntN(inStable+1):], " "))
		if d.oneIn(3) {
			fmt.Fprintf(&spec, "%s/fast 4.0.0: range <4.0.0\n", pkg)
		}
		if d.oneIn(5) {
			fmt.Fprintf(&spec, "%s: deprecate 4.0.0\n", pkg)
		}
		for _, v := range worldVersions {
			if d.oneIn(5) {
				fmt.Fprintf(&spec, "%s %s: kube 1.28.0\n", pkg, v)
			}
			if d.oneIn(6) && (!v1 || d.oneIn(2)) {
				fmt.Fprintf(&spec, "%s %s: needs %s %s2.0.0\n", pkg, v, d.pick(worldPackages...), d.pick(">=", "<="))
			}
			if d.oneIn(10) {
				fmt.Fprintf(&spec, "%s %s: owns X\n", pkg, v)
			}
		}
	}
	return spec.String()
}

func (d dice) request(v1 bool) string {
	words := []string{"kube=" + d.pick("1.25", "1.30")}
	if v1 {
		words = append(words, "v1")
	}
	for i, pkg := range worldPackages {
		if i > 0 && d.oneIn(2) {
			continue
		}
		words = append(words, "main:"+pkg+d.pick("", "/stable", "/fast"))
		switch {
		case d.oneIn(3):
		case v1:
			words = append(words, "+"+pkg+".v"+d.pick("1.0.0", "2.0.0"))
		case d.oneIn(8):
			words = append(words, "!"+pkg+".v1.0.0:Replacing", "+"+pkg+".v2.0.0:"+d.pick("Pending", "Failed"))
		default:
			words = append(words, "+"+pkg+".v"+d.pick("1.0.0", "2.0.0")+d.pick("", ":Succeeded", ":Succeeded", ":Pending"))
		}
	}
	return strings.Join(words, " ")
}

func newWorld(t *testing.T, seed uint64, generation olm.Generation) world {
	v1 := generation.UsesExtensions()
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	own, other, request := d.catalog(worldPackages, v1), d.catalog(worldPackages[1:], v1), d.request(v1)
	w := world{dir: t.TempDir(), generation: generation, text: own + "== other " + d.pick("-1", "1") + "\n" + other}
	w.catalogs = worldtest.Catalogs(t, w.text)
	w.text += request
	p, _, _ := worldtest.Profile(request)
	profile, err := p.YAML()
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"main.json": fbctest.JSON(own), "other.json": fbctest.JSON(other), "profile.yaml": string(profile)} {
		if err := os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if w.profile, err = cluster.ParseProfile("profile.yaml", profile); err != nil {
		t.Fatal(err)
	}
	return w
}

// outcomeOf runs one step of a scenario on the world.
func (w world) outcomeOf(t *testing.T, do string, stock bool) format.Expect {
	text := fmt.Sprintf(`{apiVersion: olmsim/v1, kind: Scenario, name: w, olm: %s, cluster: {profile: profile.yaml},
  catalogs: [{name: main, path: main.json}, {name: other, path: other.json, priority: %d}],
  steps: [{do: %s, stock: %t, expect: {satisfiable: true}}]}`, w.generation, w.catalogs[1].Priority, do, stock)
	parsed, err := parse(filepath.Join(w.dir, "s.yaml"), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	results, err := Run(t.Context(), parsed, load.Options{})
	if err != nil || len(results[0].seen) == 0 {
		t.Fatalf("%v %v", err, results)
	}
	return results[0].seen[0]
}

func TestCommandsAgree(t *testing.T) {
	rounds := 0
	for seed := range uint64(240) {
		w := newWorld(t, seed, []olm.Generation{olm.V1, olm.V0, olm.V0}[seed%3])
		for _, stock := range []bool{false, true} {
			in := resolver.Input{Catalogs: w.catalogs, Profile: w.profile, OLM: w.generation, Stock: stock}
			settled := w.outcomeOf(t, "settle", stock)
			rounds += len(settled.From)
			w.checkResolve(t, in)
			w.checkWhy(t, in, settled)
			w.checkGraph(t, stock)
			if stock {
				w.checkPlan(t, settled)
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, w.text)
		}
	}
	if rounds < 500 {
		t.Errorf("only %d bundles were installed: the generator is lopsided", rounds)
	}
}

// A scenario's resolve step installs what resolve shows.
func (w world) checkResolve(t *testing.T, in resolver.Input) {
	result, got := worldtest.Must(resolver.Resolve(t.Context(), in)).Namespaces[0], w.outcomeOf(t, "resolve", in.Stock)
	want := map[string]string{}
	for _, p := range result.Changes() {
		if !result.NoPlan {
			want[p.Bundle.Name] = p.Catalog
		}
	}
	// Under OLM v1 the extensions that resolve go ahead, although resolve has no answer for all of them.
	if *got.Satisfiable != result.Satisfiable || !reflect.DeepEqual(got.From, want) && (result.Satisfiable || w.generation.ResolvesTogether()) {
		t.Errorf("stock %t: resolve gives %v (%t), and a scenario %v (%t)", in.Stock, want, result.Satisfiable, got.From, *got.Satisfiable)
	}
}

// Why says that OLM gets to a bundle exactly if settling installs it in a later round.
func (w world) checkWhy(t *testing.T, in resolver.Input, settled format.Expect) {
	step := worldtest.Must(resolver.Resolve(t.Context(), in)).Namespaces[0].Step
	for _, pkg := range w.catalogs[0].Packages {
		for _, b := range pkg.Bundles {
			answer := worldtest.Must(resolver.Why(t.Context(), in, "main:"+b.Name)).Namespaces[0]
			pick := step.Pick(pkg.Name)
			chosen := slices.ContainsFunc(step.Picks, func(p solve.Pick) bool {
				return p.Bundle.Name == b.Name && (p.Action == solve.Keep || p.Catalog == "main")
			})
			replaced := pick != nil && pick.From != nil && pick.From.Name == b.Name
			later := slices.Index(settled.Path[pkg.Name], b.Name) > 0 && !chosen && !replaced
			text := strings.Join(answer.Lines, " ")
			// OLM creates the successor of a CSV that hangs, and that one hangs too.
			saysLater := strings.Contains(text, "gets there") || later && strings.Contains(text, "stuck before it")
			if answer.Chosen != chosen || saysLater != later {
				t.Errorf("stock %t: settle installs %v, and why says: %s", in.Stock, settled.Path[pkg.Name], answer.Lines)
			}
		}
	}
}

// The graph and the matrix show what resolve gives a namespace that holds nothing else.
func (w world) checkGraph(t *testing.T, stock bool) {
	r := lifecycle.New(t.Context(), index.New(w.catalogs...))
	on := w.profile.Cluster("")
	options := graph.Options{Package: "b", Cluster: on, Stock: stock, OLM: w.generation}
	next := func(catalogName, channel string, installed *catalog.Bundle) string {
		req := solve.Request{Cluster: on, Stock: stock, OLM: w.generation}
		if w.generation.UsesExtensions() {
			e := cluster.Extension{Package: "b", Catalogs: []string{catalogName}, Channels: []string{channel}}
			req.Extensions = []solve.Extension{{Extension: e, Installed: installed}}
		} else {
			sub := cluster.Subscription{Package: "b", Catalog: catalogName, Channel: channel}
			req.Subscriptions = []solve.Subscription{{Subscription: sub, Installed: installed}}
		}
		if pick := r.Step(req).Pick("b"); pick != nil && pick.Action != solve.Keep {
			return pick.Bundle.Name
		}
		return ""
	}
	for _, pkg := range worldtest.Must(graph.Build(t.Context(), w.catalogs, options)).Packages {
		for _, c := range pkg.Channels {
			if want := next(pkg.Catalog, c.Source.Name, nil); c.Head.Name() != want {
				t.Errorf("the graph's head of %s is %q, and resolve gives %q", c.Source.Name, c.Head.Name(), want)
			}
			for _, n := range c.Nodes {
				if want := next(pkg.Catalog, c.Source.Name, n.Entry.Bundle); n.Next.Name() != want {
					t.Errorf("the graph takes %s to %q, and resolve to %q", n.Entry.Name, n.Next.Name(), want)
				}
			}
		}
	}
	for _, row := range worldtest.Must(graph.BuildMatrix(t.Context(), []graph.Column{{Cluster: on, Catalogs: w.catalogs}}, options)).Rows {
		got := ""
		if head := row.Cells[0].Head; head != nil {
			got = head.Name
		}
		if want := next(row.Catalog, row.Channel, nil); got != want {
			t.Errorf("the matrix has %q for %s, and resolve gives %q", got, row.Channel, want)
		}
	}
}

// A plan that lets stock OLM do as it likes takes the same rounds as settling, and ends at the same heads.
func (w world) checkPlan(t *testing.T, settled format.Expect) {
	planned := w.outcomeOf(t, "plan", true)
	slices.Sort(planned.Head)
	slices.Sort(settled.Head)
	if !*planned.Satisfiable {
		// Of the two CSVs of an upgrade that is stuck, a plan names only the newer.
		slices.Reverse(settled.Bundles)
		settled.Bundles = slices.CompactFunc(settled.Bundles, func(a, b string) bool { return a[0] == b[0] })
		slices.Reverse(settled.Bundles)
	}
	if !reflect.DeepEqual(planned.Path, settled.Path) || !slices.Equal(planned.Bundles, settled.Bundles) || !slices.Equal(planned.Head, settled.Head) {
		t.Errorf("the plan takes %v to %v (heads %v), and settle %v to %v (heads %v)",
			planned.Path, planned.Bundles, planned.Head, settled.Path, settled.Bundles, settled.Head)
	}
	if *planned.Satisfiable && !*settled.Satisfiable {
		t.Error("the plan is feasible, and settle ends without a solution")
	}
}
