package importer

import (
	"cmp"
	"fmt"
	"slices"

	"baton/schema/phrase"
)

// Problem is one thing that an import could not take as it was.
type Problem struct {
	Kind   ProblemKind `json:"kind"`
	Where  string      `json:"where,omitempty"`
	OldID  string      `json:"old_id,omitempty"`
	Detail string      `json:"detail"`
	// LeftOut means that a task, or some of its text, did not arrive.
	LeftOut bool `json:"left_out,omitempty"`
}

// ProblemKind says what was found, and so which rule was applied.
type ProblemKind string

// Rule says in a line what an import does with problems of this kind.
func (k ProblemKind) Rule() string {
	return map[ProblemKind]string{
		Unreadable:      "Unreadable, and not imported",
		NotATask:        "Not tasks, and not imported",
		OverLimit:       "Past a limit",
		UnreadableValue: "Unreadable values, kept in the description",
		UnknownStatus:   "Unknown statuses; those tasks are blocked",
		DoubledID:       "Doubled ids; each item is a task of its own",
		DanglingLink:    "Links to missing items, kept in the description",
		CyclicLink:      "Links that would close a cycle, kept in the description",
		OtherLink:       "Links of kinds that Baton lacks, kept in the description",
		LeftAsItIs:      "Left as they are here, though the source differs",
		Guessed:         "Guesses to check",
	}[k]
}

// The kinds of Problem.
const (
	Unreadable      ProblemKind = "unreadable"
	NotATask        ProblemKind = "not_a_task"
	OverLimit       ProblemKind = "over_limit"
	UnreadableValue ProblemKind = "unreadable_value"
	UnknownStatus   ProblemKind = "unknown_status"
	DoubledID       ProblemKind = "doubled_id"
	DanglingLink    ProblemKind = "dangling_link"
	CyclicLink      ProblemKind = "cyclic_link"
	OtherLink       ProblemKind = "other_link"
	LeftAsItIs      ProblemKind = "left_as_it_is"
	Guessed         ProblemKind = "guessed"
)

// kinds lists the kinds, the gravest first.
var kinds = []ProblemKind{Unreadable, NotATask, OverLimit, Guessed, LeftAsItIs, UnreadableValue, UnknownStatus, DoubledID, DanglingLink, CyclicLink, OtherLink}

func (im *importer) gatherProblems() {
	r := im.report
	for _, a := range im.arrivals {
		for _, f := range a.problems {
			if !a.known || a.updated || f.Kind == LeftAsItIs {
				r.Problems = append(r.Problems, f)
			}
		}
	}
	slices.SortStableFunc(r.Problems, func(a, b Problem) int { return cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)) })
	for i := range r.Problems {
		f := &r.Problems[i]
		f.OldID, f.Detail = phrase.Clip(f.OldID, 200), phrase.Clip(f.Detail, 300)
		f.LeftOut = f.LeftOut || f.Kind == Unreadable
	}
}

// Summary counts r's problems, in a line for each kind.
func (r Report) Summary() (lines string) {
	counts := map[ProblemKind]int{}
	for _, f := range r.Problems {
		counts[f.Kind]++
	}
	for _, kind := range kinds {
		if counts[kind] > 0 {
			lines += fmt.Sprintf("- %s: %d\n", kind.Rule(), counts[kind])
		}
	}
	return lines
}
