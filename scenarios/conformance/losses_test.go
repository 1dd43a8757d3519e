package conformance

import (
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/scenarios/conformance/internal/olmtest"
	"github.com/olmsim/olmsim/scenarios/story"
)

// expectOnlyNamedLosses compares the namespaces with what they had before the repair, and returns what they have.
func (r *repair) expectOnlyNamedLosses(interrupted bool) olmtest.Inventory {
	after := r.player.Inventory()
	named, unnamed := r.losses(after, interrupted)
	if len(unnamed) > 0 { // The API server takes a moment to act on a CRD's new conversion.
		time.Sleep(3 * time.Second)
		after = r.player.Inventory()
		named, unnamed = r.losses(after, interrupted)
	}
	if len(named) > 0 && !interrupted {
		r.ending.namedLosses += len(named)
		r.t.Logf("as the remedy has said, it is no longer so that %q", named)
	}
	if len(unnamed) > 0 {
		r.ending.unnamedLosses += len(unnamed)
		r.t.Errorf("UNNAMED LOSS: it is no longer so that %q\n%s", unnamed, r.state())
	}
	return after
}

// losses returns what is gone since the repair began, by whether a remedy has named it.
func (r *repair) losses(after olmtest.Inventory, interrupted bool) (named, unnamed []olmtest.Asset) {
	for _, asset := range after.LostSince(r.before) {
		ofAnyUpgrade := slices.Contains([]olmtest.AssetKind{olmtest.Edit, olmtest.Conversion, olmtest.Running, olmtest.Succeeded}, asset.Kind)
		switch {
		case ofAnyUpgrade && after.UpgradedSince(r.before, asset.Namespace, asset.Name):
			// The upgrade that was asked for has gone ahead, and has done what any upgrade may do.
		case r.names(asset, after, interrupted):
			named = append(named, asset)
		default:
			unnamed = append(unnamed, asset)
		}
	}
	return named, unnamed
}

// names reports whether a remedy has told of a loss. No words excuse that of a field which every version has.
func (r *repair) names(lost olmtest.Asset, after olmtest.Inventory, interrupted bool) bool {
	pkg := `\b` + lost.Name + `\b`
	isAbout := lost.Namespace == r.namespace && slices.ContainsFunc(r.remedies, func(one remedy) bool { return matches(pkg, one.Text) })
	givenUp := isAbout && !after.Has(olmtest.Subscribed, lost.Namespace, lost.Name)
	switch lost.Kind {
	case olmtest.Running, olmtest.Succeeded:
		if isAbout { // "Down meanwhile" does not cover an operator that stays down.
			return interrupted || givenUp
		}
		return r.loses(pkg + ".*stop")
	case olmtest.Subscribed:
		return isAbout && (interrupted || r.says("uninstall "+lost.Name) || r.says("remove the subscription to "+lost.Name))
	case olmtest.Config:
		return r.loses(`spec\.config( is|.*\benv\b)`)
	case olmtest.Edit:
		return r.loses("ConfigMap")
	case olmtest.Conversion, olmtest.Reading:
		return r.loses("(?i)conversion")
	case olmtest.AddedField:
		return r.loses("field.*drop|drop.*field")
	}
	return false
}

func (r *repair) loses(pattern string) bool {
	return slices.ContainsFunc(r.remedies, func(one remedy) bool {
		return slices.ContainsFunc(one.Loses, func(sentence string) bool { return matches(pattern, sentence) })
	})
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

// testLossesAreNoticed does harm that no remedy has named, to show that the check can fail.
func testLossesAreNoticed(t *testing.T, cluster *olmtest.Cluster) {
	const in story.In = "harmed"
	crd := story.CRD{Group: "harmed.example.com", Kind: "Widget", Versions: []string{"v1", "v2"}, Storage: "v2", Change: story.RenamesField}
	app := story.Release{
		Package: "app", Version: "1.0.0", Channels: []string{"stable"},
		Owns: &crd, OnlyMode: v1alpha1.InstallModeTypeAllNamespaces, HasSettings: true,
	}
	s := story.Story{Namespaces: []string{in.Where()}, Actions: []story.Action{
		story.SetGroup{In: in, Name: "group"},
		story.Publish{In: in, Catalog: story.Catalog{app}},
		story.Subscribe{In: in, Name: "app", Package: "app", Channel: "stable"},
		story.Configure{In: in, Name: "app"},
		story.EditSettings{In: in, Package: "app"},
		story.CreateResource{In: in, API: crd.API("v2"), Name: "first"},
	}}
	a := &administrator{t: t, player: cluster.NewPlayer(t, s.Namespaces...), story: s}
	s.Transcript(a.player)
	olmtest.Await(t, "the webhook converts", func() bool { return len(a.player.Inventory().Misread) == 0 })
	r := a.newRepair([]diagnosed{{Namespace: in.Where()}})

	var want []olmtest.AssetKind
	for _, harm := range []struct {
		command string
		loses   []olmtest.AssetKind
	}{
		{"true", nil},
		{`kubectl patch sub app -n harmed --type merge -p '{"spec":{"config":null}}'`, []olmtest.AssetKind{olmtest.Config}},
		{"kubectl delete csv app.v1.0.0 -n harmed", []olmtest.AssetKind{olmtest.Running, olmtest.Succeeded, olmtest.Edit, olmtest.Conversion, olmtest.Reading}},
		// One write in the other version, while nothing converts.
		{"kubectl label widgets.v1.harmed.example.com first -n harmed written=yes", []olmtest.AssetKind{olmtest.Size, olmtest.AddedField}},
	} {
		if err := r.run(harm.command); err != nil {
			t.Fatal(err)
		}
		a.player.Settle(t, s.Namespaces...)
		want = slices.Sorted(slices.Values(append(want, harm.loses...)))
		olmtest.Await(t, harm.command+" is seen to lose what it does", func() bool {
			_, unnamed := r.losses(a.player.Inventory(), false)
			var got []olmtest.AssetKind
			for _, asset := range unnamed {
				got = append(got, asset.Kind)
			}
			slices.Sort(got)
			return slices.Equal(slices.Compact(got), want)
		})
	}
}
