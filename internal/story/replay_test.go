package story

import (
	"os"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/olmsim/olmsim/resolver/cluster"
)

// recorded is the number of stories in testdata, and recordedOn the version of their API server.
const (
	recorded   = 200
	recordedOn = "1.34.3"
)

func TestTheLifecycleDoesWhatOLMDid(t *testing.T) {
	kube, err := cluster.ParseKubeVersion(recordedOn)
	if err != nil {
		t.Fatal(err)
	}
	for seed := 1; seed <= recorded; seed++ {
		s := Generate(seed)
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			recordings, err := s.Recordings(os.DirFS("testdata"))
			if err != nil || len(recordings) == 0 {
				t.Fatalf("no recording: %v", err)
			}
			if got := s.Transcript(NewReplay(t.Context(), s, kube)); !slices.Contains(recordings, got) {
				t.Errorf("%s", diff.Diff("OLM", []byte(recordings[0]), "lifecycle", []byte(got)))
			}
		})
	}
}
