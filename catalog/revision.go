package catalog

import (
	"regexp"
	"strings"
)

// Revision is a package as one commit has it.
type Revision struct {
	Commit string
	// Read returns nil if the commit lacks the package, or it cannot be read.
	Read func() *Package
}

var versionInName = regexp.MustCompile(`\d+(?:[._-]\d+)+`)

// VersionsInName returns those in the name or the path of a catalog, however their numbers are joined.
// They tell a catalog that has been renamed from that of another product stream.
func VersionsInName(name string) string {
	return strings.NewReplacer("_", ".", "-", ".").Replace(strings.Join(versionInName.FindAllString(name, -1), " "))
}
