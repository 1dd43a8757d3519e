package conformance

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

var failReads = flag.Bool("fail-reads", false, "in the stories of -failing, fail the calls that change nothing too")

// maxFailures is far above the number of calls in any script.
const maxFailures = 150

// failEachCall runs the script again and again, with a kubectl that fails each call once.
// No run may lose anything, or change anything after its failure. It returns the error of the last run, in which nothing was made to fail.
func (r *repair) failEachCall() error {
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(r.dir, name)))) }
	settings := []string{"FAULTS=" + r.dir, "WRAPPER=" + must(filepath.Abs("testdata/failing")), fmt.Sprintf("FAIL_READS=%t", *failReads)}
	var failed string
	for range maxFailures {
		err := r.run(`: >>failed >pending >ignored; PATH="$WRAPPER:$PATH" exec sh repair.sh`, settings...)
		if ignored := read("ignored"); ignored != "" {
			r.t.Errorf("the script has gone on after a failure: %s", ignored)
		}
		earlier := failed
		if failed = read("failed"); err == nil || failed == earlier {
			r.t.Logf("%d calls were made to fail:\n%s", strings.Count(failed, "\n"), failed)
			return err
		}
		r.player.Rest(r.t, r.story.Namespaces...)
		if r.expectOnlyNamedLosses(true); r.ending.unnamedLosses > 0 {
			r.t.Fatalf("that is after the failure of %s%v", strings.TrimPrefix(failed, earlier), err)
		}
	}
	return fmt.Errorf("no end after these failures:\n%s", failed)
}
