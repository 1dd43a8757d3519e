package runbook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/resolver/runbook/kubectl"
)

func (w *writer) upgradeCluster(u UpgradeCluster) Task {
	w.names(u.To)
	if !u.OpenShift {
		return Task{ByPerson: append(w.mirrorFirst(), u.instructions()...), Check: call("expect_kubernetes", u.To), Commands: w.awaitSwitches(u)}
	}
	task := Task{
		ByPerson: append(w.mirrorFirst(), u.instructions()...),
		Check:    call("expect_openshift_upgrade", u.To),
		Commands: append([]string{call("await_openshift", u.To)}, w.awaitSwitches(u)...),
	}
	if u.reachesEUS() { // An earlier plan may have had the pools paused.
		task.Commands = append(task.Commands, "name_paused_pools")
	}
	if w.endsEUSUpgrade(u) {
		task.Afterwards = []Instruction{{
			Text:     "Unpause each pool that was paused, and wait until it is Updated. Do so before any further upgrade of the cluster.",
			Commands: []string{pauseWorkers(false), "oc get machineconfigpool"},
		}}
	}
	return task
}

func (u UpgradeCluster) reachedTest() string {
	if u.OpenShift {
		return call("openshift_reached", u.To)
	}
	return call("kubernetes_reached", u.To)
}

const showGates = "oc get configmap admin-gates -n openshift-config-managed -o yaml"

// commands leave the start of an upgrade to a person, as a script does. They fail until that has been done.
func (u UpgradeCluster) commands() []command {
	if !u.OpenShift {
		return single(unless(runsKubernetes(u.To), asFailure(u.instructions()...)))
	}
	version := kubectl.Object{Resource: "clusterversion", Name: "version"}.String()
	begun := kubectl.Field("", version, "{.status.history[0].version}") + " | " + call("grep", "-q", "^"+regexp.QuoteMeta(u.To+"."))
	return single(
		unless(begun, asFailure(u.instructions()...)),
		kubectl.Command("", "wait", version, "--for=jsonpath={.status.history[0].state}=Completed", "--timeout=4h"),
	)
}

// runsKubernetes returns a test of the API server's minor.
func runsKubernetes(minor string) string {
	return "kubectl get --raw /version | " + call("grep", "-q", `"gitVersion": *"v`+regexp.QuoteMeta(minor+"."))
}

func (u UpgradeCluster) instructions() []Instruction {
	if !u.OpenShift {
		return []Instruction{{Text: fmt.Sprintf("Upgrade the control plane to Kubernetes %s with the tool that made the cluster, and then the nodes.", u.To)}}
	}
	all := []Instruction{{
		Text:     "Set the update channel, and see what the cluster says of the upgrade:",
		Commands: []string{u.channelCommand(), "oc adm upgrade"},
	}}
	if u.startsEUSUpgrade() {
		all = append(all, Instruction{
			Text:     "To restart the workers only once on the way to the next EUS release, pause every pool but master:",
			Commands: []string{pauseWorkers(true)},
		})
	}
	blocked := ""
	if c := u.ClusterVersion.NotUpgradeable; c != nil && u.From == u.First {
		blocked = fmt.Sprintf("The profile has Upgradeable=False (%s), which blocks this upgrade: %s ", c.Reason, phrase.OneLine(c.Message))
	}
	return append(all,
		Instruction{
			Text:     blocked + "Read the gates of this release, if it has any:",
			Commands: []string{showGates},
		},
		Instruction{
			Text:   "Do what each gate asks, and only then acknowledge it by its key:",
			Sample: []string{`oc patch configmap admin-acks -n openshift-config --type merge -p '{"data":{"KEY":"true"}}'`},
		},
		Instruction{
			Text: fmt.Sprintf("Start the upgrade to the newest %s that the cluster offers. After a change of channel the offer takes some minutes, "+
				"and it may take a newer %s first. A disconnected cluster without an update service needs --to-image instead.", u.To, u.From),
			Commands: []string{u.startCommand()},
		})
}

// channelCommand keeps the kind of the update channel. If the profile lacks that, it asks the cluster.
func (u UpgradeCluster) channelCommand() string {
	if u.ClusterVersion.Channel != "" {
		return call("oc", "adm", "upgrade", "channel", u.channel())
	}
	cases := group.Map([]string{"eus", "fast", "candidate"}, func(kind string) string {
		return fmt.Sprintf("%s-*) channel=%s ;; ", kind, shellescape.Quote(u.channelOfKind(kind)))
	})
	return fmt.Sprintf(`channel=$(oc get clusterversion version -o jsonpath='{.spec.channel}') && case $channel in %s*) channel=%s ;; esac && oc adm upgrade channel "$channel"`,
		strings.Join(cases, ""), shellescape.Quote(u.channel()))
}

// startCommand does without --to-latest, which may pick a patch of the old minor, and succeeds where there is nothing to do.
func (u UpgradeCluster) startCommand() string {
	const offers = `oc get clusterversion version -o jsonpath='{range .status.availableUpdates[*]}{.version}{"\n"}{end}'`
	ofMinor := "grep " + shellescape.Quote("^"+regexp.QuoteMeta(u.To+"."))
	return fmt.Sprintf(`version=$(%s | %s | sort -t . -k 3,3n | tail -n 1) && oc adm upgrade --to "${version:-%s-is-not-offered}"`, offers, ofMinor, u.To)
}

func pauseWorkers(paused bool) string {
	return fmt.Sprintf(`oc patch machineconfigpool worker --type merge -p '{"spec":{"paused":%t}}'`, paused)
}

// minorOf4 returns N of 4.N, and 0 for any other version.
func minorOf4(version string) (minor int) {
	_, _ = fmt.Sscanf(version, "4.%d", &minor)
	return minor
}

// channel returns the update channel that has the new minor, and is of the kind that the cluster uses.
func (u UpgradeCluster) channel() string {
	kind, _, _ := strings.Cut(u.ClusterVersion.Channel, "-")
	return u.channelOfKind(kind)
}

// channelOfKind returns the update channel that has the new minor. That of an EUS release has the odd minor before it too.
func (u UpgradeCluster) channelOfKind(kind string) string {
	release, _ := cluster.ParseOpenShiftVersion(u.To) // It is that of a cluster.
	switch to := minorOf4(u.To); {
	case kind == "eus" && release.Has(cluster.EUSChannels):
		return fmt.Sprintf("eus-4.%d", to+to%2)
	case kind == "fast" || kind == "candidate":
		return kind + "-" + u.To
	}
	return "stable-" + u.To
}

// startsEUSUpgrade reports whether this is the first of two upgrades from one EUS release to the next.
func (u UpgradeCluster) startsEUSUpgrade() bool {
	return strings.HasPrefix(u.channel(), "eus-") && minorOf4(u.From)%2 == 0 && u.To != u.Last
}

func (u UpgradeCluster) reachesEUS() bool { return u.channel() == "eus-"+u.To }

func (w *writer) endsEUSUpgrade(u UpgradeCluster) bool {
	return slices.ContainsFunc(w.actions[:w.at], func(action Action) bool {
		before, ok := action.(UpgradeCluster)
		return ok && before.To == u.From && before.startsEUSUpgrade()
	})
}
