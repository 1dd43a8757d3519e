package runbook

import (
	"slices"

	"github.com/olmsim/olmsim/resolver/lifecycle"
)

// switchOffConversion returns the command that ends the calls of a CRD to its conversion webhook.
func switchOffConversion(crd string) string {
	return patchCommand(on(target{kind: crdKind, name: crd}, setting{field: "spec.conversion.strategy", value: "None"}, setting{field: "spec.conversion.webhook"})...)
}

// leftoverConversions names the CRDs that would go on calling the webhook of a CSV which the remedy deletes.
// OLM switches off only the conversions of a CSV that nothing replaces, and the oldest is deleted first.
func (b *builder) leftoverConversions(csv *lifecycle.CSV) []string {
	last := csv
	for range b.before.CSVs {
		if next := b.before.Successor(last); next != nil {
			last = next
		}
	}
	if !b.DeletesCSV(last.Name()) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(csv.Converts), func(crd string) bool { return slices.Contains(last.Converts, crd) })
}

// endLeftoverConversions comes just before some CSVs are deleted. With a webhook that is gone, OLM could not list
// the resources, and the next InstallPlan would fail. It does nothing once the CSV is gone, or has been installed anew.
func (b *builder) endLeftoverConversions(names []string) {
	for _, name := range names {
		csv := b.before.CSV(name)
		if csv == nil {
			continue
		}
		for _, crd := range b.leftoverConversions(csv) {
			left := "left=$(" + csvTarget(b.Namespace, name).run("get", "--ignore-not-found", "-o", "name") + ")"
			b.add(perform{{left, readNamed(b.Namespace), unlessNamed(name, unless(`[ -z "$left" ]`, switchOffConversion(crd)))}})
		}
	}
}
