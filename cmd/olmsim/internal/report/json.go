package report

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// writeJSON writes nil lists as empty ones.
func writeJSON[T any](out *bytes.Buffer, value T) {
	if err := json.MarshalWrite(out, value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)); err != nil {
		panic(err) // The values are plain structs, and a buffer takes everything.
	}
	out.WriteByte('\n')
}
