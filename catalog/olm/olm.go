// Package olm says how the generations of OLM differ.
package olm

// Generation is a generation of OLM. The zero value is V0.
type Generation int

// The generations.
const (
	V0 Generation = iota
	V1
)
