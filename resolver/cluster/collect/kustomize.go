package collect

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/phrase"
)

func isKustomization(path string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(path))
}

// withoutKustomizeTrees drops the files in and below each directory that has a kustomization. They
// are bases and patches, and only kustomize can tell what objects they make. The advice is empty
// if there is no such directory.
func withoutKustomizeTrees(root string, paths []string) (rest []string, advice string) {
	var trees []string
	isTree, isUsed := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		if !isKustomization(path) {
			continue
		}
		dir := filepath.Dir(path)
		trees, isTree[dir] = append(trees, dir), true
		for _, resource := range resourcesOf(path) {
			isUsed[filepath.Join(dir, resource)] = true
		}
	}
	if len(trees) == 0 {
		return paths, ""
	}
	inTree := func(path string) bool {
		for dir := filepath.Dir(path); !isTree[dir]; dir = filepath.Dir(dir) {
			if dir == filepath.Clean(root) || dir == filepath.Dir(dir) {
				return false
			}
		}
		return true
	}
	rest = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return inTree(path) || isUsed[path] })
	// An overlay is a kustomization that no other one builds on.
	overlays := slices.DeleteFunc(slices.Clone(trees), func(dir string) bool { return isUsed[dir] })
	if len(overlays) == 0 {
		overlays = trees
	}
	return rest, kustomizeAdvice(root, overlays...)
}

// resourcesOf returns the files and directories that a kustomization names, as far as it can be read.
func resourcesOf(path string) []string {
	type kustomization struct {
		Resources  []string `json:"resources"`
		Bases      []string `json:"bases"`
		Components []string `json:"components"`
		Patches    []struct {
			Path string `json:"path"`
		} `json:"patches"`
	}
	var resources []string
	text, _ := document.ReadSmallFile(path)
	_ = document.Each(path, text, func(v document.Value) error {
		k, err := document.Decode[kustomization](v)
		resources = slices.Concat(k.Resources, k.Bases, k.Components)
		for _, patch := range k.Patches {
			resources = append(resources, patch.Path)
		}
		return err
	})
	return resources
}

func kustomizeAdvice(root string, overlays ...string) string {
	const most = 5
	dir, choices := overlays[0], ""
	if len(overlays) > most {
		overlays = append(overlays[:most:most], "another overlay")
	}
	if len(overlays) > 1 || !plainInShell.MatchString(dir) {
		dir, choices = "DIR", ", where DIR is "+phrase.Or(overlays)
	}
	return fmt.Sprintf("the kustomize tree in %s, whose files are bases and patches: run `kubectl kustomize %s | olmsim profile -`%s", root, dir, choices)
}

var plainInShell = regexp.MustCompile(`^[\w./][\w./-]*$`)
