package extensions

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/olmsim/olmsim/resolver/cluster"
)

// recorded is the number of stories in testdata, and recordedOn the version of their API server.
const (
	recorded   = 100
	recordedOn = "1.34.3"
)

func TestTheLifecycleDoesWhatOLMV1Did(t *testing.T) {
	kube, err := cluster.ParseKubeVersion(recordedOn)
	if err != nil {
		t.Fatal(err)
	}
	for seed := 1; seed <= recorded; seed++ {
		s := Generate(seed)
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			want, err := os.ReadFile(filepath.Join("testdata", s.Name+".txt"))
			if err != nil {
				t.Fatal(err)
			}
			if got := s.Transcript(NewReplay(t.Context(), kube)); got != string(want) {
				t.Errorf("%s", diff.Diff("OLM v1", want, "lifecycle", []byte(got)))
			}
		})
	}
}
