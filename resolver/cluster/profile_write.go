package cluster

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/internal/document"
)

// JSON returns the profile as a file that ParseProfile reads.
func (p *Profile) JSON() ([]byte, error) {
	text, err := json.Marshal(profileFile{profileAPIVersion, profileKind, *p}, jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// YAML returns the profile as a file that ParseProfile reads, with short entries on one line each.
func (p *Profile) YAML() ([]byte, error) {
	return document.YAML(profileFile{profileAPIVersion, profileKind, *p})
}
