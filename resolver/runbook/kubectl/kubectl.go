// Package kubectl writes commands for people to run. Whatever name they hold stays one word of text.
package kubectl

import (
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// Delete returns the command that deletes an object, unless that is gone already.
func Delete(namespace string, o Object) string {
	if strings.HasPrefix(o.Name, "-") {
		return Command(namespace, "delete", o.String(), "--ignore-not-found")
	}
	return Command(namespace, "delete", o.Resource, o.Name, "--ignore-not-found")
}

// Field returns the command that prints what a JSONPath template makes of an object, or of all of a resource.
func Field(namespace, object, template string) string {
	return Command(namespace, "get", object, "-o", "jsonpath="+template)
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

// Manifest returns an object of OLM v0 in JSON, given its spec.
func Manifest(version, kind, name, spec string) string {
	return `{"apiVersion":"operators.coreos.com/` + version + `","kind":"` + kind + `","metadata":{"name":` + JSON(name) + `},"spec":` + spec + `}`
}

// timeout ends every wait.
const timeout = "--timeout=10m"

// WaitFor returns a command that waits until a field of an object has a value.
func WaitFor(namespace string, o Object, field, value string) string {
	return Command(namespace, "wait", o.String(), "--for=jsonpath={"+field+"}="+value, timeout)
}

// WaitUntilGone returns a command that waits until a CSV no longer exists, or only as a copy of another namespace's.
func WaitUntilGone(namespace, csv string, mayBeCopied bool) string {
	if mayBeCopied {
		return Command(namespace, "wait", CSV, "--field-selector=metadata.name="+csv, "--selector=!olm.copiedFrom", "--for=delete", timeout)
	}
	return Command(namespace, "wait", Object{CSV, csv}.String(), "--for=delete", timeout)
}

// JSON writes a value on one line.
func JSON[T any](value T) string {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // The values are plain structs.
	}
	return string(text)
}
