package live

import (
	"path/filepath"
	"time"
)

// Workplace is what is known of a worktree that Baton has made for one task. It lies in that worktree's own git
// folder, so that it lasts exactly as long as the worktree does.
type Workplace struct {
	// Task is "" in a worktree that was made only to land a branch.
	Task   string `json:"task,omitempty"`
	Branch string `json:"branch"`
	// From is the branch that it was started from.
	From string `json:"from,omitempty"`
	// Agent is the name under which the task was taken, or "" if a person took it. An agent that gives no name
	// in this worktree has that one, since some clients keep variables from their servers.
	Agent string `json:"agent,omitempty"`
	// Run is the branch on which a run gathers this work, or "".
	Run string `json:"run,omitempty"`
	// Inherited is the latest commit of that branch which this one has got.
	Inherited string `json:"inherited,omitempty"`
	// Failures counts a run's attempts that have failed since the task was last blocked.
	Failures int `json:"failures,omitempty"`
	// Progress is what a run is doing here, or was doing when it was killed.
	Progress Progress `json:"progress,omitzero"`
	// SettingUp means that the setup command has been started, and that its files are not yet in Provided.
	SettingUp bool `json:"setting_up,omitempty"`
	// SetUp is when the setup command passed here, or zero.
	SetUp time.Time `json:"set_up,omitzero"`
	// Provided has the files that the setup command has added or changed, each with a mark of how it left them.
	// Baton never commits them. A path that ends with a slash is an ignored folder, and stands for all in it.
	Provided map[string]string `json:"provided,omitempty"`
	// Telltales has, for each of those that git tracks, the hash of a line that the setup command has added to it.
	Telltales map[string]string `json:"telltales,omitempty"`
	// Litter is like Provided, for the files that the checks have left. One that has been changed since is somebody's work.
	Litter map[string]string `json:"litter,omitempty"`
}

// Progress is a run's present step with one task.
type Progress struct {
	// Step is a word or two, such as "checking".
	Step     string    `json:"step"`
	Attempt  int       `json:"attempt"`
	Attempts int       `json:"attempts"`
	Since    time.Time `json:"since"`
	// Server is that of the process which does it. Once that has ended, so has the step.
	Server string `json:"server,omitempty"`
}

// WorkplaceOf returns the record of the worktree that has a git folder. It reads as the zero value in a worktree
// that Baton has not made.
func WorkplaceOf(gitDir string) *File[Workplace] {
	return NewFile[Workplace](filepath.Join(gitDir, "baton-workplace.json"))
}

// Assignments has, by branch, the task that a run has given each. Unlike a [Workplace], that outlasts the worktree.
type Assignments struct {
	ByBranch map[string]Assignment `json:"by_branch,omitempty"`
}

// Assignment has the fields of a [Workplace] that a run needs in order to go on in a new worktree.
type Assignment struct {
	Task  string `json:"task"`
	Agent string `json:"agent"`
	Run   string `json:"run"`
}

// Follow records what a workplace says of its branch.
func (a *Assignments) Follow(place Workplace) {
	if place.Run == "" {
		delete(a.ByBranch, place.Branch)
		return
	}
	if a.ByBranch == nil {
		a.ByBranch = map[string]Assignment{}
	}
	a.ByBranch[place.Branch] = Assignment{place.Task, place.Agent, place.Run}
}
