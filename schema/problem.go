package schema

import (
	"cmp"
	"fmt"
	"slices"
)

// Problem is something about the board's files that needs a person's attention.
type Problem struct {
	// Kind is one of those that docs/review.md lists, such as unreadable.
	Kind    string `json:"kind"`
	File    string `json:"file,omitempty"` // relative to the top of the worktree
	Line    int    `json:"line,omitempty"`
	TaskID  string `json:"task_id,omitempty"`
	Message string `json:"message"`
	// Warning marks what breaks nothing.
	Warning bool `json:"warning,omitempty"`
	// Fixable means that there is one way to mend it, and that loses nothing.
	Fixable bool `json:"fixable,omitempty"`
}

func (p Problem) Error() string {
	switch {
	case p.File == "":
		return p.Message
	case p.Line > 0:
		return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
	}
	return p.File + ": " + p.Message
}

// SortProblems orders problems by file and line.
func SortProblems(problems []Problem) {
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
}
