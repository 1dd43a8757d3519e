package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/group"
)

func TestDockerfilesSayWhatIsServed(t *testing.T) {
	const opm = "FROM example.com/ose-operator-registry:v4.17\n"
	for _, e := range []struct {
		files string
		// builds has a Dockerfile's path, and then its last lines.
		builds []string
		// want has the minors of the series, those of the rest, and what is not served.
		want string
	}{
		{"fbc/a/c.json cache/c.json", []string{"Dockerfile COPY fbc /configs"}, "[] [4.17] [cache]"},
		{"fbc/a/c.json fbc/b/c.json", []string{"build/Dockerfile COPY fbc/a /configs/a"}, "[] [4.17] [fbc/b]"},
		{"x/c.json x/old.json y/channel.yaml", []string{"Dockerfile COPY x/c.json y/*.yaml /configs/"}, "[] [4.17] [x/old.json]"},
		{"v4.18/catalog/c.json pcc/c-v4.12.json", []string{"v4.18/Dockerfile ADD catalog /configs"}, "[4.18] [] [pcc]"},
		{"old/c.json new/c.json", []string{"Dockerfile.v4.15 COPY old /configs", "fbc-416.Containerfile COPY new /configs"}, "[4.15 4.16] [] []"},
		{"v4.18/c.json v4.19/c.json cache/c.json", []string{"Dockerfile ARG V\nCOPY v$V /configs"}, "[4.18 4.19] [] [cache]"},
		{"fbc/c.json cache/c.json", []string{".konflux/Containerfile COPY fbc /configs"}, "[] [4.17] [cache]"},
		{"east/c.json west/c.json", []string{"Dockerfile COPY generated /configs"}, "[] [] []"},
		{"east/c.json configs/README.md", []string{"Dockerfile COPY configs /configs"}, "[] [] []"},
		{"catalogs/v4.18/a/c.json operators/a/ci.yaml own/c.json", []string{"own/Dockerfile COPY c.json /configs/"}, "[4.18] [] []"},
	} {
		t.Run(e.files, func(t *testing.T) {
			writeTree(t, e.files)
			for _, build := range e.builds {
				path, lines, _ := strings.Cut(build, " ")
				if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, []byte(opm+lines), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			found, err := source.New(t.Context(), source.Options{}).FindRoots(&source.Spec{})
			unshipped := group.Map(found.Unread, func(p unread.Part) string { return p.File })
			if got := fmt.Sprint(found.Minors, found.BuiltFor[""], unshipped); err != nil || filepath.ToSlash(got) != e.want {
				t.Errorf("%s, %v", got, err)
			}
		})
	}
}
