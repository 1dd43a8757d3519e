package runbook

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

// A target is an object that an action is about. One without a name is found by its package, or as the only one of its kind.
type target struct {
	kind                 string
	namespace, name, pkg string
	managedBy            cluster.Manager
}

const (
	subscriptionKind   = "Subscription"
	csvKind            = "ClusterServiceVersion"
	crdKind            = "CustomResourceDefinition"
	groupKind          = "OperatorGroup"
	catalogKind        = "CatalogSource"
	extensionKind      = "ClusterExtension"
	operatorPolicyKind = "OperatorPolicy"
)

func (s Subscription) target() target {
	return target{subscriptionKind, s.Namespace, s.Name, s.Package, s.ManagedBy}
}

func (e Extension) target() target { return target{extensionKind, "", e.Name, e.Package, e.ManagedBy} }

func (s SwitchCatalog) target() target {
	return target{kind: s.OLM.Words().CatalogKind, namespace: s.Namespace, name: s.Name, managedBy: s.ManagedBy}
}

func csvTarget(namespace, name string) target {
	return target{kind: csvKind, namespace: namespace, name: name}
}

// is reports whether two targets are one object, although only one of them may have its name.
func (t target) is(other target) bool {
	return t.kind == other.kind && t.namespace == other.namespace && cmp.Or(t.pkg, t.name) == cmp.Or(other.pkg, other.name)
}

func (t target) String() string {
	return fmt.Sprintf("the %s %s%s", t.kind, cmp.Or(t.name, "of "+t.pkg), phrase.If(t.namespace != "", " in "+t.namespace))
}

func (t target) object() kubectl.Object {
	short := map[string]string{subscriptionKind: kubectl.Subscription, csvKind: kubectl.CSV, crdKind: "crd"}
	return kubectl.Object{Resource: cmp.Or(short[t.kind], strings.ToLower(t.kind)), Name: t.name}
}

// run returns a command whose verb acts on the target.
func (t target) run(verb string, words ...string) string {
	if t.name != "" {
		return kubectl.Command(t.namespace, verb, append([]string{t.object().String()}, words...)...)
	}
	which := "*"
	switch t.kind {
	case subscriptionKind:
		which = "?(@.spec.name==" + strconv.Quote(t.pkg) + ")"
	case extensionKind:
		which = "?(@.spec.source.catalog.packageName==" + strconv.Quote(t.pkg) + ")"
	}
	resource := t.object().Resource
	return kubectl.On(kubectl.Field(t.namespace, resource, "{.items["+which+"].metadata.name}"), t.namespace, verb, resource, words...)
}

// exists returns a test that prints nothing if it succeeds.
func (t target) exists() string { return t.run("get", "-o", "name") + " >/dev/null" }

// has returns a test of a field.
func (t target) has(field, value string) string {
	return `[ "$(` + t.run("get", "-o", "jsonpath={."+field+"}") + `)" = ` + shellescape.Quote(value) + " ]"
}

// isGone returns a test that fails if the cluster does not answer.
func (t target) isGone() string {
	return together("left=$("+t.run("get", "--ignore-not-found", "-o", "name")+")", `[ -z "$left" ]`)
}

// object returns the shell word that names a target to the functions of a script.
func (w *writer) object(t target) string {
	w.names(t.namespace, t.name)
	switch {
	case t.name == "" && t.kind == subscriptionKind:
		return `"$(` + call("subscription_to", w.texts(t.namespace, t.pkg)...) + `)"`
	case t.name == "":
		return `"$(` + call("extension_for", w.texts(t.pkg)...) + `)"`
	}
	return shellescape.Quote(t.object().String())
}
