package conformance

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/olmsim/olmsim/internal/shared"
)

// BenchmarkCheckChange has the peer validate ten copies of a catalog, and olmsim check them against
// the last commit, since which one package has changed.
func BenchmarkCheckChange(b *testing.B) {
	p := build(b)
	// The first is an ordinary package. Other packages depend on the second.
	for _, pkg := range []string{"infinispan-3", "rabbitmq-cluster-operator-3"} {
		b.Run(pkg, func(b *testing.B) {
			repository := b.TempDir()
			dir := filepath.Join(repository, "catalog")
			must(0, os.CopyFS(dir, os.DirFS(copies(b, "PKG/catalog.yaml"))))
			for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "base"}} {
				options := []string{"-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"}
				must(exec.CommandContext(b.Context(), "git", append(options, args...)...).Output())
			}
			file := filepath.Join(dir, pkg, "catalog.yaml")
			changed := bytes.Replace(must(os.ReadFile(file)), []byte("  replaces: "), []byte("  skipRange: <0.0.1\n  replaces: "), 1)
			must(0, os.WriteFile(file, changed, 0o600))

			check := []string{"olmsim", "check", dir, "--base", "HEAD", "--no-cache", "--fail-on", "never"}
			costs := p.measure(b, []string{"peer", dir}, check)
			costs[0].report(b, "peer")
			costs[1].report(b, "check")
			b.ReportMetric(costs[0].cpu/costs[1].cpu, "x-faster")
		})
	}
}

// BenchmarkCheckManifests has the peer load a catalog that embeds its manifests, and olmsim check it.
func BenchmarkCheckManifests(b *testing.B) {
	dir := shared.Path(b, "corpus/community/v4.16")
	costs := build(b).measure(b, []string{"peer", dir}, []string{"olmsim", "check", dir, "--no-cache"})
	costs[0].report(b, "peer")
	costs[1].report(b, "check")
}

// BenchmarkCheckMemory reports by how much ten times the package directories multiply the memory of a check.
func BenchmarkCheckMemory(b *testing.B) {
	check := func(n int) []string {
		return []string{"olmsim", "check", bundleCopies(b, n), "--no-cache", "--fail-on", "never"}
	}
	costs := build(b).measure(b, check(1), check(10))
	costs[0].report(b, "one")
	costs[1].report(b, "ten")
	b.ReportMetric(costs[1].memory/costs[0].memory, "x-memory")
}

// bundleCopies returns the corpus's package directories some times over. Each copy has its own
// package names and API groups, so that no CRD of one is that of another.
func bundleCopies(b *testing.B, n int) string {
	source := os.DirFS(shared.Path(b, "corpus/bundles"))
	packageField := regexp.MustCompile(`((?:package\.v1|package|packageName): +["']?[a-z][\w-]*)`)
	topDomain := regexp.MustCompile(`\.(io|com|org|dev|net)\b`)
	ownGroup := regexp.MustCompile(`(?m)^  group: +["']?([\w.-]+)`)
	return dataset(b, fmt.Sprint("bundles-", n), func(write func(string, []byte)) {
		for _, pkg := range must(fs.ReadDir(source, ".")) {
			files := map[string][]byte{}
			groups := map[string]bool{}
			tree := must(fs.Sub(source, pkg.Name()))
			must(0, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					files[name] = must(fs.ReadFile(tree, name))
					for _, m := range ownGroup.FindAllSubmatch(files[name], -1) {
						groups[string(m[1])] = topDomain.Match(m[1])
					}
				}
				return err
			}))
			for i := range n {
				suffix := fmt.Sprint("-", i)
				for name, text := range files {
					text = packageField.ReplaceAll(text, []byte("${1}"+suffix))
					text = bytes.ReplaceAll(text, []byte("name: "+pkg.Name()+"\n  schema"), []byte("name: "+pkg.Name()+suffix+"\n  schema"))
					for group, rename := range groups {
						if rename {
							text = bytes.ReplaceAll(text, []byte(group), []byte(group+suffix))
						}
					}
					write(filepath.Join(pkg.Name()+suffix, name), text)
				}
			}
		}
	})
}
