package collect

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/yaml"

	"github.com/olmsim/olmsim/resolver/cluster"
)

const (
	subscriptionItem = `- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata:
    name: app
    namespace: a
  spec:
    name: app
  status:
    installedCSV: app.v1.0.0
`
	csvItem = `- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata:
    name: app.v1.0.0
    namespace: a
  spec:
    description: |
      - apiVersion: v1
      ---
      items:
    version: 1.0.0
  status:
    phase: Succeeded
`
	podItem     = "- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: p\n"
	versionText = "Client Version: v1.30.0\nServer Version: v1.30.2\n"
	versionYAML = "clientVersion:\n  gitVersion: v1.30.0\nserverVersion:\n  gitVersion: v1.30.2\n"
)

func listOf(items ...string) string {
	return "apiVersion: v1\nitems:\n" + strings.Join(items, "") + "kind: List\nmetadata:\n  resourceVersion: \"\"\n"
}

// single returns an item as a document of its own.
func single(item string) string { return strings.ReplaceAll("\n"+item[2:], "\n  ", "\n")[1:] }

func compactJSON(text string) string {
	compact, _ := yaml.YAMLToJSON([]byte(text))
	return string(compact)
}

func indentedJSON(text string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(compactJSON(text)), "", "    ")
	return out.String() + "\n"
}

func gzipped(text []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(text)
	_ = w.Close()
	return out.Bytes()
}

func TestEveryFormOfADumpGivesOneProfile(t *testing.T) {
	whole := listOf(subscriptionItem, podItem, csvItem)
	want := profileText(t, snapshotOf(t, versionYAML+"---\n"+single(subscriptionItem)+"---\n"+single(csvItem)))
	expectLines(t, want, "kubeVersion: v1.30.2", "phase: Succeeded", "{package: app, namespace: a}")
	untyped := "- " + strings.SplitN(csvItem, "\n  ", 3)[2]
	typed := "apiVersion: operators.coreos.com/v1alpha1\nitems:\n" + untyped + "kind: ClusterServiceVersionList\n"
	indented := strings.ReplaceAll("\n"+subscriptionItem+csvItem, "\n", "\n    ")
	for name, dump := range map[string]string{
		"version first":    versionYAML + whole,
		"version last":     whole + versionYAML,
		"text first":       versionText + whole,
		"text last":        whole + versionText + "NAME   READY\np      1/1\n",
		"appended lists":   versionText + listOf(subscriptionItem) + "apiVersion: v1\nitems: []\nkind: List\n" + listOf(csvItem),
		"appended objects": versionText + single(subscriptionItem) + single(csvItem),
		"appended BOMs":    "\ufeff" + versionText + "\ufeff" + listOf(subscriptionItem) + "\ufeff" + listOf(csvItem),
		"with stderr":      "$ kubectl version\n" + versionText + listOf(subscriptionItem, "W0101 10:00:00 slow: a: b\n", csvItem) + "No resources found\n",
		"CRLF":             strings.ReplaceAll(versionYAML+whole, "\n", "\r\n"),
		"directive":        "%YAML 1.1\n---\n" + versionYAML + "...\n---\n" + whole,
		"indented items":   versionText + "kind: List\nitems: # all\n  # none left out" + indented,
		"aliases":          versionText + listOf(strings.Replace(subscriptionItem, ": a\n", ": &ns a\n", 1), strings.Replace(csvItem, ": a\n", ": *ns\n", 1)),
		"a bare sequence":  subscriptionItem + csvItem + "---\n" + versionYAML,
		"a typed list":     versionText + typed + listOf(subscriptionItem),
		"typed JSON":       versionText + indentedJSON(typed) + indentedJSON(listOf(subscriptionItem)),
		"JSON":             indentedJSON(versionYAML) + indentedJSON(whole),
		"JSON on one line": compactJSON(versionYAML) + strings.Repeat(" ", 100) + compactJSON(strings.Replace(whole, "---", strings.Repeat("x", 1<<17), 1)),
		"a JSON array":     versionText + indentedJSON(subscriptionItem+csvItem),
		"an array of both": "[" + compactJSON(versionYAML) + "," + compactJSON(whole) + "]",
		"YAML and JSON":    listOf(subscriptionItem) + indentedJSON(versionYAML) + listOf(csvItem),
		"with a copy":      versionText + listOf(subscriptionItem, csvItem, strings.Replace(csvItem, ": a\n", ": b\n    labels:\n      olm.copiedFrom: a\n", 1)),
		"gzip":             string(gzipped([]byte(versionText + whole))),
	} {
		t.Run(name, func(t *testing.T) {
			if got := profileText(t, snapshotOf(t, dump)); got != want {
				t.Errorf("got:\n%s", got)
			}
		})
	}
}

