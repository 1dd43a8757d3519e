package inputs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/internal/phrase"
	"github.com/olmsim/olmsim/resolver/check"
	"github.com/olmsim/olmsim/resolver/cluster"
)

// A checkQuestion is a spec, and the clusters that it is checked for.
type checkQuestion struct {
	source.Question
	// profiles has one for each of the question's clusters.
	profiles []*cluster.Profile
}

// loadTargets sets the targets of a check and, if it has a base, the packages to judge.
func (r *Reader) loadTargets(a CheckArgs, in *check.Input) error {
	given, err := r.profiles()
	if err != nil {
		return err
	}
	set := r.newSet(load.Options{Manifests: true, Compress: true, KeepGoing: true, Packages: a.Packages}, given[0])
	spec, err := a.spec(r.Catalogs)
	if err != nil {
		return err
	}
	repository, err := set.FindRoots(&spec)
	if errors.Is(err, source.ErrNothingFound) {
		return fmt.Errorf("give a PATH to check: %w", err)
	} else if err != nil {
		return err
	}
	if repository.Summary != "" {
		r.tellOfRepository(repository)
	}
	questions, err := r.checkQuestions(given, spec, repository)
	if err != nil {
		return err
	}

	in.CRDs = questions[0].profiles[0].CRDs
	dropped, builtForOthers, err := set.BaseOfRoots(spec)
	if err != nil {
		return err
	}
	in.Dropped = group.Map(dropped, func(d source.Dropped) check.Dropped { return check.Dropped(d) })
	in.Before = r.checkBefore(set, a, spec, builtForOthers)

	var change *source.Change
	if a.followsChange(spec) && in.Before == nil { // Another configuration bears on every package.
		if change, err = set.FindChange(group.Map(questions, func(q checkQuestion) source.Question { return q.Question })); err != nil {
			return err
		}
	}
	if change != nil && change.Narrowed {
		in.Packages, in.Narrowed = change.Packages, true
	}
	var notes []string
	if in.Targets, notes, err = loadQuestions(set, questions, change); err != nil {
		return err
	}
	r.note(a.notesToShow(group.Distinct(notes), repository)...)
	return nil
}

// notesToShow keeps a clean run short. A repository has too many for anyone to read.
func (a CheckArgs) notesToShow(notes []string, repository source.Repository) []string {
	const most = 2
	switch {
	case a.Verbose:
		return notes
	case repository.Summary != "":
		return nil
	case len(notes) > most:
		return []string{notes[0], fmt.Sprintf("-v shows %d more notes on how the input was read", len(notes)-1)}
	}
	return notes
}

// followsChange reports whether it is enough to judge what differs from the base. The other arguments
// ask about packages that may not have changed.
func (a CheckArgs) followsChange(spec source.Spec) bool {
	return spec.Base != "" && !a.All && spec.Add == "" && len(a.Packages) == 0 && a.Releases == ""
}

func (a CheckArgs) spec(catalogs CatalogArgs) (source.Spec, error) {
	var all []source.Source
	for _, arg := range slices.Concat(a.Paths, a.With) {
		src, err := source.Parse(arg)
		if err != nil {
			return source.Spec{}, err
		}
		// Many a package's file is catalog.yaml, and a check does not turn on their names.
		for slices.Contains(sourceNames(all), src.Name) {
			src.Name += "'"
		}
		all = append(all, src)
	}
	spec, err := catalogs.spec(all[:len(a.Paths)], all[len(a.Paths):])
	spec.Base, spec.Templates = a.Base, true
	return spec, err
}

