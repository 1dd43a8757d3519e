package imageset

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.podman.io/image/v5/docker/reference"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Read reads the file of a set. What oc-mirror would refuse in it is among the set's Problems.
func Read(name string) (*Set, error) {
	text, err := document.ReadSmallFile(name)
	if err != nil {
		return nil, err
	}
	return Parse(name, text)
}

// Is reports whether a file has a document that claims to be a set.
func Is(name string) bool {
	text, err := document.ReadSmallFile(name)
	if err != nil || !bytes.Contains(text, []byte(Kind)) {
		return false
	}
	found := false
	_ = document.Each("", text, func(v document.Value) error { // Whoever reads it next reports what does not parse.
		kind, _ := document.Decode[string](v.Field("kind"))
		found = found || kind == Kind
		return nil
	})
	return found
}

// Parse is Read for a text.
func Parse(name string, text []byte) (*Set, error) {
	var doc document.Value
	err := document.Each(name, text, func(v document.Value) error {
		if !doc.IsNull() {
			return v.Errorf("a second document: the file may hold only one %s", Kind)
		}
		doc = v.Detached()
		return nil
	})
	if err != nil {
		return nil, err
	}
	if doc.IsNull() {
		return nil, fmt.Errorf("%s: the file is empty, expected an %s", name, Kind)
	}
	if kind, _ := document.Decode[document.Text](doc.Field("kind")); kind != Kind {
		return nil, doc.Field("kind").Errorf("kind is %q, expected %s", kind, Kind)
	}
	r := &reader{lines: strings.Split(string(text), "\n")}
	r.readSet(node{Value: doc})
	return &r.Set, r.err
}

// A node is a value of the document, with the path to it.
type node struct {
	document.Value
	path []string
}

func (n node) place() Place { return Place{catalog.Position{File: n.File, Line: n.Line}, n.path} }

func (n node) field(name string) node {
	v := n.Field(name)
	return node{v, n.place().below(v.Key)}
}

// A reader goes on after a problem, so that all are reported at once.
type reader struct {
	Set
	lines []string
	// err is the first value of the wrong type.
	err error
}

func (r *reader) problemf(kind ProblemKind, at node, edits []Edit, format string, args ...any) {
	r.Problems = append(r.Problems, Flaw{Kind: kind, Position: at.place().Position, Message: fmt.Sprintf(format, args...), Edits: edits})
}

func removing(nodes ...node) []Edit {
	var edits []Edit
	for _, n := range nodes {
		if !n.IsNull() {
			edits = append(edits, Edit{Summary: "remove " + n.Key, Path: n.path, Remove: true})
		}
	}
	return edits
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// formerFields are those that only oc-mirror v1, or a preview of v2, had.
var formerFields = []string{"storageConfig", "targetName", "minBundle", "bundles"}

// checkFields refuses the fields of an object other than the known ones.
func (r *reader) checkFields(n node, known ...string) {
	if !n.IsNull() && !n.IsObject() {
		_, err := document.Decode[struct{}](n.Value)
		r.fail(err)
	}
	if repeated, ok := n.RepeatedMember(); ok {
		r.problemf(Refused, node{Value: repeated}, nil, "oc-mirror refuses %s twice from 4.21 on, and took only the last before", repeated.Key)
	}
	for _, v := range n.Fields() {
		if slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, v.Key) }) {
			continue
		}
		field := n.field(v.Key)
		field.Line = r.keyLine(v)
		var edits []Edit
		advice := phrase.DidYouMean(v.Key, known)
		if slices.Contains(formerFields, v.Key) {
			advice = ", which only earlier versions had"
		}
		if v.Key == "storageConfig" { // The other former fields say what is mirrored, or where to.
			edits = removing(field)
		} else if meant := phrase.Mistyped(v.Key, known); meant != "" && n.Field(meant).IsNull() {
			edits = []Edit{{Summary: "write " + meant, Path: field.path, Key: meant}}
		}
		r.problemf(Refused, field, edits, "oc-mirror v2 refuses the unknown field %q%s", v.Key, advice)
	}
}

// keyLine returns the line of a field's key, below which a list or an object may start.
func (r *reader) keyLine(field document.Value) int {
	for line := min(field.Line, len(r.lines)); line > 0; line-- {
		if strings.Contains(r.lines[line-1], field.Key) {
			return line
		}
	}
	return field.Line
}

