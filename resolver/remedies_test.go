package resolver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/wording"
)

const (
	tooNew = "phase: Pending, reason: RequirementsNotMet, minKubeVersion: 1.90.0"
	// widgetKiln1 runs, and provides the Widget of convertedCRD.
	widgetKiln1  = "{bundle: kiln.v1.0.0, namespace: shop, package: kiln, version: 1.0.0, provides: [" + widget + "], phase: Replacing, orphan: true"
	convertedCRD = "crds: [{name: widgets.example.com, kind: Widget, served: [v1, v2], stored: [%s], conversion: {namespace: shop, service: kiln-service}}]\n"
	oven         = "{package: oven, channel: s, namespace: shop, catalog: main}"
	needsKiln    = "{bundle: oven.v1.0.0, namespace: shop, package: oven, version: 1.0.0, phase: Succeeded, " +
		"properties: [{type: olm.package.required, value: {packageName: kiln, versionRange: '%s'}}]}"
)

// startsWith returns the first problem's remedy whose text starts so, or nil.
func startsWith(problems []wording.Problem, start string) *wording.Remedy {
	if i := slices.IndexFunc(problems[0].Remedies, func(r wording.Remedy) bool { return strings.HasPrefix(r.Text, start) }); i >= 0 {
		return &problems[0].Remedies[i]
	}
	return nil
}

func TestLosses(t *testing.T) {
	beside := func(neighbour string) string {
		return usual + "subscriptions: [" + kiln + "}, " + oven + "]\ninstalled: [" + neighbour + ", " +
			kiln1 + ", phase: Replacing, orphan: true}, " + kiln2 + ", replaces: kiln.v1.0.0, " + tooNew + "}]"
	}
	for name, c := range map[string]struct {
		catalog, profile, remedy string
		// loses has a part of each sentence, in order.
		loses []string
	}{
		"waiting loses nothing": {profile: upgrading + "phase: InstallReady, reason: AllRequirementsMet}]", remedy: "wait"},
		"objects that are not known": {
			profile: upgrading + tooNew + "}]", remedy: "start again",
			loses: []string{"Any ConfigMap", "kiln is down", "no longer automatic"},
		},
		"conversion, and objects that are known": {
			profile: usual + subscribed + fmt.Sprintf(convertedCRD, "v1") + "installed: [" + widgetKiln1 + ", converts: [widgets.example.com], " +
				"owns: [{kind: ConfigMap, name: settings}]}, " + kiln2 + ", replaces: kiln.v1.0.0, owns: [], " + tooNew + "}]",
			remedy: "start again",
			loses:  []string{"conversion of widgets.example.com", "Any field of a Widget", "ConfigMap settings", "kiln is down", "no longer automatic"},
		},
		"a migration": {
			profile: usual + subscribed + fmt.Sprintf(convertedCRD, "v1, v2") + "installed: [" + widgetKiln1 + ", converts: [widgets.example.com], owns: []}, " +
				kiln2 + ", replaces: kiln.v1.0.0, owns: [], phase: Pending, reason: RequirementsNotMet, unmet: [{kind: ServiceAccount, name: kiln, status: NotPresent}]}]\n" +
				"installPlans: [{name: p, namespace: shop, phase: Failed, bundles: [kiln.v2.0.0], message: refused}]",
			remedy: "move the storage version",
			loses:  []string{"conversion", "any field that only v2 has", "Any field of a Widget", "kiln is down", "no longer automatic"},
		},
		"a neighbour": {
			profile: beside(fmt.Sprintf(needsKiln, ">=1.0.0")), remedy: "start again",
			loses: []string{"Any ConfigMap", "may also upgrade oven", "oven.v1.0.0 needs kiln", "kiln is down", "kiln and oven are no longer automatic"},
		},
		"going back is no remedy where a neighbour needs the new release": {
			profile: beside(fmt.Sprintf(needsKiln, ">=2.0.0")), remedy: "uninstall kiln",
			loses: []string{"Any ConfigMap", "oven.v1.0.0 needs kiln", "kiln stops"},
		},
		"installing anew where no edge leads on": {
			catalog: "kiln/s: 3.0.0 4.0.0", profile: usual + subscribed + running, remedy: "install kiln 4.0.0 anew",
			loses: []string{"No edge leads from kiln.v1.0.0 to kiln.v4.0.0", "Any ConfigMap", "kiln is down"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			problems := diagnose(t, c.catalog, c.profile)
			remedy := startsWith(problems, c.remedy)
			if remedy == nil {
				t.Fatalf("the remedies are %q", group.Map(problems[0].Remedies, func(r wording.Remedy) string { return r.Text }))
			}
			if !slices.EqualFunc(remedy.Loses, c.loses, strings.Contains) {
				t.Errorf("got %q, want %q", remedy.Loses, c.loses)
			}
		})
	}
}

