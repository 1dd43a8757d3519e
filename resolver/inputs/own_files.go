package inputs

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
)

// OwnFiles returns the YAML and JSON files under a directory, which may be of one of olmsim's kinds.
// A file of that kind that is set aside, by another extension or in a hidden directory, is only named.
func OwnFiles(root, kind string) (files []string, passedOver unread.List, err error) {
	tree, err := document.ReadTree(root)
	if err != nil {
		return nil, nil, err
	}
	declaresKind := regexp.MustCompile(`(?m)(^|[{,] *| +")kind"? *: *["']?` + kind + `\b`)
	for _, file := range tree.Files {
		switch hidden := inHiddenDirectory(root, file); {
		case !hidden && document.IsDataFile(file):
			files = append(files, file)
		case document.IsProse(file) || !declaresKind.Match(startOf(file)):
		case hidden:
			passedOver = append(passedOver, unread.InFile(unread.Minor, file, "a "+kind+" in a hidden directory is read only if it is named"))
		default:
			passedOver = append(passedOver, unread.InFile(unread.Minor, file, "a "+kind+" with this extension is read only if it is named"))
		}
	}
	for _, link := range tree.Dangling {
		effect := unread.Minor
		if document.IsDataFile(link) && !inHiddenDirectory(root, link) {
			effect = unread.Decisive
		}
		passedOver = append(passedOver, unread.InFile(effect, link, "the link leads nowhere"))
	}
	return files, passedOver, nil
}

func inHiddenDirectory(root, file string) bool {
	below, _ := filepath.Rel(root, filepath.Dir(file)) // The one lies within the other.
	return below != "." && strings.Contains("/"+filepath.ToSlash(below), "/.")
}

// startOf returns enough of a file to hold its kind. A file that cannot be read has nothing.
func startOf(file string) []byte {
	const enough = 16 << 10
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	start, _ := document.Read(file, io.LimitReader(f, enough), 0)
	return start
}

// leftOfProfile matches a profile, what remains of one without its first lines, and the error of a run that was to write one.
var leftOfProfile = regexp.MustCompile(`ClusterProfile|olmsim[/:]|(?m:^(?:openshiftVersion|installed|subscriptions|(?i:error)):)`)

// profilesUnder returns those of a fleet. Each file directly in its directory must be one. Further
// down there may be others too, such as the dumps that the profiles were made from.
func (r *Reader) profilesUnder(root string) ([]string, error) {
	const kind = "ClusterProfile"
	files, passedOver, err := OwnFiles(root, kind)
	var profiles []string
	for _, file := range files {
		start := startOf(file)
		isOther := bytes.Contains(start, []byte(":")) && !leftOfProfile.Match(start)
		if isOther && filepath.Dir(file) != filepath.Clean(root) {
			passedOver = append(passedOver, unread.InFile(unread.Minor, file, "it is no "+kind))
		} else {
			profiles = append(profiles, file)
		}
	}
	r.listener.Unread(passedOver...)
	return profiles, err
}
