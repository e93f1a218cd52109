package git

import (
	"context"
	"fmt"
	"os"
	"strings"
)

// Rewrites pairs each commit that was rewritten with the one that has taken its place, oldest first.
type Rewrites [][2]OID

// With records that the commit now has taken the place of the old ones.
func (rs Rewrites) With(now OID, old ...OID) Rewrites {
	for _, id := range old {
		if id != now {
			rs = append(rs, [2]OID{id, now})
		}
	}
	return rs
}

// NewID returns the new id of the rewritten commit whose old id begins with start, or "".
func (rs Rewrites) NewID(start string) string {
	for _, pair := range rs {
		if strings.HasPrefix(pair[0].String(), start) {
			return pair[1].String()
		}
	}
	return ""
}

// Announce does what `git rebase` does once the branch has moved: it copies the old commits' notes and runs
// the post-rewrite hook. What fails cannot be taken back, and is returned as a warning.
func (r *Repo) Announce(ctx context.Context, rewrites Rewrites) (warnings []string) {
	if len(rewrites) == 0 {
		return nil
	}
	var pairs []byte
	for _, pair := range rewrites {
		pairs = fmt.Appendf(pairs, "%s %s\n", pair[0], pair[1])
	}
	notes := Command{Args: []string{"notes", "copy", "--for-rewrite=rebase"}, Stdin: pairs}
	if chosen, _ := r.Config("notes.rewriteref"); chosen == "" && os.Getenv("GIT_NOTES_REWRITE_REF") == "" {
		notes.Env = []string{"GIT_NOTES_REWRITE_REF=refs/notes/*"} // where git would drop them all
	}
	if _, err := r.Run(ctx, notes); err != nil {
		warnings = append(warnings, "git notes stayed with the old commits: "+err.Error())
	}
	// An alias runs in git's own shell on every system, also where git is too old to give a hook its input.
	const hook = `alias.baton-post-rewrite=!hook=$(git rev-parse --git-path hooks/post-rewrite); test ! -x "$hook" || "$hook"`
	if _, err := r.Run(ctx, Command{Args: []string{"-c", hook, "baton-post-rewrite", "rebase"}, Stdin: pairs, withHooks: true}); err != nil {
		warnings = append(warnings, "the post-rewrite hook failed: "+err.Error())
	}
	return warnings
}
