package schema

import (
	"slices"
	"strings"
)

// Action is what happened to a task or a memory in one event.
type Action string

// The actions.
const (
	ActionFiled      Action = "filed"
	ActionRemembered Action = "remembered" // a memory was filed
	ActionTaken      Action = "taken"
	ActionBlocked    Action = "blocked"
	ActionFinished   Action = "finished"
	ActionCancelled  Action = "cancelled"
	ActionReleased   Action = "released" // handed back
	ActionReopened   Action = "reopened"
	ActionSentBack   Action = "sent_back"
	ActionEdited     Action = "edited"
	ActionNoted      Action = "noted"
	ActionMerged     Action = "merged"  // a merge gave it values that neither side had
	ActionDeleted    Action = "deleted" // moved to the trash
	ActionRestored   Action = "restored"
	ActionRemoved    Action = "removed" // its file is gone
	ActionBroken     Action = "broken"  // its file became unreadable
	ActionMended     Action = "mended"
)

// SetsState reports whether a is a change of state.
func (a Action) SetsState() bool {
	return slices.Contains([]Action{ActionTaken, ActionBlocked, ActionFinished, ActionCancelled, ActionReleased, ActionReopened, ActionSentBack}, a)
}

// Words is a as it is said in a sentence.
func (a Action) Words() string { return strings.ReplaceAll(string(a), "_", " ") }
