//go:build unix

package conformance

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/conformance/internal/olmtest"
	"github.com/olmsim/olmsim/scenarios/story"
)

var (
	scriptSeeds = flag.String("scripts", "1-3", "the seeds of the plans whose scripts run on a running OLM, such as 1-40")
	everyWay    = flag.Bool("every-way", false, "carry out each plan in every way, and not only in the one that falls to it")
)

// A way is how a plan is carried out.
type way struct {
	name string
	run  func(*scriptRun)
}

var ways = []way{
	{"interrupted", (*scriptRun).interrupted}, {"whole", (*scriptRun).whole}, {"pasted", (*scriptRun).pasted}, {"json", (*scriptRun).fromJSON},
}

// TestScripts makes a plan from a cluster's own objects, runs it unedited, and compares the end with the plan.
func TestScripts(t *testing.T) {
	situations := slices.Clone(manualSteps)
	for _, seed := range parseSeeds(t, *scriptSeeds) {
		situations = append(situations, generatedSituation(seed))
	}
	openShiftAPI := moduleDirectory(t, "github.com/openshift/api")
	cluster := olmtest.Start(t)
	for i, s := range situations {
		for j, w := range ways {
			// Each manual step is interrupted, and the generated plans take the other ways in turn.
			if !*everyWay && j != max(0, i-len(manualSteps)+1)%len(ways) {
				continue
			}
			t.Run(s.name+"/"+w.name, func(t *testing.T) {
				t.Parallel()
				r := arrange(t, cluster, s.name+"-"+w.name, s)
				w.run(r)
				r.expectEnd()
			})
		}
	}
	for _, s := range stops {
		t.Run("stop/"+s.name, func(t *testing.T) {
			t.Parallel()
			s.test(arrange(t, cluster, "stop-"+s.name, s.situation))
		})
	}
	t.Run("eus", func(t *testing.T) {
		t.Parallel()
		testEUS(t, cluster, openShiftAPI)
	})
}

// A situation is a namespace for which a plan is made.
type situation struct {
	name string
	// arrange brings the namespace there, and returns any further arguments of olmsim plan.
	arrange func(*scriptRun) string
	// calls has the shell functions without which the script would not test what it is meant to.
	calls []string
}

// A scriptRun is one namespace, and the directory in which a person works on it.
type scriptRun struct {
	*olmtest.Player
	t   *testing.T
	in  story.In
	dir string
	// dumped has further arguments of kubectl get, for what belongs in the profile.
	dumped []string
	// finalStatus is the exit code of olmsim plan, with which the script must end too.
	finalStatus int
	plan        struct {
		Steps []struct {
			Before []commandList
			commandList
		}
		Finally   []commandList
		Operators []struct{ Package, Channel, Bundle string }
	}
}

type commandList struct{ Commands []string }

func newScriptRun(t *testing.T, cluster *olmtest.Cluster, namespace string) *scriptRun {
	r := &scriptRun{Player: cluster.NewPlayer(t, namespace), t: t, in: story.In(namespace), dir: t.TempDir()}
	r.Play(story.SetGroup{In: r.in, Name: "group", Targets: []string{namespace}})
	return r
}

func arrange(t *testing.T, cluster *olmtest.Cluster, namespace string, s situation) *scriptRun {
	r := newScriptRun(t, cluster, namespace)
	r.makePlan("main=catalog.json " + s.arrange(r))
	_, steps, _ := strings.Cut(r.read("plan.sh"), "'Step 1 of ")
	for _, function := range s.calls {
		if !strings.Contains(steps, function) {
			t.Fatalf("the steps lack %s:\n%s", function, steps)
		}
	}
	t.Logf("the script has %d steps", strings.Count(r.read("plan.sh"), "'Step "))
	return r
}

func (r *scriptRun) write(name string, content []byte) {
	if err := os.WriteFile(filepath.Join(r.dir, name), content, 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r *scriptRun) read(name string) string {
	return string(must(os.ReadFile(filepath.Join(r.dir, name))))
}

func (r *scriptRun) command(script string) *exec.Cmd {
	cmd := r.Shell(r.t.Context(), script)
	cmd.Dir, cmd.Env = r.dir, append(cmd.Env, "OLMSIM_POLL=1", "OLMSIM_TIMEOUT=600", "OLMSIM_CLUSTER_TIMEOUT=600")
	return cmd
}

// expect runs a script that must end with that status, and returns its output.
func (r *scriptRun) expect(status int, script string) string {
	r.t.Helper()
	cmd := r.command(script)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		r.t.Fatalf("%s: %v, want status %d:\n%s", script, err, status, out)
	}
	return string(out)
}

func (r *scriptRun) publish(c story.Catalog) {
	r.write("catalog.json", c.FBC())
	r.Play(story.Publish{In: r.in, Catalog: c})
	if i := slices.IndexFunc(c, func(release story.Release) bool { return release.Owns != nil }); i >= 0 {
		r.dumped = []string{"crd " + c[i].Owns.API("v1").CRDName()}
	}
}

// install subscribes to a package in the channel stable, and approves what OLM offers.
func (r *scriptRun) install(pkg string, manual bool) {
	r.Play(story.Subscribe{In: r.in, Name: pkg, Package: pkg, Channel: "stable", Manual: manual})
	if manual {
		r.Play(story.Approve{In: r.in})
	}
}

