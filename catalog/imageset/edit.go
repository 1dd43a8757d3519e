package imageset

import (
	"fmt"
	"path"
	"slices"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Edit is one change to the file of a set. Exactly one of the fields after Path is set.
type Edit struct {
	// Summary says what it does, as a clause in the imperative.
	Summary string
	// Path is that of a Place, or of a field below one.
	Path []string
	// Text becomes the field's value. The field need not exist.
	Text string
	// Key becomes the field's name.
	Key string
	// Remove takes out the field, or the element of a list.
	Remove bool
	// Operator, Package or Channels are added to the list, which need not exist.
	Operator *Operator
	Package  *Package
	Channels []*Channel
}

func setting(path []string, text string) Edit {
	return Edit{Summary: fmt.Sprintf("write %s: %q", path[len(path)-1], text), Path: path, Text: text}
}

// fieldEdits returns what changes one field of something, which is named for the summary.
func fieldEdits(subject string, at Place, key, old, text string) []Edit {
	switch text {
	case old:
		return nil
	case "":
		return []Edit{{Summary: fmt.Sprintf("remove the %s of %s", key, subject), Path: at.below(key), Remove: true}}
	}
	return []Edit{{Summary: fmt.Sprintf("set the %s of %s to %s", key, subject, text), Path: at.below(key), Text: text}}
}

// editsFrom returns what turns the bounds written at some place into b.
func (b Bounds) editsFrom(old Bounds, subject string, at Place) []Edit {
	return append(fieldEdits(subject, at, "minVersion", old.Min, b.Min), fieldEdits(subject, at, "maxVersion", old.Max, b.Max)...)
}

func (p Place) is(other Place) bool { return p.Path != nil && slices.Equal(p.Path, other.Path) }

func (c *Channel) describe() string {
	return c.Name + phrase.If(!c.IsZero(), " ("+c.String()+")")
}

func describeChannels(channels []*Channel) string {
	return phrase.Agree(len(channels), "channel ", "channels ") + phrase.And(phrase.Few(group.Map(channels, (*Channel).describe), 6))
}

// Edits returns what makes the set's file say of one package what a changed entry says.
// The entry is a Clone of one of the set's, or else new. It has lost no package and no channel.
func (s *Set) Edits(o *Operator, p *Package) []Edit {
	i := slices.IndexFunc(s.Operators, func(old *Operator) bool { return old.Place.is(o.Place) })
	if i < 0 {
		return []Edit{{Summary: "add an entry for " + o.Catalog, Path: []string{"mirror", "operators"}, Operator: o}}
	}
	edits := o.editsFrom(s.Operators[i], p)
	for i := range edits {
		edits[i].Summary += phrase.If(len(s.Operators) > 1, " in "+path.Base(o.Catalog))
	}
	return edits
}

func (o *Operator) editsFrom(old *Operator, p *Package) []Edit {
	packages := old.Packages
	i := slices.IndexFunc(packages, func(old *Package) bool { return old.Place.is(p.Place) })
	if i < 0 {
		return []Edit{{Summary: fmt.Sprintf("add package %s with %s", p.Name, describeChannels(p.Channels)), Path: o.Place.below("packages"), Package: p}}
	}
	return p.editsFrom(packages[i])
}

func (p *Package) editsFrom(old *Package) []Edit {
	edits := slices.Concat(
		fieldEdits("package "+old.Name, p.Place, "name", old.Name, p.Name),
		fieldEdits(p.Name, p.Place, "defaultChannel", old.DefaultChannel, p.DefaultChannel),
		p.Bounds.editsFrom(old.Bounds, p.Name, p.Place),
	)
	for _, was := range old.Channels {
		subject := p.Name + "/" + was.Name
		i := slices.IndexFunc(p.Channels, func(c *Channel) bool { return c.Place.is(was.Place) })
		edits = append(edits, fieldEdits("channel "+subject, was.Place, "name", was.Name, p.Channels[i].Name)...)
		edits = append(edits, p.Channels[i].editsFrom(was.Bounds, subject, was.Place)...)
	}
	if added := group.Filter(p.Channels, func(c *Channel) bool { return c.Place.Path == nil }); len(added) > 0 {
		edits = append(edits, Edit{Summary: fmt.Sprintf("list %s under %s", describeChannels(added), p.Name), Path: p.Place.below("channels"), Channels: added})
	}
	return edits
}
