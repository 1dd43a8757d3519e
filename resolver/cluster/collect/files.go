package collect

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
)

const expected = "expected the output of kubectl version, api-resources or api-versions, or of kubectl get with -o yaml or -o json"

// Path reads a dump, or every dump in a directory or an archive. There, other files are ignored.
func (s *Snapshot) Path(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return document.FileError(path, err)
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return s.readDirectory(path)
	}
	if isKustomization(path) {
		return errors.New(kustomizeAdvice(filepath.Dir(path), filepath.Dir(path)))
	}
	return s.Read(path, f)
}

// Read reads one dump, or a tar archive of them. Either may be compressed.
func (s *Snapshot) Read(name string, r io.Reader) error {
	text, err := decompress(r)
	if err != nil {
		return document.FileError(name, err)
	}
	start, _ := text.Peek(tarMagicAt + len(tarMagic))
	switch {
	case isTar(start):
		return s.readArchive(name, text)
	case isZip(start):
		return fmt.Errorf("%s: a zip archive: unpack it, and give the directory", name)
	}
	recognised, err := s.readFile(name, text, false)
	if err == nil && !recognised {
		err = fmt.Errorf("%s: nothing that a profile is made from: %s", name, expected)
	}
	return err
}

const tarMagic, tarMagicAt = "ustar", 257

func isTar(start []byte) bool {
	return len(start) > tarMagicAt && string(start[tarMagicAt:]) == tarMagic
}
func isZip(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

const xzMagic = "\xfd7zXZ\x00"

func decompress(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(len(xzMagic))
	var unpacked io.Reader
	var err error
	switch start := string(magic); {
	case strings.HasPrefix(start, "\x1f\x8b"):
		unpacked, err = gzip.NewReader(buffered)
	case start == xzMagic:
		unpacked, err = xz.NewReader(buffered)
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"):
		unpacked, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1)) // With one there is nothing to close.
	case strings.HasPrefix(start, "BZh"):
		unpacked = bzip2.NewReader(buffered)
	default:
		return buffered, nil
	}
	return bufio.NewReader(unpacked), err
}

// A folder is a directory or an archive as it is being read.
type folder struct {
	snapshot *Snapshot
	name     string
	// gapsBefore is the number of gaps that the snapshot had at the start.
	gapsBefore int
	recognised bool
}

func (s *Snapshot) newFolder(name string) *folder {
	return &folder{snapshot: s, name: name, gapsBefore: len(s.gaps)}
}

var (
	// seldomDump matches the files of a must-gather that are large and hold no objects.
	seldomDump    = regexp.MustCompile(`\.(logs?|log\.[\d-]+|gz|xz|zst|bz2|tar|tgz|txz|zip|html|png|db)$`)
	compression   = regexp.MustCompile(`\.(gz|xz|zst|bz2)$`)
	archivedDumps = regexp.MustCompile(`(gather|inspect|dump).*\.(tar|tar\.(gz|xz|zst|bz2)|tgz|txz|zip)$`)
)

// readFile reads a file, unless neither its name nor its start is that of a dump.
func (f *folder) readFile(path string, r io.Reader) error {
	s := f.snapshot
	isData := document.IsDataFile(strings.TrimSuffix(path, compression.FindString(path)))
	text, err := decompress(r)
	isText := err == nil
	var start []byte
	if isText {
		start, _ = text.Peek(tarMagicAt + len(tarMagic))
	}
	const onlyIfNamed = "%s: an archive is read only if it is named as an argument"
	switch {
	case archivedDumps.MatchString(filepath.Base(path)):
		s.passOverInDoubt(mayAddOperators|mayBeAKind, path, fmt.Errorf(onlyIfNamed, path))
	case isTar(start) || isZip(start):
		s.passOverInDoubt(mayBeAKind, path, fmt.Errorf(onlyIfNamed, path))
	case !isText && isData:
		s.passOver(unread.Decisive, path, document.FileError(path, err))
	case isText && (isData || dumpStart.Match(start) || !seldomDump.MatchString(path) && !document.IsProse(path)):
		recognised, err := s.readFile(path, text, true)
		f.recognised = f.recognised || recognised
		return err
	}
	return nil
}

// end returns an error if no file gave anything, with the reasons for which files were passed over.
func (f *folder) end() error {
	if f.recognised {
		return nil
	}
	if reasons := group.Map(f.snapshot.gaps[f.gapsBefore:], func(g gap) string { return g.Message }); len(reasons) > 0 {
		return fmt.Errorf("%s: nothing in it could be read: %s", f.name, strings.Join(reasons, "; "))
	}
	return fmt.Errorf("%s: no file in it is one that a profile is made from: %s", f.name, expected)
}

func (s *Snapshot) readDirectory(root string) error {
	tree, err := document.ReadTree(root)
	if err != nil {
		return err
	}
	f := s.newFolder(root)
	paths, advice := withoutKustomizeTrees(root, tree.Files)
	if advice != "" {
		s.passOverInDoubt(mayAddOperators, root, errors.New(advice))
	}
	for _, link := range tree.Dangling {
		if err := fmt.Errorf("%s: the link leads nowhere", link); document.IsDataFile(link) {
			s.passOver(unread.Decisive, link, err)
		} else {
			s.gapf("passed over %v", err)
		}
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil && seldomDump.MatchString(path) {
			s.gapf("passed over %v", document.FileError(path, err))
			continue
		}
		if err != nil {
			return document.FileError(path, err)
		}
		err = f.readFile(path, file)
		_ = file.Close()
		if err != nil {
			return err
		}
	}
	return f.end()
}

// readArchive reads a tar archive as it streams by. Nothing is written to disk.
func (s *Snapshot) readArchive(name string, r io.Reader) error {
	f := s.newFolder(name)
	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return f.end()
		}
		if err != nil {
			s.passOver(unread.Decisive, name, fmt.Errorf("the rest of %s, which is damaged or cut short: %w", name, err))
			return f.end()
		}
		path := name + "/" + strings.TrimPrefix(header.Name, "./")
		if isKustomization(path) {
			return fmt.Errorf("%s: unpack it first: %s", name, kustomizeAdvice(filepath.Dir(header.Name), filepath.Dir(header.Name)))
		}
		if header.Typeflag == tar.TypeSymlink && document.IsDataFile(path) {
			s.suspect(mayBeAKind, path, fmt.Errorf("%s: a link in an archive is not followed", path))
		}
		if header.Typeflag != tar.TypeReg || slices.Contains(strings.Split(header.Name, "/"), ".git") {
			continue
		}
		if err := f.readFile(path, archive); err != nil {
			return err
		}
	}
}
