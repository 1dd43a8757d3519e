package runbook

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

// A save writes what is at risk to a new directory, which mktemp lets only the user read.
type save struct {
	objects []target
	// allOwnedIn has the namespaces in which it is not known what goes with a CSV.
	allOwnedIn []string
	resources  []customResources
	// ofExtension names the extension all of whose CRDs are saved with their resources, if any.
	ofExtension string
}

// customResources are all those of one kind.
type customResources struct {
	// name is that of the CRD, or KIND.GROUP.
	name string
	// converted is set where a webhook may stand between them and a reader. Stored then has the versions that they may be stored in.
	converted bool
	stored    []string
	// servedBy is the CSV behind that webhook, if the remedy deletes it.
	servedBy *target
}

const howToRestore = "To restore an object, remove its resourceVersion, uid and dead ownerReferences, and kubectl apply it."

func (s save) isEmpty() bool { return len(s.objects)+len(s.resources) == 0 && s.ofExtension == "" }

func (s save) commands() []command { return []command{s.command()} }
func (s save) task(*writer) Task   { return Task{Commands: s.command()} }

func (s save) command() command {
	links := command{"saved=$(mktemp -d olmsim-saved.XXXXXX)"}
	home := cmp.Or(group.Map(s.objects, func(t target) string { return t.namespace })...)
	place := func(t target) string { return cmp.Or(t.namespace, home) } // kubectl takes a CRD along with any namespace's objects.
	for _, objects := range group.By(s.objects, place) {
		namespace := place(objects[0])
		names := group.Distinct(group.Map(objects, func(t target) string { return t.object().String() }))
		links = append(links, kubectl.Command(namespace, "get", append(names, "--ignore-not-found", "-o", "yaml")...)+into("objects", namespace))
	}
	for _, namespace := range group.Distinct(s.allOwnedIn) {
		links = append(links,
			kubectl.Command(namespace, "get", "configmap", "-o", "yaml")+into("configmaps", namespace),
			kubectl.Command(namespace, "get", "secret", "-l", "olm.managed=true", "-o", "yaml")+into("secrets", namespace))
	}
	for _, same := range group.By(s.resources, func(r customResources) string { return r.name }) {
		links = append(links, same[0].save())
	}
	if s.ofExtension != "" {
		links = append(links, saveAllOf(s.ofExtension)...)
	}
	return append(links, `echo "Saved in $saved. `+howToRestore+`"`)
}

// into returns the redirection to a file in the new directory.
func into(words ...string) string {
	return ` > "$saved"/` + fileName(words...)
}

func fileName(words ...string) string {
	name := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "-")
	return shellescape.Quote(strings.ReplaceAll(name, "/", "_") + ".yaml")
}

// save goes on without the resources only if a person says so. While a conversion webhook is down, they can be
// listed only in the version that all of them are stored in, if there is one.
func (r customResources) save() string {
	if !r.converted {
		return listAll(r.name, "yaml") + into(r.name)
	}
	attempts := []string{listAll(r.name, "yaml") + into(r.name)}
	for _, version := range r.stored {
		attempts = append(attempts, listAll(inVersion(r.name, version), "yaml")+into(r.name))
	}
	if r.servedBy != nil { // An earlier run may have saved them, and then deleted the webhook.
		attempts = append(attempts, together(r.servedBy.isGone(), "grep -qs uid: olmsim-saved.*/"+fileName(r.name)))
	}
	unsaved := confirmation("unsaved", "Cannot save "+r.name+": bring its conversion webhook back, or take a backup of etcd.")
	return unless(strings.Join(attempts, " || "), unsaved.orStop())
}

func listAll(resource, format string) string {
	return kubectl.Command("", "get", "--all-namespaces", "-o", format, "--", resource)
}

// inVersion turns PLURAL.GROUP into PLURAL.VERSION.GROUP.
func inVersion(crd, version string) string { return strings.Replace(crd, ".", "."+version+".", 1) }
