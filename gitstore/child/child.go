// Package child starts the programs that Baton must be able to stop.
package child

import (
	"os/exec"
	"strings"
	"time"
)

// Isolate keeps a child from prompting on the user's terminal, and has it killed, where the system
// allows with its own children, when its context ends. Those may keep its pipes open for a second more.
func Isolate(cmd *exec.Cmd) {
	cmd.WaitDelay = time.Second
	isolate(cmd)
}

// EndGroup kills, where the system allows, what an isolated child has left running.
func EndGroup(cmd *exec.Cmd) {
	if cmd.Process != nil {
		endGroup(cmd)
	}
}

// MisleadsGit reports whether an inherited variable would point git at something
// other than the worktree that it is started in, or change what its arguments mean.
func MisleadsGit(variable string) bool {
	switch name, _, _ := strings.Cut(variable, "="); name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
		"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG", "GIT_REFLOG_ACTION", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE",
		"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
		"GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS", "GIT_FLUSH":
		return true
	}
	return false
}
