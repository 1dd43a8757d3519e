package index

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
)

// routeWorld reads channels such as "stable 1>2 2>3", in which each bundle is one digit.
func routeWorld(channels ...string) (*catalog.Package, Next) {
	pkg := &catalog.Package{}
	for major := range uint64(10) {
		pkg.Bundles = append(pkg.Bundles, &catalog.Bundle{Name: fmt.Sprint(major), Version: semver.Version{Major: major}})
	}
	moves := map[subscription]*catalog.Bundle{}
	for _, text := range channels {
		words := strings.Fields(text)
		c := &catalog.Channel{Name: words[0]}
		pkg.Channels = append(pkg.Channels, c)
		for _, move := range words[1:] {
			moves[subscription{c, pkg.Bundles[move[0]-'0']}] = pkg.Bundles[move[2]-'0']
			c.Entries = append(c.Entries, &catalog.Entry{Name: move[2:]})
		}
	}
	return pkg, func(c *catalog.Channel, b *catalog.Bundle) *catalog.Bundle { return moves[subscription{c, b}] }
}

func TestRoutesFromTheFirstVersion(t *testing.T) {
	for channels, want := range map[string]string{
		"a 1>2 2>3":                             "3",
		"a 1>2 2>3 3>4, b 1>5 2>5 5>6":          "b at 2 or 4, 6",
		"a 1>2, b 2>3 3>4, c 3>5":               "b at 2, c at 3 or 4, 5",
		"a 1>2, b 2>3, c 2>4 3>4":               "c at 2, 4",
		"s1 1>2, fast 2>3, s2 2>3":              "s2 at 2, 3",
		"a 1>3 3>2":                             "2",
		"a 1>2, older 2>0 0>5":                  "2",
		"a 1>2 2>1":                             "loop",
		"a 1>2 2>3 3>2, b 1>4":                  "b at 1 or loop, 4",
		"a 1>2 2>3, b 1>6, c 3>4, d 4>6, e 2>5": "c at 3, d at 4, 6",
	} {
		name := func(b *catalog.Bundle) string {
			if b == nil {
				return "loop"
			}
			return b.Name
		}
		pkg, next := routeWorld(strings.Split(channels, ",")...)
		r := NewRouter(pkg, next).From(pkg.Channels[0], pkg.Bundles[1])
		got := ""
		for _, c := range r.Changes {
			got += c.Channel.Name + " at " + c.At.Name
			if c.Passed {
				got += " or " + name(c.Otherwise)
			}
			got += ", "
		}
		if got += name(r.To); got != want {
			t.Errorf("%s: got %q, want %q", channels, got, want)
		}
	}
}

func TestRoutesCanBeFollowedAndLeadFurthest(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		channels := []string{"a", "b", "c", "d"}
		for range 14 {
			from := random.IntN(9)
			channels[random.IntN(4)] += fmt.Sprintf(" %d>%d", from, min(from+1+random.IntN(3), 9))
		}
		pkg, next := routeWorld(channels...)
		furthest := func(start *catalog.Bundle) *catalog.Bundle {
			best := start
			Closure([]*catalog.Bundle{start}, func(b *catalog.Bundle) (onward []*catalog.Bundle) {
				if b.Version.GT(best.Version) {
					best = b
				}
				for _, c := range pkg.Channels {
					if to := next(c, b); to != nil {
						onward = append(onward, to)
					}
				}
				return onward
			})
			return best
		}
		finder := NewRouter(pkg, next)
		for _, start := range pkg.Bundles {
			channel, at := pkg.Channels[0], start
			r := finder.From(channel, start)
			for _, change := range r.Changes {
				for at != nil && at != change.At {
					at = next(channel, at)
				}
				if at == nil || next(change.Channel, at) != change.To {
					t.Fatalf("%q from %s: the change to %s cannot be made", channels, start.Name, change.Channel.Name)
				}
				if later := next(channel, at); later != nil && furthest(later) == r.To {
					t.Fatalf("%q from %s: the change at %s can wait", channels, start.Name, at.Name)
				}
				channel, at = change.Channel, change.To
			}
			for next(channel, at) != nil {
				at = next(channel, at)
			}
			if at != r.To || at != furthest(start) {
				t.Fatalf("%q from %s: ends at %s, claims %s, want %s", channels, start.Name, at.Name, r.To.Name, furthest(start).Name)
			}
		}
	}
}

func TestRoutesToAGoal(t *testing.T) {
	pkg, next := routeWorld("s1 0>1", "s2 1>2", "fast 2>3 3>5", "s3 2>3 3>4", "old 0>1")
	channels := func(r Route) (names string) {
		for _, c := range r.Changes {
			names += c.Channel.Name + "@" + c.At.Name + " "
		}
		if r.To == nil {
			return "none"
		}
		return names + r.To.Name
	}
	for goal, want := range map[string]string{"s3": "s2@1 s3@2 4", "old": "old@1 1", "s1": "1"} {
		router := NewRouter(pkg, next)
		router.Goal = pkg.Channel(goal)
		if got := channels(router.From(pkg.Channels[0], pkg.Bundles[0])); got != want {
			t.Errorf("to %s: got %q, want %q", goal, got, want)
		}
	}
}

func TestKindsOfChannel(t *testing.T) {
	for name, want := range map[string]string{
		"stable": "stable", "stable-3.9": "stable", "stable-v4": "stable", "3.x-stable": "stable", "stable_4.16.z": "stable",
		"dev2": "dev", "v1.2": "", "4.16": "", "linux": "linux", "tech-preview-v2": "tech-preview",
	} {
		if got := ChannelKind(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
