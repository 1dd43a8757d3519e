package inputs

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"

	"github.com/olmsim/olmsim/catalog/load"
	"github.com/olmsim/olmsim/catalog/source"
	"github.com/olmsim/olmsim/catalog/unread"
	"github.com/olmsim/olmsim/internal/document"
	"github.com/olmsim/olmsim/internal/group"
	"github.com/olmsim/olmsim/resolver/check"
)

// TargetsBeside returns the targets of a configuration in some file, with their paths from the current directory.
func TargetsBeside(file string, t check.ConfigTargets) check.ConfigTargets {
	beside := func(path string) string { return source.Beside(file, path) }
	namedBeside := func(arg string) string { return source.NamedBeside(file, arg) }
	t.Paths, t.With = group.Map(t.Paths, namedBeside), group.Map(t.With, namedBeside)
	t.Bundles, t.Releases, t.Profile = group.Map(t.Bundles, beside), beside(t.Releases), beside(t.Profile)
	return t
}

// checkBefore returns the check as the base would have run it, if its configuration was another or its
// Dockerfiles named other versions. It returns nil otherwise, and if that check cannot be run: the change
// may be what mends it.
func (r *Reader) checkBefore(set *source.Set, a CheckArgs, spec source.Spec, builtForOthers bool) *check.Input {
	if spec.Base == "" || a.ConfigFile == "" {
		return nil
	}
	file, err := set.FileInBase(spec, a.ConfigFile)
	if err != nil {
		return nil
	}
	was, wasErr := readIfThere(file)
	is, isErr := readIfThere(load.Path{Name: a.ConfigFile})
	inBase := file.FS != nil || file.Name != a.ConfigFile
	if wasErr != nil || isErr != nil || !inBase || bytes.Equal(was, is) && !builtForOthers {
		return nil
	}
	config := &check.Config{}
	if was != nil {
		if config, err = check.ParseConfig(file.String(), was); err != nil {
			return nil
		}
	}

	before := NewReader(r.ctx, deaf{})
	before.Catalogs, before.OLM, before.Clusters = r.Catalogs, r.OLM, r.Clusters
	before.Catalogs.Add = ""
	args := a
	args.Config, args.Base = config, ""
	args.takeTargets(&before.Clusters, TargetsBeside(a.ConfigFile, a.Config.Targets), TargetsBeside(file.Name, config.Targets))
	if file.FS == nil && len(config.Targets.Paths) == 0 {
		args.Paths = []string{spec.Base}
	} else if len(args.Paths) == 0 {
		args.Paths = []string{"."}
	}
	in, err := before.selection(args, check.Select)
	if err == nil {
		in.Targets, err = before.targetsIn(set, args, file)
	}
	if err != nil {
		return nil
	}
	return &in
}

// targetsIn loads the targets from the tree that a file is in.
func (r *Reader) targetsIn(set *source.Set, a CheckArgs, tree load.Path) ([]check.Target, error) {
	given, err := r.profiles()
	if err != nil {
		return nil, err
	}
	spec, err := a.spec(r.Catalogs)
	if err != nil {
		return nil, err
	}
	spec = spec.InTree(tree)
	repository, err := set.FindRoots(&spec)
	if err != nil {
		return nil, err
	}
	questions, err := r.checkQuestions(given, spec, repository)
	if err != nil {
		return nil, err
	}
	targets, _, err := loadQuestions(set, questions, nil)
	return targets, err
}

// takeTargets puts those of one configuration in place of the arguments that another has given.
func (a *CheckArgs) takeTargets(clusters *ClusterArgs, from, to check.ConfigTargets) {
	replace := func(argument *[]string, from, to []string) {
		if slices.Equal(*argument, from) {
			*argument = to
		}
	}
	profile := func(t check.ConfigTargets) []string {
		return group.Filter([]string{t.Profile}, func(file string) bool { return file != "" })
	}
	if slices.Equal(clusters.Files, profile(from)) && clusters.Kube == from.Kube && clusters.OpenShift == from.OpenShift {
		clusters.Files, clusters.Kube, clusters.OpenShift = profile(to), to.Kube, to.OpenShift
	}
	replace(&a.Paths, from.Paths, to.Paths)
	replace(&a.With, from.With, to.With)
	replace(&clusters.APIs, from.APIs, to.APIs)
	replace(&clusters.Architectures, from.Architectures, to.Architectures)
}

// readIfThere returns nil if there is no such file.
func readIfThere(file load.Path) ([]byte, error) {
	f, err := file.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return document.Read(file.String(), f, 0)
}

// deaf hears nothing of how the base was read.
type deaf struct{}

func (deaf) Note(string)           {}
func (deaf) Warn(string)           {}
func (deaf) Unread(...unread.Part) {}
