package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/olmsim/olmsim/internal/fbctest"
	"github.com/olmsim/olmsim/internal/shared"
)

// BenchmarkGraph times whole processes, and reports the largest that each grew. Both are this
// test binary under another name, so they start at the same cost.
func BenchmarkGraph(b *testing.B) {
	dir := shared.Path(b, "corpus/community/v4.18")
	for _, command := range [][]string{{"olmsim", "graph", dir, "--openshift", "4.18"}, {"registry-load", dir}} {
		b.Run(command[0], func(b *testing.B) { benchmarkProcesses(b, command) })
	}
}

func benchmarkProcesses(b *testing.B, commands ...[]string) {
	var peak int64
	for b.Loop() {
		for _, command := range commands {
			cmd := exec.CommandContext(b.Context(), command[0], command[1:]...)
			if err := cmd.Run(); err != nil {
				b.Fatal(err)
			}
			peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	b.ReportMetric(float64(peak)/1024, "peak-MiB")
}

// plannedCatalog has 200 packages for one of three minors. Each minor has its own channel with ten more
// releases, and a release runs on its own minor and the next. Two packages in five need another.
func plannedCatalog(stage int) string {
	var spec strings.Builder
	for p := range 200 {
		for channel := range stage + 1 {
			var versions []string
			for v := range 10 {
				versions = append(versions, fmt.Sprintf("%d.%d.0", channel+1, v))
			}
			all := strings.Join(versions, " ")
			fmt.Fprintf(&spec, "p%d/stable-%d: %s\np%[1]d %[3]s: owns K%[1]d; kube 1.%[4]d.0; property olm.maxOpenShiftVersion \"4.%[5]d\"\n", p, channel+1, all, 29+channel, 17+channel)
			if channel > 0 {
				fmt.Fprintf(&spec, "p%d/stable-%d %s: replaces %d.9.0\n", p, channel+1, versions[0], channel)
			}
			if slices.Contains([]int{0, 1}, p%5) {
				fmt.Fprintf(&spec, "p%d %s: uses K%d\n", p, all, p+1)
			}
		}
	}
	return fbctest.JSON(spec.String())
}

// BenchmarkPlan times whole processes: ours loads three catalogs and plans, and the peer loads them.
func BenchmarkPlan(b *testing.B) {
	dir := b.TempDir()
	ours := [][]string{{"olmsim", "plan", filepath.Join(dir, "v{version}"), "--openshift", "4.16", "--to", "4.18"}}
	var peer [][]string
	for stage := range 3 {
		file := write(b, filepath.Join(dir, fmt.Sprint("v4.", 16+stage), "catalog.json"), plannedCatalog(stage))
		peer = append(peer, []string{"registry-load", filepath.Dir(file)})
	}
	for p := range 30 {
		ours[0] = append(ours[0], fmt.Sprintf("--subscribe=p%d/stable-1", p), fmt.Sprintf("--installed=p%d.v1.0.0", p))
	}
	b.Run("olmsim", func(b *testing.B) { benchmarkProcesses(b, ours...) })
	b.Run("registry-load", func(b *testing.B) { benchmarkProcesses(b, peer...) })
}
