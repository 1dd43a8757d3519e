package collect

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// readTable reads a table of kubectl's, known by its columns. Tables of other kinds are ignored.
func (d *dump) readTable(lines []textLine) error {
	header, rows := lines[0], lines[1:]
	columns := strings.Fields(header.text)
	has := func(wanted ...string) bool {
		return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(columns, name) })
	}
	var add func(Object, tableRow)
	switch {
	case has("NAMESPACED", "APIVERSION"):
		return d.readAPIResources(rows)
	case has("NAMESPACED", "APIGROUP"):
		return d.errorAt(0, "api-resources of kubectl before 1.20 lacks the versions: use a newer kubectl, or api-versions")
	case has("NAME", "VERSION", "REPLACES", "PHASE"):
		add = d.snapshot.addCSVRow
	case has("NAME", "PACKAGE", "SOURCE", "CHANNEL"):
		add = d.snapshot.addSubscriptionRow
	case has("DISPLAY", "TYPE", "PUBLISHER") || has("CSV", "APPROVAL", "APPROVED"):
		d.lines.looksRelevant = true
		d.lacksOnlyDetail++
		d.passedOver = append(d.passedOver, d.errorAt(header.number, "a table of CatalogSources or InstallPlans says too little: use -o yaml"))
		return nil
	default:
		return nil
	}
	d.recognised = true
	for _, line := range rows {
		row, ok := splitRow(header.text, line.text)
		if !ok {
			return d.errorAt(line.number, "the row does not line up with the table's header: keep kubectl's spacing, or use -o yaml")
		}
		// In the output for several kinds, a name starts with its kind.
		name := row["NAME"][strings.LastIndex(row["NAME"], "/")+1:]
		add(Object{Metadata: metadata{Name: name, Namespace: row["NAMESPACE"]}, file: d.file, line: line.number}, row)
	}
	d.snapshot.gapf("%s is a table, which lacks approval modes, conditions and what each CSV was installed with: -o yaml tells more", d.file)
	return nil
}

// hasOurColumns reports whether a text seems to hold the header of a table that readTable reads.
func hasOurColumns(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return has("NAME") && (has("REPLACES") || has("PACKAGE") && has("CHANNEL") || has("NAMESPACED") && has("KIND"))
}

// A tableRow has a cell for each column's name.
type tableRow map[string]string

// splitRow cuts a row where the header's columns start, since a cell may be empty or hold spaces.
// A row whose spacing was lost is accepted if it has one word for each column.
func splitRow(header, line string) (row tableRow, ok bool) {
	columns, runes := strings.Fields(header), []rune(line)
	starts := columnStarts(header)
	row, ok = tableRow{}, !strings.Contains(header+line, "\t")
	for i, name := range columns {
		start, end := min(starts[i], len(runes)), len(runes)
		if i+1 < len(starts) {
			end = min(starts[i+1], len(runes))
		}
		cell := strings.TrimRight(string(runes[start:end]), " ")
		cutsAWord := end < len(runes) && runes[end-1] != ' '
		mayHaveSpaces := name == "DISPLAY"
		if cutsAWord || strings.Contains(cell, " ") && !mayHaveSpaces {
			ok = false
		}
		row[name] = cell
	}
	if words := strings.Fields(line); !ok && len(words) == len(columns) {
		for i, name := range columns {
			row[name] = words[i]
		}
		return row, true
	}
	return row, ok && row["NAME"] != ""
}

func columnStarts(header string) []int {
	starts := []int{0}
	for i := 1; i < len(header); i++ {
		if header[i-1] <= ' ' && header[i] > ' ' {
			starts = append(starts, i)
		}
	}
	return starts
}

func (s *Snapshot) addSubscriptionRow(object Object, row tableRow) {
	sub := subscription{Object: object}
	sub.Spec.Package, sub.Spec.Source, sub.Spec.Channel = row["PACKAGE"], row["SOURCE"], document.Text(row["CHANNEL"])
	s.subscriptionRows = append(s.subscriptionRows, sub)
}