func (r *reader) text(n node) string {
	text, err := document.Decode[document.Text](n.Value)
	if err != nil {
		r.fail(err)
	} else if !n.IsNull() && !n.IsText() {
		r.problemf(Refused, n, []Edit{setting(n.path, string(text))}, "oc-mirror refuses the %s %s, which is not text in YAML: put it in quotes", n.Key, text)
	}
	return string(text)
}

func (r *reader) flag(n node) bool {
	set, err := document.Decode[bool](n.Value)
	r.fail(err)
	return set
}

// name reads a field that must be there.
func (r *reader) name(n node, key string) string {
	name := r.text(n.field(key))
	if name == "" {
		r.problemf(Refused, n, nil, "oc-mirror refuses an element with no %s", key)
	}
	return name
}

func (r *reader) items(list node) []node {
	values, err := list.Items()
	r.fail(err)
	var items []node
	for i, v := range values {
		v.Key = "an element of " + list.Key
		items = append(items, node{v, list.place().below(strconv.Itoa(i))})
	}
	return items
}

func (r *reader) readSet(n node) {
	r.Place = n.place()
	r.checkAPIVersion(n)
	r.checkFields(n, "apiVersion", "kind", "mirror", "archiveSize")
	if size := n.field("archiveSize"); !size.IsNull() {
		if _, err := strconv.ParseInt(string(size.JSON()), 10, 64); err != nil {
			r.problemf(Refused, size, nil, "oc-mirror refuses the archiveSize %s: write a whole number of GiB, with no unit or quotes", size.JSON())
		}
	}
	mirror := n.field("mirror")
	others := []string{"platform", "additionalImages", "blockedImages", "helm", "samples"}
	r.checkFields(mirror, append(others, "operators")...)
	for _, name := range others {
		if content := string(mirror.Field(name).JSON()); !slices.Contains([]string{"", "null", "{}", "[]"}, content) && !isPlainImageList(name, mirror.Field(name)) {
			r.Unread = append(r.Unread, "mirror."+name)
		}
	}

	first := map[string]*Operator{}
	for _, item := range r.items(mirror.field("operators")) {
		o := r.readOperator(item)
		if earlier := first[o.destination()]; earlier != nil {
			r.problemf(Refused, item, nil, "oc-mirror refuses catalog %s twice (the first is on line %d): merge the two, or give one its own targetCatalog or targetTag",
				o.Catalog, earlier.Place.Line)
			continue
		}
		first[o.destination()] = o
		r.Operators = append(r.Operators, o)
	}
}

// checkAPIVersion has only a warning for most sets, as oc-mirror v2 does not look at the field.
func (r *reader) checkAPIVersion(n node) {
	version := n.field("apiVersion")
	text := r.text(version)
	if text == APIVersion {
		return
	}
	kind := Dubious
	if !n.Field("storageConfig").IsNull() { // The set is surely for v1.
		kind = Refused
	}
	r.problemf(kind, version, []Edit{setting(version.path, APIVersion)},
		"apiVersion is %q, and that of oc-mirror v2 is %s; v1 filters by other rules, which olmsim does not know", text, APIVersion)
}

// isPlainImageList reports whether a part of mirror only names more images, and so has nothing to check.
func isPlainImageList(key string, part document.Value) bool {
	items, err := part.Items()
	saysMore := func(item document.Value) bool { return len(item.Fields()) != 1 || !item.Field("name").IsText() }
	return key == "additionalImages" && err == nil && !slices.ContainsFunc(items, saysMore)
}