func writeTree(t *testing.T, files map[string]string) (dir string, tree fstest.MapFS) {
	dir, tree = filepath.Join(t.TempDir(), "tree"), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	must(t, os.CopyFS(dir, tree))
	return dir, tree
}

func profileOfPath(path string) (*cluster.Profile, error) {
	var s Snapshot
	if err := s.Path(path); err != nil {
		return nil, err
	}
	return s.Profile()
}

func TestAListCutAnywhereIsNoticed(t *testing.T) {
	whole := listOf(subscriptionItem, csvItem)
	withoutMetadata, _, _ := strings.Cut(whole, "\nmetadata")
	for _, dump := range []string{withoutMetadata, strings.TrimSpace(indentedJSON(whole))} {
		for end := strings.Index(dump, "coreos.com/v1") + len("coreos.com/v1"); end < len(dump); end++ {
			var s Snapshot
			if _, err := s.readFile("cut", strings.NewReader(dump[:end]), true); err != nil {
				t.Fatalf("%v:\n%s", err, dump[:end])
			}
			p, err := s.Profile()
			must(t, err)
			if !strings.Contains(strings.Join(p.Gaps, "\n"), "passed over cut:") || len(p.Listings) > 0 {
				t.Fatalf("got %+v from:\n%s", p, dump[:end])
			}
			if c, found := s.csvs[key{"a", "app.v1.0.0"}]; found && !c.succeeded() {
				t.Fatalf("half a CSV was read from:\n%s", dump[:end])
			}
		}
	}
}

func TestFilesThatArePassedOverAreNamed(t *testing.T) {
	const manifest = "apiVersion: operators.coreos.com/v1alpha1\nkind: Subscription\nmetadata: {name: b}\n"
	for name, test := range map[string]struct{ text, want string }{
		"helm.yaml":             {manifest + "{{- if .Values.x }}\nspec: {}\n", "not valid YAML"},
		"patch.yaml":            {manifest + "spec: {channel: fast}\n", "patch.yaml:1: a Subscription names no package"},
		"twice.yaml":            {manifest + "spec: {name: b}\nspec: {name: c}\n", "twice.yaml:5: the field spec is there twice"},
		"template.yaml":         {"kind: Template\nobjects:\n" + subscriptionItem, "template.yaml:1: a Subscription that"},
		"page.json":             {`{"kind": "SubscriptionList", "apiVersion": "operators.coreos.com/v1alpha1", "items": [], "metadata": {"continue": "x"}}`, "cut short"},
		"broken.json":           {"{\"a\": nope,\n\"kind\": \"Subscription\"}", "broken.json:1: not valid JSON"},
		"large.yaml":            {manifest + strings.Repeat("# "+strings.Repeat("x", 1<<20)+"\n", 17), "large.yaml:1: an object is larger than the limit of 16 MiB"},
		"dense.yaml":            {manifest + "x: [" + strings.Repeat("1,", 600_000) + "]", "dense.yaml:1: more than the limit"},
		"case.yaml":             {"apiVersion: config.openshift.io/v1\nkind: clusterversion\n", `has no kind "clusterversion"`},
		"pasted.txt":            {"> NAME   PACKAGE   SOURCE   CHANNEL\n", "pasted.txt:1: "},
		"header.txt":            {"NAME   PACKAGE   SOURCE   CHANNEL   (all of them)\n", "header.txt:1: a table whose header"},
		"refused.txt":           {"Error from server (Forbidden): installplans.operators.coreos.com is forbidden: no\n", "not allowed to list installplans"},
		"plans.txt":             {"NAME   CSV   APPROVAL   APPROVED\n", "plans.txt:1: a table of"},
		"must-gather.tar.gz":    {"", "must-gather.tar.gz: an archive"},
		"pods.yaml":             {"apiVersion: v1\nitems:\n" + podItem, ""},
		"0.log.20260101-120000": {"syncing: kind: Subscription: [", ""},
		"other-cluster.yaml":    {strings.Replace(single(subscriptionItem), "spec:\n", "spec:\n  channel: fast\n", 1), "good.yaml:3 has with another spec"},
		"notes.txt":             {"example.com/image\n: [", ""},
	} {
		dir, _ := writeTree(t, map[string]string{name: test.text, "good.yaml": listOf(subscriptionItem, csvItem)})
		p, err := profileOfPath(dir)
		must(t, err)
		gaps := strings.Join(p.Gaps, "\n")
		if !strings.Contains(gaps, test.want) || test.want == "" && gaps != "" || len(p.Subscriptions) != 1 || len(p.APIVersions) > 0 {
			t.Errorf("%s: got %q and %v", name, gaps, p.Subscriptions)
		}
	}
}