func (s *Snapshot) addCSVRow(object Object, row tableRow) {
	s.csvRows = append(s.csvRows, csvRow{object, row["VERSION"], row["REPLACES"], v1alpha1.ClusterServiceVersionPhase(row["PHASE"])})
}

// A csvRow is a CSV of which only a table tells. It may be a copy.
type csvRow struct {
	Object
	version, replaces string
	phase             v1alpha1.ClusterServiceVersionPhase
}

// addTableCSVs adds the CSVs that only tables have. Their properties are left to the catalogs.
func (s *Snapshot) addTableCSVs(p *cluster.Profile) {
	readInFull := map[string]bool{}
	for k := range s.csvs {
		readInFull[k.name] = true
	}
	rows := map[key]csvRow{}
	for _, row := range s.csvRows {
		if !readInFull[row.Metadata.Name] {
			rows[row.Metadata.key()] = row
		}
	}
	subscribed := map[string][]string{}
	for _, sub := range s.subscriptions.sorted() {
		subscribed[sub.Metadata.Namespace] = append(subscribed[sub.Metadata.Namespace], sub.Spec.Package)
	}
	for _, sameName := range group.By(objects[csvRow](rows).sorted(), func(row csvRow) string { return row.Metadata.Name }) {
		for _, row := range s.originals(sameName, subscribed) {
			entry := cluster.Installed{Bundle: row.Metadata.Name, Namespace: row.Metadata.Namespace, Status: cluster.Status{Phase: row.phase}}
			if pkg := stem(entry.Bundle); slices.Contains(subscribed[entry.Namespace], pkg) && row.version != "" {
				entry.Package, entry.Version = pkg, row.version
			}
			if row.phase != v1alpha1.CSVPhaseSucceeded {
				entry.Replaces = row.replaces
			}
			s.check(row.Object, cluster.Profile{Installed: []cluster.Installed{entry}})
			p.Installed = append(p.Installed, entry)
		}
	}
}

// originals picks, of the rows for one CSV in several namespaces, those that are not copies. A table
// does not mark copies, so it goes by the packages that each namespace subscribes to.
func (s *Snapshot) originals(rows []csvRow, subscribed map[string][]string) []csvRow {
	if len(rows) == 1 {
		return rows
	}
	name := rows[0].Metadata.Name
	subscribing := func(matches func(pkg string) bool) []csvRow {
		return slices.DeleteFunc(slices.Clone(rows), func(row csvRow) bool {
			return !slices.ContainsFunc(subscribed[row.Metadata.Namespace], matches)
		})
	}
	if found := subscribing(func(pkg string) bool { return pkg == stem(name) }); len(found) > 0 {
		return found
	}
	found := subscribing(func(pkg string) bool { return areAlike(pkg, stem(name)) })
	if len(found) == 0 {
		usual := slices.IndexFunc(rows, func(row csvRow) bool {
			return row.Metadata.Namespace == "openshift-operators" || row.Metadata.Namespace == "operators"
		})
		found = []csvRow{rows[max(usual, 0)]}
	}
	s.gapf("the table has the CSV %s in %d namespaces and does not mark copies: the original is taken to be in %s",
		name, len(rows), strings.Join(group.Map(found, func(row csvRow) string { return row.Metadata.Namespace }), " and "))
	return found
}

// stem returns the name of a CSV without its version. That is usually its package.
func stem(csvName string) string {
	name, _, _ := strings.Cut(csvName, ".")
	return name
}

// areAlike reports whether the letters of one name start the other, as in amq-streams and amqstreams-operator.
func areAlike(a, b string) bool {
	letters := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	a, b = letters(a), letters(b)
	return a != "" && b != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

// mergeSubscriptionRows adds the Subscriptions that only tables have.
func (s *Snapshot) mergeSubscriptionRows() {
	if s.subscriptions == nil {
		s.subscriptions = objects[subscription]{}
	}
	for _, sub := range s.subscriptionRows {
		if !s.subscriptions.has(sub.Metadata.key()) {
			s.subscriptions[sub.Metadata.key()] = sub
		}
	}
}
