package load

import (
	"errors"
	"regexp"
	"slices"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

// tolerates reports whether an error becomes a fault. Only a mistake in what a file says does:
// a limit, or a file that cannot be opened, leaves us with no answer.
func (l *Loader) tolerates(err error) bool {
	placed, ok := errors.AsType[*document.Error](err)
	return l.KeepGoing && ok && !placed.Limit
}

// unreadableObject stands for what a file would have given a package. The package may be empty.
func unreadableObject(pkg string, err error) *object {
	o := &object{pkg: pkg}
	fault := o.faultOf(err)
	fault.Kind = catalog.FaultUnreadable
	o.position, o.faults = fault.Position, []catalog.Fault{fault}
	return o
}

var packageField = regexp.MustCompile(`(?m)(?:^package|"package")\s*:\s*["']?([a-z0-9][a-z0-9-]*)["',\s]`)

// packagesNamed tells whose a file is that does not parse: by the objects that could be read, and
// by the package fields in its text. It returns one empty name if there are none.
func (f file) packagesNamed(read []*object) []string {
	names := group.Map(read, func(o *object) string { return o.pkg })
	if info, err := f.Stat(); f.stream == nil && err == nil && info.Mode().IsRegular() && IsDataFile(f.Name) {
		text, _ := f.read()
		for _, match := range packageField.FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	names = slices.DeleteFunc(group.Distinct(names), func(name string) bool { return name == "" })
	if len(names) == 0 {
		return []string{""}
	}
	return names
}

func (o *object) unreadable() bool {
	return o.schema == "" && len(o.faults) > 0 && o.faults[0].Kind == catalog.FaultUnreadable
}

// warnOfEmpty adds a warning for each empty file that is all of a directory, or of the catalog.
func warnOfEmpty(c *catalog.Catalog, files []file) *catalog.Catalog {
	data := group.Filter(files, func(f file) bool { return IsDataFile(f.Name) })
	for _, part := range group.By(data, file.part) {
		isAll := part[0].Relative != part[0].part() || len(data) == 1
		if !isAll || slices.ContainsFunc(part, func(f file) bool { return f.Size > 0 || f.err != nil }) {
			continue
		}
		warned := *c
		warned.Warnings = append(slices.Clip(c.Warnings), catalog.Fault{
			Kind: catalog.FaultEmptyFile, Position: catalog.Position{File: part[0].String()},
			Message: "this file is empty, as a failed render leaves it", Detail: "empty " + part[0].Relative,
		})
		c = &warned
	}
	return c
}