func TestWhatMayHoldAMissingKindIsDecisive(t *testing.T) {
	const timeout = "Error from server (Timeout): the server was unable to answer\n"
	for name, test := range map[string]struct {
		text string
		// isFaulty is set for what is decisive even beside a whole dump.
		isFaulty bool
	}{
		"empty-list.yaml": {text: "apiVersion: v1\nitems: []\nkind: List\n"},
		"empty-list.json": {text: `{"apiVersion": "v1", "items": [], "kind": "List"}`},
		"failed.yaml":     {text: versionYAML + timeout},
		"status.json":     {text: `{"kind": "Status", "apiVersion": "v1", "status": "Failure"}`},
		"fields.yaml":     {text: "oid: 4d7a\n"},
		"comment.yaml":    {text: "# kind: ClusterServiceVersion\n"},
		"csv.txt":         {},
		"state.zip":       {text: "PK\x03\x04"},
		"prompt.txt":      {"$ kubectl get csv -o yaml\n" + strings.Replace(listOf(csvItem), "  kind", "\tkind", 1), true},
		"kindless.yaml":   {listOf(strings.Replace(csvItem, "  kind: ClusterServiceVersion\n", "", 1)), true},
		"group.yaml":      {listOf(strings.Replace(csvItem, "operators.", "operator.", 1)), true},
		"twice.yaml":      {listOf(strings.Replace(csvItem, "  status:", "  status: {}\n  status:", 1)), true},
		"returns.yaml":    {strings.ReplaceAll(listOf(csvItem)+listOf(subscriptionItem), "\n", "\r"), true},
	} {
		for rest, want := range map[string]bool{listOf(subscriptionItem): true, listOf(subscriptionItem, csvItem): test.isFaulty} {
			dir, _ := writeTree(t, map[string]string{name: test.text, "rest.yaml": rest})
			p, err := profileOfPath(dir)
			must(t, err)
			if got := len(p.Unread) > 0 && filepath.Base(p.Unread[0].File) == name; got != want {
				t.Errorf("%s: decisive is %t, with the gaps %q", name, got, p.Gaps)
			}
		}
	}
}

func TestAClusterNeedsNoSubscription(t *testing.T) {
	dir, _ := writeTree(t, map[string]string{"events.json": "", "more.yaml": listOf(strings.Replace(csvItem, "app.v1.0.0", "packageserver", 1))})
	p, err := profileOfPath(dir)
	must(t, err)
	if len(p.Unread) > 0 {
		t.Errorf("got %v", p.Unread)
	}
}

