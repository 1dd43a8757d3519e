package document

import "fmt"

// Own reads a file in one of our own formats: a single document with the given apiVersion and kind,
// decoded as by DecodeStrict. It also returns the document, for the places of its parts.
func Own[T any](name string, text []byte, apiVersion, kind string) (T, Value, error) {
	var zero T
	var doc Value
	err := Each(name, text, func(v Value) error {
		if !doc.IsNull() {
			return v.Errorf("a second document: the file may hold only one %s", kind)
		}
		doc = v.Detached()
		return nil
	})
	if err != nil {
		return zero, doc, err
	}
	if doc.IsNull() {
		return zero, doc, fmt.Errorf("%s: the file is empty, expected a %s", name, kind)
	}
	value, err := Kept[T](doc, apiVersion, kind)
	return value, doc, err
}

// Kept decodes one document in one of our own formats.
func Kept[T any](doc Value, apiVersion, kind string) (T, error) {
	var zero T
	// The header goes first: a later format is refused as such, not for one of its new fields.
	if found, _ := Decode[Text](doc.Field("kind")); string(found) != kind {
		return zero, doc.Field("kind").Errorf("kind is %q, expected %s", found, kind)
	}
	if found, _ := Decode[Text](doc.Field("apiVersion")); string(found) != apiVersion {
		return zero, doc.Field("apiVersion").Errorf("apiVersion is %q, and this olmsim reads only %s", found, apiVersion)
	}
	return DecodeStrict[T](doc)
}
