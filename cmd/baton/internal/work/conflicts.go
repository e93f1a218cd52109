package work

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"baton/schema/phrase"
)

// This file finds the conflicts that have been left unresolved on a branch.

// Conflicts lists the files in which a merge of Baton's since base has conflicted, and that nobody has changed since.
func (p *Place) Conflicts(base Base) (files []string, err error) {
	merges, err := p.git.run("rev-list", "--merges", "--parents", "--fixed-strings", "--grep="+conflictsLeft, base.Commit+"..HEAD")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(merges) {
		ids := strings.Fields(line) // the merge and its parents
		_, conflicts, mergeErr := p.git.mergedTree(ids[1], ids[2])
		changed, diffErr := p.git.changedFiles("--no-renames", ids[0])
		if err := cmp.Or(mergeErr, diffErr); err != nil {
			return nil, err
		}
		files = append(files, slices.DeleteFunc(conflicts, func(path string) bool { return slices.Contains(changed, path) })...)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// displaced matches the name that git gives a file if the other side has a folder in its place.
var displaced = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`~(HEAD|[0-9a-f]{40,})$`) })

// findUnresolved fails if the branch would bring the signs of a conflict.
func (l *landing) findUnresolved() error {
	marked, err := l.withMarkers()
	switch {
	case marked != nil:
		return &Failure{Reason: "conflict markers are still in " + phrase.Some(marked) + " (if they are meant as text, give that file `conflict-marker-size=32` in .gitattributes)"}
	case err != nil || !l.hasMerges:
		return err
	}
	added, err := l.git.changedFiles("--no-renames", "--diff-filter=A", l.Fork, l.Tip)
	if left := slices.DeleteFunc(added, func(path string) bool { return !displaced().MatchString(path) }); len(left) > 0 {
		return &Failure{Reason: "a file and a folder had the same name, and git's " + phrase.Some(left) + " has not been renamed or removed"}
	}
	return err
}

// withMarkers lists the files to which the branch has added the line that ends a conflict. As for `git diff --check`,
// a file's attributes say how long its markers are. That command also counts the underline of a heading.
func (l *landing) withMarkers() (files []string, err error) {
	const usualSize = 7
	suspects, err := l.git.changedFiles("--no-ext-diff", "--diff-filter=d", "-G^>{7,} ", l.Fork, l.Tip)
	if err != nil {
		return nil, err
	}
	for _, path := range suspects {
		attribute, attrErr := l.git.run("check-attr", "conflict-marker-size", "--", path)
		size, _ := strconv.Atoi(attribute[strings.LastIndex(attribute, " ")+1:]) // which is 0 for "unspecified"
		added, diffErr := l.git.addedLines(path, "diff", l.Fork, l.Tip)
		if err := cmp.Or(attrErr, diffErr); err != nil {
			return nil, err
		}
		isMarker := func(line string) bool {
			label := strings.TrimLeft(line, ">")
			return len(line)-len(label) >= cmp.Or(size, usualSize) && strings.HasPrefix(label, " ")
		}
		if slices.ContainsFunc(added, isMarker) {
			files = append(files, path)
		}
	}
	return files, nil
}
