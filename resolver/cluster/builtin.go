package cluster

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/version"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/resolver/cluster/reason"
)

//go:embed builtin.txt
var builtinTable string

const oldestMinor = 13

// A span is the first and last Kubernetes minor that serve an API.
type span struct{ first, last int }

// builtins is what Kubernetes serves with its default feature gates.
type builtins struct {
	spans  map[catalog.API]span
	groups map[string]bool
	newest int
}

var builtin = sync.OnceValue(func() *builtins {
	b := &builtins{spans: map[catalog.API]span{}, groups: map[string]bool{}}
	for line := range strings.Lines(builtinTable) {
		var name string
		var s span
		if _, err := fmt.Sscan(line, &name, &s.first, &s.last); err != nil {
			continue // a comment
		}
		api, _ := catalog.ParseAPI(name)
		b.spans[api], b.groups[api.Group], b.newest = s, true, max(b.newest, s.last)
	}
	return b
})

// serves treats a minor beyond the table as the newest in it.
func (b *builtins) serves(api catalog.API, minor int) bool {
	s, known := b.spans[api]
	return known && s.first <= minor && min(minor, b.newest) <= s.last
}

// absence says why a minor does not serve an API.
func (b *builtins) absence(api catalog.API, minor int) reason.Absence {
	s, known := b.spans[api]
	switch {
	case !known:
		return reason.Absence{Builtin: b.groups[api.Group]}
	case minor < s.first:
		return reason.Absence{Builtin: true, Introduced: s.first}
	}
	var successor catalog.API
	for other := range b.spans {
		related := other.Kind == api.Kind && (other.Group == api.Group || api.Group == "extensions")
		newer := version.CompareKubeAwareVersionStrings(other.Version, successor.Version) > 0
		if related && newer && b.serves(other, minor) {
			successor = other
		}
	}
	return reason.Absence{Builtin: true, Removed: s.last + 1, Successor: successor.GroupVersion()}
}
