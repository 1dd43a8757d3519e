package imageset

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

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
		r.problemf(Dubious, node{Value: repeated}, nil, "%s is given twice, and only the last counts", repeated.Key)
	}
	for _, v := range n.Fields() {
		if slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, v.Key) }) {
			continue
		}
		field := n.field(v.Key)
		field.Line = r.keyLine(v)
		edits, advice := []Edit{{Summary: "remove " + v.Key, Path: field.path, Remove: true}}, ", which only earlier versions had"
		if !slices.Contains(formerFields, v.Key) {
			edits, advice = nil, phrase.DidYouMean(v.Key, known)
			if meant := phrase.Mistyped(v.Key, known); meant != "" && n.Field(meant).IsNull() {
				edits = []Edit{{Summary: "write " + meant, Path: field.path, Key: meant}}
			}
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
		r.problemf(Dubious, n, []Edit{setting(n.path, string(text))}, "%s: %s is a number in YAML, and oc-mirror expects text: put it in quotes", n.Key, text)
	}
	return string(text)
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
	if version := n.field("apiVersion"); r.text(version) != APIVersion {
		r.problemf(Refused, version, []Edit{setting(version.path, APIVersion)},
			"apiVersion is %q, and oc-mirror v2 takes %s; v1 filters by other rules, which olmsim does not know", r.text(version), APIVersion)
	}
	r.checkFields(n, "apiVersion", "kind", "mirror", "archiveSize")
	mirror := n.field("mirror")
	others := []string{"platform", "additionalImages", "blockedImages", "helm", "samples"}
	r.checkFields(mirror, append(others, "operators")...)
	for _, name := range others {
		if content := string(mirror.Field(name).JSON()); !slices.Contains([]string{"", "null", "{}", "[]"}, content) && !isPlainImageList(name, mirror.Field(name)) {
			r.Unread = append(r.Unread, "mirror."+name)
		}
	}

	type destination struct{ catalog, targetCatalog, targetTag string }
	first := map[destination]*Operator{}
	for _, item := range r.items(mirror.field("operators")) {
		o := r.readOperator(item)
		key := destination{o.Catalog, o.TargetCatalog, o.TargetTag}
		if earlier := first[key]; earlier != nil {
			r.problemf(Refused, item, nil, "oc-mirror refuses catalog %s twice (the first is on line %d): merge the two, or give one a targetCatalog or a targetTag",
				o.Catalog, earlier.Place.Line)
			continue
		}
		first[key] = o
		r.Operators = append(r.Operators, o)
	}
}

// isPlainImageList reports whether a part of mirror only names more images, and so has nothing to check.
func isPlainImageList(key string, part document.Value) bool {
	items, err := part.Items()
	saysMore := func(item document.Value) bool { return len(item.Fields()) != 1 || !item.Field("name").IsText() }
	return key == "additionalImages" && err == nil && !slices.ContainsFunc(items, saysMore)
}

func (r *reader) readOperator(n node) *Operator {
	r.checkFields(n, "catalog", "targetCatalog", "targetTag", "full", "packages", "skipDependencies", "targetCatalogSourceTemplate")
	o := &Operator{Catalog: r.name(n, "catalog"), Place: n.place()}
	o.TargetCatalog, o.TargetTag = r.text(n.field("targetCatalog")), r.text(n.field("targetTag"))
	full, err := document.Decode[bool](n.Field("full"))
	o.Full = full
	r.fail(err)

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
		r.problemf(Refused, n.field("full"), removing(n.field("full")), "oc-mirror refuses full together with a minVersion or a maxVersion")
	}
	return o
}

func (c *Channel) isBounded() bool { return !c.IsZero() }

// isRepeat refuses the second element of a list that has some name.
func (r *reader) isRepeat(first map[string]node, what, name string, item node) bool {
	earlier, repeated := first[name]
	if !repeated {
		first[name] = item
		return false
	}
	var edits []Edit
	if saysNoMore := len(item.Fields()) == 1 || string(item.JSON()) == string(earlier.JSON()); saysNoMore {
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
	version, err := semver.NewVersion(text)
	if err != nil {
		var edits []Edit
		if _, inName := catalog.SplitName(text); inName != "" {
			edits = []Edit{setting(n.path, inName)}
		}
		r.problemf(Refused, n, edits, "oc-mirror refuses the %s %q, which is not a version such as 1.2.3", n.Key, text)
		return text
	}
	if strings.EqualFold(n.Key, "maxVersion") && n.IsText() && strings.Count(text, ".") < 2 {
		r.problemf(Dubious, n, []Edit{setting(n.path, version.String())},
			"maxVersion %s may mean %s or any %[1]s.x, and is taken for the first: write all three numbers", text, version)
	}
	return text
}
