package history

import (
	"context"
	"slices"
	"strings"
	"sync"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// sighting is a commit giving a file of a task or memory new contents, or removing it.
type sighting struct {
	id     string
	file   archive.File
	commit git.OID
	// before has the file's blob in each parent that has one. A merge is listed only if it differs from them all.
	before []git.OID
	merge  bool
}

func (s sighting) isRemoval() bool { return s.file.ID == "" }

// readSighting reads the words that git prints before a path: the modes, the blobs and a status. Of the
// modes and the blobs there is one for each parent, and then one for the commit.
func readSighting(commit git.OID, words []string, path string) sighting {
	sides := len(words) / 2
	blobOf := func(side int) (blob git.OID) {
		if strings.HasPrefix(strings.TrimLeft(words[side], ":"), "100") { // a plain file
			blob, _ = git.ParseOID(words[sides+side])
		}
		return blob
	}
	seen := sighting{file: archive.File{Path: path, ID: blobOf(sides - 1)}, commit: commit, merge: sides > 2}
	for parent := range sides - 1 {
		if blob := blobOf(parent); blob != "" {
			seen.before = append(seen.before, blob)
		}
	}
	if id, ok := recordID(path); ok {
		seen.id = id
	}
	return seen
}

// sightings lists, newest first, those of the commits that from reaches and not does not.
func (h *History) sightings(ctx context.Context, from, not []git.OID) ([]sighting, error) {
	commits, err := h.between(ctx, from, not)
	if err != nil {
		return nil, err
	}
	seen, err := h.sightingsIn(ctx, commits.order)
	return slices.DeleteFunc(seen, func(s sighting) bool { return s.id == "" }), err
}

// sightingsIn lists the sightings in some commits. Those of files that hold no task or memory have no id.
func (h *History) sightingsIn(ctx context.Context, commits []git.OID) ([]sighting, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	out, err := h.Repo.Run(ctx, git.Command{
		Args:  []string{"diff-tree", "--stdin", "--root", "-r", "-c", "--raw", "-z", "--no-renames", "--no-abbrev", "--", layout.Dir},
		Stdin: idLines("", commits),
	})
	if err != nil {
		return nil, err
	}
	var seen []sighting
	var commit git.OID
	var words []string
	for field := range strings.SplitSeq(string(out), "\x00") {
		switch {
		case words != nil:
			seen = append(seen, readSighting(commit, words, layout.Below(field)))
			words = nil
		case strings.HasPrefix(field, ":"):
			words = strings.Fields(field)
		default:
			commit, _ = git.ParseOID(field) // the output ends with an empty field
		}
	}
	return seen, nil
}

// VersionsSince returns a function that lists the versions of a task in the commits which some tips have, and
// another commit lacks. Git is asked once, at the first use. What cannot be read is left out.
func (h *History) VersionsSince(ctx context.Context, tips []git.OID, commit git.OID) func(id string) []*schema.Task {
	sightings := sync.OnceValue(func() []sighting {
		all, _ := h.sightings(ctx, slices.DeleteFunc(tips, func(tip git.OID) bool { return tip == "" }), []git.OID{commit})
		return all
	})
	return func(id string) (versions []*schema.Task) {
		for _, seen := range sightings() {
			if seen.id != id || seen.isRemoval() {
				continue
			}
			if r, _ := h.Read(seen.file); r != nil && r.Task != nil {
				versions = append(versions, r.Task)
			}
		}
		return versions
	}
}
