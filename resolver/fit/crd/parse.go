package crd

import (
	"crypto/sha256"
	"errors"
	"reflect"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"

	"github.com/olmsim/olmsim/internal/memo"
	"github.com/olmsim/olmsim/resolver/fit/decode"
)

// A Parser reads CRDs, and shares what they repeat: a release keeps most of the CRDs of the one
// before, and most of the schema of those that it changes. The zero value is ready, and is safe for concurrent use.
type Parser struct {
	// Both are keyed by a hash of the text.
	definitions memo.Lazy[[sha256.Size]byte, parsed]
	properties  memo.Map[[sha256.Size]byte, Properties]
}

type parsed struct {
	definition *CRD
	err        error
}

// Properties are the fields of an object in a schema.
type Properties = map[string]v1.JSONSchemaProps

// Parse reads a CRD in JSON. It returns an error only if the API server would refuse the manifest too.
// The caller must not change the result.
func (p *Parser) Parse(apiVersion string, content []byte) (*CRD, error) {
	result := p.definitions.Get(sha256.Sum256(content), func() parsed {
		read := p.readV1
		if apiVersion == "v1beta1" {
			read = readV1beta1
		}
		definition, err := read(content)
		return parsed{definition, err}
	})
	return result.definition, result.err
}

func (p *Parser) readV1(content []byte) (*CRD, error) {
	var written v1.CustomResourceDefinition
	if json.Unmarshal(content, &written, p.sharing()) != nil {
		// The API server's own decoder has the last word, and names the field.
		written = v1.CustomResourceDefinition{}
		if _, err := decode.Into(&written, content); err != nil {
			return nil, err
		}
	}
	written.Status = v1.CustomResourceDefinitionStatus{}
	v1.SetObjectDefaults_CustomResourceDefinition(&written)
	return &CRD{CustomResourceDefinition: written}, nil
}

// sharing returns the options with which one manifest is decoded.
func (p *Parser) sharing() json.Options {
	// Each level scans all that lies below it again, so there is a limit.
	const deepest = 24
	depth := 0
	var options json.Options
	properties := func(d *jsontext.Decoder, into *Properties) error {
		if depth == deepest {
			return errors.ErrUnsupported
		}
		text, err := d.ReadValue()
		key := sha256.Sum256(text)
		if known, ok := p.properties.Lookup(key); ok || err != nil {
			*into = known
			return err
		}
		// Under another name, the type does not lead back to this function.
		type fields Properties
		var read fields
		depth++
		err = json.Unmarshal(text, &read, options)
		if depth--; err == nil {
			*into = p.properties.Store(key, read)
		}
		return err
	}
	// These two types have decoders of their own, which would not pass the options on.
	items := func(d *jsontext.Decoder, into *v1.JSONSchemaPropsOrArray) error {
		return schemaIfObject(d, &into.Schema)
	}
	values := func(d *jsontext.Decoder, into *v1.JSONSchemaPropsOrBool) error {
		into.Allows = true
		return schemaIfObject(d, &into.Schema)
	}
	options = json.JoinOptions(jsontext.AllowDuplicateNames(true), json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(properties), json.UnmarshalFromFunc(items), json.UnmarshalFromFunc(values))))
	return options
}

func schemaIfObject(d *jsontext.Decoder, into **v1.JSONSchemaProps) error {
	if d.PeekKind() != '{' {
		return errors.ErrUnsupported
	}
	return json.UnmarshalDecode(d, into)
}

func readV1beta1(content []byte) (*CRD, error) {
	var written v1beta1.CustomResourceDefinition
	if _, err := decode.Into(&written, content); err != nil {
		return nil, err
	}
	written.Status = v1beta1.CustomResourceDefinitionStatus{}
	v1beta1.SetObjectDefaults_CustomResourceDefinition(&written)
	c := &CRD{V1beta1: true, viaInternal: &apiextensions.CustomResourceDefinition{}}
	err := v1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, c.viaInternal, nil)
	if err == nil {
		err = v1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(c.viaInternal, &c.CustomResourceDefinition, nil)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Identity is the same for Properties that a Parser has shared, and for no others that hold anything.
func Identity(p Properties) unsafe.Pointer { return reflect.ValueOf(p).UnsafePointer() }
