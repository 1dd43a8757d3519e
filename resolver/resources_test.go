package resolver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/worldtest"
)

func TestALiveClusterIsAskedOnlyForKindsThatNarrow(t *testing.T) {
	crd := func(kind string, maximum int) catalog.Manifest {
		plural := strings.ToLower(kind) + "s"
		return catalog.Manifest{
			API: catalog.APIOf("apiextensions.k8s.io/v1", "CustomResourceDefinition"), Name: plural + ".example.com",
			Content: fmt.Appendf(nil, `{"spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": %q, "plural": %q},
				"versions": [{"name": "v1", "served": true, "storage": true,
				"schema": {"openAPIV3Schema": {"type": "object", "properties": {"size": {"type": "integer", "maximum": %d}}}}}]}}`, kind, plural, maximum),
		}
	}
	catalogs := worldtest.Catalogs(t, twoKilns)
	pkg := catalogs[0].Packages[0]
	pkg.Bundle("kiln.v1.0.0").Manifests = []catalog.Manifest{crd("Pot", 9), crd("Jug", 9)}
	pkg.Bundle("kiln.v2.0.0").Manifests = []catalog.Manifest{crd("Pot", 3), crd("Jug", 99)}
	profile := worldtest.Must(cluster.ParseProfile("profile", []byte(header+usual+subscribed+running)))

	for _, refusal := range []error{nil, errors.New("forbidden")} {
		var asked []string
		profile.Resources = &cluster.Resources{List: func(_ context.Context, crd string, api catalog.API) ([]cluster.Resource, error) {
			asked = append(asked, crd)
			if refusal != nil {
				return nil, refusal
			}
			return []cluster.Resource{{API: api, Name: "big", JSON: []byte(`{"size": 5}`)}}, nil
		}}
		found := worldtest.Must(Diagnose(t.Context(), Input{Catalogs: catalogs, Profile: profile}))
		if !slices.Equal(asked, []string{"pots.example.com"}) || found.HasErrors() != (refusal == nil) || len(found.Untested) > 0 != (refusal != nil) {
			t.Errorf("asked for %q, and got %+v", asked, found)
		}
	}
}
