package runbook

import (
	"slices"
	"strconv"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

// migrate does nothing on a cluster that has not stored the versions.
func (w *writer) migrate(m MigrateCRD) Task {
	w.names(m.Storage)
	done := call("migrated", w.names(append([]string{m.CRD}, m.Drop...)...)...)
	return Task{Commands: []string{unless(done, together(slices.Concat(m.commands()...)...))}}
}

func (m MigrateCRD) crd() target { return target{kind: crdKind, name: m.CRD} }

func (m MigrateCRD) saving() save {
	return save{objects: []target{m.crd()}, resources: []customResources{{name: m.CRD}}}
}

// commands rewrite every resource in the storage version. The one that does so also trims
// storedVersions, since a resource left in a version that is trimmed makes its whole kind unreadable.
func (m MigrateCRD) commands() []command {
	var commands []command
	if !m.saved {
		commands = m.saving().commands()
	}
	if m.Storage != "" {
		// Every API server must have taken up the change, and none reports when it has.
		commands = append(commands, append(m.expectConversion(), m.moveStorage(), "sleep 10"))
	}
	// An empty patch has the API server store a resource anew, and cannot undo anyone's change.
	rewrite := listAll(m.resource(), "json") + " | " + kubectl.Command("", "patch", "-f", "-", "--type", "merge", "-p", "{}")
	trim := m.crd().run("patch", "--subresource", "status", "--type", "merge", "-p", `{"status":{"storedVersions":`+kubectl.JSON(m.Keep)+`}}`)
	return append(commands, append(m.expectConversion(), m.expectStorage(), unless(`[ -z "$found" ]`, rewrite), trim))
}

func (m MigrateCRD) resource() string {
	if m.Through == "" {
		return m.CRD
	}
	return inVersion(m.CRD, m.Through)
}

// expectConversion lists the resources, which fails if a webhook that this needs is down.
// It leaves their names in $found. With the webhook switched off, the list would succeed and a rewrite drop fields.
func (m MigrateCRD) expectConversion() command {
	list := "found=$(" + listAll(m.resource(), "name") + ")"
	if !m.Converted {
		return command{list}
	}
	off := Instruction{Text: "The CRD " + m.CRD + " does not call its conversion webhook, so a migration would lose data."}
	return command{unless(m.crd().has("spec.conversion.strategy", "Webhook"), asFailure(off)), list}
}

// expectStorage tests that a rewrite leaves the resources in a version that is kept.
// The API server takes any storedVersions, even without the storage version.
func (m MigrateCRD) expectStorage() string {
	storage := m.crd().run("get", "-o", "jsonpath={.spec.versions[?(@.storage==true)].name}")
	kept := call("grep", append([]string{"-qFx"}, group.Map(m.Keep, func(version string) string { return "-e" + version })...)...)
	return unless(storage+" | "+kept, asFailure(Instruction{Text: "The CRD " + m.CRD + " does not store new resources as " + phrase.Or(m.Keep) + "."}))
}

func (m MigrateCRD) moveStorage() string {
	template := `[{{range $i, $v := .spec.versions}}{{if $i}},{{end}}` +
		`{"op":"add","path":"/spec/versions/{{$i}}/storage","value":{{eq $v.name ` + strconv.Quote(m.Storage) + `}}}{{end}}]`
	return m.crd().patchFromTemplate("json", template)
}

// patchFromTemplate returns a command that patches an object with what a Go template makes of it.
func (t target) patchFromTemplate(patchType, template string) string {
	return t.run("patch", "--type", patchType) + ` -p "$(` + t.run("get", "-o", "go-template="+template) + `)"`
}
