package scenarios_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/internal/format"
)

type schema = jsonschema.Schema

func anyOf(options ...*schema) *schema { return &schema{AnyOf: options} }
func listOf(item *schema) *schema      { return &schema{Type: "array", Items: item} }
func ref(name string) *schema          { return &schema{Ref: "#/$defs/" + name} }
func words(all ...any) *schema         { return &schema{Enum: all} }

// text may be written without quotes although it looks like a number.
func text() *schema { return anyOf(&schema{Type: "string"}, &schema{Type: "number"}) }

func shapeOf(t reflect.Type) *schema {
	switch t.String() {
	case "string", "cluster.KubeVersion", "cluster.OpenShiftVersion":
		return text()
	case "catalog.API":
		return &schema{Type: "string", Pattern: "^([^/]*/)?[^/]+/[^/]+$"}
	case "cluster.Approval":
		return words(cluster.Automatic, cluster.Manual)
	case "cluster.ManagerTool":
		return words(cluster.ArgoCD, cluster.Flux, cluster.ACM)
	case "finding.Severity":
		return words("error", "warning", "note")
	case "format.Action":
		return words(format.Resolve, format.Settle, format.Plan, format.Check)
	case "jsontext.Value":
		return &schema{Type: "object"}
	case "format.Channels":
		return &schema{Type: "object", PatternProperties: map[string]*schema{"^[^/]+/.+$": listOf(anyOf(text(), ref("Entry")))}, AdditionalProperties: jsonschema.FalseSchema}
	case "format.Clusters":
		return anyOf(text(), ref("Cluster"), listOf(anyOf(text(), ref("Cluster"))))
	}
	return nil
}

// schemaOf describes a file by the types that it is read into, and by their comments.
func schemaOf(kind string, root any, more ...any) []byte {
	r := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, RequiredFromJSONSchemaTags: true, Mapper: shapeOf}
	r.Namer = func(t reflect.Type) string {
		return strings.TrimPrefix(strings.Replace(t.String(), "cluster.Catalog", "cluster.ClusterCatalog", 1), filepath.Base(t.PkgPath())+".")
	}
	for _, dir := range []string{"catalog/unread", "resolver/cluster", "resolver/check", "scenarios/internal/format"} {
		must(0, r.AddGoComments("github.com/olmsim/olmsim", dir, jsonschema.WithFullComment()))
	}
	for name, comment := range r.CommentMap {
		r.CommentMap[name] = phrase.OneLine(comment)
	}
	s := r.Reflect(root)
	r.ExpandedStruct = false
	for _, each := range more {
		for name, definition := range r.Reflect(each).Definitions {
			s.Definitions[name] = definition
		}
	}
	s.Title, s.Required = "olmsim "+kind, []string{"apiVersion", "kind"}
	s.Properties.Set("apiVersion", &schema{Const: format.APIVersion})
	s.Properties.Set("kind", &schema{Const: kind})
	return append(must(json.MarshalIndent(s, "", "  ")), '\n')
}

// With UPDATE_SCHEMAS=1 this rewrites the schemas.
func TestSchemasDescribeTheFormats(t *testing.T) {
	t.Chdir("..")
	_, config, _ := strings.Cut(string(must(os.ReadFile("docs/check.md"))), "```yaml\napiVersion: olmsim")
	config, _, _ = strings.Cut("apiVersion: olmsim"+config, "```")
	read := func(files ...string) (texts []string) {
		for _, file := range files {
			texts = append(texts, string(must(os.ReadFile(file))))
		}
		return texts
	}
	for _, c := range []struct {
		name    string
		schema  []byte
		samples []string
	}{
		{"scenario", schemaOf(format.Kind, format.Scenario{}, format.Entry{}, format.Cluster{}), read(append(must(filepath.Glob("scenarios/cookbook/*")), "scenarios/testdata/v1.scenario")...)},
		{"profile", schemaOf("ClusterProfile", cluster.Profile{}), read("resolver/cluster/testdata/v1.yaml", "resolver/cluster/testdata/v1-status.yaml")},
		{"check", schemaOf("CheckConfig", check.Config{}), []string{config}},
	} {
		file := filepath.Join("docs", "schemas", c.name+".json")
		if os.Getenv("UPDATE_SCHEMAS") != "" {
			must(0, os.WriteFile(file, c.schema, 0o600))
		}
		if phrase.OneLine(read(file)[0]) != phrase.OneLine(string(c.schema)) {
			t.Errorf("%s is out of date: run make generate", file)
		}
		compiled := must(validator.NewCompiler().Compile(file))
		for _, sample := range c.samples {
			must(0, document.Each(c.name, []byte(sample), func(doc document.Value) error {
				if err := compiled.Validate(must(validator.UnmarshalJSON(bytes.NewReader(doc.JSON())))); err != nil {
					t.Error(err)
				}
				misspelt := bytes.Replace(doc.JSON(), []byte(`[{"`), []byte(`[{"x`), 1)
				if compiled.Validate(must(validator.UnmarshalJSON(bytes.NewReader(misspelt)))) == nil {
					t.Errorf("%s allows %s", file, misspelt)
				}
				return nil
			}))
		}
	}
}
