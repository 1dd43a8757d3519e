// Package kubectl writes commands for people to run. Whatever name they hold stays one word of text.
package kubectl

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// The resources of OLM v0.
const (
	CSV = "csv"
	// Subscription is spelt out because Knative and ACM have Subscriptions too.
	Subscription = "subscription.operators.coreos.com"
)

// Object is something in a namespace that kubectl can name.
type Object struct{ Resource, Name string }

// String gives the form in which no name passes for a flag such as --all.
func (o Object) String() string { return o.Resource + "/" + o.Name }

// Delete returns the command that deletes objects, or "" for none. Subscriptions go first,
// or OLM would put their CSVs back.
func Delete(namespace string, objects ...Object) string {
	if len(objects) == 0 {
		return ""
	}
	var first, last []string
	for _, o := range objects {
		if o.Resource == CSV {
			last = append(last, o.String())
		} else {
			first = append(first, o.String())
		}
	}
	words := slices.Concat(first, last)
	if o := objects[0]; len(objects) == 1 && !strings.HasPrefix(o.Name, "-") {
		words = []string{o.Resource, o.Name}
	}
	return Command(namespace, "delete", words...)
}

// Command returns a command for a namespace, which may be empty.
func Command(namespace, verb string, words ...string) string {
	if namespace != "" {
		words = append(words, "-n", namespace)
	}
	return "kubectl " + verb + " " + shellescape.QuoteCommand(words)
}

// On returns a command whose object is named by another command's output. If that prints nothing,
// the command fails and changes nothing.
func On(find, namespace, verb, resource string, words ...string) string {
	return strings.Replace(Command(namespace, verb, append([]string{resource}, words...)...), resource, resource+" $("+find+")", 1)
}

// Create returns a command that creates an object written in JSON.
func Create(namespace, object string) string {
	return "printf %s " + shellescape.Quote(object) + " | " + Command(namespace, "create", "-f", "-")
}
