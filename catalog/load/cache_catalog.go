package load

import (
	"crypto/sha256"
	"hash"
	"io"
	"maps"
	"slices"

	"github.com/olmsim/olmsim/catalog/load/snapshot"
	"github.com/olmsim/olmsim/internal/group"
)

// A refresh brings the snapshot of a catalog up to date. It parses the files that have changed, and
// the other files of the packages that those have or had objects of.
type refresh struct {
	*Loader
	files []file
	// records and parsed have an element for each file. That of parsed is nil unless the file has been parsed.
	records []snapshot.File
	parsed  []*fileObjects
	// stale has the packages that must be assembled again.
	stale map[string]bool
}

// openCached reads the files of a location, with as much as it can from the cache.
func (l *Loader) openCached(location Path, files []file) (Input, error) {
	var size int64
	for _, f := range files {
		size += f.Size
	}
	if !l.caches(size) {
		return l.openFiles(location, files)
	}
	saved, _ := cached[snapshot.Catalog](l, location)
	r := &refresh{Loader: l, files: files, stale: map[string]bool{}}
	r.records, r.parsed = make([]snapshot.File, len(files)), make([]*fileObjects, len(files))

	changed := r.findChanged(saved.Files)
	if err := r.parseFiles(changed); err != nil {
		return nil, err
	}
	for _, i := range changed {
		r.markStale(r.records[i])
	}
	before := slices.Clone(r.records)
	related := r.findRelated()
	if err := r.parseFiles(related); err != nil {
		return nil, err
	}

	editedMeanwhile := slices.ContainsFunc(related, func(i int) bool { return r.records[i].Digest != before[i].Digest })
	if editedMeanwhile || !r.isCatalog() {
		if !slices.Contains(r.parsed, nil) {
			return l.inputOf(location, files, r.parsed)
		}
		return l.openFiles(location, files)
	}
	if len(changed) > 0 || len(saved.Files) != len(files) {
		if err := r.update(&saved); err != nil {
			return nil, err
		}
		store(l, location, saved)
	}
	c, err := saved.Restore(l.Only)
	return fixedCatalog{c}, err
}

// findChanged returns the indexes of the files that are not as they were saved, and takes the
// records of the others. The packages of the files that have changed or are gone become stale.
func (r *refresh) findChanged(saved []snapshot.File) (changed []int) {
	byName := map[string]snapshot.File{}
	for _, record := range saved {
		byName[record.Name] = record
	}
	same, _ := parallel(r.ctx, r.files, func(f file) (bool, error) {
		record, known := byName[f.String()]
		return known && f.hasDigest(record.Digest), nil
	})
	for i, f := range r.files {
		if !same[i] {
			changed = append(changed, i)
			continue
		}
		r.records[i] = byName[f.String()]
		delete(byName, f.String())
	}
	for _, record := range byName {
		r.markStale(record)
	}
	return changed
}

func (r *refresh) markStale(record snapshot.File) {
	for _, name := range record.Packages {
		r.stale[name] = true
	}
}

// findRelated returns the indexes of the files that have not been parsed, and have part of a stale package.
func (r *refresh) findRelated() (related []int) {
	for i, record := range r.records {
		if r.parsed[i] == nil && slices.ContainsFunc(record.Packages, func(name string) bool { return r.stale[name] }) {
			related = append(related, i)
		}
	}
	return related
}

// parseFiles records the digest of the very bytes that are parsed, since a file may be edited at any time.
func (r *refresh) parseFiles(indexes []int) error {
	var hashes []hash.Hash
	parsed, err := r.parse(group.Map(indexes, func(i int) file { return r.files[i] }), func() io.Writer {
		hashes = append(hashes, sha256.New())
		return hashes[len(hashes)-1]
	})
	if err != nil {
		return err
	}
	for n, i := range indexes {
		record := snapshot.File{Name: r.files[i].String(), Digest: snapshot.Digest(hashes[n].Sum(nil)), Warnings: parsed[n].warnings}
		for _, o := range parsed[n].objects {
			if o.pkg == "" {
				record.Faults = append(record.Faults, o.faults...)
			} else {
				record.Packages = append(record.Packages, o.pkg)
			}
		}
		record.Packages = group.Distinct(record.Packages)
		r.records[i], r.parsed[i] = record, parsed[n]
	}
	return nil
}

// isCatalog reports whether the files have packages, and all parse. Nothing else is kept.
func (r *refresh) isCatalog() bool {
	isOther := func(f *fileObjects) bool { return f != nil && (f.unreadable || f.template != nil) }
	hasPackages := func(record snapshot.File) bool { return len(record.Packages) > 0 }
	return !slices.ContainsFunc(r.parsed, isOther) && slices.ContainsFunc(r.records, hasPackages)
}

func (r *refresh) update(saved *snapshot.Catalog) error {
	byPackage := map[string][]*object{}
	for _, f := range r.parsed {
		if f == nil {
			continue
		}
		for _, o := range f.objects {
			if r.stale[o.pkg] {
				byPackage[o.pkg] = append(byPackage[o.pkg], o)
			}
		}
	}
	maps.DeleteFunc(byPackage, func(_ string, objects []*object) bool { return !makesPackage(objects) })
	packages, err := parallel(r.ctx, slices.Collect(maps.Keys(byPackage)), func(name string) (snapshot.Package, error) {
		a := assemblePackage(name, byPackage[name])
		return snapshot.NewPackage(a.Package, a.warnings)
	})
	saved.Files = r.records
	saved.Replace(r.stale, packages)
	return err
}

func (f file) hasDigest(digest snapshot.Digest) bool {
	r, err := f.open()
	if err != nil {
		return false
	}
	defer func() { _ = r.Close() }()
	content := sha256.New()
	_, err = io.Copy(content, io.LimitReader(r, f.Size+1))
	return err == nil && snapshot.Digest(content.Sum(nil)) == digest
}
