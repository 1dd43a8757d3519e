package runbook

import (
	"cmp"
	"fmt"
)

func (w *writer) switchCatalog(s SwitchCatalog) Task {
	task := w.apply(settingsOf(s))
	if s.Image == "" {
		task = w.switchToUnknownImage(s)
	}
	task.Commands = append(task.Commands, w.awaitCatalog(s))
	return task
}

// switchToUnknownImage can tell that the catalog has been switched only by the minor in its image.
func (w *writer) switchToUnknownImage(s SwitchCatalog) Task {
	var minors []string
	for _, action := range w.actions[w.at:] {
		if later, ok := action.(SwitchCatalog); ok && later.target().is(s.target()) {
			minors = append(minors, later.Minor)
		}
	}
	return Task{
		ByPerson: []Instruction{s.askForImage()},
		Check:    call("expect_image_for", s.target().namespace) + " " + w.object(s.target()) + " " + call(s.OLM.Words().CatalogImageField, w.names(minors...)...),
	}
}

// askForImage is for a catalog whose next image is not known.
func (s SwitchCatalog) askForImage() Instruction {
	placeholder := setting{target: s.target(), field: s.OLM.Words().CatalogImageField, value: "IMAGE-FOR-" + s.Minor}
	change := Instruction{Text: "Set it:", Sample: []string{patchCommand(placeholder)}}
	if s.ManagedBy.Tool != "" {
		change = placeholder.inGit()
	}
	unknown := fmt.Sprintf("The image of %s for %s is not known. If its name does not hold that minor, plan again with --catalog-image. ", s.target(), s.Minor)
	change.Text = unknown + change.Text
	return change
}

// mirrorFirst names the catalogs that are switched after the upgrade at hand. OLM resolves nothing
// in sight of a catalog that it cannot reach, and a cluster cannot go back.
func (w *writer) mirrorFirst() []Instruction {
	var instructions []Instruction
	for _, action := range w.actions[w.at+1:] {
		s, ok := action.(SwitchCatalog)
		if !ok {
			break
		}
		image := cmp.Or(s.Image, "its image for "+s.Minor)
		instructions = append(instructions, Instruction{Text: fmt.Sprintf(
			"After this upgrade, %s is switched to %s. See first that the cluster can pull that, and its bundles; for a mirror, -o imageset lists them.", s.target(), image)})
	}
	return instructions
}

// awaitSwitches waits for the catalogs that the cluster itself moves.
func (w *writer) awaitSwitches(u UpgradeCluster) []string {
	var commands []string
	for _, c := range u.Catalogs {
		switched := call("await_new_image", c.target().namespace) + " " + w.object(c.target()) + " " + call(c.OLM.Words().CatalogImageField, w.names(u.From)...)
		commands = append(commands, switched, w.awaitCatalog(c))
	}
	return commands
}

func (w *writer) awaitCatalog(c SwitchCatalog) string {
	if !c.OLM.IsNamespaced() {
		return call("await_cluster_catalog", w.names(c.Name)...)
	}
	return w.inNamespace("await_catalog", c.Namespace, c.Name)
}
