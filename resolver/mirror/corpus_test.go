package mirror_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/shared"
	"github.com/olmsim/olmsim/resolver/mirror"
)

func TestEveryChannelOfTheCorpusGivesItsPlanOnTheMirror(t *testing.T) {
	patterns := []string{"vendor/*/v*", "community/v*", "repos/*/v*/catalog", "repos/*/catalog-4-*"}
	if testing.Short() {
		patterns = patterns[:1]
	}
	var channels, hops, held, needed int
	for _, pattern := range patterns {
		for _, dir := range must(filepath.Glob(filepath.Join(shared.Path(t, "corpus"), pattern))) {
			minor := strings.ReplaceAll(regexp.MustCompile(`[v-](4[.-]\d+)(/catalog)?$`).FindStringSubmatch(filepath.ToSlash(dir))[1], "-", ".")
			c := must(load.Source(t.Context(), dir, load.Options{Manifests: true}))
			for _, pkg := range c.Packages {
				for _, channel := range pkg.Channels {
					oldest := slices.MinFunc(imageset.BundlesOf(channel.Entries), catalog.CompareBundles)
					on := planned(c, minor, channel.Name, oldest)
					set := roundTrip(t, fmt.Sprintf("%s: %s/%s", dir, pkg.Name, channel.Name), on)
					channels, hops = channels+1, hops+on.Plan.Hops
					held, needed = held+set.Held.Bundles, needed+mirror.Needed([]*mirror.Cluster{on}).Bundles
				}
			}
		}
	}
	if t.Logf("%d channels, %d hops; the sets hold %d bundles, and the plans need %d", channels, hops, held, needed); hops == 0 {
		t.Error("nothing was planned")
	}
}

func TestOneSetTakesAFleetOfTheCorpusThroughTwoUpgrades(t *testing.T) {
	minors := []string{"4.16", "4.17", "4.18"}
	catalogs := group.Map(minors, func(minor string) *catalog.Catalog {
		c := must(load.Source(t.Context(), shared.Path(t, "corpus/community/v"+minor), load.Options{}))
		c.Name = "community"
		return c
	})
	random, size := rand.New(rand.NewPCG(1, 2)), 30
	if testing.Short() {
		size = 5
	}
	var fleet []*mirror.Cluster
	for range size {
		var operators []subscribed
		for _, i := range random.Perm(len(catalogs[0].Packages))[:3] {
			channel := pick(random, catalogs[0].Packages[i].Channels...)
			operators = append(operators, subscribed{channel.Name, pick(random, channel.Entries...).Bundle})
		}
		fleet = append(fleet, plannedThrough(catalogs, minors, operators...))
	}
	set := roundTrip(t, "the fleet", fleet...)
	arrive := len(group.Filter(fleet, func(c *mirror.Cluster) bool { return c.Plan.Furthest == 2 }))
	t.Logf("%d of %d clusters reach 4.18; the set holds %d bundles, and the plans need %d", arrive, size, set.Held.Bundles, mirror.Needed(fleet).Bundles)
	if len(set.Operators) != len(minors) || arrive == 0 {
		t.Errorf("the set has %d entries", len(set.Operators))
	}
}