// makePlan writes plan.sh and plan.md. The dump leaves out the namespaces of other tests.
func (r *scriptRun) makePlan(arguments string) {
	script := fmt.Sprintf("mkdir -p dump\nkubectl get sub,csv,installplan,og,catsrc -n %s -o json > dump/olm.json\n", r.in)
	if !slices.Contains(r.dumped, "clusterversion") {
		script += "kubectl version -o json > dump/version.json\n"
	}
	for i, objects := range r.dumped {
		script += fmt.Sprintf("kubectl get %s --ignore-not-found -o json > more.json\n[ ! -s more.json ] || mv more.json dump/%d.json\n", objects, i)
	}
	script += "olmsim profile dump > profile.yaml\n"
	for format, file := range map[string]string{"json": "plan.json", "script": "plan.sh", "markdown": "plan.md"} {
		script += fmt.Sprintf("olmsim plan %s --profile profile.yaml -n %s -o %s > %s || { [ $? = 1 ] && status=1; }\n", arguments, r.in, format, file)
	}
	if strings.HasSuffix(r.expect(0, script+`echo "status ${status:-0}"`), "status 1\n") {
		r.finalStatus = 1
	}
	if err := json.Unmarshal([]byte(r.read("plan.json")), &r.plan); err != nil {
		r.t.Fatal(err)
	}
	if _, err := exec.LookPath("shellcheck"); err == nil {
		r.expect(0, "shellcheck plan.sh")
	}
}

// change matches what kubectl prints when it has changed something.
var change = regexp.MustCompile(`(?m) (patched|created|deleted( from .* namespace)?)$`)

// whole runs the script, and once more to see that nothing is left to do.
func (r *scriptRun) whole() {
	r.t.Log(r.expect(r.finalStatus, "sh plan.sh"))
	r.expectNothingLeft()
}

func (r *scriptRun) expectNothingLeft() {
	if again := r.expect(r.finalStatus, "sh plan.sh"); change.MatchString(again) {
		r.t.Errorf("a second run changes something:\n%s", again)
	}
}

// interrupted kills the script after each change that it makes, and starts it again. Later runs get
// further, since a waiting plan that OLM makes anew may have to be deleted anew.
func (r *scriptRun) interrupted() {
	for run := 0; ; run++ {
		cmd := r.command("exec bash plan.sh 2>&1")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		lines := bufio.NewScanner(must(cmd.StdoutPipe()))
		if err := cmd.Start(); err != nil {
			r.t.Fatal(err)
		}
		var out bytes.Buffer
		for allowed := 1 + run/8; allowed > 0 && lines.Scan(); {
			fmt.Fprintln(&out, lines.Text())
			if change.MatchString(lines.Text()) {
				if allowed--; allowed == 0 {
					_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
				}
			}
		}
		if err := cmd.Wait(); !cmd.ProcessState.Exited() {
			continue
		} else if cmd.ProcessState.ExitCode() != r.finalStatus {
			r.t.Fatalf("after %d interruptions: %v\n%s", run, err, &out)
		}
		r.t.Logf("interrupted %d times", run)
		return
	}
}

// codeBlocks returns the commands of the runbook.
func (r *scriptRun) codeBlocks() []string {
	var blocks []string
	for _, m := range regexp.MustCompile("(?ms)^( *)```sh\n(.*?)^ *```$").FindAllStringSubmatch(r.read("plan.md"), -1) {
		blocks = append(blocks, regexp.MustCompile("(?m)^"+m[1]).ReplaceAllString(m[2], ""))
	}
	return blocks
}

// pasted gives the runbook's commands to an interactive shell.
func (r *scriptRun) pasted() {
	r.write("pasted", []byte(strings.Join(r.codeBlocks(), "[ $? = 0 ] || exit 9\n")))
	r.expect(0, "HISTFILE= bash --norc --noediting -i < pasted")
}

// fromJSON runs each of the plain commands in a shell of its own.
func (r *scriptRun) fromJSON() {
	var lists []commandList
	for _, step := range r.plan.Steps {
		lists = append(append(lists, step.Before...), step.commandList)
	}
	for _, list := range append(lists, r.plan.Finally...) {
		for _, command := range list.Commands {
			r.expect(0, command)
		}
	}
}

// expectEnd lets OLM do all that it ever would, and then expects what the plan says.
func (r *scriptRun) expectEnd() {
	r.Settle(r.t, r.in.Where())
	var subscriptions v1alpha1.SubscriptionList
	if err := r.Client.List(r.t.Context(), &subscriptions, client.InNamespace(r.in)); err != nil {
		r.t.Fatal(err)
	}
	var got, want []string
	outcome := r.Outcome(r.in.Where())
	for _, csv := range outcome.CSVs {
		got = append(got, csv.Name+" "+string(csv.Phase))
	}
	for _, s := range subscriptions.Items {
		got = append(got, s.Spec.Package+"/"+s.Spec.Channel)
	}
	for _, o := range r.plan.Operators {
		want = append(want, o.Bundle+" Succeeded", o.Package+"/"+o.Channel)
	}
	slices.Sort(got)
	slices.Sort(want)
	if len(want) == 0 || !slices.Equal(got, want) {
		_, steps, _ := strings.Cut(r.read("plan.md"), "\n## Steps")
		r.t.Errorf("the namespace has %q, and the plan says %q:\n%s\n%s", got, want, strings.Join(outcome.Lines(), "\n"), steps)
	}
}

func moduleDirectory(t *testing.T, module string) string {
	return strings.TrimSpace(string(must(exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output())))
}
