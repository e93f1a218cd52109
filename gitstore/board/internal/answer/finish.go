package answer

import (
	"baton/schema/phrase"
)

// Verdict is what a finish is worth, in a word or two.
type Verdict string

// The verdicts.
const (
	Checked         Verdict = "checked"          // every criterion is ticked, and the checks had passed on its code
	NotChecked      Verdict = "not checked"      // nothing shows that, as after a hand edit or an import
	Forced          Verdict = "forced"           // something was missing, and the finish was made all the same
	CriteriaChanged Verdict = "criteria changed" // an agent dropped an unmet one, or one has been added or unticked since
)

// Finish is what a reader is told of a finished task's proof.
type Finish struct {
	Verdict Verdict `json:"verdict"`
	// Checks names those that had passed.
	Checks   []string `json:"checks,omitempty"`
	Imported bool     `json:"imported,omitempty"`
	// CodeChanged means that the branch of a task in review no longer has the code on which they had.
	// Uncommitted means that its worktree does, and has yet to commit it. A list does not look for these.
	CodeChanged bool `json:"code_changed,omitempty"`
	Uncommitted bool `json:"uncommitted,omitempty"`
	// Untracked counts the files that were checked too, and that the branch has not committed.
	Untracked int `json:"untracked,omitempty"`
}

// IsDoubtful reports whether f, which may be nil, is something that a reader of a list must not miss.
func (f *Finish) IsDoubtful() bool { return f != nil && f.Verdict != Checked && !f.Imported }

// String says all of it, beginning with the verdict. It is "" for nil.
func (f *Finish) String() string {
	if f == nil {
		return ""
	}
	text := string(f.Verdict)
	switch {
	case f.Verdict == Checked:
		text += " (" + phrase.Some(f.Checks) + ")"
	case f.Imported:
		text += " (imported)"
	}
	switch {
	case f.CodeChanged:
		text += "; the code has changed since"
	case f.Uncommitted:
		text += "; that code is not committed yet"
	case f.Untracked > 0:
		text += "; with " + phrase.Plural(f.Untracked, "untracked file") + " that the branch lacks"
	}
	return text
}
