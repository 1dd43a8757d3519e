package runbook

// What a remedy looks at, and what it saves, before it changes anything.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/lifecycle"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

// inService reports whether deleting a CSV may stop pods that work. One that its OperatorGroup has failed keeps those.
func inService(csv *lifecycle.CSV) bool { return csv.Running() || csv.Fault.Cause.OfGroup() }

// expectReturn tests that an operator can come back, if the remedy takes away one that is in service.
// The release is empty where any of the Subscription's channel will do.
func (b *builder) expectReturn(sub lifecycle.Subscription, release string) {
	stopped := group.Filter(b.DeletedCSVs(), func(csv *lifecycle.CSV) bool { return csv.Bundle.Package == sub.Package && inService(csv) })
	if len(stopped) == 0 {
		return
	}
	if sub.NotLoaded {
		b.looks = append(b.looks, perform{b.expectOffered(sub, release)})
	}
	b.looks = append(b.looks, perform{b.expectAdmitted("olm.owner in (" + strings.Join(group.Map(stopped, (*lifecycle.CSV).Name), ",") + ")")})
}

// expectOffered asks the cluster's PackageManifests for a release.
func (b *builder) expectOffered(sub lifecycle.Subscription, release string) command {
	labels := "catalog=" + sub.Source + phrase.If(sub.SourceNamespace != "", ",catalog-namespace="+sub.SourceNamespace)
	channel := "*"
	if sub.Channel != "" {
		channel = "?(@.name==" + strconv.Quote(sub.Channel) + ")"
	}
	entries := fmt.Sprintf(`jsonpath={range .items[?(@.status.packageName==%q)].status.channels[%s].entries[*]}{.name}{"\n"}{end}`, sub.Package, channel)
	match := call("grep", "-q", ".")
	if release != "" {
		match = call("grep", "-qFx", "-e", release)
	}
	absent := Instruction{Text: fmt.Sprintf("The catalog %s is not seen to offer %s, so no operator might be left. Diagnose again with --with.",
		sub.Source, phrase.If(release == "", sub.Package)+release)}
	return command{unless(kubectl.Command(b.Namespace, "get", "packagemanifest", "-l", labels, "-o", entries)+" | "+match, asFailure(absent))}
}

// expectStoredVersions tests that the cluster has stored no version which a release is not known to have.
// The InstallPlan of a release that drops one fails.
func expectStoredVersions(release *catalog.Bundle) command {
	var tests string
	for _, kind := range group.By(release.APIs, func(api catalog.API) string { return api.Kind + "." + api.Group }) {
		versions := group.Map(kind, func(api catalog.API) string { return strconv.Quote(api.Version) })
		tests += fmt.Sprintf(`{{if and (eq .spec.group %q) (eq .spec.names.kind %q)}}{{range .status.storedVersions}}{{if not (eq . %s)}}{{.}}{{end}}{{end}}{{end}}`,
			kind[0].Group, kind[0].Kind, strings.Join(versions, " "))
	}
	doubt := confirmation("stored", "A CRD has stored a version that "+release.Name+" may lack, so no operator might be left. Diagnose again with the CRDs and --with.")
	others := kubectl.Command("", "get", "crd", "-o", "go-template={{range .items}}"+tests+"{{end}}")
	return command{"found=$(" + others + ")", unless(`[ -z "$found" ]`, doubt.orStop())}
}

// expectAdmitted tests that the API server would take some Deployments again. A policy that came after them may not.
func (b *builder) expectAdmitted(selector string, flags ...string) command {
	get := func(format string) string {
		return kubectl.Command(b.Namespace, "get", slices.Concat([]string{"deployment", "-l", selector}, flags, []string{"-o", format})...)
	}
	unnamed := []member{removal("metadata", "name"), {[]string{"metadata", "generateName"}, `"olmsim-"`}}
	return command{"found=$(" + get("name") + ")", unless(`[ -z "$found" ]`, createCopy(get("json"), unnamed, "--dry-run=server"))}
}

// expectUnmoved has a script test that a Subscription and its CSVs are as they were diagnosed.
func (b *builder) expectUnmoved(sub lifecycle.Subscription, csvs []string) {
	failing := group.Filter(csvs, func(name string) bool { return b.before.CSV(name) != nil && !b.before.CSV(name).Running() })
	b.expect("expect_unmoved", append([]string{sub.ObjectName(), sub.Current, sub.Installed}, failing...)...)
}

// expect adds a call of a function that takes the namespace first, and that only a script makes.
func (b *builder) expect(function string, names ...string) {
	b.looks = append(b.looks, scripted{function: function, arguments: append([]string{b.Namespace}, names...)})
}

func (b *builder) keep(objects ...target) {
	b.save.objects = append(b.save.objects, group.Filter(objects, func(t target) bool { return t.name != "" })...)
}

// keepAllOf saves a CSV, what is deleted with it, and its custom resources.
func (b *builder) keepAllOf(csv *lifecycle.CSV) {
	b.keep(csvTarget(b.Namespace, csv.Name()))
	if csv.Owns == nil {
		b.save.allOwnedIn = append(b.save.allOwnedIn, b.Namespace)
	}
	for _, o := range csv.Owns {
		b.keep(target{kind: o.Kind, namespace: b.Namespace, name: o.Name})
	}
	for _, api := range csv.Bundle.APIs {
		if crd := b.Before.CRDOf(api); crd != nil {
			b.keepResources(crd.Name)
		} else if inService(csv) { // Its CRDs were not read, and must be there.
			b.save.resources = append(b.save.resources, customResources{name: api.Kind + "." + api.Group, converted: len(csv.Converts) > 0})
		}
	}
}

// keepResources saves a CRD with its resources.
func (b *builder) keepResources(name string) {
	resources := customResources{name: name}
	if crd := b.Before.CRD(name); crd != nil && crd.Conversion != nil {
		resources.converted, resources.stored = true, crd.Stored
	}
	for _, csv := range b.DeletedCSVs() {
		if resources.servedBy == nil && slices.Contains(csv.Converts, name) {
			resources.servedBy = new(csvTarget(b.Namespace, csv.Name()))
		}
	}
	b.keep(target{kind: crdKind, name: name})
	b.save.resources = append(b.save.resources, resources)
}
