package graph

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/olm"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

func mustLoad(t testing.TB, spec string) []*catalog.Catalog {
	c, err := (load.Options{}).Reader(context.Background(), "f", strings.NewReader(fbctest.JSON(spec)))
	if err != nil {
		t.Fatal(err)
	}
	c.Name = "main"
	return []*catalog.Catalog{c}
}

func on(version string) *cluster.Cluster {
	kube, _ := cluster.ParseKubeVersion(version)
	return (&cluster.Profile{KubeVersion: kube}).Cluster("")
}

// sketch writes each node as its version, "*" for the head, "!" if stranded, its reasons' codes, and its moves.
func sketch(c *Channel) string {
	var words []string
	for _, n := range c.Nodes {
		word := n.Entry.Name
		if n == c.Head.To {
			word += "*"
		}
		if n.Stranded {
			word += "!"
		}
		for _, r := range n.Reasons {
			word += fmt.Sprintf("[%s]", r.Code)
		}
		if n.Next.To != nil {
			word += ">" + n.Next.Name()
		}
		if n.StockNext.To != n.Next.To {
			word += "(stock>" + n.StockNext.Name() + ")"
		}
		if n.V0Next.To != nil && n.V0Next.To != n.Next.To {
			word += "(v0>" + n.V0Next.Name() + ")"
		}
		words = append(words, word)
	}
	for _, e := range c.Exits {
		words = append(words, fmt.Sprintf("exit:%s:%s:%t", e.Channel, e.To.Name, e.Open))
	}
	if c.DeadEnd {
		words = append(words, "dead-end")
	}
	return strings.NewReplacer("a.v", "", ".0.0", "").Replace(strings.Join(words, " "))
}

func TestChannels(t *testing.T) {
	const three = "a/s: 1.0.0 2.0.0 3.0.0\n"
	for _, c := range []struct {
		spec    string
		options Options
		want    string
	}{
		{three + "a 3.0.0: kube 1.30.0; native X", Options{Cluster: on("1.29")}, "3[min-kube-version][native-api] 2*(stock>3) 1>2"},
		{three + "a 3.0.0: kube 1.30.0", Options{Cluster: on("1.29"), Stock: true}, "3*[min-kube-version] 2>3 1>2"},
		{three + "a 2.0.0: kube 1.30.0", Options{Cluster: on("1.29")}, "3* 2[min-kube-version]>3 1!(stock>2)"},
		{three + "a 2.0.0: kube 1.30.0\na/s 3.0.0: range <=3.0.0", Options{Cluster: on("1.29")}, "3* 2[min-kube-version]>3 1>3"},
		{three + "a/s 3.0.0: skips 2.0.0 1.0.0", Options{}, "3* 2>3 1>3"},
		{"a/s: 1.0.0 +1.5.0 +2.0.0 3.0.0\na/s 3.0.0: skips 2.0.0\na/s 2.0.0: skips 1.5.0", Options{}, "3* 2>3 1.5.0! 1>3"},
		{three + "b/s: 1.0.0\nb 1.0.0: kube 1.30.0; owns X\na 3.0.0: needs b 1.0.0; uses X; property olm.label.required {}; kube 1.30.0",
			Options{Cluster: on("1.29")}, "3[min-kube-version][required-package][required-api][constraint] 2* 1>2"},
		{three + "b/s: 1.0.0\nc/s: 1.0.0\nb 1.0.0: owns X\nc 1.0.0: owns X\na 3.0.0: needs b 1.0.0; needs c 1.0.0", Options{}, "3[required-package] 2* 1>2"},
		{three + "b/s: 1.0.0\nb 1.0.0: needs a 3.0.0\na 3.0.0: needs b 1.0.0", Options{}, "3* 2>3 1>2"},
		{three + "a 3.0.0: property olm.deprecated {}\na 1.0.0: owns X; owns X", Options{}, "3[deprecated] 2* 1[invalid-catalog]>2"},
		{"a/s: 1.0.0 +2.0.0", Options{}, "2[invalid-catalog] 1[invalid-catalog]"},

		{"a/s: 1.0.0\na/next: 1.0.0 2.0.0\na/far: 3.0.0\na/far 3.0.0: range <3.0.0\na 3.0.0: kube 1.30.0", Options{Cluster: on("1.29")}, "1* exit:far:3:false exit:next:2:true"},
		{"a/s: 1.0.0\na/next: 2.0.0", Options{}, "1* dead-end"},
		{"a/s: 2.0.0\na/old: 1.0.0", Options{}, "2*"},

		{"a/s: 1.0.0 +3.0.0 2.0.0\na/s 3.0.0: replaces 1.0.0\na/s 2.0.0: skips 3.0.0", Options{OLM: olm.V1}, "2! 3*(v0>2) 1>3(v0>2)"},
		{three + "a 3.0.0: uses X\na 2.0.0: apiservice; mode OwnNamespace", Options{OLM: olm.V1}, "3[required-api] 2[api-service][install-mode] 1>2"},
	} {
		c.options.Package, c.options.Channel = "a", "s"
		if got := sketch(worldtest.Must(Build(t.Context(), mustLoad(t, c.spec), c.options)).Packages[0].Channels[0]); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.spec, got, c.want)
		}
	}
}
