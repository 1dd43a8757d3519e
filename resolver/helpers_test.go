package resolver

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/fbctest"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// world loads catalogs in fbctest's shorthand. A line "== NAME PRIORITY" starts another catalog;
// the first is named main.
func world(t testing.TB, spec string) *Resolver {
	t.Helper()
	var catalogs []*catalog.Catalog
	for part := range strings.SplitSeq("main 0\n"+strings.ReplaceAll(spec, "\t", ""), "\n==") {
		header, body, _ := strings.Cut(part, "\n")
		words := strings.Fields(header)
		c, err := (load.Options{}).Reader(context.Background(), words[0], strings.NewReader(fbctest.JSON(body)))
		if err != nil {
			t.Fatal(err)
		}
		c.Name = words[0]
		c.Priority, _ = strconv.Atoi(words[1])
		catalogs = append(catalogs, c)
	}
	return New(catalogs...)
}

// ask makes a request from words: [CATALOG:]PKG[/CHANNEL][@CSV] subscribes, +BUNDLE is installed,
// !BUNDLE is an orphan, and there are kube=, openshift=, api=, range=, stock, v1 and self.
func ask(t testing.TB, r *Resolver, words string) Request {
	t.Helper()
	var p cluster.Profile
	var stock, v1 bool
	for word := range strings.FieldsSeq(words) {
		key, value, _ := strings.Cut(word, "=")
		switch {
		case key == "stock":
			stock = true
		case key == "v1":
			v1 = true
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
			p.Installed = append(p.Installed, cluster.Installed{Bundle: word[1:], Orphan: word[0] == '!'})
		case v1:
			pkg, channels, _ := strings.Cut(word, "/")
			p.Extensions = append(p.Extensions, cluster.Extension{Package: pkg, Channels: strings.Fields(strings.ReplaceAll(channels, ",", " "))})
		default:
			sub := cluster.Subscription{Position: catalog.Position{File: "profile"}}
			if name, rest, ok := strings.Cut(word, ":"); ok {
				sub.Catalog, word = name, rest
			}
			word, sub.StartingCSV, _ = strings.Cut(word, "@")
			sub.Package, sub.Channel, _ = strings.Cut(word, "/")
			p.Subscriptions = append(p.Subscriptions, sub)
		}
	}
	requests, _, err := r.Requests(&p, v1)
	if err != nil {
		t.Fatal(err)
	}
	return requests[0].withStock(stock)
}

// answer writes a step as its bundles, with "=" before a kept one and the catalog after any that
// is not from main.
func answer(s Step) string {
	if !s.Satisfiable {
		return "none"
	}
	var words []string
	for _, p := range s.Picks {
		word := p.Bundle.Name
		if p.Action == Keep {
			word = "=" + word
		} else if p.Catalog != "main" {
			word += "@" + p.Catalog
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
