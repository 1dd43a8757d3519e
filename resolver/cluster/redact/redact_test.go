package redact

import (
	"strings"
	"testing"
)

func TestValuesAreBlanked(t *testing.T) {
	forms := []string{
		"token: X", "secret=X", "password='X'", "password = X", "--password X", "-pX", "token sha256~X", "authorization: bearer X",
		`{"name": "DB", "value": "X"}`, `{\"auth\":\"X\"}`, `core.EnvVar{Name:"DSN", Value:"X"}`, `Invalid value: "X": must be set`,
		"http://bob:X@proxy:3128", `Get "https://example.com/blob?sig=X": EOF`, `image "bob:X@example.com/a:v1"`, "bob/X@db",
		"the password is X.", "(X)", `secret "X"`, `token "X" is invalid`, "<key>X</key>", "-----BEGIN KEY-----\nX\n-----END KEY-----",
		"constraints not satisfiable: X", `admission webhook "a.example.com" denied the request: X`, `unclosed "X`, "spec.env: X",
	}
	for _, value := range []string{"hunter2", "swordfish", "SuperSecretValue", "8675309", "a-b.c_d/e+f==", "pässwort", "eyJhbGc.eyJzdWI.c2ln"} {
		for _, form := range forms {
			if got := Message("failed: "+strings.ReplaceAll(form, "X", value), nil); strings.Contains(got, value) {
				t.Errorf("got %s", got)
			}
		}
	}
	// A value that is quoted or assigned goes even if it is a plain word.
	for _, text := range []string{`key=master`, `key: "open the port"`, `key='the new one'`, `key=default`, `"value": "default"`} {
		if got := strings.TrimPrefix(Message(text, nil), "key: "); got != Blank {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestDiagnosisIsKept(t *testing.T) {
	for text, want := range map[string]string{
		`constraints not satisfiable: @existing/shop//kiln.v1.0.0 and main/olm/stable/kiln.v2.0.0-rc.1 provide Pot (example.com/v1), ` +
			`clusterserviceversion kiln.v1.0.0 exists and is not referenced by a subscription, subscription kiln exists`: "",
		`bundle kiln.v1.0.0 requires an operator with package: clay and with version in range: >=1.0.0 <2.0.0`:                    "",
		`no operators found in channel Fast of package kiln in the catalog referenced by subscription kiln`:                       "",
		`risk of data loss updating "pots.example.com": new CRD removes version v1alpha1 that is listed as a stored version`:      "",
		`CSV version requirement not met: minKubeVersion (1.40.0) > server version (1.34.3)`:                                      "",
		`deployments.apps "kiln" is forbidden: ValidatingAdmissionPolicy 'limits' with binding 'all' denied request: set a limit`: "",
		`installing: waiting for deployment kiln to become ready: deployment "kiln" not available`:                                "",
		`Back-off pulling image "example.com:5000/team/kiln:v1": ImagePullBackOff`:                                                "",

		`Deployment.apps "kiln" is invalid: spec.selector: Invalid value: v1.LabelSelector{A:map[string]string{"a":"b c"}, B:nil}: field is immutable`: "" +
			`Deployment.apps "kiln" is invalid: spec.selector: Invalid value: [...]: field is immutable`,
		`rpc error: code = Unavailable desc = "transport: Error while dialing: dial tcp 10.0.0.1:50051: connect: connection refused"`: "" +
			`rpc error: code = Unavailable desc = transport: Error while dialing: dial tcp [...]: connect: connection refused`,
	} {
		names := map[string]bool{"Fast": true}
		got := Message(text, names)
		if want == "" {
			want = text
		}
		if got != want || Message(got, names) != got {
			t.Errorf("got  %s\nthen %s\nwant %s", got, Message(got, names), want)
		}
	}
}

func TestLongMessageKeepsItsEnds(t *testing.T) {
	got := Message("start "+strings.Repeat("and ", 5000)+"end", nil)
	if !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "end") || len(strings.Fields(got)) != maxWords+1 || Message(got, nil) != got {
		t.Errorf("got %s", got)
	}
}