func TestNothingMigratesWithoutItsConversion(t *testing.T) {
	for name, crds := range map[string]string{
		"the pod that serves it has gone": fmt.Sprintf(convertedCRD, "v1, v2"),
		"the CRD no longer calls it":      "crds: [{name: widgets.example.com, kind: Widget, served: [v1, v2], stored: [v1, v2]}]\n",
	} {
		profile := usual + subscribed + crds + "installed: [" + widgetKiln1 + ", converts: [widgets.example.com]}, " +
			kiln2 + ", replaces: kiln.v1.0.0, phase: Failed, reason: InstallCheckFailed}]"
		for _, remedy := range diagnose(t, "", profile)[0].Remedies {
			if strings.Contains(strings.Join(remedy.Procedure.Commands(), " "), "storedVersions\":") {
				t.Errorf("%s: %s", name, remedy.Text)
			}
		}
	}
}

// OLM leaves the conversion of a CSV that another replaces. The next InstallPlan would fail on the webhook that is gone.
func TestStartingAgainLeavesNoConversionBehind(t *testing.T) {
	const converts = ", converts: [widgets.example.com]"
	for successor, want := range map[string]bool{"": true, converts: false} {
		profile := usual + subscribed + fmt.Sprintf(convertedCRD, "v1") + "installed: [" + widgetKiln1 + converts + "}, " +
			kiln2 + successor + ", replaces: kiln.v1.0.0, " + tooNew + "}]"
		commands := strings.Join(startsWith(diagnose(t, "", profile), "start again").Procedure.Commands(), "\n")
		if got := regexp.MustCompile(`(?s)"strategy":"None".*delete csv`).MatchString(commands); got != want {
			t.Errorf("switched off: %t, want %t:\n%s", got, want, commands)
		}
	}
}

func TestALostChannelIsLeftByTheNextOne(t *testing.T) {
	const channels = "kiln/s-3: 2.0.0 3.0.0\nkiln/s-2: 1.0.0 2.0.0\nkiln/nightly: 1.0.0 4.0.0"
	profile := usual + running + "subscriptions: [{package: kiln, channel: s-1, namespace: shop, catalog: main, " + atKiln1 + "}]"
	text := diagnose(t, channels, profile)[0].Remedies[0].Text
	if !strings.HasPrefix(text, "subscribe to kiln/s-2") || !strings.Contains(text, "later change to s-3 at 2.0.0") {
		t.Error(text)
	}
}

func TestRemediesAreInTheOrderOfTheirLosses(t *testing.T) {
	for _, state := range states {
		for _, p := range diagnose(t, state.catalog, state.profile) {
			var loses, gaveUp bool
			for _, remedy := range p.Remedies {
				givesUp := regexp.MustCompile(`^(uninstall|remove the subscription)`).MatchString(remedy.Text)
				if !givesUp && (gaveUp || loses && len(remedy.Loses) == 0) || remedy.Proved && strings.HasPrefix(remedy.Text, "uninstall") {
					t.Errorf("%s: %s", state.name, remedy.Text)
				}
				loses, gaveUp = len(remedy.Loses) > 0, givesUp
			}
		}
	}
}

// Each command is run alone, with a kubectl on which every read fails and every change succeeds.
func TestNoCommandDestroysWhatItCouldNotLookAt(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	const stub = `sleep() { :; }; kubectl() { echo "$*" >>asked; [ "$1" != get ]; }; `
	destroys := regexp.MustCompile(`(?m)^delete (csv|catalogsource|operatorgroup)|storedVersions":`)
	guarded := 0
	for _, state := range states {
		for _, p := range diagnose(t, state.catalog, state.profile) {
			for _, remedy := range p.Remedies {
				for _, command := range remedy.Procedure.Commands() {
					if !destroys.MatchString(strings.ReplaceAll(command, "kubectl ", "\n")) {
						continue
					}
					guarded++
					cmd := exec.CommandContext(t.Context(), "sh", "-c", stub+command)
					cmd.Dir = t.TempDir()
					err := cmd.Run()
					if asked, _ := os.ReadFile(filepath.Join(cmd.Dir, "asked")); err == nil || destroys.Match(asked) {
						t.Errorf("%s: %v:\n%s", state.name, err, asked)
					}
				}
			}
		}
	}
	if guarded < 15 {
		t.Errorf("only %d commands destroy anything", guarded)
	}
}

func TestEachSaveIsNewAndPrivate(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	commands := startsWith(diagnose(t, "", upgrading+tooNew+"}]"), "start again").Procedure.Commands()
	save := commands[slices.IndexFunc(commands, func(c string) bool { return strings.Contains(c, "mktemp") })]
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "umask 0; kubectl() { echo spec; }; "+save+"; kubectl() { false; }; "+save)
	cmd.Dir = t.TempDir()
	if err := cmd.Run(); err == nil {
		t.Error("a save that could read nothing has succeeded")
	}
	dirs, _ := os.ReadDir(cmd.Dir)
	var saved string
	for _, dir := range dirs {
		if info, err := dir.Info(); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s: %v, %v", dir.Name(), info, err)
		}
		text, _ := os.ReadFile(filepath.Join(cmd.Dir, dir.Name(), "objects-shop.yaml"))
		saved += string(text)
	}
	if len(dirs) != 2 || saved != "spec\n" {
		t.Errorf("%d directories hold %q", len(dirs), saved)
	}
}
