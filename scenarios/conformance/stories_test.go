package conformance

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/olmsim/olmsim/internal/story"
	"github.com/olmsim/olmsim/scenarios/conformance/internal/olmtest"
)

var (
	storySeeds = flag.String("stories", "1-12", "the seeds of the stories to play on a running OLM, such as 1-200 or 3,17")
	record     = flag.Bool("record", false, "keep each transcript that is not yet among the recordings")
)

// recordings is where the root module keeps the transcripts.
const recordings = "../../internal/story/testdata"

func TestStories(t *testing.T) {
	seeds := parseSeeds(t, *storySeeds)
	cluster := olmtest.Start(t)
	for _, seed := range seeds {
		s := story.Generate(seed)
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			player := cluster.NewPlayer(t, s.Namespaces...)
			compareWithRecordings(t, s, s.Transcript(player))
		})
	}
}

func parseSeeds(t *testing.T, list string) []int {
	var seeds []int
	for item := range strings.SplitSeq(list, ",") {
		bounds := strings.Split(item, "-")
		first, firstErr := strconv.Atoi(bounds[0])
		last, lastErr := strconv.Atoi(bounds[len(bounds)-1])
		if firstErr != nil || lastErr != nil {
			t.Fatalf("-stories: %q is neither a seed nor a range of seeds", item)
		}
		for seed := first; seed <= last; seed++ {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// compareWithRecordings checks that OLM has done what it did before. A story whose outcome depends on timing has several recordings.
func compareWithRecordings(t *testing.T, s story.Story, transcript string) {
	known := must(s.Recordings(os.DirFS(recordings)))
	if slices.Contains(known, transcript) {
		return
	}
	if !*record {
		t.Fatalf("this is none of the story's %d recordings:\n%s", len(known), transcript)
	}
	name := fmt.Sprintf("%s-%d.txt", s.Name, len(known)+1)
	if err := os.WriteFile(filepath.Join(recordings, name), []byte(transcript), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Log("recorded", name)
}
