package redact

import (
	"regexp"
	"strings"
	"sync"

	"github.com/olmsim/olmsim/internal/group"
)

// phrases are those in which OLM and Kubernetes name an object, a field or a version. None has a
// place for the value of a field. The words in capitals are spelled out in slots.
var phrases = []string{
	// Anywhere.
	`\b(?:NAME/)?[a-z0-9][a-z0-9.-]*\.vNUMBERS`,
	`(?:\]\.|\.|\b)(?:spec|metadata|status)(?:\.[a-zA-Z]+|\[\d+\])+`,
	`\b(?:Kubernetes|OpenShift|version|versions greater than) v?\d+\.\d+(?:\.\d+)?`,
	`\b(?:DOMAIN|apps|batch|policy|extensions|autoscaling)/APIVERSION(?:, Kind=KIND(?: "NAME(?:/NAME)?")?)?`,

	// The resolver.
	`@existing/NAME//NAME`,
	`\b(?:NAME/){2}[\w.-]+/NAME[.-]v?NUMBERS`,
	`\bbundle NAME (?:requires|is deprecated)`,
	`\bclusterserviceversion NAME exists`,
	`\bcsv NAME/NAME in phase`,
	`\bin channel "(?:NAME)?" of package "NAME": NAME(?:, NAME)*`,
	`\bsubscription NAME (?:exists|requires)`,
	`\b(?:from package|in package|of package|in channel|with name|by subscription|with package:) NAME`,
	`\bversion in range: (?:[<>=!]*\d+\.[\dx]+\.[\dx]+(?:-NAME)?(?: \|\| | )?)+`,
	`\bprovides? KIND \(DOMAIN/APIVERSION\)`,
	`\bwith group: DOMAIN, version: APIVERSION, kind: KIND`,
	`\b(?:catalogsource|from catalog) NAME/(?:NAME|@existing)`,

	// The install of a plan and of a CSV.
	`\b(?:CRD|schema for|loss updating) "?DOMAIN"?`,
	`\bnot found installing KIND NAME:`,
	`\bremoves version APIVERSION`,
	`\bminKubeVersion \(VERSION\) > server version \(VERSION\)`,
	`\bdeployment (?:"NAME"|NAME) (?:not|to become|to be observed|waiting|exceeded|doesn't)`,
	`\bdeployment with name=NAME`,
	`\bfor \d+ outdated replica\(s\)`,
	`\b(?:image|pulling) "?DOMAIN(?::\d+)?(?:/NAME)+(?::[\w.-]+)?(?:@sha256:[0-9a-f]+)?"?`,

	// The API server.
	`\b(?:KIND|[a-z]+)\.(?:apps|policy|batch|DOMAIN) "NAME" (?:is invalid|is forbidden|not found|already exists)`,
	`\b(?i:pod|service|serviceaccount|configmap|secret|namespace)s? "NAME-?" (?:is forbidden|not found|already exists)`,
	`\b(?:Pod|Service|ServiceAccount|ConfigMap|Secret) "NAME-?" is invalid`,
	`\b[a-z]+\.(?:apps|policy|batch|DOMAIN) (?:is forbidden|"NAME": the object)`,
	`\bcontainer "NAME" must set securityContext(?:\.[a-zA-Z]+)+(?:=(?:true|false))?`,
	`\bcannot [a-z]+ resource "NAME" in API group "(?:NAME)?"`,
	`\bUser "system:serviceaccount:NAME:NAME"`,
	`\bthe kind "KIND" in version "(?:NAME/)?APIVERSION"`,
	`\b(?:AdmissionPolicy|ValidatingAdmissionPolicy|policy) 'NAME'(?: with binding 'NAME')? denied`,
	`\b(?:admission|calling) webhook "NAME"`,
	`\b(?:exceeded|failed) quota: NAME`,
	`\b(?:limits|requests)\.(?:cpu|memory|storage|ephemeral-storage)`,
	`\bviolates PodSecurity "[a-z]+:(?:latest|v1\.\d+)"`,
	`\bprovider "?(?:restricted|nonroot|anyuid|privileged|host[a-z-]+)(?:-v\d)?"?`,

	// OLM v1, with Helm and crdify.
	`\bbundle "[\w.+-]+"(?: with version "VERSION")?`,
	`\binstalled version "VERSION"`,
	`\bmatching version "[\w .,|<>=!~^*+-]+"`,
	`\b(?:package|catalog|conversion webhook|service account|cannot patch) "NAME"`,
	`\b(?:in channels|same priority|stored versions removed :) \[NAME(?: NAME)*\]`,
	`\bvia property "olm\.[a-z.]+"`,
	`\bKIND '[\w.:-]+' already exists in namespace '(?:NAME)?'`,
	`\bKIND "[\w.:-]+" in namespace "(?:NAME)?" exists and cannot be imported`,
	`\bfor name: "[\w.:-]+" namespace: "(?:NAME)?" from "": no matches`,
	`\bfor kind "KIND" in version "(?:NAME/)?APIVERSION"`,
	`\bwith kind (?:KIND:|"KIND")`,
	`\bunsupported resource "[\w.:-]+"`,
	`\bcustom resource definition 'DOMAIN'`,
	`\b(?:APIVERSION -> )?APIVERSION(?:\.|: )\^(?:\.[\w-]+|\[\*\])*(?:: [a-zA-Z]+:)?`,
	`\bstoredVersions\[\d+\]: Invalid value: "APIVERSION"`,
	`\bpostrenderer\[\d+\] \(\*client\.\w+\)`,

	// OpenShift.
	`\bCluster operator NAME should not`,
	`\brequire admin consideration`,
	`https://access\.redhat\.com/(?:articles|solutions)/\d+`,
}

var slots = strings.NewReplacer(
	"NAME", `[a-z0-9](?:[a-z0-9.+_-]*[a-z0-9])?`,
	"DOMAIN", `[a-z0-9-]+(?:\.[a-z0-9-]+)+`,
	"KIND", `[A-Z][A-Za-z0-9]*`,
	"APIVERSION", `v\d+(?:(?:alpha|beta)\d+)?`,
	"VERSION", `v?\d+\.\d+[\w.+-]*`,
	"NUMBERS", `\d+\.\d+\.\d+(?:[+-][a-z0-9.+-]*[a-z0-9])?`,
)

var patterns = sync.OnceValue(func() []*regexp.Regexp {
	return group.Map(phrases, func(phrase string) *regexp.Regexp { return regexp.MustCompile(slots.Replace(phrase)) })
})

// inPhrases tells for each byte of a text whether it is in a known phrase.
func inPhrases(text string) []bool {
	known := make([]bool, len(text))
	for _, pattern := range patterns() {
		for _, span := range pattern.FindAllStringIndex(text, -1) {
			for i := span[0]; i < span[1]; i++ {
				known[i] = true
			}
		}
	}
	return known
}
