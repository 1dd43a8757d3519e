package format

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/perminor"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// Parse returns the scenarios in a file, and passes over documents of other kinds. One that is near
// enough to be a scenario with a mistake in its header is an error.
func Parse(file string, text []byte) ([]*Scenario, error) {
	var all []*Scenario
	index := -1
	err := document.Each(file, text, func(doc document.Value) error {
		index++
		kind, _ := document.Decode[string](doc.Field("kind"))
		apiVersion, _ := document.Decode[string](doc.Field("apiVersion"))
		ours := strings.HasPrefix(apiVersion, "olmsim") && kind != "ClusterProfile" && kind != "CheckConfig"
		if !ours && (!strings.EqualFold(kind, Kind) || strings.Contains(apiVersion, ".")) {
			return nil
		}
		s, err := document.Kept[Scenario](doc, APIVersion, Kind)
		if err != nil {
			return err
		}
		s.Line, s.Index = doc.Line, index
		s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
		all = append(all, &s)
		return s.check(doc)
	})
	return all, err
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

func (c *Catalog) defaultName() string {
	if name := filepath.Base(perminor.Stem(c.Path)); name != "." && name != ".." {
		return name
	}
	return "main"
}

func (c *Catalog) check(v document.Value) error {
	if c.Line = v.Line; (c.Path != "") == (c.Channels != nil) || c.Path != "" && c.At != nil {
		return v.Errorf("a catalog needs either a path or channels")
	}
	for _, field := range v.Field("at").Fields() {
		if _, err := Versions(field.Key); err != nil || strings.Count(field.Key, ".") != 1 || field.Key[0] > '9' {
			return field.Errorf("%q is not a minor such as 1.30 or 4.16", field.Key)
		}
		if err := c.At[field.Key].check(field); err != nil {
			return err
		}
	}
	return c.Channels.check(v.Field("channels"))
}

func (c Channels) check(v document.Value) error {
	facts := map[[2]string]Entry{}
	for i, field := range v.Fields() {
		channel := &c[i]
		if channel.Line = field.Line; channel.Package == "" || channel.Name == "" || len(channel.Entries) == 0 {
			return field.Errorf("%q is not a channel with entries: write PKG/CHANNEL: [VERSION, ...]", field.Key)
		}
		err := each(field, channel.Entries, func(e *Entry, v document.Value) error {
			e.Line = v.Line
			key := [2]string{channel.Package, channel.BundleName(*e)}
			if other, known := facts[key]; known && e.text() != noFacts && other.text() != e.text() {
				return v.Errorf("%s has other facts on line %d: give them once", key[1], other.Line)
			} else if e.text() != noFacts {
				facts[key] = *e
			}
			return at(v, e.check())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Entry) check() error {
	if !isVersion(strings.TrimPrefix(e.Version, "v")) {
		return fmt.Errorf("version %q is not MAJOR.MINOR.PATCH", e.Version)
	}
	for _, text := range e.Requires {
		if _, err := requirement(text); err != nil {
			return err
		}
	}
	for _, mode := range e.InstallModes {
		if !slices.Contains(installModes, mode) {
			return fmt.Errorf("unknown install mode %q%s", mode, phrase.DidYouMean(mode, installModes))
		}
	}
	return nil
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

// expectable has the actions after which each expectation means something.
var expectable = map[string][]Action{
	"satisfiable": {Resolve, Settle, Plan}, "reason": {Resolve, Settle, Plan}, "from": {Resolve, Settle, Plan}, "path": {Resolve, Settle, Plan},
	"never": {Resolve, Settle, Plan}, "bundles": {"", Resolve, Settle, Plan}, "head": {"", Resolve, Settle, Plan}, "unfit": {"", Resolve, Settle, Plan},
	"steps": {Plan}, "findings": {Check},
}

func (s *Scenario) checkStep(step *Step, v document.Value) error {
	step.Line = v.Line
	for _, field := range v.Fields() {
		if text := string(field.JSON()); field.IsNull() || text == `""` || text == "{}" {
			return field.Errorf("%s is empty", field.Key)
		}
	}
	_, channel, _ := strings.Cut(step.ChangeChannel, "/")
	switch {
	case len(v.Fields()) == 0:
		return v.Errorf("a step is empty")
	case !slices.Contains([]Action{"", Resolve, Settle, Plan, Check}, step.Do):
		return v.Field("do").Errorf("do is %q, expected resolve, settle, plan or check", step.Do)
	case step.To != "" && step.Do != Plan:
		return v.Field("to").Errorf("to needs do: plan")
	case step.Rules != nil && step.Do != Check:
		return v.Field("rules").Errorf("rules needs do: check")
	case step.Stock && (step.Do == "" || step.Do == Check):
		return v.Field("stock").Errorf("stock needs do: resolve, settle or plan")
	case step.ChangeChannel != "" && channel == "":
		return v.Field("changeChannel").Errorf("write changeChannel as PKG/CHANNEL")
	}
	_, err := check.Select(step.Rules, nil, nil)
	errs := []error{at(v.Field("rules"), err), step.Publish.check(v.Field("publish")), step.checkExpect(v.Field("expect"))}
	if step.Subscribe != "" {
		errs = append(errs, s.checkSubscription(step.Subscribe, v.Field("subscribe")))
	}
	if c := step.SwapCatalog; c != nil {
		if c.Name == "" && len(s.Catalogs) == 1 {
			c.Name = s.Catalogs[0].Name
		}
		if !slices.ContainsFunc(s.Catalogs, func(old Catalog) bool { return old.Name == c.Name }) {
			return v.Field("swapCatalog").Errorf("swapCatalog needs the name of one of the scenario's catalogs, not %q", c.Name)
		}
		errs = append(errs, c.check(v.Field("swapCatalog")))
	}
	return cmp.Or(errs...)
}

func (step *Step) checkExpect(v document.Value) error {
	e := step.Expect
	if e == nil {
		return nil
	}
	e.Lines = map[string]int{}
	for _, field := range v.Fields() {
		e.Lines[field.Key] = field.Line
		actions := expectable[field.Key]
		if !slices.Contains(actions, step.Do) {
			return field.Errorf("%s needs a step with do: %s", field.Key, actions[len(actions)-1])
		}
		// Such an expectation could never fail.
		if text := string(field.JSON()); field.IsNull() || text == `""` || text == "{}" || text == "[]" && (field.Key == "head" || field.Key == "never") {
			return field.Errorf("%s is empty, and so expects nothing", field.Key)
		}
	}
	if e.Reason != "" && e.Satisfiable != nil && *e.Satisfiable {
		return v.Field("reason").Errorf("a reason is only for what is not satisfiable")
	}
	if slices.Contains(slices.Collect(maps.Values(e.From)), "") {
		return v.Field("from").Errorf("from needs a catalog for each bundle")
	}
	return nil
}
