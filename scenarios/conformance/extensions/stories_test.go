package extensions

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/olmsim/olmsim/resolver/cluster"
	"github.com/olmsim/olmsim/scenarios/story/extensions"
)

var (
	firstSeed = flag.Int("from", 1, "the seed of the first story to play")
	lastSeed  = flag.Int("to", 12, "the seed of the last")
	remedies  = flag.Bool("remedies", true, "ask diagnose where a story ends, and follow its advice")
	record    = flag.Bool("record", false, "write the transcripts as the recordings")
)

// recordings is where the root module keeps the transcripts.
const recordings = "../../story/extensions/testdata"

// TestStories plays stories on a running OLM v1 and on the lifecycle. Where one ends stuck, it follows the advice of diagnose.
func TestStories(t *testing.T) {
	c := start(t)
	kube, err := cluster.ParseKubeVersion(c.version)
	check(t, err)
	all := &figures{stories: map[figure][]string{}}
	t.Cleanup(func() { t.Log(all) })
	for seed := *firstSeed; seed <= *lastSeed; seed++ {
		s := extensions.Generate(seed)
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			note := func(counted figure) { all.note(s.Name, counted) }
			p := c.newPlayer(t, s.Name)
			transcript := s.Transcript(p)
			t.Log(transcript)
			if *record {
				check(t, os.WriteFile(filepath.Join(recordings, s.Name+".txt"), []byte(transcript), 0o644))
			}
			if replayed := s.Transcript(extensions.NewReplay(t.Context(), kube)); replayed == transcript {
				note(foreseen)
			} else {
				note(unforeseen)
				t.Errorf("%s", diff.Diff("OLM v1", []byte(transcript), "lifecycle", []byte(replayed)))
			}
			if *remedies {
				p.followAdvice(manner{asScript: seed/2%2 == 0, withCatalogs: seed%2 == 0}, note)
			}
		})
	}
}
