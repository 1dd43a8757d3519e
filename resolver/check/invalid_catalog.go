package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/finding"
)

const (
	refusedByServer = "A catalog server refuses the whole catalog for this, so nobody can install or upgrade anything from it."
	failsInOLM      = "opm accepts this, and then OLM fails every resolution that can reach it."
)

var invalidCatalog = &Rule{
	ID:       "invalid-catalog",
	Severity: finding.Error,
	Doc: "Everything that opm validate rejects, all at once. " +
		"A warning for what it accepts and is surely a mistake: a repeated key, or a constraint that OLM cannot read.",
	run: func(p *pass) {
		p.reportFaults(p.kindsWithoutRule()...)
		p.reportRequirements(catalog.FaultInvalid, finding.Warning)
	},
	runOnCatalogs: func(p *pass) {
		for _, c := range p.Catalogs {
			for _, f := range c.Faults {
				p.reportFault(nil, f, finding.Error, consequenceOf(f))
			}
			for _, f := range c.Warnings {
				if f.Kind == catalog.FaultDubious {
					p.reportFault(nil, f, finding.Warning, "opm accepts this, so users get something other than was meant.")
				}
				if f.Kind == catalog.FaultEmptyFile {
					p.reportFault(nil, f, finding.Error, "opm accepts this, and the catalog is served without what the file was to hold.")
				}
			}
		}
	},
}

var channelHeads = &Rule{
	ID:       "channel-heads",
	Severity: finding.Error,
	Doc:      "A channel with no head or several. Only replaces and skips count, not skipRange.",
	run: func(p *pass) {
		for _, pkg := range p.packages() {
			for _, c := range pkg.Channels {
				p.checkHeads(pkg.Package, c)
			}
		}
	},
}

func (p *pass) checkHeads(pkg *catalog.Package, c *catalog.Channel) {
	fault := p.order(pkg, c).Fault
	if fault == nil || fault.Kind != catalog.FaultHeads || !slices.Contains(pkg.Faults, *fault) {
		return
	}
	o := p.observationOfFault(pkg, *fault, finding.Error, refusedByServer)
	o.channel = c.Name
	o.quiet = len(c.Heads()) == 0 && p.runs(channelCycle) // That rule names the cycle.
	p.report(o)
}

// kindsWithoutRule returns the kinds of fault that have no rule of their own, or one that does not run.
func (p *pass) kindsWithoutRule() []catalog.FaultKind {
	kinds := []catalog.FaultKind{catalog.FaultInvalid, catalog.FaultUnreadable}
	own := map[catalog.FaultKind]*Rule{
		catalog.FaultHeads: channelHeads,
		catalog.FaultCycle: channelCycle,
		catalog.FaultRange: invalidRange,
	}
	for kind, rule := range own {
		if !p.runs(rule) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func consequenceOf(f catalog.Fault) string {
	if f.Kind == catalog.FaultUnreadable {
		return "No catalog can be built with this file, and what it holds is not checked."
	}
	return refusedByServer
}

// reportFaults reports what operator-registry refuses in the package, for some kinds of fault.
func (p *pass) reportFaults(kinds ...catalog.FaultKind) {
	for _, pkg := range p.packages() {
		for _, f := range pkg.Faults {
			if slices.Contains(kinds, f.Kind) {
				p.reportFault(pkg.Package, f, finding.Error, consequenceOf(f))
			}
		}
	}
}

// reportFault reports one fault of a package, which may be nil.
func (p *pass) reportFault(pkg *catalog.Package, f catalog.Fault, severity finding.Severity, consequence string) {
	p.report(p.observationOfFault(pkg, f, severity, consequence))
}

func (p *pass) observationOfFault(pkg *catalog.Package, f catalog.Fault, severity finding.Severity, consequence string) observation {
	o := observation{severity: severity, position: f.Position, cause: cmp.Or(f.Detail, f.Message)}
	if o.templateOnly = pkg != nil && p.isOnlyInTemplate(pkg, f); o.templateOnly {
		consequence = onlyInTemplate
	}
	o.message = func(all summary) string { return f.Message + ". " + extentOf(all) + consequence }
	if pkg == nil || f.Kind == catalog.FaultUnreadable {
		o.cause += " " + f.Bundle + " " + filepath.Base(f.Position.File)
	}
	if pkg != nil {
		o.bundle = bundleOf(pkg, f)
	}
	return o
}

// extentOf is a sentence on the other bundles or channels that have a fault, or "".
func extentOf(all summary) string {
	if names := group.Distinct(group.Map(all.bundleList(), catalog.NameOf)); len(names) > 1 {
		return fmt.Sprintf("In all, that holds for %s. ", phrase.And(phrase.Few(names, 4)))
	}
	return phrase.If(len(all.channelList()) > 1, fmt.Sprintf("In all, that holds for %s. ", all.channels()))
}

// bundleOf returns the bundle that a fault names, or nil. A broken package may lack that bundle.
func bundleOf(pkg *catalog.Package, f catalog.Fault) *catalog.Bundle {
	if f.Bundle == "" {
		return nil
	}
	return cmp.Or(pkg.Bundle(f.Bundle), &catalog.Bundle{Name: f.Bundle})
}

// reportRequirements reports those that OLM cannot read, for one kind of fault.
func (p *pass) reportRequirements(kind catalog.FaultKind, severity finding.Severity) {
	for _, b := range p.bundlesWith(anyBundle) {
		for _, r := range b.Requirements {
			if r.Invalid == nil || r.Invalid.Kind != kind {
				continue
			}
			p.report(observation{
				severity: severity, bundle: b, position: r.Position, cause: r.String(), detail: r.Invalid.Detail,
				message: func(all summary) string {
					faults := strings.Join(phrase.Few(all.detailList(), 3), "; ")
					return fmt.Sprintf("%s: %s. %s", all.sentence("has "+r.String()), faults, failsInOLM)
				},
			})
		}
	}
}

// JudgesFiles reports whether the rule is the one that reports every file and object that opm refuses.
func (r *Rule) JudgesFiles() bool { return r == invalidCatalog }
