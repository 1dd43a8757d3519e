// Package shared finds, for tests, the recorded answers and public catalogs that are kept in a
// directory named "shared" beside the checkout.
package shared

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the place of a file in that directory, and skips the test if it is not there.
func Path(t testing.TB, name string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(here), "..", "..", "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs ../shared/%s, which is not part of this repository", name)
	}
	return path
}
