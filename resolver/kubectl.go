package resolver

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

const (
	csvResource = "csv"
	// subscriptionResource is spelt out because Knative and ACM have Subscriptions too.
	subscriptionResource = "subscription.operators.coreos.com"
)

// An object is something in a namespace that kubectl can name.
type object struct{ resource, name string }

// kubectlDelete returns the command that deletes objects, or "" for none. Subscriptions go first,
// or OLM would put their CSVs back.
func kubectlDelete(namespace string, objects []object) string {
	if len(objects) == 0 {
		return ""
	}
	objects = slices.Clone(objects)
	slices.SortStableFunc(objects, func(a, b object) int { return trueFirst(a.resource != csvResource, b.resource != csvResource) })
	var words []string
	for _, o := range objects {
		words = append(words, o.resource+"/"+o.name)
	}
	// A name from a catalog must not pass for a flag such as --all.
	if o := objects[0]; len(objects) == 1 && !strings.HasPrefix(o.name, "-") {
		words = []string{o.resource, o.name}
	}
	return kubectl(namespace, "delete", words...)
}

func kubectl(namespace, verb string, words ...string) string {
	if namespace != "" {
		words = append(words, "-n", namespace)
	}
	return "kubectl " + verb + " " + shellescape.QuoteCommand(words)
}