// checkQuestions returns one for the series of catalogs, and one for each standalone part of a repository.
func (r *Reader) checkQuestions(given []*cluster.Profile, spec source.Spec, repository source.Repository) ([]checkQuestion, error) {
	series, err := r.versionsToCheck(given, repository.Minors)
	if err != nil {
		return nil, err
	}
	ask := func(spec source.Spec, profiles []*cluster.Profile) checkQuestion {
		if builtFor := repository.BuiltFor[spec.Group]; len(builtFor) > 0 && profiles[0].Cluster("").Minor() == "" {
			if asBuilt, err := profiles[0].Range("", strings.Join(builtFor, ",")); err == nil {
				// Catalogs that are built apart are checked together with no version, and each on its own.
				if spec.AsBuilt = slices.Contains(repository.BuiltApart, spec.Group); spec.AsBuilt {
					asBuilt = slices.Concat(profiles, asBuilt)
				}
				profiles = asBuilt
			}
		}
		clusters := group.Map(profiles, func(p *cluster.Profile) source.Cluster { return ClusterOf(p, r.OLM) })
		return checkQuestion{source.Question{Spec: spec, Clusters: clusters}, profiles}
	}
	questions := []checkQuestion{ask(spec, series)}
	for _, name := range repository.Standalone {
		standalone := spec
		standalone.Group, standalone.Add = name, ""
		questions = append(questions, ask(standalone, given))
	}
	return questions, nil
}

// versionsToCheck returns those of the given versions that a repository has catalogs for, or all that it has.
func (r *Reader) versionsToCheck(given []*cluster.Profile, minors []string) ([]*cluster.Profile, error) {
	first := given[0].Cluster("")
	switch {
	case len(minors) == 0:
		return given, nil
	case first.Minor() == "":
		return given[0].Range("", strings.Join(minors, ","))
	case !first.IsOpenShift():
		return nil, fmt.Errorf("the catalogs are for OpenShift %s: give --openshift, or the PATH of one", phrase.And(minors))
	}
	var covered []*cluster.Profile
	var missing []string
	for _, p := range given {
		if minor := p.Cluster("").Minor(); slices.Contains(minors, minor) {
			covered = append(covered, p)
		} else {
			missing = append(missing, minor)
		}
	}
	if len(covered) == 0 {
		return nil, fmt.Errorf("there is no catalog for OpenShift %s, only for %s", phrase.Or(missing), phrase.And(minors))
	}
	if len(missing) > 0 {
		r.leftOutf("there is no catalog for OpenShift %s, so nothing is checked there", phrase.Or(missing))
	}
	return covered, nil
}

// loadQuestions returns the targets of some questions. A change, which may be nil, can narrow what is loaded.
func loadQuestions(set *source.Set, questions []checkQuestion, change *source.Change) (targets []check.Target, notes []string, err error) {
	for _, q := range questions {
		if change != nil && change.Narrowed {
			q.Spec.Change = change
		}
		all, err := set.LoadEach(q.Spec, q.Clusters)
		if err != nil {
			return nil, nil, err
		}
		for _, loaded := range all {
			notes = append(notes, loaded.Notes...)
		}
		clusters := group.Map(q.profiles, func(p *cluster.Profile) *cluster.Cluster { return p.Cluster("") })
		for _, t := range Targets(all, clusters) {
			// Catalogs that differ only by their base images need not follow one another.
			t.Standalone = q.Spec.Group != "" || q.Spec.AsBuilt
			targets = append(targets, t)
		}
	}
	return targets, notes, nil
}

// Targets makes a check's targets from what was loaded for each version of a cluster, which may be nil.
// There is one if every version gets the same catalogs, and else one for each minor.
func Targets(all []source.Loaded, clusters []*cluster.Cluster) []check.Target {
	varies := slices.ContainsFunc(all, func(loaded source.Loaded) bool {
		return !slices.Equal(loaded.Catalogs, all[0].Catalogs) || !slices.Equal(loaded.With, all[0].With) || !slices.Equal(loaded.Base, all[0].Base)
	})
	var targets []check.Target
	for i, loaded := range all {
		if len(loaded.Catalogs) == 0 {
			continue
		}
		if i == 0 || varies && clusters[i].Minor() != clusters[i-1].Minor() {
			targets = append(targets, check.Target{
				Catalogs: loaded.Existing(), With: loaded.With,
				Base: loaded.Base, BaseWith: loaded.BaseWith, History: loaded.History, New: loaded.NewMinor,
			})
		}
		if last := &targets[len(targets)-1]; clusters[i] != nil {
			last.Clusters = append(last.Clusters, clusters[i])
		}
	}
	return targets
}
