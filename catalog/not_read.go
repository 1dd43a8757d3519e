package catalog

import (
	"fmt"
	"slices"

	"github.com/olmsim/olmsim/catalog/unread"
)

// NotRead returns all that an answer from the catalog does not rest on: what a server would refuse,
// what was passed over, and the text that may not be read as it was meant.
func (c *Catalog) NotRead() unread.List {
	return slices.Concat(c.Refusals(), c.PassedOver(), c.warningsOf(FaultDubious))
}

// PassedOver returns what was not read, and is no fault.
func (c *Catalog) PassedOver() unread.List {
	return slices.Concat(c.Unread, c.warningsOf(FaultNoContent))
}

func (c *Catalog) warningsOf(kind FaultKind) unread.List {
	var all unread.List
	for _, f := range c.Warnings {
		if f.Kind == kind {
			all = append(all, f.Unread(unread.Minor))
		}
	}
	return all
}

// Refusals returns the faults for which a server would refuse the catalog.
// Each package's first comes before any second one, so that none hides another.
func (c *Catalog) Refusals() unread.List {
	first := slices.Clone(c.Faults)
	var further []Fault
	for _, pkg := range c.Packages {
		if pkg.Broken() {
			first, further = append(first, pkg.Faults[0]), append(further, pkg.Faults[1:]...)
		}
	}
	var all unread.List
	for _, f := range slices.Concat(first, further) {
		all = append(all, f.Unread(unread.Refused))
	}
	if len(all) > 0 {
		all[0].Message += fmt.Sprintf(" (a real server would refuse all of catalog %s; olmsim answers for its sound packages)", c.Name)
	}
	return all
}

// Unread returns the fault as a part of the input that was not judged.
func (f Fault) Unread(effect unread.Effect) unread.Part {
	return unread.Part{Effect: effect, File: f.Position.File, Line: f.Position.Line, Message: f.Error()}
}
