// Package kubectl writes commands for people to run. Whatever name they hold stays one word of text.
package kubectl

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/olmsim/olmsim/internal/group"
)

// The resources of OLM v0.
const (
	CSV         = "csv"
	InstallPlan = "installplan"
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

// Merge returns a command that applies a JSON merge patch.
func Merge(namespace string, o Object, patch string) string {
	return Command(namespace, "patch", o.String(), "--type", "merge", "-p", patch)
}

// timeout ends every wait.
const timeout = "--timeout=10m"

// WaitFor returns a command that waits until a field of an object has a value.
func WaitFor(namespace string, o Object, field, value string) string {
	return Command(namespace, "wait", o.String(), "--for=jsonpath={"+field+"}="+value, timeout)
}

// WaitUntilGone returns a command that waits until some objects no longer exist.
func WaitUntilGone(namespace string, objects ...Object) string {
	return Command(namespace, "wait", append(group.Map(objects, Object.String), "--for=delete", timeout)...)
}

// JSON writes a value on one line.
func JSON[T any](value T) string {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // The values are plain structs.
	}
	return string(text)
}
