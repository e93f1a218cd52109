package history

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/message"
)

// Revision is one commit, with what it changed against its first parent.
type Revision struct {
	Commit        string
	At            time.Time // when it was authored, which a rebase keeps
	Committed     time.Time
	Author, Email string
	Subject       string
	// Verb, Agent and Steps are those of its message, if Baton made the commit.
	Verb, Agent string
	Steps       []message.Step
	Merge       bool
	*Delta
}

// Revision returns the commit that a revision names.
func (h *History) Revision(ctx context.Context, name string) (*Revision, error) {
	commit, err := h.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	if commit.Cut {
		return nil, fmt.Errorf("%w before %.8s: this is a shallow clone, so its history is cut; `git fetch --unshallow` gets the rest", ErrRevision, commit.ID)
	}
	return h.revision(commit.ID, "")
}

// Folded is the revision that a commit with a message would be, if it went from one commit's tasks to another's.
func (h *History) Folded(from, to git.OID, text string) (*Revision, error) {
	own, _ := message.Parse(text)
	delta, err := h.delta([]git.OID{from}, to, "")
	return &Revision{Verb: own.Verb, Agent: own.Agent, Steps: own.Steps, Delta: delta}, err
}

// revision reads a commit, and lists only the id only unless that is "".
// At the edge of a shallow clone nobody can tell what changed, so it lists nothing.
func (h *History) revision(id git.OID, only string) (*Revision, error) {
	commit, err := h.Repo.ReadCommit(id)
	if err != nil {
		return nil, err
	}
	rev := &Revision{Commit: id.String(), At: commit.Authored.UTC(), Committed: commit.Time, Author: commit.Author, Email: commit.Email, Merge: len(commit.Parents) > 1}
	rev.Subject = h.Secrets.From(message.FirstLine(commit.Message))
	own, _ := message.Parse(commit.Message)
	rev.Verb, rev.Agent, rev.Steps = own.Verb, own.Agent, own.Steps
	parents := commit.Parents
	if commit.Cut {
		parents = []git.OID{id}
	}
	rev.Delta, err = h.delta(parents, id, only)
	return rev, err
}

// Log yields the commits up to tip that touch the board, or with an id that
// task's or memory's file wherever it has been: newest first, but for the first skip.
func (h *History) Log(ctx context.Context, tip, id string, skip int) iter.Seq2[*Revision, error] {
	return func(yield func(*Revision, error) bool) {
		if tip == "" {
			return
		}
		start, err := h.parseTip(tip)
		if err != nil {
			yield(nil, fmt.Errorf("%w: %w", ErrRevision, err))
			return
		}
		// Batches begin at fixed places, so that the order is the same from any skip.
		for first, size := 0, 128; ; first, size = first+size, min(size*8, 1<<24) {
			var commits []git.OID
			switch {
			case id != "":
				commits, err = h.follow(ctx, tip, start, id)
			case first+size <= skip:
				continue
			default:
				commits, err = h.revList(ctx, append(strings.Fields(tip), "--skip="+strconv.Itoa(first), "--max-count="+strconv.Itoa(size)), "")
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, commit := range commits[min(max(skip-first, 0), len(commits)):] {
				if rev, err := h.revision(commit, id); !yield(rev, err) || err != nil {
					return
				}
			}
			if id != "" || len(commits) < size {
				return
			}
		}
	}
}

// parseTip reads what [History.Tip] has given, which may have come back in a cursor.
func (h *History) parseTip(tip string) (commits []git.OID, err error) {
	for hex := range strings.SplitSeq(tip, " ") {
		id, err := git.ParseOID(hex)
		if err == nil {
			_, err = h.Repo.ReadCommit(id)
		}
		if err != nil {
			return nil, err
		}
		commits = append(commits, id)
	}
	return commits, nil
}

// follow lists the commits that touch id's file. Each path makes git slower, so
// it asks for where the file is, and again only if it was changed somewhere else.
func (h *History) follow(ctx context.Context, tip string, start []git.OID, id string) ([]git.OID, error) {
	files, err := h.filesElsewhere(id, nil, start...)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
		if layout.Of(f.Path).Trashed {
			paths = append(paths, layout.FromTrash(f.Path))
		}
	}
	if len(paths) == 0 {
		paths = usualPaths(id)
	}
	for {
		commits, err := h.revList(ctx, strings.Fields(tip), paths...)
		if err != nil {
			return nil, err
		}
		more, err := h.gaps(id, paths, commits)
		if err != nil || len(more) == 0 {
			return commits, err
		}
		paths = append(paths, more...)
	}
}

// gaps returns more paths at which the file with this id has been. commits are those that git found for paths.
// If a parent of one has the file somewhere else, the file has history there too.
func (h *History) gaps(id string, paths []string, commits []git.OID) (more []string, err error) {
	var parents []git.OID
	for _, listed := range commits {
		commit, err := h.Repo.ReadCommit(listed)
		if err != nil {
			return nil, err
		}
		parents = append(parents, commit.Parents...)
	}
	found, err := h.filesElsewhere(id, paths, parents...)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	left, err := h.filesElsewhere(id, paths, commits...)
	for _, f := range found {
		// A spell in the trash that changed nothing is told by the moves in and out.
		if !slices.Contains(more, f.Path) && (!layout.Of(f.Path).Trashed || !slices.Contains(left, f)) {
			more = append(more, f.Path)
		}
	}
	return more, err
}

// revList runs `git rev-list` on paths below the tasks folder. Git orders by time,
// which may put a commit before its child if they were made in the same second; this does not.
func (h *History) revList(ctx context.Context, args []string, paths ...string) ([]git.OID, error) {
	args = slices.Concat([]string{"--literal-pathspecs", "rev-list", "--parents"}, args, []string{"--"})
	for _, path := range paths {
		args = append(args, layout.Path(path))
	}
	graph, err := h.commits(ctx, git.Command{Args: args})
	return graph.childrenFirst(), err
}

// filesElsewhere lists a task's or memory's files in those of commits that have it at none of paths.
func (h *History) filesElsewhere(id string, paths []string, commits ...git.OID) (all []archive.File, err error) {
	for _, commit := range commits {
		tree, err := h.TasksOf(commit)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(paths, func(path string) bool { e, _ := h.Repo.Lookup(tree, path); return e.IsRegular() }) {
			continue
		}
		files, err := h.filesOf(tree, id, layout.Task, layout.Memory)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

// usualPaths are where a file that is gone is looked for.
func usualPaths(id string) (paths []string) {
	for _, name := range []string{id + ".yaml", id + ".yml"} {
		for _, path := range []string{name, layout.Sharded(name), layout.MemoryDir + name} {
			paths = append(paths, path, layout.ToTrash(path))
		}
	}
	return paths
}
