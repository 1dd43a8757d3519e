package imageset_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/fbctest"
	"github.com/olmsim/olmsim/catalog/imageset"
	"github.com/olmsim/olmsim/catalog/source"
)

const header = "apiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\nmirror:\n  operators:"

func parse(t *testing.T, text string) *imageset.Set {
	t.Helper()
	set, err := imageset.Parse("set.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// entry returns a set whose one entry has some fields, in flow style.
func entry(t *testing.T, fields string) *imageset.Set {
	t.Helper()
	return parse(t, header+"\n  - {catalog: 'example.com/index:v1', "+fields+"}")
}

func loadText(t *testing.T, fbc string) *catalog.Catalog {
	t.Helper()
	spec := source.Spec{Sources: []source.Source{{Name: "c", Location: source.Location{Path: "c.json", Text: fbc}}}}
	loaded, err := source.New(t.Context(), source.Options{}).Load(spec, source.Cluster{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Catalogs[0]
}

func entryNames(c *catalog.Catalog) map[string][]string {
	names := map[string][]string{}
	for _, pkg := range c.Packages {
		for _, channel := range pkg.Channels {
			key := pkg.Name + "/" + channel.Name
			for _, e := range channel.Entries {
				names[key] = append(names[key], e.Name)
			}
			slices.Sort(names[key])
		}
	}
	return names
}

// shorthand writes a catalog as "app/stable: 1.0.0 2.0.0; db/stable: 1.0.0".
func shorthand(c *catalog.Catalog) string {
	var channels []string
	for _, pkg := range c.Packages {
		for _, channel := range pkg.Channels {
			text := pkg.Name + "/" + channel.Name + ":"
			for _, e := range channel.Entries {
				text += " " + e.Bundle.Version.String()
			}
			channels = append(channels, text)
		}
	}
	return strings.Join(channels, "; ")
}

const shop = `
	app/stable: 1.0.0 +1.0.1 1.1.0-rc.1 1.1.0 2.0.0 2.1.0-rc.1
	app/stable 2.0.0: skips 1.0.1
	app/fast: 3.0.0 3.0.0+2
	db/stable: 1.0.0 2.0.0`

func TestFilter(t *testing.T) {
	c := loadText(t, fbctest.JSON(shop))
	stable := func(bounds string) string {
		return "packages: [{name: app, channels: [{name: stable, " + bounds + "}]}]"
	}
	for _, each := range []struct {
		fields, kept string
		problems     []imageset.ProblemKind
	}{
		{"", "app/stable: 2.1.0-rc.1; app/fast: 3.0.0+2; db/stable: 2.0.0", nil},
		{"full: true, packages: [{name: db}]", "db/stable: 1.0.0 2.0.0", nil},
		{"packages: [{name: app, defaultChannel: fast}]", "app/fast: 3.0.0+2; app/stable: 2.1.0-rc.1", nil},
		{"packages: [{name: app, minVersion: 1.1.0, maxVersion: 2.0.0}]", "app/stable: 1.1.0 2.0.0", nil},
		{stable("minVersion: 1.1.0"), "app/stable: 1.1.0 2.0.0", nil},
		{stable("minVersion: 1.1.0-0"), "app/stable: 1.1.0-rc.1 1.1.0 2.0.0 2.1.0-rc.1", nil},
		{stable("maxVersion: 1.1.0"), "app/stable: 1.0.0 1.0.1 1.1.0-rc.1 1.1.0 2.0.0", nil},
		{stable("minVersion: 1.0.1, maxVersion: 1.0.1"), "app/stable: 1.0.1", nil},
		{stable("minVersion: 1.1.0, maxVersion: '1'"), "app/stable: 1.1.0", nil},
		{stable("minVersion: 1.0.1, maxVersion: '1.0'"), "app/stable: 1.0.1 2.0.0", nil},
		{stable("minVersion: 1.1.0-0, maxVersion: 1.1.0"), "app/stable: 1.1.0-rc.1 1.1.0", []imageset.ProblemKind{imageset.ByRelease}},
		{stable("minVersion: 9.0.0"), "", []imageset.ProblemKind{imageset.Refused}},
		{stable("minVersion: 9.0.0, maxVersion: 9.0.0"), "", []imageset.ProblemKind{imageset.Refused}},
		{stable("minVersion: 3.0.0, maxVersion: 3.0.0"), "", []imageset.ProblemKind{imageset.Invalid}},
		{"packages: [{name: app, channels: [{name: fast}]}]", "", []imageset.ProblemKind{imageset.Refused}},
		{"packages: [{name: app, defaultChannel: fast, channels: [{name: fast, minVersion: 3.0.0, maxVersion: 3.0.0}]}]",
			"app/fast: 3.0.0+2", []imageset.ProblemKind{imageset.Chance}},
		{"packages: [{name: app, channels: [{name: stable}, {name: fast, maxVersion: 1.0.0}]}]", "app/stable: 2.1.0-rc.1", []imageset.ProblemKind{imageset.Dropped}},
		{"packages: [{name: ap}, {name: db, channels: [{name: stable}, {name: beta}]}]",
			"db/stable: 2.0.0", []imageset.ProblemKind{imageset.UnknownName, imageset.UnknownName}},
	} {
		filtered, problems := entry(t, each.fields).Operators[0].Filter(c)
		var kinds []imageset.ProblemKind
		for _, p := range problems {
			kinds = append(kinds, p.Kind)
		}
		if got := shorthand(filtered); got != each.kept || !slices.Equal(kinds, each.problems) {
			t.Errorf("%s:\n got %s with %v\nwant %s with %v", each.fields, got, problems, each.kept, each.problems)
		}
	}
}

func TestReadingRefusesWhatOcMirrorDoes(t *testing.T) {
	for fields, want := range map[string]string{
		"pakages: []":                    `set.yaml:5: oc-mirror v2 refuses the unknown field "pakages"; the nearest is "packages"`,
		"targetCatalog: 'team/index:v2'": "with no tag",
		"targetCatalog: Team/index":      "in lower case",
		"full: true, full: false":        "full twice",
		"platforms: [{arch: amd64}]":     `unknown field "arch"`,
		"targetTag: x}\n  - {catalog: 'example.com/index:v2', targetTag: x":                  "twice",
		"full: true}\narchiveSize: {size: 4":                                                 "archiveSize",
		"packages: [{name: a}, {name: a}]":                                                   "package a twice",
		"packages: [{minVersion: 1.0.0}]":                                                    "with no name",
		"packages: [{name: a, minVersion: a.v1.0.0}]":                                        "not a version",
		"full: true, packages: [{name: a, maxVersion: 1.0.0}]":                               "full together with",
		"packages: [{name: a, channels: [{name: b}, {name: b}]}]":                            "channel b twice",
		"packages: [{name: a, minVersion: 1.0.0, channels: [{name: b, maxVersion: 2.0.0}]}]": "bounds on both",
		"full: true}\n  - {catalog: 'example.com/index:v1'":                                  "twice (the first is on line 5)",
	} {
		if err := imageset.FirstFatal(entry(t, fields).Problems); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", fields, err, want)
		}
	}
	if set := entry(t, "Full: true, platforms: [{os: linux, architecture: arm64}]}\n  - {catalog: 'example.com/index:v1', targetTag: other"); len(set.Problems) > 0 || len(set.Operators) != 2 {
		t.Errorf("two targets of one catalog: %v", set.Problems)
	}
}

func TestARepeatIsRemovedOnlyIfItAsksForNoMore(t *testing.T) {
	for packages, want := range map[string]bool{
		"{name: a, defaultChannel: b}, {name: a}":                        true,
		"{name: a, minVersion: 2.0.0}, {name: a}":                        false,
		"{name: a, channels: [{name: b}]}, {name: a}":                    false,
		"{name: a, channels: [{name: b, minVersion: 1.0.0}, {name: b}]}": true,
		"{name: a, channels: [{name: b, maxVersion: 1.0.0}, {name: b}]}": false,
	} {
		if problems := entry(t, "packages: ["+packages+"]").Problems; len(problems) != 1 || len(problems[0].Edits) > 0 != want {
			t.Errorf("%s: got %+v", packages, problems)
		}
	}
}

func TestAnUnquotedNumberKeepsItsDigits(t *testing.T) {
	set := entry(t, "packages: [{name: a, channels: [{name: 4.10}]}]")
	if name := set.Operators[0].Packages[0].Channels[0].Name; name != "4.10" || len(set.Problems) != 1 || set.Problems[0].Kind != imageset.Refused {
		t.Errorf("got %s with %v", name, set.Problems)
	}
}

func TestWhatIsNoSetIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "the file is empty",
		"kind: Pod":                     `set.yaml:1: kind is "Pod"`,
		header + " []\n---\nkind: Pod":  "set.yaml:6: a second document",
		header + " {catalog: x}":        "set.yaml:4: operators is an object, expected a list",
		header + " [x]":                 "set.yaml:4: an element of operators is text, expected an object",
		header + " [{catalog: [x]}]":    "catalog is a list, expected text",
		header + " [{full: sometimes}]": "full is text, expected true or false",
	} {
		if _, err := imageset.Parse("set.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestRepairTakesNoOtherOperatorOrChannel(t *testing.T) {
	c := loadText(t, fbctest.JSON("broker-rhel8/stable-4.16: 1.0.0\nmta-operator/stable: 1.0.0\nredis-enterprise/fast: 1.0.0\nrhacm/s: 1.0.0"))
	for element, want := range map[string]string{
		"name: broker-rhel9": "",
		"name: mtv-operator": "",
		"name: redis":        "",
		"name: rhacs":        "",
		"name: broker-rhel8, channels: [{name: stable-4.18}]":           "",
		"name: broker-rhel8, channels: [{name: stable}]":                "",
		"name: mta-operator, channels: [{name: stable}, {name: alpha}]": "",
		"name: mta-operator, defaultChannel: alpha":                     "",
		"name: mta-operator, minVersion: 2.0.0":                         "",
		"name: MTA_operator":                                            "mta-operator/stable: 1.0.0",
		"name: mta-opertor, channels: [{name: stabel}]":                 "mta-operator/stable: 1.0.0",
	} {
		o, got := entry(t, "packages: [{"+element+"}]").Operators[0], ""
		if o.Repair(c, o.Packages[0]) {
			kept, _ := o.Filter(c)
			got = "repaired to " + shorthand(kept)
		}
		if strings.TrimPrefix(got, "repaired to ") != want || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", element, got, want)
		}
	}
}

func TestACatalogOfAnotherMinorIsNotTheEntrys(t *testing.T) {
	set := parse(t, header+"\n  - catalog: example.com/index:v4.18")
	for path, matches := range map[string]bool{
		"catalogs/v4.18": true, "catalog": true, "release-4.16/a/catalog": true, "app/4.16.2": true,
		"catalogs/v4.16": false, "index-v4.16.json": false, "v4.16/catalog/": false, "example.com/other:v4.16": false,
	} {
		all := []source.Source{{Name: "c", Location: source.Location{Path: path}}}
		if got := len(source.Entries(set, all, source.Cluster{})[0]) > 0; got != matches {
			t.Errorf("%s is matched: %t", path, got)
		}
		if err := source.NoEntryError(set, all); !matches && !strings.Contains(err.Error(), "another minor, 4.16") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
