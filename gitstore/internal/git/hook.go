package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Git runs these hooks once its work is done, so that a commit from them disturbs nothing.
var laterHooks = []string{"post-commit", "post-merge", "post-checkout", "post-rewrite"}

var otherHooks = []string{
	"pre-commit", "pre-merge-commit", "prepare-commit-msg", "applypatch-msg", "commit-msg", "pre-applypatch", "post-applypatch",
	"pre-rebase", "pre-push", "pre-auto-gc", "reference-transaction", "post-index-change",
}

// unnamedHook stands for a hook that has replaced itself with this process, and so left no trace of its name.
const unnamedHook = "unnamed"

// hook returns the name of the hook that p has started as its child. It returns "" if p is not git, or the
// child is no hook.
func (p process) hook(child process) string {
	if name := filepath.Base(p.args[0]); name != "git" && !strings.HasPrefix(name, "git-") {
		return ""
	}
	if child.id == os.Getpid() && p.gitVerb() != "" {
		return unnamedHook
	}
	words := strings.Fields(strings.Join(child.args, " ")) // a script's path, or a hook manager's --hook-type=NAME
	for _, name := range slices.Concat(laterHooks, otherHooks) {
		if slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, name) }) {
			return name
		}
	}
	return ""
}

// hooksAbove lists the hooks that this process runs under, of git commands in this worktree, the innermost first.
func (r *Repo) hooksAbove() (hooks []string) {
	if os.Getenv("GIT_EXEC_PATH") == "" { // which git gives all its children
		return nil
	}
	for child := (process{id: os.Getpid()}); ; {
		parent, ok := child.parent()
		if !ok {
			return hooks
		}
		if name := parent.hook(child); name != "" && parent.worksIn(r.Root) {
			hooks = append(hooks, name)
		}
		child = parent
	}
}

// checkHooks answers busy under a hook that git runs before its work is done.
func (r *Repo) checkHooks() error {
	for _, name := range r.hooksAbove() {
		const cure = "write from post-commit, post-merge or post-checkout instead"
		if name == unnamedHook {
			return &BusyError{Cause: "git has started Baton itself, and a task commit now could make it fail", cure: cure + ", and without exec, which hides the hook's name"}
		} else if !slices.Contains(laterHooks, name) {
			return &BusyError{Cause: "this is git's " + name + " hook, and a task commit now would disturb its command", cure: cure}
		}
	}
	return nil
}

// runsOurHook reports whether p has started this process, directly or not. finished means that it did so
// through one of laterHooks, so that its own work is done.
func (p process) runsOurHook() (descends, finished bool) {
	for child := (process{id: os.Getpid()}); ; {
		parent, ok := child.parent()
		if !ok {
			return false, false
		}
		finished = finished || slices.Contains(laterHooks, parent.hook(child))
		child = parent
		if parent.id == p.id {
			return true, finished
		}
	}
}
