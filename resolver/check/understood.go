package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
)

// Understood keeps a check of plain manifests from passing for what no rule has read.
// If that is all of them, there is no answer. Otherwise the report names their kinds.
func Understood(targets []Target, r *Report) error {
	clean := len(r.Findings)+len(r.Existing)+len(r.Suppressed) == 0
	var unread []catalog.Manifest
	for _, manifests := range plainManifests(targets) {
		if i := slices.IndexFunc(manifests, func(m catalog.Manifest) bool { return m.API.Kind == imageset.Kind }); i >= 0 {
			return fmt.Errorf("%s: a mirror set is checked by itself, from a file: run olmsim check FILE --with CATALOG", manifests[i].Position)
		}
		if i := slices.IndexFunc(manifests, isFromACluster); i >= 0 && clean {
			return fmt.Errorf("%s: this is a dump of a cluster, which is for olmsim diagnose", manifests[i].Position)
		}
		others := group.Filter(manifests, func(m catalog.Manifest) bool { return !isRead(m) })
		if len(others) > 0 && len(others) == len(manifests) && clean {
			return fmt.Errorf("%s: no rule reads %s: %s", others[0].Position, phrase.Or(kindsOf(others)), whereElse(others))
		}
		unread = append(unread, others...)
	}
	if len(unread) > 0 {
		r.Unchecked = append(r.Unchecked, Unchecked{
			Rules:   []string{"invalid-object"},
			Reason:  "of " + phrase.And(kindsOf(unread)) + ", only the API is judged",
			Lacking: "a schema for " + phrase.And(kindsOf(unread)),
		})
	}
	return nil
}

// plainManifests returns those of each input that is no catalog and no bundle.
func plainManifests(targets []Target) [][]catalog.Manifest {
	var all [][]catalog.Manifest
	for _, t := range targets {
		for _, c := range t.Catalogs {
			if c.Form == catalog.FormManifests && len(c.Packages) > 0 {
				all = append(all, c.Packages[0].Bundles[0].Manifests)
			}
		}
	}
	return all
}

// isRead leaves out custom resources but the CSV, and the configuration files that have a kind and no name.
func isRead(m catalog.Manifest) bool {
	builtIn := !strings.Contains(m.API.Group, ".") || strings.HasSuffix(m.API.Group, ".k8s.io")
	return m.Name != "" && (builtIn || m.API.Kind == "ClusterServiceVersion")
}

// isFromACluster knows a dump by the kinds that only a cluster's own controllers make.
func isFromACluster(m catalog.Manifest) bool {
	return m.API.Group == "operators.coreos.com" && m.API.Kind == "InstallPlan" || m.API.Group == "config.openshift.io" && m.API.Kind == "ClusterVersion"
}

func kindsOf(manifests []catalog.Manifest) []string {
	return phrase.Few(group.Distinct(group.Map(manifests, func(m catalog.Manifest) string { return m.API.Kind })), 4)
}

// whereElse names the command that does read some manifests.
func whereElse(manifests []catalog.Manifest) string {
	has := func(kind string) bool {
		return slices.ContainsFunc(manifests, func(m catalog.Manifest) bool { return m.API.Kind == kind })
	}
	switch {
	case has("Subscription"), has("ClusterExtension"):
		return "a cluster's objects are for olmsim diagnose"
	case has("Scenario"):
		return "it is for olmsim test"
	case has("ClusterProfile"):
		return "it is for --profile"
	}
	return "check takes a catalog, a bundle, a template, a mirror set, or manifests of Kubernetes' own kinds"
}
