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

// SetArchitectures sets the architectures of the cluster's nodes. An unknown name is an error.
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
	err = cmp.Or(
		checkEach(doc, "architectures", p.Architectures, checkArchitecture),
		checkEach(doc, "operatorGroups", p.OperatorGroups, distinctGroups()),
		checkEach(doc, "crds", p.CRDs, (*CRD).check),
		checkEach(doc, "catalogs", p.Catalogs, distinctCatalogs()),
		checkEach(doc, "clusterCatalogs", p.ClusterCatalogs, distinctCatalogs()),
		checkEach(doc, "installed", p.Installed, (*Installed).check),
		checkEach(doc, "subscriptions", p.Subscriptions, (*Subscription).check),
		checkEach(doc, "extensions", p.Extensions, (*Extension).check),
		checkEach(doc, "installPlans", p.InstallPlans, (*InstallPlan).check),
		checkEach(doc, "copiedCSVs", p.CopiedCSVs, (*CopiedCSV).check),
		checkEach(doc, "imageMirrors", p.ImageMirrors, (*ImageMirror).check),
		checkEach(doc, "listed", p.Listings, (*Listing).check),
	)
	if p.Listed(crdKind, "") {
		p.CRDs = replaceScope(p.CRDs, "", namespaced)
	}
	p.Redact()
	return p, err
}

// checkEach calls check with each item of a list and its position. A check returns what is wrong
// with the item, or "", and may normalise it. The first fault becomes the error.
func checkEach[T any](doc document.Value, key string, decoded []T, check func(*T, catalog.Position) string) error {
	items, _ := doc.Field(key).Items()
	for i, item := range items {
		if fault := check(&decoded[i], catalog.Position{File: item.File, Line: item.Line}); fault != "" {
			return item.Errorf("%s", fault)
		}
	}
	return nil
}

// checkOneOf accepts a value that is empty or known.
func checkOneOf(what, value string, known []string) string {
	if value == "" || slices.Contains(known, value) {
		return ""
	}
	return fmt.Sprintf("unknown %s %q%s", what, value, phrase.DidYouMean(value, known))
}

func checkArchitecture(name *string, _ catalog.Position) string {
	if err := new(Profile).SetArchitectures(*name); err != nil {
		return err.Error()
	}
	return ""
}

// distinctGroups accepts several OperatorGroups in one namespace only if their names tell them apart.
func distinctGroups() func(*OperatorGroup, catalog.Position) string {
	namesIn := map[string][]string{}
	return func(g *OperatorGroup, _ catalog.Position) string {
		earlier := namesIn[g.Namespace]
		namesIn[g.Namespace] = append(earlier, g.Name)
		mayBeTheSame := func(name string) bool { return name == "" || g.Name == "" || name == g.Name }
		switch {
		case slices.ContainsFunc(earlier, mayBeTheSame):
			return fmt.Sprintf("a second OperatorGroup for namespace %q: if it really has two, give each its own name", g.Namespace)
		case g.SelectsNothing && len(g.Targets) > 0:
			return "an OperatorGroup that selects nothing has no targets"
		}
		return g.ManagedBy.check()
	}
}

func distinctCatalogs() func(*Catalog, catalog.Position) string {
	seen := map[string]bool{"": true}
	return func(c *Catalog, _ catalog.Position) string {
		if seen[c.Name] {
			return fmt.Sprintf("a catalog needs a name of its own, not %q", c.Name)
		}
		seen[c.Name] = true
		if c.Namespace != "" && c.GlobalNamespace != "" {
			return "a catalog has a namespace or a globalNamespace, not both"
		}
		if c.State == "READY" {
			c.State = ""
		}
		return c.ManagedBy.check()
	}
}

func (c *CRD) check(catalog.Position) string {
	if !strings.Contains(c.Name, ".") || c.Kind == "" {
		return "a CRD needs its kind, and its name as PLURAL.GROUP"
	}
	return checkOneOf("scope", c.Scope, []string{namespaced, "Cluster"})
}

func (i *InstallPlan) check(catalog.Position) string {
	if i.Name == "" {
		return "an InstallPlan needs its name"
	}
	return checkOneOf("phase", string(i.Phase), []string{"Planning", "RequiresApproval", "Installing", "Failed"})
}

func (c *CopiedCSV) check(catalog.Position) string {
	if c.Bundle == "" {
		return "a copied CSV names no bundle"
	}
	return ""
}

func (m Manager) check() string {
	if m.Tool == "" && m != (Manager{}) {
		return "managedBy names no tool"
	}
	return checkOneOf("tool", string(m.Tool), []string{string(ArgoCD), string(Flux), string(ACM)})
}

func (m *ImageMirror) check(catalog.Position) string {
	if m.Source == "" {
		return "an image mirror names no source"
	}
	return ""
}

func (l *Listing) check(catalog.Position) string {
	for _, kind := range l.Kinds {
		if fault := checkOneOf("kind", kind, listableKinds); fault != "" {
			return fault
		}
	}
	return ""
}

var phases = []string{"Pending", "InstallReady", "Installing", "Succeeded", "Failed", "Replacing", "Deleting", "Unknown"}

func (i *Installed) check(at catalog.Position) string {
	i.Position = at
	i.Version = strings.TrimPrefix(i.Version, "v")
	if i.Bundle == "" {
		return "an installed entry names no bundle"
	}
	if fault := checkOneOf("phase", string(i.Phase), phases); fault != "" {
		return fault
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
	if s.Status != nil {
		states := []string{"AtLatestKnown", "UpgradeAvailable", "UpgradePending", "UpgradeFailed"}
		if fault := checkOneOf("state", string(s.Status.State), states); fault != "" {
			return fault
		}
	}
	for _, mode := range []Approval{"", Automatic, Manual} {
		if strings.EqualFold(string(s.Approval), string(mode)) {
			s.Approval = mode
			return s.ManagedBy.check()
		}
	}
	return fmt.Sprintf("approval is %q, expected %s or %s", s.Approval, Automatic, Manual)
}

func (e *Extension) check(at catalog.Position) string {
	e.Position = at
	if e.Package == "" {
		return "an extension names no package"
	}
	if fault := e.ManagedBy.check(); fault != "" {
		return fault
	}
	if e.Installed != nil {
		installed := Installed{Bundle: e.Installed.Bundle, Version: e.Installed.Version}
		fault := installed.check(at)
		e.Installed.Version = installed.Version
		return fault
	}
	return ""
}

// ReadProfile reads a profile from a file.
func ReadProfile(file string) (*Profile, error) {
	text, err := document.ReadSmallFile(file)
	if err != nil {
		return nil, err
	}
	return ParseProfile(file, text)
}
