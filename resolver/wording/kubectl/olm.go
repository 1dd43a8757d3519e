package kubectl

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/olmsim/olmsim/resolver/cluster"
)

// SubscriptionSpec has the fields of a Subscription's spec that a command sets.
type SubscriptionSpec struct {
	Package         string `json:"name,omitzero"`
	Source          string `json:"source,omitzero"`
	SourceNamespace string `json:"sourceNamespace,omitzero"`
	Channel         string `json:"channel,omitzero"`
	// StartingCSV points to an empty string to clear it.
	StartingCSV *string          `json:"startingCSV,omitzero"`
	Approval    cluster.Approval `json:"installPlanApproval,omitzero"`
}

// PatchSubscription returns a command that sets some fields of a Subscription, and keeps the rest.
func PatchSubscription(namespace, name string, spec SubscriptionSpec) string {
	return Merge(namespace, Object{Subscription, name}, `{"spec":`+JSON(spec)+`}`)
}

// CreateSubscription returns a command that creates a Subscription to the CatalogSource source.
func CreateSubscription(namespace string, sub cluster.Subscription, source string) string {
	spec := SubscriptionSpec{Package: sub.Package, Source: source, SourceNamespace: sub.SourceNamespace, Channel: sub.Channel, Approval: sub.Approval}
	if sub.StartingCSV != "" {
		spec.StartingCSV = &sub.StartingCSV
	}
	return Create(namespace, manifest("v1alpha1", "Subscription", cmp.Or(sub.Name, sub.Package), JSON(spec)))
}

func manifest(version, kind, name, spec string) string {
	return `{"apiVersion":"operators.coreos.com/` + version + `","kind":"` + kind + `","metadata":{"name":` + JSON(name) + `},"spec":` + spec + `}`
}

// RecreateSubscription returns commands that delete a Subscription and create it again as it was,
// spec.config included, but with no status. A copy stays in a file.
func RecreateSubscription(namespace, name string) []string {
	const file = "olmsim-subscription.yaml"
	object := Object{Subscription, name}.String()
	return []string{
		// With this annotation OLM would tie the new Subscription to the plan that created the old one.
		Command(namespace, "annotate", object, "olm.generated-by-"),
		Command(namespace, "get", object, "-o", "yaml") + " > " + file,
		Command(namespace, "replace", "--force", "-f", file),
	}
}

// Wake returns a command that has OLM resolve a Subscription's namespace.
func Wake(namespace, subscription string) string {
	return Command(namespace, "annotate", Object{Subscription, subscription}.String(), "--overwrite") + ` "olmsim/woken=$(date +%s)"`
}

// WaitUntilOriginalGone returns a command that waits until a CSV no longer exists, or only as a copy.
func WaitUntilOriginalGone(namespace, csv string) string {
	return Command(namespace, "wait", CSV, "--field-selector=metadata.name="+csv, "--selector=!olm.copiedFrom", "--for=delete", timeout)
}

// Approve returns commands that wait for the plan which gives a Subscription a CSV, and approve that.
func Approve(namespace, subscription, csv string) []string {
	object := Object{Subscription, subscription}
	find := Command(namespace, "get", object.String(), "-o", "jsonpath={.status.installPlanRef.name}")
	return []string{
		WaitFor(namespace, object, ".status.currentCSV", csv),
		On(find, namespace, "patch", InstallPlan, "--type", "merge", "-p", `{"spec":{"approved":true}}`),
	}
}

// AllowUpgrade returns a command that overrides an OperatorCondition, or else one that shows what the operator has set.
func AllowUpgrade(namespace, csv string, override bool) string {
	object := Object{"operatorcondition", csv}
	if !override {
		return Command(namespace, "get", object.String(), "--ignore-not-found", "-o", "jsonpath={.spec.conditions}")
	}
	return Merge(namespace, object, `{"spec":{"overrides":[{"type":"Upgradeable","status":"True","reason":"AllowedByAdministrator","message":"The upgrade may go ahead."}]}}`)
}

// SetGroup returns a command that creates an OperatorGroup, or sets the targets of the namespace's only one.
func SetGroup(namespace string, g cluster.OperatorGroup, create bool) string {
	targets := "null"
	if len(g.Targets) > 0 {
		targets = JSON(g.Targets)
	}
	patch := `{"spec":{"selector":null,"targetNamespaces":` + targets + `}}`
	switch {
	case create && len(g.Targets) == 0:
		return Create(namespace, manifest("v1", "OperatorGroup", g.Name, `{}`))
	case create:
		return Create(namespace, manifest("v1", "OperatorGroup", g.Name, `{"targetNamespaces":`+targets+`}`))
	case g.Name == "":
		find := Command(namespace, "get", "operatorgroup", "-o", "jsonpath={.items[0].metadata.name}")
		return On(find, namespace, "patch", "operatorgroup", "--type", "merge", "-p", patch)
	}
	return Merge(namespace, Object{"operatorgroup", g.Name}, patch)
}

