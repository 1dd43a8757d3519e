package check

import (
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/finding"
)

// Config is a check's configuration as a file that users keep, by custom .olmsim.yaml.
type Config struct {
	Targets ConfigTargets `json:"targets"`
	// FailOn is the least severity that fails the run, or zero.
	FailOn finding.Severity `json:"failOn"`
	// Enable has optional rules that run, and Skip rules that do not.
	Enable     []string                    `json:"enable"`
	Skip       []string                    `json:"skip"`
	Severities map[string]finding.Severity `json:"severities"`
	Suppress   []Suppression               `json:"suppress"`
	Policy     Policy                      `json:"policy"`
}

// ConfigTargets has the defaults for the arguments of the same names. Paths are relative to the file.
type ConfigTargets struct {
	Paths         []string `json:"paths"`
	With          []string `json:"with"`
	Bundles       []string `json:"bundles"`
	Releases      string   `json:"releases"`
	Profile       string   `json:"profile"`
	Kube          string   `json:"kube"`
	OpenShift     string   `json:"openshift"`
	APIs          []string `json:"apis"`
	Architectures []string `json:"architectures"`
}

// Suppression accepts the findings of a rule. Those of its other fields that are set must match too.
type Suppression struct {
	Rule    string `json:"rule"`
	Package string `json:"package"`
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	Reason  string `json:"reason"`

	Position catalog.Position `json:"-"`
}

// ParseConfig reads a configuration in YAML or JSON. Errors carry the name of its file.
func ParseConfig(name string, text []byte) (*Config, error) {
	file, doc, err := document.Own[struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Config
	}](name, text, "olmsim/v1", "CheckConfig")
	if err != nil {
		return nil, err
	}
	c := &file.Config
	for _, field := range doc.Field("severities").Fields() {
		if err := checkID(field.Key); err != nil {
			return nil, field.Errorf("%v", err)
		}
	}
	for _, key := range []string{"enable", "skip"} {
		items, _ := doc.Field(key).Items()
		for _, item := range items {
			id, _ := document.Decode[document.Text](item)
			if err := checkID(string(id)); err != nil {
				return nil, item.Errorf("%v", err)
			}
		}
	}
	suppressions, _ := doc.Field("suppress").Items()
	for i, item := range suppressions {
		s := &c.Suppress[i]
		s.Position = catalog.Position{File: item.File, Line: item.Line}
		if err := checkID(s.Rule); err != nil {
			return nil, item.Errorf("%v", err)
		}
		if strings.TrimSpace(s.Reason) == "" {
			return nil, item.Errorf("the suppression of %s needs a reason", s.Rule)
		}
	}
	if _, err := new(cluster.Profile).Range(c.Targets.Kube, c.Targets.OpenShift); err != nil {
		return nil, doc.Field("targets").Errorf("%v", err)
	}
	if err := c.Policy.validate(doc.Field("policy")); err != nil {
		return nil, err
	}
	return c, nil
}
