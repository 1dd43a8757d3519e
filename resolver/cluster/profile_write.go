package cluster

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/internal/document"
)

// JSON returns the profile as a file that ParseProfile reads.
func (p *Profile) JSON() ([]byte, error) {
	text, err := json.Marshal(p.file(), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// YAML returns the profile as a file that ParseProfile reads, with short entries on one line each.
func (p *Profile) YAML() ([]byte, error) {
	return document.YAML(p.file())
}

func (p *Profile) file() profileFile {
	file := profileFile{profileAPIVersion, profileKind, *p}
	if p.Listed(crdKind, "") {
		file.CRDs = replaceScope(p.CRDs, namespaced, "")
	}
	return file
}

// namespaced is the scope of most CRDs, so a file that lists them all leaves it out. In any other
// file, a CRD without a scope may have either.
const namespaced = "Namespaced"

func replaceScope(crds []CRD, from, to string) []CRD {
	crds = slices.Clone(crds)
	for i := range crds {
		if crds[i].Scope == from {
			crds[i].Scope = to
		}
	}
	return crds
}
