package format

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Parse returns the scenarios in a file, and passes over documents of other kinds. One that is near
// enough to be a scenario with a mistake in its header is an error, and so is one of no kind at all
// beside a scenario.
func Parse(file string, text []byte) ([]*Scenario, error) {
	var all []*Scenario
	var ofNoKind error
	err := document.Each(file, text, func(doc document.Value) error {
		kind, _ := document.Decode[string](doc.Field("kind"))
		apiVersion, _ := document.Decode[string](doc.Field("apiVersion"))
		ours := strings.HasPrefix(apiVersion, "olmsim") && kind != "ClusterProfile" && kind != "CheckConfig"
		if kind == "" && !ours && doc.Field("schema").IsNull() { // The objects of a catalog have a schema.
			headless := doc.Errorf("a scenario needs apiVersion: %s and kind: %s, in every document", APIVersion, Kind)
			if looksLikeScenario(doc) {
				return headless
			}
			ofNoKind = cmp.Or(ofNoKind, headless)
		}
		if !ours && (!strings.EqualFold(kind, Kind) || strings.Contains(apiVersion, ".")) {
			return nil
		}
		s, err := document.Kept[Scenario](doc, APIVersion, Kind)
		if err != nil {
			return err
		}
		s.Line = doc.Line
		s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
		all = append(all, &s)
		return s.check(doc)
	})
	if err == nil && len(all) > 0 {
		err = ofNoKind
	}
	return all, err
}

// looksLikeScenario reports whether a document has a field of a scenario.
func looksLikeScenario(doc document.Value) bool {
	has := func(name string) bool { return !doc.Field(name).IsNull() }
	return slices.ContainsFunc([]string{"catalogs", "steps", "subscriptions", "installed"}, has)
}

// each calls f with the decoded items of a list and their places, and returns its first error.
func each[T any](list document.Value, decoded []T, f func(*T, document.Value) error) error {
	items, err := list.Items()
	if err != nil {
		items = []document.Value{list} // One cluster stands for a list.
	}
	for i, item := range items {
		if err := f(&decoded[i], item); err != nil {
			return err
		}
	}
	return nil
}

// at gives an error the place of a value.
func at(v document.Value, err error) error {
	if err == nil {
		return nil
	}
	return v.Errorf("%v", err)
}

func (s *Scenario) check(doc document.Value) error {
	if s.OLM != "" && s.OLM != "v0" && s.OLM != "v1" {
		return doc.Field("olm").Errorf("olm is %q, expected v0 or v1", s.OLM)
	}
	if len(s.Catalogs) == 0 {
		return doc.Errorf("the scenario has no catalogs")
	}
	if from := doc.Field("from"); from.JSON() != nil {
		if _, _, err := ParseFrom(s.From); err != nil {
			return at(from, err)
		}
	}
	installed := func(text *string, v document.Value) error {
		_, err := cluster.ParseInstalled(*text)
		return at(v, err)
	}
	names := map[string]bool{}
	err := cmp.Or(
		each(doc.Field("catalogs"), s.Catalogs, func(c *Catalog, v document.Value) error {
			if c.Name = cmp.Or(c.Name, c.defaultName()); names[c.Name] {
				return v.Errorf("two catalogs are named %q", c.Name)
			}
			names[c.Name] = true
			return c.check(v)
		}),
		each(doc.Field("cluster"), s.Cluster, (*Cluster).check),
		each(doc.Field("installed"), s.Installed, installed),
		each(doc.Field("orphans"), s.Orphans, installed),
		each(doc.Field("subscriptions"), s.Subscriptions, func(text *string, v document.Value) error { return s.checkSubscription(*text, v) }),
		each(doc.Field("steps"), s.Steps, s.checkStep),
	)
	if err == nil && !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Expect != nil }) {
		return doc.Errorf("the scenario expects nothing: give a step an expect")
	}
	return err
}

func (s *Scenario) checkSubscription(text string, v document.Value) error {
	sub, err := cluster.ParseSubscription(text)
	if err == nil && s.OLM == "v1" {
		_, err = sub.Extension()
	}
	return at(v, err)
}

// Versions returns a profile for each version in a version or a range, of Kubernetes or of OpenShift.
func Versions(text string) ([]*cluster.Profile, error) {
	if text == "" {
		return nil, fmt.Errorf("a cluster is empty")
	}
	if strings.HasPrefix(strings.TrimLeft(text, "vV"), "1.") {
		return new(cluster.Profile).Range(text, "")
	}
	return new(cluster.Profile).Range("", text)
}

func (c *Cluster) check(v document.Value) error {
	switch fields := v.Fields(); {
	case !v.IsObject():
		_, err := Versions(c.Versions)
		return at(v, err)
	case c.File != "" && len(fields) > 1:
		return v.Errorf("a cluster has either the path of a profile or its fields")
	case c.File != "" || len(fields) == 0:
		return nil
	}
	// As a file of its own, on the same lines, it gets a profile's checks and positions.
	text := slices.Concat(bytes.Repeat([]byte("\n"), v.Line-1), []byte(`{"apiVersion":"olmsim/v1","kind":"ClusterProfile",`), v.Lined()[1:])
	p, err := cluster.ParseProfile(v.File, text)
	if err == nil {
		c.Profile = *p
	}
	return err
}
