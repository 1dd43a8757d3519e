package main

import (
	"os/exec"
	"syscall"
	"testing"

	"github.com/olmsim/olmsim/internal/shared"
)

// BenchmarkGraph times whole processes, and reports the largest that each grew. Both are this
// test binary under another name, so they start at the same cost.
func BenchmarkGraph(b *testing.B) {
	dir := shared.Path(b, "corpus/community/v4.18")
	for _, command := range [][]string{{"olmsim", "graph", dir, "--openshift", "4.18"}, {"registry-load", dir}} {
		b.Run(command[0], func(b *testing.B) {
			var peak int64
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), command[0], command[1:]...)
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
		})
	}
}