// WatchElsewhere is SetGroup for the one namespace that the variable WATCHED_NAMESPACE names. It fails if that is not set.
func WatchElsewhere(namespace string, g cluster.OperatorGroup) string {
	const placeholder = "WATCHED_NAMESPACE"
	g.Targets = []string{placeholder}
	return withVariable(SetGroup(namespace, g, false), "targetNamespaces", placeholder)
}

// ChooseChannel moves a Subscription to the channel that the variable CHANNEL names. It fails if that is not set.
func ChooseChannel(namespace, subscription string) string {
	const placeholder = "CHANNEL"
	return withVariable(PatchSubscription(namespace, subscription, SubscriptionSpec{Channel: placeholder}), "channel", placeholder)
}

// withVariable has the shell fill in a field of a command's patch, which holds the name of a variable.
func withVariable(command, field, variable string) string {
	value := regexp.MustCompile(`("` + field + `":\[?")` + variable + `"`)
	return value.ReplaceAllString(command, `$1'"$${`+variable+`:?}"'"`)
}

// DefaultCatalogs are the CatalogSources that OpenShift creates, and moves to the next minor's image as it upgrades.
var DefaultCatalogs = []string{"redhat-operators", "certified-operators", "community-operators", "redhat-marketplace"}

// DeleteCatalog returns a command that removes a CatalogSource. OpenShift would put a default one back, so that is disabled.
func DeleteCatalog(namespace, name string) string {
	if namespace == "openshift-marketplace" && slices.Contains(DefaultCatalogs, name) {
		const list = `{{range .spec.sources}}{{if ne .name $name}}{"name":"{{.name}}","disabled":{{or .disabled false}}},{{end}}{{end}}`
		template := `{{$name := ` + strconv.Quote(name) + `}}{"spec":{"sources":[` + list + `{"name":"{{$name}}","disabled":true}]}}`
		return patchFromTemplate(Object{"operatorhub", "cluster"}, "merge", template)
	}
	return Delete(namespace, Object{"catalogsource", name})
}

// patchFromTemplate returns a command that patches a cluster-wide object with what a Go template makes of it.
func patchFromTemplate(o Object, patchType, template string) string {
	return Command("", "patch", o.String(), "--type", patchType) + ` -p "$(` + Command("", "get", o.String(), "-o", "go-template="+template) + `)"`
}

// Migrate returns commands that rewrite a CRD's resources in its storage version, and then set its
// storedVersions. If storage is not empty, that is made the storage version first.
func Migrate(crd, storage string, keep []string) []string {
	object := Object{"crd", crd}
	var commands []string
	if storage != "" {
		template := `[{{range $i, $v := .spec.versions}}{{if $i}},{{end}}` +
			`{"op":"replace","path":"/spec/versions/{{$i}}/storage","value":{{eq $v.name ` + strconv.Quote(storage) + `}}}{{end}}]`
		commands = append(commands, patchFromTemplate(object, "json", template))
	}
	return append(commands,
		Command("", "get", "--all-namespaces", "-o", "json", "--", crd)+" | "+Command("", "replace", "-f", "-"),
		Command("", "patch", object.String(), "--subresource", "status", "--type", "merge", "-p", `{"status":{"storedVersions":`+JSON(keep)+`}}`),
	)
}

// ExtensionSource has the fields of a ClusterExtension's spec.source.catalog that a command sets.
type ExtensionSource struct {
	Channels []string       `json:"channels,omitzero"`
	Version  string         `json:"version,omitzero"`
	Policy   string         `json:"upgradeConstraintPolicy,omitzero"`
	Selector *LabelSelector `json:"selector,omitzero"`
}

// LabelSelector selects one ClusterCatalog by its name.
type LabelSelector struct {
	MatchLabels struct {
		Name string `json:"olm.operatorframework.io/metadata.name"`
	} `json:"matchLabels"`
}

// SelectCatalog returns the selector for one ClusterCatalog.
func SelectCatalog(name string) *LabelSelector {
	var selector LabelSelector
	selector.MatchLabels.Name = name
	return &selector
}

// PatchExtension returns a command that sets some fields of a ClusterExtension, and keeps the rest.
func PatchExtension(name string, source ExtensionSource) string {
	return Merge("", Object{"clusterextension", name}, `{"spec":{"source":{"catalog":`+JSON(source)+`}}}`)
}
