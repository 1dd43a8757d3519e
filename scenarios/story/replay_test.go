package story

import (
	"os"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/olmsim/olmsim/resolver"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// recorded is the number of stories in testdata, and recordedOn the version of their API server.
const (
	recorded   = 200
	recordedOn = "1.34.3"
)

func forEachStory(t *testing.T, test func(*testing.T, Story, *Replay)) {
	kube, err := cluster.ParseKubeVersion(recordedOn)
	if err != nil {
		t.Fatal(err)
	}
	for seed := 1; seed <= recorded; seed++ {
		s := Generate(seed)
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			test(t, s, NewReplay(t.Context(), s, kube))
		})
	}
}

func TestTheLifecycleDoesWhatOLMDid(t *testing.T) {
	forEachStory(t, func(t *testing.T, s Story, replay *Replay) {
		recordings, err := s.Recordings(os.DirFS("testdata"))
		if err != nil || len(recordings) == 0 {
			t.Fatalf("no recording: %v", err)
		}
		if got := s.Transcript(replay); !slices.Contains(recordings, got) {
			t.Errorf("%s", diff.Diff("OLM", []byte(recordings[0]), "lifecycle", []byte(got)))
		}
	})
}

// Whether the remedies work is for a running OLM to show, in the conformance module.
func TestEveryStuckNamespaceGetsARemedy(t *testing.T) {
	forEachStory(t, func(t *testing.T, s Story, replay *Replay) {
		transcript := s.Transcript(replay)
		for _, namespace := range s.Namespaces {
			if !replay.Outcome(namespace).Stuck() {
				continue
			}
			problems := resolver.DiagnoseNamespace(replay.engine, replay.state, namespace)
			if len(problems) == 0 || !problems[0].IsError() || len(problems[0].Remedies) == 0 {
				t.Errorf("%s is stuck, and gets %+v:\n%s", namespace, problems, transcript)
			}
		}
	})
}
