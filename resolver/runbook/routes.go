package runbook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// A route has the bundles that one operator passes through. By these the shell functions know that
// a plan has gone past a bundle that is no longer there.
type route struct {
	namespace string
	// extension is set under OLM v1.
	extension *Extension
	pkg       string
	// installed is empty for an operator that the plan installs.
	installed string
	later     []string
}

func (r route) operator() [2]string { return [2]string{r.namespace, r.pkg} }

func routesOf(actions []Action) []route {
	var hops []route
	for _, action := range actions {
		switch round := action.(type) {
		case Round:
			for _, b := range round.Bundles {
				hops = append(hops, route{namespace: round.Namespace, pkg: b.Subscription.Package, installed: b.Replaces, later: []string{b.CSV}})
			}
		case ExtensionRound:
			for _, b := range round.Bundles {
				hops = append(hops, route{extension: &b.Extension, pkg: b.Extension.Package, installed: b.Replaces, later: []string{b.Name}})
			}
		}
	}
	return group.Map(group.By(hops, route.operator), func(hops []route) route {
		whole := hops[0]
		whole.later = group.Map(hops, func(hop route) string { return hop.later[0] })
		return whole
	})
}

// String returns the line that the shell function progress reads. It leaves out what is not a plain name.
func (r route) String() string {
	where := r.namespace
	if r.extension != nil {
		where = "extension"
	}
	if !plainName.MatchString(where) {
		return ""
	}
	bundles := group.Filter(append([]string{r.installed}, r.later...), isName)
	return where + ": " + strings.Join(group.Distinct(bundles), " ")
}

func isName(text string) bool { return text != "" && plainName.MatchString(text) }

// checks looks at every operator before the first step. A change of channel or an upgrade of the
// cluster would otherwise go ahead from a release for which nothing was judged.
func (s Subject) checks(routes []route) []string {
	minor := phrase.If(s.Cluster.KubeMinor() > 0, fmt.Sprintf("1.%d", s.Cluster.KubeMinor()))
	checks := []string{call("expect_cluster", minor)}
	// An operator that does not move has a route of one bundle.
	all := slices.Concat(routes, group.Map(s.Operators, s.routeOf))
	installed := group.Map(group.By(all, route.operator), func(same []route) route { return same[0] })
	installed = group.Filter(installed, func(r route) bool { return r.installed != "" })
	for _, together := range group.By(installed, func(r route) string { return r.namespace }) {
		var w writer
		checks = append(checks, w.orRefusal(w.expectInstalled(together)).Commands...)
	}
	return checks
}

// expectInstalled takes the routes of one namespace, or those of all extensions.
func (w *writer) expectInstalled(routes []route) Task {
	if routes[0].extension != nil {
		return Task{Commands: group.Map(routes, func(r route) string { return w.onExtension("expect_extension", *r.extension, r.installed) })}
	}
	csvs := group.Map(routes, func(r route) string { return r.installed })
	return Task{Commands: []string{w.inNamespace("expect_csv", routes[0].namespace, csvs...)}}
}

func (s Subject) routeOf(o Operator) route {
	if s.OLM.UsesExtensions() {
		return route{extension: &Extension{Package: o.Package}, pkg: o.Package, installed: o.Bundle}
	}
	return route{namespace: o.Namespace, pkg: o.Package, installed: o.Bundle}
}