func TestErrorsNameTheFileAndLine(t *testing.T) {
	badVersion := listOf(subscriptionItem, strings.Replace(csvItem, "version: 1.0.0", "version: one", 1))
	badType := listOf(csvItem, strings.Replace(subscriptionItem, "spec:\n", "spec:\n    source: [x]\n", 1))
	for dump, want := range map[string]string{
		badVersion:                   `dump:12: app.v1.0.0: version "one"`,
		badType:                      "dump:22: spec.source is a list",
		indentedJSON(badType):        "dump:28: spec.source is a list",
		listOf(csvItem, "- a: 'b\n"): "dump:17: not valid YAML",
		"NAME   PACKAGE   SOURCE   CHANNEL\napp app main\n": "dump:2: the row does not line up",
	} {
		var s Snapshot
		err := s.Read("dump", strings.NewReader(dump))
		if err == nil {
			_, err = s.Profile()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestArchiveGivesWhatItsDirectoryGives(t *testing.T) {
	dir, tree := writeTree(t, map[string]string{
		"version": versionText, "a/subs.yaml.gz": string(gzipped([]byte(listOf(subscriptionItem)))), "b/csvs.json": indentedJSON(listOf(csvItem)), "b/pod.log": "kind: Node ["})
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(t, w.AddFS(tree))
	must(t, w.Close())
	var s Snapshot
	must(t, s.Path(dir))
	want := profileText(t, &s)
	expectLines(t, want, "kubeVersion", "subscriptions:", "phase: Succeeded")
	if got := profileText(t, snapshotOf(t, string(gzipped(archive.Bytes())))); got != want {
		t.Errorf("got:\n%s", got)
	}
	cut, _, _ := strings.Cut(archive.String(), "Succeeded")
	expectLines(t, profileText(t, snapshotOf(t, cut)), "subscriptions:", "dump/b/csvs.json", "cut short")
}

func TestKustomizeTreeIsNotReadFileByFile(t *testing.T) {
	files := map[string]string{
		"base/kustomization.yaml": "resources: [sub.yaml]", "base/sub.yaml": single(subscriptionItem),
		"prod/kustomization.yaml": "resources: [../base]", "prod/more/patch.yaml": single(subscriptionItem),
	}
	dir, _ := writeTree(t, files)
	command := "kubectl kustomize " + filepath.Join(dir, "prod") + " | olmsim profile -"
	if _, err := profileOfPath(dir); err == nil || !strings.Contains(err.Error(), command) {
		t.Errorf("got %v", err)
	}
	files["version.txt"], files["test/kustomization.yml"] = versionText, "resources: [../base]"
	dir, _ = writeTree(t, files)
	p, err := profileOfPath(dir)
	must(t, err)
	expectEntries(t, p, "!subscriptions", "kubeVersion", "kubectl kustomize DIR", "prod or ")
}

func TestTables(t *testing.T) {
	p, err := snapshotOf(t, `NAMESPACE   NAME              DISPLAY         VERSION   REPLACES     PHASE
a           app.v1.1.0        Gérer des app   1.1.0     app.v1.0.0   Pending
a           db.v2.0.0         A database      2.0.0                  Succeeded
a           mqstream.v3.0.0                   3.0.0                  Succeeded
b           db.v2.0.0         A database      2.0.0                  Succeeded
b           mqstream.v3.0.0                   3.0.0                  Succeeded

NAMESPACE   NAME                                     PACKAGE     SOURCE   CHANNEL
a           subscription.operators.coreos.com/mine   app         main
b           subscription.operators.coreos.com/db     db          main     1.30
b	mq	mq-stream	main	stable
`).Profile()
	must(t, err)
	expectEntries(t, p,
		"installed: [{bundle: app.v1.1.0, namespace: a, package: app, version: 1.1.0, phase: Pending, replaces: app.v1.0.0}, "+
			"{bundle: db.v2.0.0, namespace: b, package: db, version: 2.0.0, phase: Succeeded}, {bundle: mqstream.v3.0.0, namespace: b, phase: Succeeded}]",
		"{package: app, namespace: a, catalog: main, name: mine}", "{package: db, channel: 1.30, namespace: b, catalog: main}",
		"the original is taken to be in b", "!listed")
}

func TestPolicies(t *testing.T) {
	const sub = "{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {name: app, namespace: a}, "
	configuration := func(metadata, template string) string {
		return "{apiVersion: " + policyGroup + "/v1, kind: ConfigurationPolicy, metadata: {name: inner" + metadata + "}, spec: {object-templates: [" + template + "]}}"
	}
	wrapped := func(spec, inner string) string {
		return "{apiVersion: " + policyGroup + "/v1, kind: Policy, metadata: {name: outer}, spec: {" + spec + "policy-templates: [{objectDefinition: " + inner + "}]}}"
	}
	operator := func(spec string) string {
		return "{apiVersion: " + policyGroup + "/v1beta1, kind: OperatorPolicy, metadata: {name: op}, spec: {upgradeApproval: Automatic, subscription: {name: app, namespace: a}, " + spec + "}}"
	}
	asks := "{objectDefinition: " + sub + "spec: {name: app}, status: {state: AtLatestKnown}}}"
	onCluster := listOf(subscriptionItem, csvItem) + "---\n"
	for dump, want := range map[string][]string{
		wrapped("", configuration("", asks)):                                                                      {"{package: app, namespace: a, managedBy: {tool: ACM, kind: Policy, name: outer}}", "!listed"},
		wrapped("disabled: true, ", configuration("", asks)):                                                      {"!subscriptions"},
		configuration("", "{complianceType: mustnothave, "+asks[1:]):                                              {"!subscriptions"},
		configuration("", "{objectDefinition: "+sub+"status: {state: AtLatestKnown}}}"):                           {"!subscriptions", "!gaps"},
		configuration("", "{objectDefinition: "+sub+"spec: {name: '{{hub .X hub}}'}}}"):                           {"!subscriptions", "only ACM can expand"},
		operator("operatorGroup: {name: g, targetNamespaces: [b]}"):                                               {"approval: Automatic", "{name: g, namespace: a, targets: [b]"},
		operator("versions: [app.v1.0.0]"):                                                                        {"approval: Manual", "only the versions that it lists"},
		wrapped("remediationAction: enforce, ", operator("remediationAction: inform")):                            {"approval: Automatic", "kind: OperatorPolicy, name: op"},
		wrapped("remediationAction: enforce, ", operator("remediationAction: InformOnly")):                        {"approval: Manual", "!managedBy"},
		wrapped("remediationAction: inform, ", operator("remediationAction: enforce")):                            {"approval: Manual", "!managedBy"},
		strings.Replace(operator(""), "Automatic", "'{{ x }}'", 1):                                                {"approval: Automatic", "the upgradeApproval of an OperatorPolicy"},
		operator("versions: '{{ fromSecret }}'"):                                                                  {"approval: Manual"},
		operator("operatorGroup: {name: g, targetNamespaces: '{{ x }}'}"):                                         {"package: app", "!operatorGroups", "only ACM can expand"},
		configuration("", "{objectDefinition: '{{ x }}'}, "+asks):                                                 {"package: app", "only ACM can expand"},
		configuration("", "{objectDefinition: "+sub+"spec: {name: app, channel: '{{ x }}', config: '{{ y }}'}}}"): {"package: app", "!channel:", "the channel of the Subscription app"},
		onCluster + strings.Replace(configuration(", resourceVersion: '1'", ""), "[]", "'{{ x }}'", 1):            {"package: app", "!passed over"},
		operator("operatorGroup: '{{ x }}'"):                                                                      {"package: app", "the operatorGroup of an OperatorPolicy", "!unread"},
		strings.Replace(operator(""), "{name: app, namespace: a}", "'{{ x }}'", 1):                                {"unread", "the subscription of an OperatorPolicy"},
		configuration("", "{objectDefinition: '{{ if x }}{kind: Subscription}{{ end }}'}"):                        {"unread"},
		operator("complianceType: mustnothave"):                                                                   {"!subscriptions"},
		onCluster + configuration(", resourceVersion: '1'", asks):                                                 {"kind: ConfigurationPolicy, name: inner"},
		onCluster + configuration(", resourceVersion: '1'", strings.ReplaceAll(asks, " app", " db")):              {"!package: db", "!managedBy"},
	} {
		p, err := snapshotOf(t, dump).Profile()
		must(t, err)
		expectEntries(t, p, want...)
	}
}

// generator is a Reader of what a function returns, call after call, until it returns "".
type generator struct {
	next func() string
	left string
}

func (g *generator) Read(p []byte) (int, error) {
	if g.left == "" {
		if g.left = g.next(); g.left == "" {
			return 0, io.EOF
		}
	}
	n := copy(p, g.left)
	g.left = g.left[n:]
	return n, nil
}

func TestAListIsReadAnItemAtATime(t *testing.T) {
	const items, itemSize = 200, 100 << 10
	item := strings.NewReplacer("---", strings.Repeat("x", itemSize), "Succeeded", "Succeeded\n    reason: Copied", ": a\n", ": n%d\n").Replace(csvItem)
	inUse := func() int64 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, form := range []struct{ start, item, end string }{
		{"items:\n", item, "kind: List\n"},
		{`{"items": [`, compactJSON(single(item)) + ",", `{}], "kind": "List"}`},
	} {
		before, made := inUse(), 0
		var grown int64
		body := &generator{next: func() string {
			if made++; made > items {
				grown = inUse() - before
				return ""
			}
			return fmt.Sprintf(form.item, made)
		}}
		var s Snapshot
		must(t, s.Read("dump", io.MultiReader(strings.NewReader(form.start), body, strings.NewReader(form.end))))
		if len(s.copies) != items || grown > items*itemSize/5 {
			t.Errorf("%s: %d copies were read, and the heap grew by %d bytes", form.start, len(s.copies), grown)
		}
	}
}

func TestEndlessInputIsRefused(t *testing.T) {
	for _, start := range []string{"", "items:\n- a: ", `{"items": ["`, versionText} {
		endless := &generator{left: start, next: func() string { return strings.Repeat("x", 1<<16) }}
		if err := new(Snapshot).Read("dump", endless); err == nil || !strings.Contains(err.Error(), "limit of 16 MiB") {
			t.Errorf("%q: got %v", start, err)
		}
	}
}

func FuzzDump(f *testing.F) {
	whole := listOf(subscriptionItem, csvItem)
	for _, seed := range []string{versionText + whole, indentedJSON(whole), "items:\n---\n", "NAME   PACKAGE   SOURCE   CHANNEL\na      b\n", "%A\n---\n...\n[{}]"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, dump string, amongOthers bool) {
		var s Snapshot
		if _, err := s.readFile("dump", strings.NewReader(dump), amongOthers); err != nil {
			return
		}
		if p, err := s.Profile(); err == nil {
			text, err := p.YAML()
			must(t, err)
			_, err = cluster.ParseProfile("profile", text)
			must(t, err)
		}
	})
}
