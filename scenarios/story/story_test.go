package story

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
)

func TestGeneratedCatalogsAreValid(t *testing.T) {
	for seed := 1; seed <= 50; seed++ {
		for _, action := range slices.Concat(Generate(seed).Actions, Generate(FirstIncident+seed).Actions) {
			publish, ok := action.(Publish)
			if !ok {
				continue
			}
			config, err := declcfg.LoadReader(bytes.NewReader(publish.Catalog.FBC()))
			if err == nil {
				_, err = declcfg.ConvertToModel(*config)
			}
			if err != nil {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	}
}

func TestASeedAlwaysGivesTheSameStory(t *testing.T) {
	if !reflect.DeepEqual(Generate(7), Generate(7)) {
		t.Error("two stories of one seed differ")
	}
}
