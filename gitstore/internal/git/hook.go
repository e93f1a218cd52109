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

// configuredHook is one that git's config defines, as newer versions allow.
type configuredHook struct {
	name, command string
	events        []string
}

func (s settings) hooks() (hooks []configuredHook) {
	for key, events := range s {
		rest, isHook := strings.CutPrefix(key, "hook.")
		if name, found := strings.CutSuffix(rest, ".event"); isHook && found && !strings.Contains(name, "=") {
			hooks = append(hooks, configuredHook{name, s["hook."+name+".command"], strings.Fields(events)})
		}
	}
	return hooks
}

// likeness counts the words of h's command that a process has among its own. It is 0 unless the program is one of
// them. A shell may have taken the quotes off, and have given its place to that program.
func (h configuredHook) likeness(words []string) (count int) {
	bare := func(word string) string { return filepath.Base(strings.Trim(word, `"'`)) }
	for i, word := range strings.Fields(h.command) {
		if slices.ContainsFunc(words, func(own string) bool { return bare(own) == bare(word) }) {
			count++
		} else if i == 0 {
			return 0
		}
	}
	return count
}

// hookOf returns the name of the hook that p has started as its child. It returns "" if p is not git, or the
// child is no hook.
func (s settings) hookOf(p, child process) (name string) {
	if program := filepath.Base(p.args[0]); program != "git" && !strings.HasPrefix(program, "git-") {
		return ""
	}
	words := strings.Fields(strings.Join(child.args, " ")) // a script's path, or a hook manager's --hook-type=NAME
	isUnnamed := child.id == os.Getpid() && p.gitVerb() != ""
	for _, name := range slices.Concat(laterHooks, otherHooks) {
		if !isUnnamed && slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, name) }) {
			return name
		}
	}
	if isUnnamed {
		name = unnamedHook
	}
	best := 0
	for _, hook := range s.hooks() {
		for _, event := range hook.events { // where it may be either kind, it is the one that must not write
			if n := hook.likeness(words); n > best || n > 0 && n == best && !slices.Contains(laterHooks, event) {
				name, best = event, n
			}
		}
	}
	return name
}

// hooksAbove lists the hooks that this process runs under, of git commands in this worktree, the innermost first.
func (r *Repo) hooksAbove() (hooks []string) {
	config, _ := r.settings()             // a config that cannot be read has failed the call
	if os.Getenv("GIT_EXEC_PATH") == "" { // which git gives all its children
		return nil
	}
	for child := (process{id: os.Getpid()}); ; {
		parent, ok := child.parent()
		if !ok {
			return hooks
		}
		if name := config.hookOf(parent, child); name != "" && parent.worksIn(r.Root) {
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

// isHookOf reports whether p has started this process, directly or not. finished means that it did so
// through one of laterHooks, so that its own work is done.
func (s settings) isHookOf(p process) (descends, finished bool) {
	for child := (process{id: os.Getpid()}); ; {
		parent, ok := child.parent()
		if !ok {
			return false, false
		}
		finished = finished || slices.Contains(laterHooks, s.hookOf(parent, child))
		child = parent
		if parent.id == p.id {
			return true, finished
		}
	}
}
