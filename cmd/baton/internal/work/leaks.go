package work

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"baton/schema/phrase"
)

// What the setup command has put in a worktree may be a secret. This file finds it in a branch's commits.

// recordTelltales notes the longest line that the setup command has added to each tracked file. Whoever commits
// such a file as a whole commits that line too.
func (p *Place) recordTelltales(all changes) error {
	telltales := map[string]string{}
	maps.Copy(telltales, p.Telltales)
	for path, c := range all {
		if c.isNew() || p.Provided[path] != c.mark {
			continue
		}
		added, err := p.git.addedLines(path, "diff", "HEAD")
		if err != nil {
			return err
		} else if added != nil {
			telltales[path] = hashOf(slices.MaxFunc(added, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
		}
	}
	p.Telltales = telltales
	return nil
}

func hashOf(line string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(line))) }

// leaks has a clause for the files from the setup command that the branch has committed, and one for its changes.
func (l *landing) leaks() (clauses []string, err error) {
	if len(l.Provided) == 0 {
		return nil, nil
	}
	commits := l.Fork + ".." + l.Tip
	out, err := l.git.run("log", "--format=", "--name-only", "-z", "--no-renames", "--diff-filter=A", commits)
	if err != nil {
		return nil, err
	}
	if added := slices.DeleteFunc(names(out), func(path string) bool { return !l.isProvided(path) }); len(added) > 0 {
		clauses = append(clauses, "a commit has added "+phrase.Some(added)+", which the setup command had put there and which may hold a secret")
	}
	var changed []string
	for _, path := range slices.Sorted(maps.Keys(l.Telltales)) {
		added, err := l.git.addedLines(path, "log", commits)
		if err != nil {
			return nil, err
		} else if slices.ContainsFunc(added, func(line string) bool { return hashOf(line) == l.Telltales[path] }) {
			changed = append(changed, path)
		}
	}
	if changed != nil {
		clauses = append(clauses, "a commit has what the setup command had written in "+phrase.Some(changed)+", which may be a secret and so lands only by force")
	}
	return clauses, nil
}
