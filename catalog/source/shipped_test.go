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
	const label = "LABEL operators.operatorframework.io.index.configs.v1=/configs\n"
	const byArgument = "FROM example.com/opm:$OCP_VERSION\nCOPY fbc /configs"
	for _, e := range []struct {
		files string
		// builds has a Dockerfile's path and then its last lines, or another file's and its text.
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
		{"c/a-4.17/c.json", []string{"Dockerfile.v4.16 " + label + "COPY c/a /configs", "Dockerfile.v4.17 COPY c/a-4.17 /configs", "Dockerfile.v4.18 COPY c/a-4.17 /configs"}, "[4.17 4.18] [] []"},
		{"c/new/c.json", []string{"Dockerfile.v4.16 " + label + "COPY c/old /configs", "Dockerfile.v4.17 COPY c/new /configs"}, "[] [4.17] []"},
		{"fbc/c.json", []string{"Dockerfile " + byArgument, ".tekton/a.yaml - OCP_VERSION=v4.18 # OCP_VERSION=v4.12", ".tekton/b.yaml value: example.com/ose-operator-registry:v4.19"}, "[] [4.18 4.19] []"},
		{"fbc/c.json", []string{"Dockerfile " + byArgument, ".tekton/a.yaml [bundle.Dockerfile, OCP_VERSION=v4.18]"}, "[] [4.17] []"},
		{"fbc/c.json", []string{"Dockerfile COPY fbc /configs", ".tekton/a.yaml - OCP_VERSION=v4.18"}, "[] [4.17] []"},
		{"fbc/a/c.json fbc/a/old.json fbc/b/c.json", []string{"Dockerfile COPY fbc /configs", ".dockerignore **/old.*\n/fbc/b/"}, "[] [4.17] [fbc/a/old.json fbc/b]"},
		{"fbc/a/c.json fbc/b/c.json", []string{"Dockerfile COPY . /configs", ".dockerignore fbc/a", "Dockerfile.dockerignore *\n!fbc/a\n#fbc"}, "[] [4.17] [fbc/b]"},
		{"fbc/a/c.json fbc/b/c.json", []string{"Dockerfile COPY fbc /configs", ".dockerignore *.json\nb"}, "[] [4.17] []"},
		{"catalogs/v4.18/a/c.json operators/a/ci.yaml own/c.json", []string{"own/Dockerfile COPY c.json /configs/"}, "[4.18] [] []"},
	} {
		t.Run(e.files, func(t *testing.T) {
			writeTree(t, e.files)
			for _, build := range e.builds {
				path, lines, _ := strings.Cut(build, " ")
				if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
					t.Fatal(err)
				}
				if !strings.HasSuffix(path, ".yaml") && !strings.HasSuffix(path, "ignore") {
					lines = opm + lines
				}
				if err := os.WriteFile(path, []byte(lines), 0o600); err != nil {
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
