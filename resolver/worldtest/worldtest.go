// Package worldtest makes catalogs and requests for tests: from a shorthand, from a seed, or from a recorded case.
package worldtest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/index"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/lifecycle/bind"
	"github.com/olmsim/olmsim/resolver/solve"
)

// Catalogs loads catalogs in fbctest's shorthand. A line "== NAME PRIORITY" starts another catalog.
// The first is named main.
func Catalogs(t testing.TB, spec string) []*catalog.Catalog {
	t.Helper()
	var catalogs []*catalog.Catalog
	for part := range strings.SplitSeq("main 0\n"+strings.ReplaceAll(spec, "\t", ""), "\n==") {
		header, body, _ := strings.Cut(part, "\n")
		words := strings.Fields(header)
		c, err := load.Options{Manifests: true}.Reader(t.Context(), words[0], strings.NewReader(fbctest.JSON(body)))
		if err != nil {
			t.Fatal(err)
		}
		c.Name = words[0]
		c.Priority, _ = strconv.Atoi(words[1])
		catalogs = append(catalogs, c)
	}
	return catalogs
}

// Profile makes a cluster from words. [CATALOG:]PKG[/CHANNEL][@CSV] subscribes, +BUNDLE[:PHASE] is
// installed, and !BUNDLE[:PHASE] is an orphan. There are also kube=, openshift=, api=, range=,
// self, stock, and v1, which must come before the subscriptions.
func Profile(words string) (p *cluster.Profile, stock bool, generation olm.Generation) {
	p = &cluster.Profile{}
	for word := range strings.FieldsSeq(words) {
		key, value, _ := strings.Cut(word, "=")
		switch {
		case key == "stock":
			stock = true
		case key == "v1":
			generation = olm.V1
		case key == "kube":
			p.KubeVersion, _ = cluster.ParseKubeVersion(value)
		case key == "openshift":
			p.OpenShiftVersion, _ = cluster.ParseOpenShiftVersion(value)
		case key == "api":
			p.APIs = append(p.APIs, catalog.API{Group: "example.com", Version: "v1", Kind: value})
		case key == "range":
			p.Extensions[0].Version = value
		case key == "self":
			p.Extensions[0].SelfCertified = true
		case word[0] == '+' || word[0] == '!':
			name, phase, _ := strings.Cut(word[1:], ":")
			status := cluster.Status{Phase: v1alpha1.ClusterServiceVersionPhase(phase)}
			p.Installed = append(p.Installed, cluster.Installed{Bundle: name, Orphan: word[0] == '!', Status: status})
		default:
			sub, _ := cluster.ParseSubscription(word)
			if generation.UsesExtensions() {
				e, _ := sub.Extension()
				p.Extensions = append(p.Extensions, e)
				continue
			}
			sub.Typed = false // Its channel may be gone.
			p.Subscriptions = append(p.Subscriptions, sub)
		}
	}
	return p, stock, generation
}

// Request binds the words of Profile to some catalogs.
func Request(t testing.TB, catalogs []*catalog.Catalog, words string) bind.Request {
	t.Helper()
	p, stock, generation := Profile(words)
	req := first(t, catalogs, p, generation)
	req.Stock = stock
	return req
}

func first(t testing.TB, catalogs []*catalog.Catalog, p *cluster.Profile, generation olm.Generation) bind.Request {
	t.Helper()
	requests, _, err := bind.Requests(index.New(catalogs...), p, bind.Options{OLM: generation})
	if err != nil {
		t.Fatal(err)
	}
	return requests[0]
}

