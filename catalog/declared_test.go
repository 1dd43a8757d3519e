package catalog

import (
	"strings"
	"testing"
)

// What a bundle declares is read or refused, and never passed over.
func FuzzOpenShiftVersions(f *testing.F) {
	for _, seed := range []string{"v4.6", "=v4.8", "v4.6-v4.9", "v4.5,v4.6"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := (&Bundle{OpenShiftVersions: text}).OpenShiftRange(); r == nil && err == nil && strings.Trim(text, " \t\r\n\"") != "" {
			t.Error("it is passed over")
		}
	})
}
