package inputs

import (
	"slices"

	"github.com/olmsim/olmsim/catalog"
)

// maxFaultsShown keeps a badly broken catalog from burying the answer.
const maxFaultsShown = 20

func (r *Reader) warnOfFaults(loaded *catalog.Catalog) {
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
	if len(all) == 0 || slices.Contains(r.warned, all[0]) {
		return
	}
	r.warned = append(r.warned, all[0])
	for _, fault := range all[:min(len(all), maxFaultsShown)] {
		r.warnf("%v", fault)
	}
	if len(all) > maxFaultsShown {
		r.warnf("and %d more in catalog %s", len(all)-maxFaultsShown, loaded.Name)
	}
	if len(faults) > 0 {
		r.warnf("a real server would refuse all of catalog %s; olmsim answers for its sound packages", loaded.Name)
	}
}