func (r *reader) readOperator(n node) *Operator {
	r.checkFields(n, "catalog", "targetCatalog", "targetTag", "full", "packages", "skipDependencies", "targetCatalogSourceTemplate", "platforms")
	for _, platform := range r.items(n.field("platforms")) {
		r.checkFields(platform, "os", "architecture")
	}
	o := &Operator{Catalog: r.name(n, "catalog"), Place: n.place()}
	o.TargetCatalog, o.TargetTag = r.text(n.field("targetCatalog")), r.text(n.field("targetTag"))
	if _, err := reference.WithName("example.com/" + o.TargetCatalog); o.TargetCatalog != "" && err != nil {
		r.problemf(Refused, n.field("targetCatalog"), nil, "oc-mirror refuses the targetCatalog %q: it must be a path in lower case, with no tag or digest", o.TargetCatalog)
	}
	o.Full = r.flag(n.field("full"))
	r.flag(n.field("skipDependencies"))
	r.text(n.field("targetCatalogSourceTemplate"))

	bounded := false
	first := map[string]node{}
	for _, item := range r.items(n.field("packages")) {
		before := len(r.Problems)
		p := r.readPackage(item)
		if !r.isRepeat(first, "package", p.Name, item) {
			o.Packages = append(o.Packages, p)
		}
		bounded = bounded || !p.IsZero() || slices.ContainsFunc(p.Channels, (*Channel).isBounded)
		for i := before; i < len(r.Problems); i++ {
			r.Problems[i].Package = p.Name
		}
	}
	if o.Full && bounded {
		edits := removing(n.field("full"))
		for _, p := range o.Packages {
			edits = append(edits, p.keepingEverything()...)
		}
		r.problemf(Refused, n.field("full"), edits, "oc-mirror refuses full together with a minVersion or a maxVersion")
	}
	return o
}

func (c *Channel) isBounded() bool { return !c.IsZero() }

// keepingEverything returns what stands in for full, without which a channel with no bounds keeps only its head.
func (p *Package) keepingEverything() (edits []Edit) {
	if !p.IsZero() {
		return nil
	}
	if len(p.Channels) == 0 {
		return Everything.editsFrom(Bounds{}, p.Name, p.Place)
	}
	for _, c := range p.Channels {
		if c.IsZero() {
			edits = append(edits, Everything.editsFrom(Bounds{}, p.Name+"/"+c.Name, c.Place)...)
		}
	}
	return edits
}

// isRepeat refuses the second element of a list that has some name.
func (r *reader) isRepeat(first map[string]node, what, name string, item node) bool {
	earlier, repeated := first[name]
	if !repeated {
		first[name] = item
		return false
	}
	var edits []Edit
	// A name alone asks for the head of each channel. Bounds can leave out a head, or all of a package's channel.
	narrows := !earlier.Field("channels").IsNull() || !earlier.Field("maxVersion").IsNull() || what == "package" && !earlier.Field("minVersion").IsNull()
	asksNoMore := len(item.Fields()) == 1 && !narrows
	if asksNoMore || string(item.JSON()) == string(earlier.JSON()) {
		edits = []Edit{{Summary: "remove the second " + name, Path: item.path, Remove: true}}
	}
	r.problemf(Refused, item, edits, "oc-mirror refuses %s %s twice (the first is on line %d): merge the two", what, name, earlier.Line)
	return true
}

func (r *reader) readPackage(n node) *Package {
	r.checkFields(n, "name", "defaultChannel", "minVersion", "maxVersion", "channels")
	p := &Package{Name: r.name(n, "name"), DefaultChannel: r.text(n.field("defaultChannel")), Bounds: r.readBounds(n), Place: n.place()}
	first := map[string]node{}
	for _, item := range r.items(n.field("channels")) {
		r.checkFields(item, "name", "minVersion", "maxVersion")
		c := &Channel{Name: r.name(item, "name"), Bounds: r.readBounds(item), Place: item.place()}
		if !r.isRepeat(first, "channel", c.Name, item) {
			p.Channels = append(p.Channels, c)
		}
	}
	if !p.IsZero() && slices.ContainsFunc(p.Channels, (*Channel).isBounded) {
		edits := removing(n.field("minVersion"), n.field("maxVersion"))
		for _, c := range p.Channels {
			if c.IsZero() {
				edits = append(edits, p.Bounds.editsFrom(Bounds{}, p.Name+"/"+c.Name, c.Place)...)
			}
		}
		r.problemf(Refused, n, edits, "oc-mirror refuses bounds on both package %s and its channels: put them on the channels alone", p.Name)
	}
	return p
}

func (r *reader) readBounds(n node) Bounds {
	return Bounds{Min: r.readBound(n.field("minVersion")), Max: r.readBound(n.field("maxVersion"))}
}

func (r *reader) readBound(n node) string {
	text := r.text(n)
	if text == "" {
		return ""
	}
	if _, err := semver.NewVersion(text); err != nil {
		var edits []Edit
		if _, inName := catalog.SplitName(text); inName != "" {
			edits = []Edit{setting(n.path, inName)}
		}
		r.problemf(Refused, n, edits, "oc-mirror refuses the %s %q, which is not a version such as 1.2.3", n.Key, text)
	}
	return text
}