// Answer writes a step as its bundles, with "=" before a kept one, and its catalog after any that is not from main.
func Answer(s solve.Step) string {
	if !s.Satisfiable {
		return "none"
	}
	var words []string
	for _, p := range s.Picks {
		word := p.Bundle.Name
		if p.Action == solve.Keep {
			word = "=" + word
		} else if p.Catalog != "main" {
			word += "@" + p.Catalog
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Random returns the shorthand for up to four packages of up to four versions in one channel, and for a request.
func Random(seed uint64) (spec, request string) {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	oneIn := func(n int) bool { return random.IntN(n) == 0 }

	packages := []string{"a", "b", "c", "d"}[:2+random.IntN(3)]
	request = "kube=" + pick("1.20", "1.25", "1.30") + pick("", " api=X")
	for i, pkg := range packages {
		versions := []string{"1.0.0", "2.0.0", "3.0.0", "4.0.0"}[:1+random.IntN(4)]
		spec += fmt.Sprintf("%s/s: %s\n", pkg, strings.Join(versions, " "))
		for _, v := range versions {
			facts := []string{
				"kube " + pick("1.22.0", "1.28.0"),
				"owns " + pick("X", "Y"),
				pick("uses X", "uses Y", "native X"),
				"needs " + pick(packages...) + " " + pick(">=", "<=", "") + pick("1.0.0", "2.0.0", "3.0.0"),
			}
			for _, fact := range facts {
				if oneIn(4) {
					spec += fmt.Sprintf("%s %s: %s\n", pkg, v, fact)
				}
			}
			if oneIn(4) {
				spec += fmt.Sprintf("%s/s %s: range <%[2]s\n", pkg, v)
			}
		}
		if len(versions) > 2 && oneIn(3) {
			spec += fmt.Sprintf("%s/s %s: skips 1.0.0\n", pkg, versions[len(versions)-1])
		}
		if i == 0 || oneIn(2) {
			request += " " + pkg
		}
		if oneIn(3) {
			request += fmt.Sprintf(" %s%s.v%s", pick("+", "+", "+", "+", "!"), pkg, pick(versions...))
		}
	}
	return spec, request
}

// Recorded is one question that real OLM has answered.
type Recorded struct {
	ID       string
	Catalogs []*catalog.Catalog
	Request  bind.Request
	Want     shared.Answer
	// Inline is set if its catalogs are small ones of its own.
	Inline bool
}

// EachRecorded calls check for every recorded question, in a parallel subtest for each file.
func EachRecorded(t *testing.T, check func(*testing.T, Recorded)) {
	for _, file := range []string{"generated.jsonl", "real.jsonl", "v1.jsonl"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			corpus := map[string]*catalog.Catalog{}
			for _, c := range shared.Cases(t, file) {
				catalogs := recordedCatalogs(t, c, corpus)
				generation := olm.V0
				if c.Extension != nil {
					generation = olm.V1
				}
				onCluster := first(t, catalogs, recordedProfile(c), generation)
				stock := onCluster
				stock.Cluster, stock.Stock = nil, true
				inline := c.Catalogs[0].Path == ""
				check(t, Recorded{c.ID + " --stock", catalogs, stock, c.Stock, inline})
				if c.Cluster != nil {
					check(t, Recorded{c.ID, catalogs, onCluster, c.OnCluster, inline})
				}
			}
		})
	}
}

func recordedCatalogs(t *testing.T, c shared.Case, corpus map[string]*catalog.Catalog) []*catalog.Catalog {
	var catalogs []*catalog.Catalog
	for _, source := range c.Catalogs {
		loaded, err := corpus[source.Path], error(nil)
		if source.Path == "" {
			loaded, err = load.Options{}.Reader(t.Context(), source.Name, bytes.NewReader(source.Blobs.Stream()))
		} else if loaded == nil {
			loaded, err = load.Source(t.Context(), shared.Path(t, "corpus/"+source.Path), load.Options{})
			corpus[source.Path] = loaded
		}
		if err != nil {
			t.Fatal(err)
		}
		loaded.Name, loaded.Priority = source.Name, source.Priority
		catalogs = append(catalogs, loaded)
	}
	return catalogs
}

func recordedProfile(c shared.Case) *cluster.Profile {
	var p cluster.Profile
	for _, i := range c.Installed {
		p.Installed = append(p.Installed, cluster.Installed{Bundle: i.Name, Catalog: i.Catalog, Orphan: i.Orphan})
	}
	for _, s := range c.Subscriptions {
		p.Subscriptions = append(p.Subscriptions, cluster.Subscription{Catalog: s.Catalog, Package: s.Package, Channel: s.Channel, StartingCSV: s.StartingCSV})
	}
	if e := c.Extension; e != nil {
		p.Extensions = []cluster.Extension{{Package: e.Package, Channels: e.Channels, Version: e.Version, SelfCertified: e.SelfCertified}}
	}
	if c.Cluster != nil {
		p.KubeVersion, _ = cluster.ParseKubeVersion(c.Cluster.Kube)
		for _, text := range c.Cluster.APIs {
			api, _ := catalog.ParseAPI(text)
			p.APIs = append(p.APIs, api)
		}
	}
	return &p
}

// Pigeonhole returns the shorthand for packages p0, p1 and so on. Each version owns one API, and
// there is one API too few for all of them. The time that it takes to prove that is exponential.
func Pigeonhole(packages int) string {
	var spec strings.Builder
	for p := range packages {
		fmt.Fprintf(&spec, "p%d/s:", p)
		for api := range packages - 1 {
			fmt.Fprintf(&spec, " %d.0.0", api)
		}
		for api := range packages - 1 {
			fmt.Fprintf(&spec, "\np%d %d.0.0: owns K%[2]d", p, api)
		}
		spec.WriteString("\n")
	}
	return spec.String()
}

// Must is for an answer that fails only when its context ends.
func Must[T any](answer T, err error) T {
	if err != nil {
		panic(err)
	}
	return answer
}
