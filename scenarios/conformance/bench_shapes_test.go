package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/internal/group"
)

// A shape writes one kind of input, at the usual size if scale is 1. Each has a directory "catalog".
type shape struct {
	name  string
	write func(write func(file, text string), scale int)
}

func (s shape) dir(b *testing.B, scale int) string {
	return dataset(b, fmt.Sprint(s.name, "-x", scale), func(write func(string, []byte)) {
		s.write(func(file, text string) { write(file, []byte(text)) }, scale)
	})
}

// releases returns the first versions of a package that has ten patches to a minor.
func releases(n int) []string {
	versions := make([]string, n)
	for i := range versions {
		versions[i] = fmt.Sprintf("1.%d.%d", i/10, i%10)
	}
	return versions
}

func stable(pkg string, versions []string) string {
	return fmt.Sprintf("%s/stable: %s\n", pkg, strings.Join(versions, " "))
}

// withWideRanges gives each release a skipRange that holds all those before it.
func withWideRanges(pkg string, versions []string) string {
	ranges := group.Map(versions, func(v string) string { return fmt.Sprintf("%s/stable %s: range <%[2]s\n", pkg, v) })
	return stable(pkg, versions) + strings.Join(ranges, "")
}

// A profileText is a profile of OpenShift 4.16 in the making.
type profileText struct{ groups, subscriptions, installed string }

func (p *profileText) subscribe(namespace, pkg string) {
	p.subscriptions += fmt.Sprintf("- {namespace: %s, package: %s, channel: stable, catalog: catalog}\n", namespace, pkg)
}

func (p *profileText) install(namespace, pkg, version, status string) {
	p.installed += fmt.Sprintf("- {namespace: %s, bundle: %s.v%s, package: %[2]s, version: %[3]s, %s}\n", namespace, pkg, version, status)
}

func (p *profileText) addNamespace(name string) {
	p.groups += fmt.Sprintf("- {namespace: %s, name: own, targets: [%[1]s]}\n", name)
}

func (p *profileText) String() string {
	const head = "apiVersion: olmsim/v1\nkind: ClusterProfile\nopenshiftVersion: \"4.16\"\ncatalogs: [{name: catalog}]\n"
	return head + "operatorGroups:\n" + p.groups + "subscriptions:\n" + p.subscriptions + "installed:\n" + p.installed
}

// manyPackages is the generated catalog, with the first of every ten packages installed.
var manyPackages = shape{"packages", func(write func(string, string), scale int) {
	var profile profileText
	profile.addNamespace("operators")
	packages := 50 * scale
	for p := range packages {
		write(fmt.Sprintf("catalog/p%d/catalog.json", p), generatedPackage(p, packages, 40))
		if p%10 == 0 {
			profile.subscribe("operators", fmt.Sprint("p", p))
			profile.install("operators", fmt.Sprint("p", p), "1.15.0", "phase: Succeeded")
		}
	}
	write("profile.yaml", profile.String())
}}

// longChain is one channel, a scenario from each of its releases, and the bundle of the next release.
var longChain = shape{"chain", func(write func(string, string), scale int) {
	versions := releases(200 * scale)
	write("catalog/app.json", fbctest.JSON(stable("app", versions)))
	write("next/metadata/annotations.yaml",
		"annotations: {operators.operatorframework.io.bundle.package.v1: app, operators.operatorframework.io.bundle.channels.v1: stable}")
	write("next/manifests/csv.yaml", `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: app.v2.0.0}
spec:
  displayName: App
  version: 2.0.0
  installModes: [{type: AllNamespaces, supported: true}]
  install: {strategy: deployment, spec: {deployments: []}}
  replaces: app.v`+versions[len(versions)-1])
	write("scenario.yaml", `{apiVersion: olmsim/v1, kind: Scenario, name: to the head, catalogs: [{path: catalog}],
  subscriptions: [app], from: app >=1.0.0, steps: [{do: settle, expect: {head: [app]}}]}`)
}}

