package imageset

import (
	"go.yaml.in/yaml/v3"

	"github.com/olmsim/olmsim/internal/document"
)

// Write returns the file of a set that has some entries, and some images beside theirs.
func Write(operators []*Operator, additionalImages []string) ([]byte, error) {
	type image struct {
		Name string `yaml:"name"`
	}
	var file struct {
		APIVersion string `yaml:"apiVersion"`
		Kind       string `yaml:"kind"`
		Mirror     struct {
			Operators        []*Operator `yaml:"operators"`
			AdditionalImages []image     `yaml:"additionalImages,omitempty"`
		} `yaml:"mirror"`
	}
	file.APIVersion, file.Kind, file.Mirror.Operators = APIVersion, Kind, operators
	for _, name := range additionalImages {
		file.Mirror.AdditionalImages = append(file.Mirror.AdditionalImages, image{name})
	}
	var node yaml.Node
	if err := node.Encode(file); err != nil {
		return nil, err
	}
	return document.Encode(&node)
}
