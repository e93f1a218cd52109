package schema

import (
	"cmp"
	"strings"
	"time"
)

// Git follows a renamed file by how alike two files are. If one branch deletes a task and files a similar
// one, git may take the new file for the old, and merge another branch's work on the old task into it.
// So the zones that merge cleanly name their task, and what names another does not count.

// MisplacedKind is the kind of the [Problem] of a file that has such lines.
const MisplacedKind = "misplaced"

// identity is how a zone names t: by its id and by when it was filed.
func (t *Task) identity() string { return strings.TrimSpace(t.ID + " " + formatTime(t.CreatedAt)) }

// otherTask returns the task that a zone names, or nil if that is t. People rename
// files and correct dates, so it is another task only if the id and the time both differ.
func (t *Task) otherTask(fileID, identity string) *Task {
	other := &Task{ID: identity}
	if at := strings.LastIndexByte(identity, ' '); at >= 0 {
		if created, err := time.Parse(time.RFC3339Nano, identity[at+1:]); err == nil {
			other.ID, other.CreatedAt = identity[:at], created
		}
	}
	if other.ID == "" || other.ID == t.ID || other.ID == fileID || other.CreatedAt.Equal(t.CreatedAt) {
		return nil
	}
	return other
}

// setAside takes the effect from the zones of f that name another task. away is what it does to each of their entries.
func (f *taskFile) setAside(id string, away func(*layout, span)) (rest []byte, strays []*Task, problems []Problem, err error) {
	holders, commenters := f.task.otherTask(id, f.stored.working.task), f.task.otherTask(id, f.stored.commenting.task)
	if holders == nil && commenters == nil {
		return f.data, nil, nil, nil
	}
	l := newLayout(f.doc)
	take := func(stray *Task, zone Zones, key string) {
		for i, e := range l.entries {
			if e.known && zoneOfKey(e.name) == zone {
				away(l, l.spans[i])
			}
		}
		message := "a merge has put work on " + excerpt(stray.ID) + " into this task's file, where it does not count; `baton check --fix` moves it back"
		strays, problems = append(strays, stray), append(problems, Problem{Kind: MisplacedKind, Line: f.doc.line(key), Message: message})
	}
	if commenters != nil {
		commenters.Notes = f.stored.comments
		take(commenters, CommentsZone, "comment_task")
	}
	if holders != nil {
		holders.State, holders.Met, holders.Notes = f.task.State, f.stored.Met, f.stored.Notes
		take(holders, HoldersZone, "work_task")
		l.insert(l.end, l.indent+"status: "+string(Open)+"\n")
	}
	rest, err = l.bytes()
	return rest, strays, problems, err
}

// Misplaced returns what a task's file has of other tasks, and the file without that. Any other write keeps those lines as comments.
func Misplaced(id string, data []byte) (strays []*Task, rest []byte, err error) {
	f, _, err := readUndoubled(id, data)
	if err != nil {
		return nil, nil, err
	}
	rest, strays, _, err = f.setAside(id, (*layout).remove)
	return strays, rest, err
}

// With returns t with the work that [Misplaced] found of it in another task's file.
func (t *Task) With(stray *Task) *Task {
	t = t.WithNotes(stray.Notes).Clone()
	if stray.Status != "" && stray.Supersedes(t.State) {
		t.State = stray.State
	}
	_, ticks := mergeSets(nil, t.Met, stray.Met)
	t.Met = append(t.Met, ticks...)
	return t
}

// isAnotherThan reports whether f, which git takes for a later copy of old, is a task that was filed by itself. other is the third side of that merge.
func (f *taskFile) isAnotherThan(old, other *taskFile) bool {
	switch {
	case old.task == nil:
		return false
	case f.task.CreatedAt.IsZero() && old.task.CreatedAt.IsZero(): // both were written by hand
		return f.task.Title != old.task.Title && f.workedOnAs() == "" && other.workedOnAs() != ""
	case f.doc.find("id") < 0 || f.task.CreatedAt.Equal(old.task.CreatedAt):
		return false
	}
	// A file without an id has been given the other's by default.
	return f.task.ID != old.task.ID || old.doc.find("id") < 0 && f.task.Title != old.task.Title
}

// workedOnAs is the other id that a zone names in a file without created_at, or "".
func (f *taskFile) workedOnAs() string {
	for _, id := range []string{f.stored.working.task, f.stored.commenting.task} {
		if f.task.CreatedAt.IsZero() && id != "" && id != f.task.ID {
			return id
		}
	}
	return ""
}

// WorkedOnAs is for the file of a task that was written by hand. It returns the other id under which its
// state or notes were written, or "". The file was renamed since, unless a task still has that id.
func WorkedOnAs(id string, data []byte) string {
	f, err := readTask(id, data)
	if err != nil {
		return ""
	}
	return f.workedOnAs()
}

// MistakenFor returns the task in base if git has taken another one, ours or theirs, for its new version; or nil.
// [Merge] then leaves out what the other side has done to it.
func MistakenFor(id string, base, ours, theirs []byte) *Task {
	var files []*taskFile
	for _, data := range [][]byte{base, ours, theirs} {
		f, err := readTask(id, data)
		if err != nil {
			return nil
		}
		files = append(files, f)
	}
	if files[1].isAnotherThan(files[0], files[2]) == files[2].isAnotherThan(files[0], files[1]) {
		return nil
	}
	files[0].task.ID = cmp.Or(files[1].workedOnAs(), files[2].workedOnAs(), files[0].task.ID)
	return files[0].task
}
