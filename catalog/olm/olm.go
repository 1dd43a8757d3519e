// Package olm says how the generations of OLM differ.
package olm

import "slices"

// Generation is a generation of OLM. The zero value is V0.
type Generation int

// The generations.
const (
	V0 Generation = iota
	V1
)

// All returns every generation, oldest first.
func All() []Generation { return []Generation{V0, V1} }

// String gives v0 or v1.
func (g Generation) String() string { return []string{V0: "v0", V1: "v1"}[g] }

// Named returns the generation that String gives a name. Any other name stands for V0.
func Named(name string) Generation {
	return Generation(max(0, slices.IndexFunc(All(), func(g Generation) bool { return g.String() == name })))
}
