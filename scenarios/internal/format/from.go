package format

import (
	"fmt"
	"strings"

	"github.com/olmsim/olmsim/catalog"
)

// ParseFrom reads PKG RANGE.
func ParseFrom(text string) (pkg string, versions catalog.Range, err error) {
	pkg, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	if rest == "" {
		return "", versions, fmt.Errorf("write from as PKG RANGE, such as \"app >=1.0.0\", not %q", text)
	}
	versions, err = catalog.ParseRange(strings.TrimSpace(rest))
	return pkg, versions, err
}
