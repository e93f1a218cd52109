package work

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"baton/schema/phrase"
)

// This file finds the conflicts that a branch's merges have left unresolved.

// merge is a commit, with the files in which its parents conflict.
type merge struct {
	commit    string
	conflicts []string
}

// mergesIn lists the merges that `git rev-list` chooses by some arguments.
func (g git) mergesIn(args ...string) (merges []merge, err error) {
	out, err := g.run(append([]string{"rev-list", "--merges", "--parents"}, args...)...)
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		_, conflicts, _ := g.mergedTree(ids[1], ids[2]) // unrelated histories have none
		merges = append(merges, merge{ids[0], conflicts})
	}
	return merges, err
}

// Conflicts lists the files in which a merge of Baton's since base has conflicted, and that nobody has changed since.
func (p *Place) Conflicts(base Base) (files []string, err error) {
	merges, err := p.git.mergesIn("--fixed-strings", "--grep="+conflictsLeft, base.Commit+"..HEAD")
	if err != nil {
		return nil, err
	}
	for _, m := range merges {
		out, err := p.git.run("diff", "--name-only", "-z", "--no-renames", m.commit)
		if err != nil {
			return nil, err
		}
		changed := names(out)
		files = append(files, slices.DeleteFunc(m.conflicts, func(path string) bool { return slices.Contains(changed, path) })...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// anyMarker is the line that ends a conflict, and ourMarker that of one which [Place.CatchUp] has left.
const (
	anyMarker = `^>{7,} `
	ourMarker = anyMarker + `[0-9a-f]{40}`
)

// displaced matches the name that git gives a file if the other side has a folder in its place.
var displaced = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`~(HEAD|[0-9a-f]{40,})$`) })

// findUnresolved fails if the branch would bring the signs of a conflict.
func (l *landing) findUnresolved() error {
	marked, err := l.withMarkers()
	if err != nil || marked != nil {
		return cmp.Or[error](err, &Failure{Reason: "conflict markers are still in " + phrase.Some(marked)})
	}
	out, err := l.git.run("diff", "--name-only", "-z", "--no-renames", "--diff-filter=A", l.Fork, l.Tip)
	if left := slices.DeleteFunc(names(out), func(path string) bool { return !displaced().MatchString(path) }); len(left) > 0 {
		return &Failure{Reason: "a file and a folder had the same name, and git's " + phrase.Some(left) + " has not been renamed or removed"}
	}
	return err
}

// withMarkers lists the files to which the branch has added markers. A test's data may rightly have some, so those
// that are not Baton's count only in a file in which a merge has conflicted.
func (l *landing) withMarkers() (files []string, err error) {
	out, err := l.git.run("diff", "--name-only", "-z", "--no-ext-diff", "--diff-filter=d", "-G"+anyMarker, l.Fork, l.Tip)
	if err != nil || out == "" {
		return nil, err
	}
	merges, err := l.git.mergesIn(l.Fork + ".." + l.Tip)
	for _, path := range names(out) {
		marker := ourMarker
		if slices.ContainsFunc(merges, func(m merge) bool { return slices.Contains(m.conflicts, path) }) {
			marker = anyMarker
		}
		if _, none := l.git.run("grep", "--quiet", "--extended-regexp", "-e", marker, l.Tip, "--", path); none == nil {
			files = append(files, path)
		}
	}
	return files, err
}
