package main

import (
	"os"
	"strings"
	"testing"
)

// The page's commands run one after another. It shows what each writes to stderr, and then to stdout.
func TestTheMirrorPageShowsWhatItsCommandsPrint(t *testing.T) {
	blocks := consoleExample.FindAllStringSubmatch(readDoc(t, "../../docs/mirror.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no example")
	}
	dir := t.TempDir()
	for to, from := range map[string]string{dir: "../../docs/disconnected", dir + "/example": example} {
		if err := os.CopyFS(to, os.DirFS(from)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	for _, block := range blocks {
		command, file, redirected := strings.Cut(block[1], " > ")
		stdout, stderr, _ := olmsim(t, strings.Fields(command)...)
		if redirected {
			write(t, file, stdout)
			stdout = ""
		}
		if !shows(block[2], stderr+stdout) {
			t.Errorf("olmsim %s prints:\n%s%s", block[1], stderr, stdout)
		}
	}
}
