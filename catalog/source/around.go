package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog"
	"github.com/olmsim/olmsim/catalog/load"
)

// RootAround returns the nearest directory above a package that may also hold its other half: the
// template of a catalog, or the catalogs of a template. It goes by names, and looks no higher than the
// root of the git repository or, outside one, the current directory.
func RootAround(pkg *catalog.Package) (root string, found bool) {
	if !(load.Path{Name: pkg.Position.File}).Exists() { // It is from an image, or from stdin.
		return "", false
	}
	isOtherHalf := func(e fs.DirEntry) bool {
		isTemplate := strings.Contains(e.Name(), "template") && (e.IsDir() || load.IsDataFile(e.Name()))
		isCatalog := e.IsDir() && !isTemplate && (strings.HasPrefix(e.Name(), "catalog") || e.Name() == "configs" || minorOf(e.Name()) != "")
		return pkg.Template == "" && isTemplate || pkg.Template != "" && isCatalog
	}
	for _, dir := range directoriesAbove(pkg.Position.File) {
		at := load.Path{Name: dir}
		inPackageDir := pkg.Template == "" && at.Join("operators").Join(pkg.Name).Join("catalog-templates").IsDir()
		if inPackageDir || slices.ContainsFunc(at.Entries(), isOtherHalf) {
			return dir, true
		}
	}
	return "", false
}

// directoriesAbove returns paths from the current directory, nearest to the file first.
func directoriesAbove(file string) []string {
	const most = 5
	current, _ := os.Getwd()
	absolute, err := filepath.Abs(file)
	if err != nil {
		return nil
	}
	var dirs []string
	upToCurrent := 0
	for dir := filepath.Dir(absolute); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		relative, err := filepath.Rel(current, dir)
		if err != nil {
			relative = dir
		}
		if dirs = append(dirs, relative); (load.Path{Name: dir}).Join(".git").Exists() {
			return dirs[:min(len(dirs), most)]
		}
		if dir == current {
			upToCurrent = len(dirs)
		}
	}
	return dirs[:min(upToCurrent, most)]
}
