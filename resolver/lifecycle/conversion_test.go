package lifecycle

import (
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster"
)

const pots = "pots.example.com"

// converting returns a state in which the CSV old converts pots, and the CRD calls a Service.
// With a cause, the CSV new is to replace it and fails for that.
func converting(service string, cause Cause) *State {
	old := CSV{Bundle: &catalog.Bundle{Name: "old"}, Phase: v1alpha1.CSVPhaseSucceeded, Converts: []string{pots}, Deployments: []string{"kiln"}}
	ns := &Namespace{Name: "shop", CSVs: []CSV{old}}
	if cause != NoCause {
		ns.CSVs[0].Phase = v1alpha1.CSVPhaseReplacing
		ns.CSVs = append(ns.CSVs, CSV{Bundle: &catalog.Bundle{Name: "new"}, Replaces: "old", Phase: cause.phase(), Fault: Fault{Cause: cause}})
	}
	s := &State{Namespaces: []*Namespace{ns}}
	s.PutCRD(CRD{CRD: cluster.CRD{Name: pots, Conversion: &cluster.Conversion{Namespace: "shop", Service: service}}})
	return s
}

func TestConversion(t *testing.T) {
	for _, c := range []struct {
		service string
		cause   Cause
		deleted string
		want    Conversion
	}{
		{"kiln-service", NoCause, "", ConversionServed},
		{"kiln-service", PlanFailed, "", ConversionServed},
		{"webhook-service", PlanFailed, "", ConversionDown},
		{"kiln-service", KubeVersion, "", ConversionDown},
		{"kiln-service", NoCause, "old", NoConversion},
		{"kiln-service", KubeVersion, "old", ConversionForeign}, // OLM leaves the setting to the successor.
	} {
		s := converting(c.service, c.cause)
		s.DeleteCSV("shop", c.deleted)
		if got := s.Conversion(s.CRD(pots)); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
