package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/shared"
)

// programs are built as a user would build them, and have a cache directory of their own.
type programs struct {
	dir string
	// beforeEach, if set, is called before each run.
	beforeEach func()
}

func build(b *testing.B) programs {
	p := programs{dir: b.TempDir()}
	for _, args := range [][]string{{"-C", "../..", "build", "-o", p.dir, "./cmd/olmsim"}, {"build", "-o", p.dir, "./internal/..."}} {
		if out, err := exec.CommandContext(b.Context(), "go", args...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	return p
}

// A cost is a time and a CPU time in seconds, and a peak of memory in MiB.
type cost struct{ time, cpu, memory float64 }

// A run is a command, and the directory to run it in. That may be empty.
type run struct {
	dir     string
	command []string
}

func (p programs) once(b *testing.B, r run) cost {
	if p.beforeEach != nil {
		p.beforeEach()
	}
	cmd := exec.CommandContext(b.Context(), filepath.Join(p.dir, "peak"), append([]string{filepath.Join(p.dir, r.command[0])}, r.command[1:]...)...)
	var messages strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = r.dir, append(os.Environ(), "XDG_CACHE_HOME="+p.dir+"/cache"), &messages
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("%v: %s", err, &messages)
	}
	var c cost
	must(fmt.Sscan(string(out), &c.time, &c.cpu, &c.memory))
	return cost{c.time / 1e9, c.cpu / 1e9, c.memory / 1024}
}

func (p programs) measure(b *testing.B, commands ...[]string) []cost {
	return p.measureRuns(b, group.Map(commands, func(command []string) run { return run{command: command} }))
}

// measureRuns takes them in turn, so that a busy spell of the machine falls on them alike.
// It returns the medians.
func (p programs) measureRuns(b *testing.B, runs []run) []cost {
	costs := make([][]cost, len(runs))
	for b.Loop() {
		for i, r := range runs {
			costs[i] = append(costs[i], p.once(b, r))
		}
	}
	b.ReportMetric(0, "ns/op")
	return group.Map(costs, medianCost)
}

func medianCost(runs []cost) cost {
	return cost{
		time:   median(group.Map(runs, func(c cost) float64 { return c.time })),
		cpu:    median(group.Map(runs, func(c cost) float64 { return c.cpu })),
		memory: median(group.Map(runs, func(c cost) float64 { return c.memory })),
	}
}

func (c cost) report(b *testing.B, name string) {
	b.ReportMetric(c.time*1000, name+"-ms")
	b.ReportMetric(c.cpu*1000, name+"-cpu-ms")
	b.ReportMetric(c.memory, name+"-MiB")
}

func graphOf(dir string, flags ...string) []string {
	return append([]string{"olmsim", "graph", dir, "--kube", "1.29"}, flags...)
}

// BenchmarkGraph has the peer load a catalog. olmsim draws all of it with no cache, one package with
// no cache, and one package from the cache.
func BenchmarkGraph(b *testing.B) {
	p := build(b)
	corpus := func(name string) func(*testing.B) string {
		return func(b *testing.B) string { return shared.Path(b, "corpus/"+name) }
	}
	for _, c := range []struct {
		name, pkg string
		dir       func(*testing.B) string
	}{
		{"ten-json", "infinispan-3", func(b *testing.B) string { return copies(b, "PKG/catalog.json") }},
		{"ten-yaml", "infinispan-3", func(b *testing.B) string { return copies(b, "PKG/catalog.yaml") }},
		{"ten-in-one-json", "infinispan-3", func(b *testing.B) string { return copies(b, "catalog.json") }},
		{"ten-in-one-yaml", "infinispan-3", func(b *testing.B) string { return copies(b, "catalog.yaml") }},
		{"generated", "p250", func(b *testing.B) string { return generated(b, 500, 40) }},
		{"community-4.18", "infinispan", corpus("community/v4.18")},
		{"community-4.16", "kube-green", corpus("community/v4.16")},
		{"gatekeeper-4.14", "gatekeeper-operator-product", corpus("vendor/gatekeeper/v4.14")},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir := c.dir(b)
			again := graphOf(dir, "--package", c.pkg)
			p.once(b, run{command: again})
			costs := p.measure(b, []string{"peer", dir}, graphOf(dir, "--no-cache"), graphOf(dir, "--package", c.pkg, "--no-cache"), again)
			for i, name := range []string{"peer", "whole", "one", "again"} {
				costs[i].report(b, name)
			}
		})
	}
}

// BenchmarkEdit has the peer load ten copies of a catalog, and olmsim draw one package after each
// edit of that package's file.
func BenchmarkEdit(b *testing.B) {
	const pkg = "infinispan-3"
	p := build(b)
	for _, name := range []string{"catalog.json", "catalog.yaml"} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			must(0, os.CopyFS(dir, os.DirFS(copies(b, "PKG/"+name))))
			file := filepath.Join(dir, pkg, name)
			p.beforeEach = func() { must(0, os.WriteFile(file, append(must(os.ReadFile(file)), '\n'), 0o600)) }
			edited := graphOf(dir, "--package", pkg)
			p.once(b, run{command: edited})
			costs := p.measure(b, []string{"peer", dir}, edited)
			costs[0].report(b, "peer")
			costs[1].report(b, "edited")
			b.ReportMetric(costs[0].cpu/costs[1].cpu, "x-faster")
		})
	}
}

func BenchmarkStart(b *testing.B) {
	costs := build(b).measure(b, []string{"floor"}, []string{"olmsim", "--help"})
	costs[0].report(b, "floor")
	costs[1].report(b, "help")
}
