package obstacle

import (
	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/finding"
	"github.com/olmsim/olmsim/resolver/fit"
)

// Hop is the verdict on one upgrade, in words.
type Hop struct {
	// Checked is false if the manifests of either bundle were not loaded.
	Checked bool
	// Findings leaves out changed selectors, since deleting the Deployments gets past those.
	Findings []finding.Finding
	// Deployments names those whose selector changes.
	Deployments []string
}

// OfHop words a verdict.
func OfHop(from, to *catalog.Bundle, verdict fit.Verdict) Hop {
	hop := Hop{Checked: verdict.Checked}
	var others []fit.Obstacle
	for _, o := range verdict.Obstacles {
		if o.Kind == fit.SelectorChanged {
			hop.Deployments = append(hop.Deployments, o.Name)
		} else {
			others = append(others, o)
		}
	}
	if len(others) > 0 {
		hop.Findings = OfUpgrade(from, to, others)
	}
	return hop
}
