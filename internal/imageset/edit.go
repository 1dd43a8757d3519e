package imageset

// Edit is one change to the file of a set. Exactly one of the fields after Path is set.
type Edit struct {
	// Path is that of a Place, or of a field below one.
	Path []string
	// Text becomes the field's value. The field need not exist.
	Text string
	// Key becomes the field's name.
	Key string
	// Remove takes out the field, or the element of a list.
	Remove bool
	// Packages or Channels are added to the list, which need not exist.
	Packages []*Package
	Channels []*Channel
}

// editsFrom returns what turns the bounds written at some place into b.
func (b Bounds) editsFrom(old Bounds, at Place) []Edit {
	return append(fieldEdit(at, "minVersion", old.Min, b.Min), fieldEdit(at, "maxVersion", old.Max, b.Max)...)
}

func fieldEdit(at Place, key, old, text string) []Edit {
	if old == text {
		return nil
	}
	return []Edit{{Path: at.below(key), Text: text, Remove: text == ""}}
}
