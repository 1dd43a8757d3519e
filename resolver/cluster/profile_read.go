package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/phrase"
)

const (
	profileAPIVersion = "olmsim/v1"
	profileKind       = "ClusterProfile"
)

type profileFile struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Profile
}

// architectures are the values of the node label kubernetes.io/arch.
var architectures = []string{"amd64", "arm64", "ppc64le", "s390x", "arm", "386", "riscv64", "loong64", "ppc64", "mips64le"}

// SetArchitectures sets the architectures of the cluster's nodes, if it knows them all.
func (p *Profile) SetArchitectures(names ...string) error {
	for _, name := range names {
		if !slices.Contains(architectures, name) {
			return fmt.Errorf("unknown architecture %q: use Go's names, such as %s", name, phrase.Or(architectures[:4]))
		}
	}
	p.Architectures = names
	return nil
}

// ParseProfile reads a profile in YAML or JSON. Errors carry the name of its file.
func ParseProfile(name string, text []byte) (*Profile, error) {
	file, doc, err := document.Own[profileFile](name, text, profileAPIVersion, profileKind)
	if err != nil {
		return nil, err
	}
	p := &file.Profile
	namespaces := map[string]bool{}
	return p, cmp.Or(
		checkEach(doc, "architectures", p.Architectures, func(name *string, _ catalog.Position) string {
			if err := new(Profile).SetArchitectures(*name); err != nil {
				return err.Error()
			}
			return ""
		}),
		checkEach(doc, "operatorGroups", p.OperatorGroups, func(g *OperatorGroup, _ catalog.Position) string {
			if namespaces[g.Namespace] {
				return fmt.Sprintf("a second OperatorGroup for namespace %q: OLM installs nothing where there are two", g.Namespace)
			}
			namespaces[g.Namespace] = true
			return ""
		}),
		checkEach(doc, "crds", p.CRDs, func(c *CRD, _ catalog.Position) string {
			if !strings.Contains(c.Name, ".") || c.Kind == "" {
				return "a CRD needs its kind, and its name as PLURAL.GROUP"
			}
			return ""
		}),
		checkEach(doc, "catalogs", p.Catalogs, distinctNames()),
		checkEach(doc, "clusterCatalogs", p.ClusterCatalogs, distinctNames()),
		checkEach(doc, "installed", p.Installed, (*Installed).check),
		checkEach(doc, "subscriptions", p.Subscriptions, (*Subscription).check),
		checkEach(doc, "extensions", p.Extensions, (*Extension).check),
	)
}

// checkEach gives check each decoded item of a list with its place, and returns the first complaint.
func checkEach[T any](doc document.Value, key string, decoded []T, check func(*T, catalog.Position) string) error {
	items, _ := doc.Field(key).Items()
	for i, item := range items {
		if complaint := check(&decoded[i], catalog.Position{File: item.File, Line: item.Line}); complaint != "" {
			return item.Errorf("%s", complaint)
		}
	}
	return nil
}

func distinctNames() func(*Catalog, catalog.Position) string {
	seen := map[string]bool{"": true}
	return func(c *Catalog, _ catalog.Position) string {
		if seen[c.Name] {
			return fmt.Sprintf("a catalog needs a name of its own, not %q", c.Name)
		}
		seen[c.Name] = true
		return ""
	}
}

var phases = []string{"Pending", "InstallReady", "Installing", "Succeeded", "Failed", "Replacing", "Deleting", "Unknown"}

func (i *Installed) check(at catalog.Position) string {
	i.Position = at
	i.Version = strings.TrimPrefix(i.Version, "v")
	if i.Bundle == "" {
		return "an installed entry names no bundle"
	}
	if i.Phase != "" && !slices.Contains(phases, string(i.Phase)) {
		return fmt.Sprintf("unknown phase %q%s", i.Phase, phrase.DidYouMean(string(i.Phase), phases))
	}
	if _, err := semver.Parse(i.Version); i.Version != "" && err != nil {
		return fmt.Sprintf("version %q of %s is not MAJOR.MINOR.PATCH", i.Version, i.Bundle)
	}
	return ""
}

func (s *Subscription) check(at catalog.Position) string {
	s.Position = at
	if s.Package == "" {
		return "a subscription names no package"
	}
	for _, mode := range []Approval{"", Automatic, Manual} {
		if strings.EqualFold(string(s.Approval), string(mode)) {
			s.Approval = mode
			return ""
		}
	}
	return fmt.Sprintf("approval is %q, expected %s or %s", s.Approval, Automatic, Manual)
}

func (e *Extension) check(at catalog.Position) string {
	e.Position = at
	if e.Package == "" {
		return "an extension names no package"
	}
	if e.Installed != nil {
		installed := Installed{Bundle: e.Installed.Bundle, Version: e.Installed.Version}
		complaint := installed.check(at)
		e.Installed.Version = installed.Version
		return complaint
	}
	return ""
}
