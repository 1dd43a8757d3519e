package collect

import "github.com/olmsim/olmsim/resolver/cluster"

type olmConfig struct {
	Object
	Spec struct {
		Features struct {
			DisableCopiedCSVs bool `json:"disableCopiedCSVs"`
		} `json:"features"`
	} `json:"spec"`
}

// addOLMConfig reads the only OLMConfig that OLM heeds, which is named cluster.
func (s *Snapshot) addOLMConfig(p *cluster.Profile) {
	for _, config := range s.olmConfigs.sorted() {
		if config.Metadata.Name == "cluster" {
			p.DisableCopiedCSVs = config.Spec.Features.DisableCopiedCSVs
		}
	}
}
