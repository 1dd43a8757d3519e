package cluster

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/olmsim/olmsim/internal/document"
)

// A release is a major and minor version.
type release struct{ major, minor int }

func (r release) String() string { return fmt.Sprintf("%d.%d", r.major, r.minor) }

var versionSyntax = regexp.MustCompile(`^[vV]?(\d{1,6})\.(\d{1,6})(?:\.(\d{1,9})(?:[-+][\w.+-]*)?|\+)?$`)

// anyPatch stands for the latest patch of a minor.
const anyPatch = -1

func parseVersion(text string) (r release, patch int, ok bool) {
	m := versionSyntax.FindStringSubmatch(text)
	if m == nil {
		return r, 0, false
	}
	r.major, _ = strconv.Atoi(m[1])
	r.minor, _ = strconv.Atoi(m[2])
	patch, err := strconv.Atoi(m[3])
	if err != nil {
		patch = anyPatch
	}
	return r, patch, true
}

// KubeVersion is a Kubernetes version. Without a patch it stands for its minor's latest.
// The zero value is an unknown version.
type KubeVersion struct {
	release
	patch int
	text  string
}

// ParseKubeVersion reads a version as a server reports it (v1.32.3-eks-bc803b4) or as people type it (1.30).
func ParseKubeVersion(text string) (KubeVersion, error) {
	text = strings.TrimSpace(text)
	r, patch, ok := parseVersion(text)
	switch {
	case ok && (r.major == 4 || r.major == 5):
		return KubeVersion{}, fmt.Errorf("%s looks like an OpenShift version, not a Kubernetes one", text)
	case !ok || r.major != 1:
		return KubeVersion{}, fmt.Errorf("%q is not a Kubernetes version such as 1.30 or v1.30.5-gke.1014001", text)
	case r.minor == 2 || r.minor == 3:
		return KubeVersion{}, fmt.Errorf("%s is older than 1.%d, the oldest Kubernetes known; if %s0 was meant, put it in quotes", text, oldestMinor, r)
	case r.minor < oldestMinor:
		return KubeVersion{}, fmt.Errorf("%s is older than 1.%d, the oldest Kubernetes known", text, oldestMinor)
	}
	return KubeVersion{r, patch, text}, nil
}

func kubeMinor(minor int) KubeVersion {
	r := release{1, minor}
	return KubeVersion{r, anyPatch, r.String()}
}

// IsZero reports whether the version is unknown.
func (v KubeVersion) IsZero() bool { return v.text == "" }

// String gives the version without a vendor's suffix.
func (v KubeVersion) String() string {
	if v.patch == anyPatch {
		return v.release.String()
	}
	return fmt.Sprintf("%s.%d", v.release, v.patch)
}

// MarshalText gives the version as it was written.
func (v KubeVersion) MarshalText() ([]byte, error) { return []byte(v.text), nil }

// UnmarshalJSON takes a number too: 1.30 is never 1.3.
func (v *KubeVersion) UnmarshalJSON(raw []byte) error {
	return unmarshalVersion(raw, v, ParseKubeVersion)
}

func unmarshalVersion[V any](raw []byte, into *V, parse func(string) (V, error)) error {
	var text document.Text
	if text.UnmarshalJSON(raw) != nil {
		text = document.Text(raw)
	}
	if text == "" {
		return nil
	}
	var err error
	*into, err = parse(string(text))
	return err
}

// OpenShiftVersion is an OpenShift minor. The zero value means that the cluster is not OpenShift.
type OpenShiftVersion struct{ release }

// ParseOpenShiftVersion reads 4.16, v4.16 or 4.16.3.
func ParseOpenShiftVersion(text string) (OpenShiftVersion, error) {
	r, _, ok := parseVersion(strings.TrimSpace(text))
	switch {
	case ok && r.major == 1:
		return OpenShiftVersion{}, fmt.Errorf("%s looks like a Kubernetes version, not an OpenShift one", text)
	case !ok || r.major < 4 || r.major > 5 || r == release{4, 0}:
		return OpenShiftVersion{}, fmt.Errorf("%q is not an OpenShift version from 4.1 on, such as 4.16", text)
	}
	return OpenShiftVersion{r}, nil
}

// IsZero reports whether there is no version.
func (v OpenShiftVersion) IsZero() bool { return v.major == 0 }

// MarshalText implements encoding.TextMarshaler.
func (v OpenShiftVersion) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalJSON takes a number too: 4.10 is never 4.1.
func (v *OpenShiftVersion) UnmarshalJSON(raw []byte) error {
	return unmarshalVersion(raw, v, ParseOpenShiftVersion)
}

// OLM takes OpenShift 4.23 and 5.0 as one release.
var lastOf4, firstOf5 = release{4, 23}, release{5, 0}

// exists is false for a minor of OpenShift 4 after its last.
func (v OpenShiftVersion) exists() bool { return v.major != lastOf4.major || v.minor <= lastOf4.minor }

func (v OpenShiftVersion) errNoSuchVersion() error {
	return fmt.Errorf("there is no OpenShift %s: 4.22 goes to 4.23 or 5.0, and both go to 5.1", v)
}

func compareOpenShift(a, b release) int {
	if a == lastOf4 {
		a = firstOf5
	}
	if b == lastOf4 {
		b = firstOf5
	}
	return cmp.Or(cmp.Compare(a.major, b.major), cmp.Compare(a.minor, b.minor))
}

// kubeAhead is how far the minor of Kubernetes is ahead of that of OpenShift 4, from 4.3 on.
// Before that it was one less, since no OpenShift ran 1.15.
const kubeAhead = 13

// Kube returns the Kubernetes minor that this OpenShift runs.
func (v OpenShiftVersion) Kube() KubeVersion {
	switch {
	case v.major == 5:
		return kubeMinor(lastOf4.minor + v.minor + kubeAhead)
	case v.minor < 3:
		return kubeMinor(v.minor + kubeAhead - 1)
	default:
		return kubeMinor(v.minor + kubeAhead)
	}
}

// openShift returns the first OpenShift that runs this Kubernetes minor or a later one.
func (v KubeVersion) openShift() OpenShiftVersion {
	switch minor := v.minor - kubeAhead; {
	case minor > lastOf4.minor:
		return OpenShiftVersion{release{5, minor - lastOf4.minor}}
	case minor < 3:
		return OpenShiftVersion{release{4, minor + 1}}
	default:
		return OpenShiftVersion{release{4, minor}}
	}
}
