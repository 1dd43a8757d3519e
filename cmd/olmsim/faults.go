package main

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// maxFaultsShown keeps a badly broken catalog from burying the answer.
const maxFaultsShown = 20

func warnOfFaults(c *console, loaded *catalog.Catalog) {
	// Each package's first fault comes before any second one, so that none is hidden by another.
	faults := slices.Clone(loaded.Faults)
	var further []catalog.Fault
	for _, pkg := range loaded.Packages {
		if pkg.Broken() {
			faults, further = append(faults, pkg.Faults[0]), append(further, pkg.Faults[1:]...)
		}
	}
	all := slices.Concat(faults, further, loaded.Warnings)
	// Several clusters may load the same catalog.
	if len(all) == 0 || slices.Contains(c.warned, all[0]) {
		return
	}
	c.warned = append(c.warned, all[0])
	for _, fault := range all[:min(len(all), maxFaultsShown)] {
		c.tell("warning", "%v", fault)
	}
	if len(all) > maxFaultsShown {
		c.tell("warning", "and %d more in catalog %s", len(all)-maxFaultsShown, loaded.Name)
	}
	if len(faults) > 0 {
		c.tell("warning", "a real server would refuse all of catalog %s; olmsim answers for its sound packages", loaded.Name)
	}
}