// wideRanges is one channel of wide skipRanges, and a base that lacks its head.
var wideRanges = shape{"wide", func(write func(string, string), scale int) {
	write("catalog/app.json", fbctest.JSON(withWideRanges("app", releases(200*scale))))
	write("base/app.json", fbctest.JSON(withWideRanges("app", releases(200*scale-1))))
}}

// In pinnedRanges each release also pins a dependency, and only the middle third of both can run on Kubernetes 1.29.
var pinnedRanges = shape{"pinned", func(write func(string, string), scale int) {
	versions := releases(30 * scale)
	spec := withWideRanges("app", versions) + stable("db", versions)
	for i, v := range versions {
		spec += fmt.Sprintf("app %s: needs db %[1]s\n", v)
		if 3*i/len(versions) != 1 {
			spec += fmt.Sprintf("app %s: kube 1.31.0\ndb %[1]s: kube 1.31.0\n", v)
		}
	}
	write("catalog/all.json", fbctest.JSON(spec))
}}

// deadEnds has a channel for each minor, and no edge between them.
var deadEnds = shape{"dead-ends", func(write func(string, string), scale int) {
	var spec strings.Builder
	versions := releases(200 * scale)
	for minor := range len(versions) / 10 {
		fmt.Fprintf(&spec, "app/stable-1.%d: %s\n", minor, strings.Join(versions[10*minor:][:10], " "))
	}
	write("catalog/app.json", fbctest.JSON(spec.String()))
}}

// manyNamespaces has three operators in each. In every fifth, an upgrade has failed.
var manyNamespaces = shape{"namespaces", func(write func(string, string), scale int) {
	write("catalog/all.json", fbctest.JSON(stable("app", releases(6))+stable("cache", releases(6))+stable("db", releases(6))))
	var profile profileText
	for n := range 50 * scale {
		namespace := fmt.Sprint("tenant-", n)
		profile.addNamespace(namespace)
		for _, pkg := range []string{"app", "cache", "db"} {
			profile.subscribe(namespace, pkg)
			if pkg != "db" || n%5 > 0 {
				profile.install(namespace, pkg, "1.0.1", "phase: Succeeded")
				continue
			}
			profile.install(namespace, pkg, "1.0.1", "phase: Replacing")
			profile.install(namespace, pkg, "1.0.2", "phase: Failed, reason: InstallCheckFailed, replaces: db.v1.0.1")
		}
	}
	write("profile.yaml", profile.String())
}}

// headsOnly is a mirror set that keeps the head of each operator, and a cluster that is behind with them all.
var headsOnly = shape{"mirror", func(write func(string, string), scale int) {
	var profile profileText
	profile.addNamespace("operators")
	write("imageset.yaml", "apiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\n"+
		"mirror:\n  operators:\n  - catalog: example.com/index:v4.16\n    packages:\n")
	for p := range 20 * scale {
		pkg := fmt.Sprint("p", p)
		write("catalog/all.json", fbctest.JSON(stable(pkg, releases(10))))
		write("imageset.yaml", "    - name: "+pkg+"\n")
		profile.subscribe("operators", pkg)
		profile.install("operators", pkg, "1.0.2", "phase: Succeeded")
	}
	write("profile.yaml", profile.String())
}}

// dumpedObjects is what kubectl prints of a cluster with an operator in each namespace.
var dumpedObjects = shape{"dump", func(write func(string, string), scale int) {
	const objects = `- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  metadata: {name: own, namespace: %s}
  spec: {targetNamespaces: [%[1]s]}
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata: {name: app, namespace: %[1]s}
  spec: {name: app, channel: stable, source: catalog, sourceNamespace: olm}
  status: {currentCSV: app.v1.0.1, installedCSV: app.v1.0.1}
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata: {name: app.v1.0.1, namespace: %[1]s}
  spec: {version: 1.0.1, description: %s}
  status: {phase: Succeeded}
`
	write("catalog/app.json", fbctest.JSON(stable("app", releases(6))))
	write("dump.yaml", "apiVersion: v1\nkind: List\nitems:\n")
	for n := range 100 * scale {
		write("dump.yaml", fmt.Sprintf(objects, fmt.Sprint("tenant-", n), strings.Repeat("word ", 4000)))
	}
}}
