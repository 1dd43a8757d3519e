package catalog_test

import (
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
)

func TestCompressKeepsTheContent(t *testing.T) {
	content := `{"items": [` + strings.Repeat("\n{\"type\": \"string\"},", 1000) + "null]}"
	m := catalog.Manifest{Content: []byte(content)}.Compress()
	if !m.HasContent() || string(m.JSON()) != content || len(m.Content)+len(m.Compressed) > len(content)/10 {
		t.Errorf("%d bytes became %d", len(content), len(m.Compressed))
	}
	if bare := (catalog.Manifest{}).Compress(); bare.HasContent() || bare.JSON() != nil {
		t.Error("a manifest without content has gained some")
	}
}
