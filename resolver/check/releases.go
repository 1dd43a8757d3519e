package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/olmsim/olmsim/catalog"
)

// Release is a version that should be in some channel.
type Release struct {
	Package, Version string
	Position         catalog.Position
}

var releaseLine = regexp.MustCompile(`^(?:(\S+?)(?:\s+|@|\.v))??v?(\d+\.\d+\S*)$`)

// ParseReleases reads a list of releases, one a line: VERSION, as "git tag" prints it, or PACKAGE
// VERSION, PACKAGE@VERSION or PACKAGE.vVERSION. The first form is for when there is only one package.
func ParseReleases(name string, text []byte, packages []string) ([]Release, error) {
	var releases []Release
	at := catalog.Position{File: name}
	for line := range strings.Lines(string(text)) {
		at.Line++
		line, _, _ = strings.Cut(line, "#")
		if line = strings.Trim(strings.TrimPrefix(strings.TrimSpace(line), "- "), `"'`); line == "" {
			continue
		}
		m := releaseLine.FindStringSubmatch(line)
		if m == nil {
			return nil, fmt.Errorf("%s: %.60q is not VERSION or PACKAGE VERSION", at, line)
		}
		version, err := semver.ParseTolerant(m[2])
		pkg := m[1]
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %.60q is not a semantic version", at, m[2])
		case pkg == "" && len(packages) != 1:
			return nil, fmt.Errorf("%s: %s could be of any of %d packages: write PACKAGE VERSION, or give --package", at, m[2], len(packages))
		case pkg == "":
			pkg = packages[0]
		}
		releases = append(releases, Release{pkg, version.String(), at})
	}
	if len(releases) == 0 {
		return nil, fmt.Errorf("%s: no releases in it", name)
	}
	return releases, nil
}
