package catalog

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	blang "github.com/blang/semver/v4"
	"github.com/coreos/go-semver/semver"

	"github.com/olmsim/olmsim/internal/document"
)

// MinKube reads the minKubeVersion with the library that OLM uses for it. The result is nil if nothing is declared.
func (b *Bundle) MinKube() (*semver.Version, error) {
	if b.CSV == nil || b.CSV.MinKubeVersion == "" {
		return nil, nil
	}
	return semver.NewVersion(strings.TrimPrefix(b.CSV.MinKubeVersion, "v"))
}

// OpenShiftLimit is an olm.maxOpenShiftVersion.
type OpenShiftLimit struct {
	Major, Minor int
	// Written is the value as its author wrote it.
	Written string
	// Misread is set where that is a number such as 4.10, which reaches OLM as 4.1.
	Misread bool
}

func (l OpenShiftLimit) String() string { return fmt.Sprintf("%d.%d", l.Major, l.Minor) }

// MaxOpenShift returns nil if nothing is declared. Its error is a predicate of the bundle, for a
// limit that OLM cannot read, which blocks every minor upgrade of the cluster.
func (b *Bundle) MaxOpenShift() (*OpenShiftLimit, error) {
	switch n := len(b.MaxOpenShiftVersion); {
	case n == 0:
		return nil, nil
	case n > 1:
		return nil, fmt.Errorf("has %d olm.maxOpenShiftVersion properties", n)
	}
	raw := b.MaxOpenShiftVersion[0].Value
	var written document.Text
	_ = written.UnmarshalJSON(raw) // Anything but text or a number fails below, as empty.
	read := string(written)
	if raw[0] != '"' && strings.Contains(read, ".") {
		read = strings.TrimSuffix(strings.TrimRight(read, "0"), ".")
	}
	v, err := blang.ParseTolerant(read)
	if err != nil || v.Patch != 0 || len(v.Pre) > 0 || v.Major > 1e6 || v.Minor > 1e6 {
		return nil, fmt.Errorf("has the olm.maxOpenShiftVersion %s, not MAJOR.MINOR", raw)
	}
	limit := &OpenShiftLimit{Major: int(v.Major), Minor: int(v.Minor), Written: string(written)}
	limit.Misread = read != limit.Written && limit.String() != limit.Written
	return limit, nil
}

// OpenShiftRange is a com.redhat.openshift.versions. Last is nil where it has no end.
type OpenShiftRange struct{ First, Last *OpenShiftLimit }

var openShiftRange = regexp.MustCompile(`^(=)?v?(\d{1,4})\.(\d{1,4})(?:\s*-\s*v?(\d{1,4})\.(\d{1,4})|(?:\s*,\s*v?\d+\.\d+)*)$`)

// OpenShiftRange reads OpenShiftVersions, and returns nil if nothing is declared. Its error is a predicate of the bundle.
func (b *Bundle) OpenShiftRange() (*OpenShiftRange, error) {
	if b.OpenShiftVersions == "" {
		return nil, nil
	}
	m := openShiftRange.FindStringSubmatch(strings.TrimSpace(b.OpenShiftVersions))
	if m == nil || m[1] != "" && strings.ContainsAny(m[0], "-,") {
		return nil, fmt.Errorf("has the com.redhat.openshift.versions %q, which is none of v4.12, v4.12-v4.15 and =v4.12", b.OpenShiftVersions)
	}
	limit := func(major, minor string) *OpenShiftLimit {
		var l OpenShiftLimit
		l.Major, _ = strconv.Atoi(major)
		l.Minor, _ = strconv.Atoi(minor)
		return &l
	}
	r := &OpenShiftRange{First: limit(m[2], m[3])}
	if m[1] != "" {
		r.Last = r.First
	} else if m[4] != "" {
		r.Last = limit(m[4], m[5])
	}
	return r, nil
}
