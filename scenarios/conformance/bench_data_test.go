package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	olmproperty "github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/shared"
)

// dataset returns a directory that fill has written. With OLMSIM_BENCH_DATA it is kept there for later runs.
func dataset(b *testing.B, name string, fill func(write func(file string, text []byte))) string {
	dir := filepath.Join(os.Getenv("OLMSIM_BENCH_DATA"), name)
	if os.Getenv("OLMSIM_BENCH_DATA") == "" {
		dir = b.TempDir()
	} else if _, err := os.Stat(dir); err == nil {
		return dir
	}
	fill(func(file string, text []byte) {
		file = filepath.Join(dir, file)
		must(0, os.MkdirAll(filepath.Dir(file), 0o750))
		f := must(os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
		must(f.Write(text))
		must(0, f.Close())
	})
	return dir
}

// copies returns community/v4.18 ten times over. Each copy has its own names and API groups, so
// that it depends on no other. Layout is a file's name, in which PKG stands for its package.
func copies(b *testing.B, layout string) string {
	const n = 10
	source := shared.Path(b, "corpus/community/v4.18")
	return dataset(b, fmt.Sprint(n, "-", strings.ReplaceAll(layout, "/", "-")), func(write func(string, []byte)) {
		encode := declcfg.WriteYAML
		if strings.HasSuffix(layout, ".json") {
			encode = declcfg.WriteJSON
		}
		for _, entry := range must(os.ReadDir(source)) {
			var original bytes.Buffer
			must(0, declcfg.WriteJSON(*must(declcfg.LoadFS(b.Context(), must(fs.Sub(os.DirFS(source), entry.Name())))), &original))
			for i := range n {
				config := must(declcfg.LoadReader(bytes.NewReader(original.Bytes())))
				rename(config, fmt.Sprint("-", i))
				var text bytes.Buffer
				must(0, encode(*config, &text))
				write(strings.ReplaceAll(layout, "PKG", config.Packages[0].Name), text.Bytes())
			}
		}
	})
}

func rename(config *declcfg.DeclarativeConfig, suffix string) {
	bundleName := func(name string) string { return strings.Replace(name, ".", suffix+".", 1) }
	for i := range config.Packages {
		config.Packages[i].Name += suffix
	}
	for i := range config.Channels {
		config.Channels[i].Package += suffix
		for j := range config.Channels[i].Entries {
			e := &config.Channels[i].Entries[j]
			e.Name, e.Replaces, e.Skips = bundleName(e.Name), bundleName(e.Replaces), group.Map(e.Skips, bundleName)
		}
	}
	for i := range config.Deprecations {
		config.Deprecations[i].Package += suffix
		for j, e := range config.Deprecations[i].Entries {
			if e.Reference.Schema == declcfg.SchemaBundle {
				config.Deprecations[i].Entries[j].Reference.Name = bundleName(e.Reference.Name)
			}
		}
	}
	for i := range config.Bundles {
		bundle := &config.Bundles[i]
		bundle.Name, bundle.Package = bundleName(bundle.Name), bundle.Package+suffix
		parsed := must(olmproperty.Parse(bundle.Properties))
		bundle.Properties = group.Map(bundle.Properties, func(p olmproperty.Property) olmproperty.Property {
			names := group.Map(parsed.PackagesRequired, func(r olmproperty.PackageRequired) string { return r.PackageName })
			switch p.Type {
			case olmproperty.TypeGVK, olmproperty.TypeGVKRequired:
				p.Value = bytes.Replace(compact(p.Value), []byte(`"group":"`), []byte(`"group":"c`+suffix+"."), 1)
			case olmproperty.TypePackage, olmproperty.TypePackageRequired:
				for _, name := range append(names, parsed.Packages[0].PackageName) {
					p.Value = bytes.Replace(compact(p.Value), []byte(`"packageName":"`+name+`"`), []byte(`"packageName":"`+name+suffix+`"`), 1)
				}
			}
			return p
		})
	}
}

func compact(value []byte) []byte { return must(json.Marshal(json.RawMessage(value))) }

// generated has packages of some versions each, in chains of five dependencies. The newer half of
// each needs Kubernetes 1.30, and every tenth version has a skipRange over the ten before it.
func generated(b *testing.B, packages, versions int) string {
	return dataset(b, fmt.Sprint("generated-", packages, "-", versions), func(write func(string, []byte)) {
		for p := range packages {
			write(fmt.Sprintf("p%d/catalog.json", p), []byte(generatedPackage(p, packages, versions)))
		}
	})
}

func generatedPackage(p, packages, versions int) string {
	var all []string
	var spec strings.Builder
	for v := range versions {
		all = append(all, fmt.Sprintf("1.%d.0", v))
	}
	fmt.Fprintf(&spec, "p%d/stable: %s\np%[1]d %[2]s: owns K%[1]d\np%[1]d %[3]s: kube 1.30.0\n", p, strings.Join(all, " "), strings.Join(all[versions/2:], " "))
	if p%5 < 4 && p+1 < packages {
		fmt.Fprintf(&spec, "p%d %s: %s\n", p, strings.Join(all, " "), []string{fmt.Sprint("uses K", p+1), fmt.Sprintf("needs p%d >=1.0.0", p+1)}[p%2])
	}
	for v := 10; v < versions; v += 10 {
		fmt.Fprintf(&spec, "p%d/stable %s: range >=%s <%[2]s\n", p, all[v], all[v-10])
	}
	return fbctest.JSON(spec.String())
}
