package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog/fbctest"
)

// randomPackage describes package number n of some, with every kind of requirement on the others.
func randomPackage(r *rand.Rand, n, packages int) string {
	versions := []string{"1.0.0", "2.0.0", "3.0.0"}[r.IntN(2) : 2+r.IntN(2)]
	spec := fmt.Sprintf("p%d/%s: %s\n", n, []string{"s", "s", "t"}[r.IntN(3)], strings.Join(versions, " "))
	for _, version := range versions {
		other := r.IntN(packages)
		facts := []string{
			fmt.Sprint("owns K", n),
			fmt.Sprint("owns K", other),
			fmt.Sprint("uses K", other),
			fmt.Sprintf("needs p%d >=%d.0.0", other, 1+r.IntN(3)),
			fmt.Sprintf(`property olm.label {"label":"l%d"}`, other%2),
			fmt.Sprintf(`property olm.label.required {"label":"l%d"}`, other%2),
			fmt.Sprintf(`property olm.constraint {"cel":{"rule":"properties.exists(p,p.type=='olm.gvk'&&p.value.kind=='K'+'%d')"}}`, other),
			"kube 1.31.0",
		}
		for i, odds := range []int{2, 8, 6, 5, 8, 40, 40, 6} {
			if r.IntN(odds) == 0 {
				spec += fmt.Sprintf("p%d %s: %s\n", n, version, facts[i])
			}
		}
	}
	return spec
}

// writePackages lays out packages as people do: in a directory each, spread over several, or with
// others in one file. Some are spelt with escapes, and some files do not parse.
func writePackages(t *testing.T, dir string, specs []string) {
	files := map[string]string{}
	for n, spec := range specs {
		for i, object := range slices.Collect(strings.Lines(fbctest.JSON(spec))) {
			name := fmt.Sprintf("p%d/catalog.json", n)
			switch n % 5 {
			case 1:
				name = fmt.Sprintf("p%d-%d.json", n, i%2)
			case 2:
				name = "shared.json"
			case 3:
				object = strings.NewReplacer(`"K`, `"\u004b`, `:"p`, `:"\u0070`).Replace(object)
			}
			if strings.Contains(spec, "unreadable") && i == 1 {
				object = object[:len(object)-2] + "\n"
			}
			files[name] += object
		}
	}
	for name, text := range files {
		write(t, filepath.Join(dir, name), text)
	}
}

func TestCheckOfAChangeFindsWhatAFullOneDoes(t *testing.T) {
	const packages = 12
	found, narrowed := 0, 0
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 18))
		before := make([]string, packages)
		for n := range before {
			before[n] = randomPackage(r, n, packages)
		}
		now := slices.Clone(before)
		switch n := r.IntN(packages); r.IntN(8) {
		case 0:
			now[n] = ""
		case 1:
			before[n] = ""
		case 2:
			now[n] += "unreadable\n"
		default:
			now[n] = randomPackage(r, n, packages)
		}
		dir := t.TempDir()
		writePackages(t, dir+"/before/v1.29", before)
		writePackages(t, dir+"/before/v1.30", before)
		writePackages(t, dir+"/now/v1.29", [][]string{before, now}[r.IntN(2)])
		writePackages(t, dir+"/now/v1.30", now)

		check := func(flags ...string) (report struct{ Findings, Changes, Existing json.RawMessage }) {
			args := []string{"check", dir + "/now/v{version}", "--base", dir + "/before/v{version}", "--kube", "1.29..1.30", "--no-cache", "-o", "json"}
			out, errs, _ := olmsim(t, append(args, flags...)...)
			if err := json.Unmarshal([]byte(out), &report); err != nil {
				t.Fatalf("seed %d: %s", seed, errs)
			}
			return report
		}
		got, want := check(), check("--all")
		if string(got.Findings) != string(want.Findings) || string(got.Changes) != string(want.Changes) {
			t.Fatalf("seed %d:\n got %s %s\nwant %s %s", seed, got.Findings, got.Changes, want.Findings, want.Changes)
		}
		if len(want.Findings) > len("[]") {
			found++
		}
		if string(got.Existing) != string(want.Existing) {
			narrowed++
		}
	}
	if found < 50 || narrowed < 50 {
		t.Errorf("only %d changes have findings, and only %d checks leave something out", found, narrowed)
	}
}
