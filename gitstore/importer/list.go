// Package importer turns the rows of another tracker into a plan of tasks. It decides
// what was imported before, mends links, and fits each item within the limits. It
// reads no foreign format and writes no file.
package importer

import (
	"fmt"
	"strings"

	"baton/schema"
	"baton/schema/phrase"
)

// List is another tracker's list, in Baton's terms.
type List struct {
	// Format names the tool that the list is from. A task's source is "Format:OldID".
	Format string
	// Origin is the list's absolute path, or "". Only a hash of it is recorded.
	Origin string
	// Name, if the list has one of its own, tells it from others in the place of Origin.
	Name     string
	Tasks    []*Incoming
	Memories []IncomingMemory
	// Problems are about the parts of the list that gave no item.
	Problems []Problem
	// KeepIDs means that the list is Baton's own: tasks arrive as they are, under their old ids.
	KeepIDs bool
	// Separate keeps the list from being taken for a copy of one that was imported from another path.
	Separate bool
	// Same says that it is such a copy, where that is in doubt.
	Same bool
	// InOrder has each item wait for the one before it that has the same parent.
	InOrder bool
	// LooseIDs means that the old ids only count the items, or follow from their text. So one may pass to other
	// work, and another list may have the same.
	LooseIDs bool
	// RowNumbers means that the old ids stay with their items, but that another list may have the same.
	RowNumbers bool
	// Lacks has the keys of the fields that the list does not tell. Importing it again leaves those as they are.
	Lacks []string
}

// Incoming is an item of another list, in Baton's terms. Its links to
// others hold old ids. What it leaves empty gets a new task's default.
type Incoming struct {
	schema.Task
	// OldID is its id in that list. Two items may have the same.
	OldID string
	// Where says where in the list it is, such as "line 7".
	Where string
	// Within is the item that it is nested in. It takes the place of Parent.
	Within *Incoming
	// Beside means that in a list that is in order, it need not wait for the item before it, but waits for the same.
	Beside bool
	// Formerly is how an earlier release read it, if that differs. Tasks that were imported then are known by it.
	Formerly struct{ OldID, Title string }
	// Deleted sends it to the trash.
	Deleted *schema.Deleted
	// Text, if set, is the file that it had, whose comments and unknown keys are to stay.
	Text string

	kept     []keptValue
	problems []Problem
}

// Name says which item it is, and gives none of its text.
func (in *Incoming) Name() string {
	if in.OldID == "" || strings.Contains(in.Where, in.OldID) {
		return in.Where
	}
	return in.Where + " (" + phrase.Clip(in.OldID, 24) + ")"
}

// keptValue is something that has no field of its own.
type keptValue struct{ key, value string }

// Keep has the description hold a value that no field can.
func (in *Incoming) Keep(key, value string) {
	if !phrase.Blank(value) {
		in.kept = append(in.kept, keptValue{key, value})
	}
}

// Remark has the report say how something about the item was handled.
func (in *Incoming) Remark(kind ProblemKind, format string, args ...any) {
	in.problems = append(in.problems, Problem{Kind: kind, Where: in.Where, OldID: in.OldID, Detail: fmt.Sprintf(format, args...)})
}

// IncomingMemory is a memory of another list.
type IncomingMemory struct {
	schema.Memory
	Where   string
	Deleted *schema.Deleted
	Text    string // as in Incoming
}
