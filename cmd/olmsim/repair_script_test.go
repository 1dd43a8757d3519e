package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/olmsim/olmsim/internal/shared"
)

func shellcheckRepairs(t *testing.T, dumps ...string) {
	if _, err := exec.LookPath("shellcheck"); err != nil {
		t.Skip("needs shellcheck")
	}
	var files []string
	dir, seen := t.TempDir(), map[string]bool{}
	for i, dump := range dumps {
		for remedy := 1; ; remedy++ {
			script, _, code := olmsim(t, "diagnose", dump, "--kube", "1.34", "-o", "script", "--remedy", strconv.Itoa(remedy))
			if code != 1 || seen[script] {
				break
			}
			seen[script] = true
			files = append(files, filepath.Join(dir, fmt.Sprintf("%d-%d.sh", i, remedy)))
			write(t, files[len(files)-1], script)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "shellcheck", files...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestShellcheckPassesRepairs(t *testing.T) { shellcheckRepairs(t, "../../docs/stuck-cluster.yaml") }

func TestShellcheckPassesRepairsOfRecordedStates(t *testing.T) {
	dumps, _ := filepath.Glob(filepath.Join(shared.Path(t, "cases"), "[cr][le]*", "*", "dump"))
	shellcheckRepairs(t, dumps...)
}
