package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
)

const (
	refusedByServer = "A catalog server refuses the whole catalog for this, so nobody can install or upgrade anything from it."
	failsInOLM      = "opm accepts this, and then OLM fails every resolution that can reach it."
)

// placeInMessage matches the end of a fault that refers to a second place.
var placeInMessage = regexp.MustCompile(`: the first is at .*$`)

// reportFaults reports what operator-registry refuses, for the kinds of fault given.
func (p *pass) reportFaults(kinds ...catalog.FaultKind) {
	for _, c := range p.Catalogs {
		for _, f := range c.Faults {
			if slices.Contains(kinds, f.Kind) {
				p.reportFault(nil, f, Error, refusedByServer)
			}
		}
	}
	for _, pkg := range p.packages() {
		for _, f := range pkg.Faults {
			if slices.Contains(kinds, f.Kind) {
				p.reportFault(pkg, f, Error, refusedByServer)
			}
		}
	}
}

// reportFault reports one fault of a package, which may be nil.
func (p *pass) reportFault(pkg *catalog.Package, f catalog.Fault, severity Severity, consequence string) {
	o := observation{severity: severity, position: f.Position, cause: f.Bundle + " " + placeInMessage.ReplaceAllString(f.Message, ""),
		say: func(folded) string { return f.Message + ". " + consequence }}
	if pkg == nil {
		o.cause += " " + filepath.Base(f.Position.File)
	} else if o.pkg = pkg.Name; f.Bundle != "" {
		o.bundle = cmp.Or(pkg.Bundle(f.Bundle), &catalog.Bundle{Name: f.Bundle})
	}
	p.report(o)
}

// reportRequirements reports those that OLM cannot read, for one kind of fault.
func (p *pass) reportRequirements(kind catalog.FaultKind, severity Severity) {
	for _, pkg := range p.packages() {
		for _, b := range pkg.Bundles {
			for _, r := range b.Requirements {
				if r.Invalid == nil || r.Invalid.Kind != kind {
					continue
				}
				_, detail, _ := strings.Cut(r.Invalid.Message, b.Name+": ")
				p.report(observation{severity: severity, pkg: pkg.Name, bundle: b, position: r.Position, cause: r.String() + detail, say: func(all folded) string {
					return fmt.Sprintf("%s %s: %s. %s", all.bundles(), all.verb("has "+r.String()), detail, failsInOLM)
				}})
			}
		}
	}
}
