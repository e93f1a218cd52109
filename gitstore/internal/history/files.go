package history

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// FileChange is a change under the tasks folder that no event and no setting tells.
type FileChange struct {
	File string `json:"file"`
	// Action is added, changed, removed, or rewritten for a file that says what it did before.
	Action string `json:"action"`
	// Changes has its mode, the keys that Baton does not know, and its comments.
	Changes []schema.FieldChange `json:"changes,omitempty"`
}

// rawChange is one line of git's raw diff. A blob is "" where there is no plain file.
type rawChange struct {
	path             string
	oldMode, newMode string
	old, new         git.OID
}

const noMode, plainMode = "000000", "100644"

// Files lists the changes to files that a diff has not reported yet. told has the ids of the tasks, memories
// and deletions that it has reported.
func (s *Span) Files(ctx context.Context, told map[string]bool) (files []FileChange, err error) {
	changes, err := s.rawChanges(ctx)
	before := map[string]git.OID{} // by id, for the files that have moved
	for _, c := range changes {
		if id, ok := recordID(c.path); ok && c.old != "" {
			before[id] = c.old
		}
	}
	for _, c := range changes {
		place, file := layout.Of(c.path), FileChange{File: layout.Path(c.path), Action: c.action()}
		if c.newMode != noMode && c.newMode != strings.Replace(c.oldMode, noMode, plainMode, 1) {
			kinds := map[string]string{plainMode: "file", "100755": "executable", "120000": "symbolic link", "160000": "submodule"}
			file.Changes = []schema.FieldChange{{Field: "mode", Old: kinds[c.oldMode], New: kinds[c.newMode]}}
		}
		if place.Kind != layout.Other && c.new != "" {
			// What is too large to read is told as broken.
			old, _ := s.history.Repo.ReadBlob(cmp.Or(c.old, before[place.ID]), schema.MaxFile)
			now, _ := s.history.Repo.ReadBlob(c.new, schema.MaxFile)
			old, _ = record.Without(s.history.Secrets, c.path, old) // which gives nothing if it fails
			now, _ = record.Without(s.history.Secrets, c.path, now)
			file.Changes = append(file.Changes, schema.OtherChanges(old, now, record.Blank(c.path))...)
		}
		isTold := place.HasRecord() && told[place.ID] || place.Kind == layout.Deletion && c.old == "" && told[place.ID] || place.Kind == layout.Config && c.new != ""
		switch {
		case file.Changes != nil:
		case isTold || c.oldMode == noMode && s.isBoilerplate(c):
			continue
		case place.Kind == layout.Task && file.Action == "changed":
			file.Action = "rewritten"
		}
		files = append(files, file)
	}
	return files, cmp.Or(err, ctx.Err())
}

func (c rawChange) action() string {
	switch noMode {
	case c.oldMode:
		return "added"
	case c.newMode:
		return "removed"
	}
	return "changed"
}

func (s *Span) isBoilerplate(c rawChange) bool {
	hash := s.history.Repo.HashBlob
	return path.Base(c.path) == ".keep" && c.new == hash(nil) || c.path == ".gitattributes" && c.new == hash([]byte(layout.Attributes))
}

func (s *Span) rawChanges(ctx context.Context) (changes []rawChange, err error) {
	out, err := s.history.git(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none", s.From, s.To, "--", layout.Dir)
	for pair := range slices.Chunk(strings.Split(out, "\x00"), 2) {
		words := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if len(pair) < 2 || len(words) < 4 {
			break
		}
		blob := func(side int) (id git.OID) {
			if strings.HasPrefix(words[side], "100") {
				id, _ = git.ParseOID(words[2+side])
			}
			return id
		}
		changes = append(changes, rawChange{layout.Below(pair[1]), words[0], words[1], blob(0), blob(1)})
	}
	return changes, err
}
