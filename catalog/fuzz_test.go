package catalog

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/blang/semver/v4"
)

// Narrowing never loses a version that the range holds.
func FuzzRange(f *testing.F) {
	for _, seed := range []string{">=1.0.0 <2.0.0", "<1.1.x || >2.0.0", ">= 1.0.0 !=1.1.0", "1.x", "||", "<A1.x", ">1.0.0-rc.1 <=2.0.0+b"} {
		f.Add(seed)
	}
	var bundles []*Bundle
	for _, v := range []string{"0.0.0", "0.9.0", "1.0.0-rc.1", "1.0.0", "1.1.0", "1.1.9", "2.0.0", "10.0.0"} {
		bundles = append(bundles, &Bundle{Version: semver.MustParse(v)})
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, _ := ParseRange(text)
		first, end := r.Span(bundles)
		for _, b := range bundles {
			if r.Contains(b.Version) && !slices.Contains(bundles[first:end], b) {
				t.Errorf("%s is lost", b.Version)
			}
		}
	})
}

func FuzzAPI(f *testing.F) {
	f.Add("apps/v1/Deployment")
	f.Add("v1/Pod")
	f.Fuzz(func(t *testing.T, text string) {
		if api, err := ParseAPI(text); err == nil {
			if again, err := ParseAPI(api.String()); err != nil || again != api {
				t.Errorf("%+v comes back as %+v, %v", api, again, err)
			}
		}
	})
}

// A bundle that passes a requirement has the package and the API that the requirement is indexed by.
func FuzzConstraint(f *testing.F) {
	f.Add(`{"all":{"constraints":[{"package":{"packageName":"a","versionRange":">=0.0.0"}},{"not":{"constraints":[{"gvk":{"group":"g","version":"v1","kind":"L"}}]}}]}}`)
	f.Add(`{"any":{"constraints":[{"gvk":{"group":"g","version":"v1","kind":"K"}},{"cel":{"rule":"properties.exists(p, p.type == \"x\")"}}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		b := &Bundle{Package: "a", APIs: []API{{"g", "v1", "K"}}}
		if !json.Valid([]byte(text)) || b.AddProperty(Property{Type: "olm.constraint", Value: []byte(text)}) != nil {
			return
		}
		if r := b.Requirements[0]; r.Passes(b) && (r.Package != "" && r.Package != "a" || r.API != API{} && r.API != b.APIs[0]) {
			t.Errorf("%s is indexed by %q and %v", r, r.Package, r.API)
		}
	})
}
