package extensions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/scenarios/story"
)

// Outcome is the state of a story's objects once another reconcile changes nothing.
type Outcome struct {
	Extensions []Extension
	CRDs       []CRD
}

// Extension is the state of a ClusterExtension.
type Extension struct {
	Name string
	// Installed is a version, or empty.
	Installed string
	// Retrying is empty unless that is the reason of the condition Progressing.
	Retrying Cause
}

// Cause is a class of OLM v1's failures.
type Cause string

// The causes.
const (
	NoBundle         Cause = "no bundle"
	Ambiguous        Cause = "several catalogs"
	CatalogNotServed Cause = "catalog not served"
	Dependency       Cause = "dependency"
	Unsupported      Cause = "unsupported bundle"
	APINotServed     Cause = "API not served"
	ObjectExists     Cause = "object exists"
	Preflight        Cause = "CRD preflight"
	NamespaceMissing Cause = "namespace missing"
	SelectorChanged  Cause = "selector changed"
	Refused          Cause = "refused by the API server"
)

// CRD is the state of a CustomResourceDefinition.
type CRD struct {
	Kind           string
	Served, Stored []string
	HasResource    bool
}

// Lines returns the outcome in a fixed order, an object to a line.
func (o Outcome) Lines() []string {
	var lines []string
	for _, e := range o.Extensions {
		line := e.Name + " " + cmp.Or(e.Installed, "not installed")
		if e.Retrying != "" {
			line += ", Retrying: " + string(e.Retrying)
		}
		lines = append(lines, line)
	}
	for _, c := range o.CRDs {
		line := fmt.Sprintf("CRD %s %s, stored %s", c.Kind, strings.Join(c.Served, "+"), strings.Join(c.Stored, "+"))
		if c.HasResource {
			line += ", with a resource"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

// Player is a cluster, real or simulated, on which one story is played.
type Player interface {
	// Play makes the change, and returns the outcome once OLM v1 has come to rest.
	Play(Action) Outcome
}

// Transcript plays the story. It returns each action, followed by the outcome where that has changed.
// The story's name is left off the names of its objects.
func (s Story) Transcript(player Player) string {
	var text strings.Builder
	var last []string
	published := map[string]story.Catalog{}
	for _, action := range s.Actions {
		fmt.Fprintln(&text, action)
		if set, ok := action.(SetCatalog); ok {
			text.WriteString(changes(published[set.Name], set.Releases))
			published[set.Name] = set.Releases
		}
		if lines := player.Play(action).Lines(); !slices.Equal(lines, last) {
			last = lines
			fmt.Fprintf(&text, "    %s\n", strings.Join(lines, "\n    "))
		}
	}
	return strings.ReplaceAll(text.String(), s.Name+"-", "")
}

func changes(before, after story.Catalog) string {
	var text strings.Builder
	for _, r := range before {
		if _, kept := after.Find(r.Name()); !kept {
			fmt.Fprintf(&text, "  - %s\n", r.Name())
		}
	}
	for _, r := range after {
		if _, known := before.Find(r.Name()); !known {
			fmt.Fprintf(&text, "  + %s\n", r)
		}
	}
	return text.String()
}
