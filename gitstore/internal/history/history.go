// Package history walks commits, for log, diff, undo and recover.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"baton/gitstore/internal/archive"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

// History reads the commits of one worktree's repository. It is meant to serve one call.
type History struct {
	*archive.Archive
	// Proposed has commits that count as HEAD's own, though they have been moved to other branches.
	Proposed []string
	// Secrets are left out of all that is read.
	Secrets schema.Secrets
}

// Of returns the history of repo.
func Of(repo *git.Repo) *History { return &History{Archive: archive.New(repo)} }

// Parse returns the record of one file.
func (h *History) Parse(file archive.File) (*record.Record, error) {
	r, err := h.Archive.Parse(file)
	return r.Without(h.Secrets), err
}

// Read returns what some files with one id say together.
func (h *History) Read(files ...archive.File) (*record.Record, error) {
	r, err := h.Archive.Read(files...)
	return r.Without(h.Secrets), err
}

// ErrRevision says that a name or id is not one of this repository's commits.
var ErrRevision = errors.New("no such commit")

// Shallow reports whether the clone's history is cut.
func (h *History) Shallow() bool { return h.Repo.Shallow() }

// Tip is where a log starts: the ids of the current commit and of those proposed, with spaces between; "" before the first commit.
func (h *History) Tip() (string, error) {
	head, err := h.Repo.Head()
	return strings.Join(append([]string{head.Commit.String()}, h.Proposed...), " "), err
}

// Resolve returns the commit that a revision, as a person types it, names.
func (h *History) Resolve(ctx context.Context, name string) (*git.Commit, error) {
	unknown := fmt.Errorf("%w: %.80q; name a branch, a tag or a commit that `git log` shows", ErrRevision, name)
	if h.Shallow() {
		unknown = fmt.Errorf("%w: %.80q; this is a shallow clone, so its history is cut, and `git fetch --unshallow` gets the rest", ErrRevision, name)
	}
	if name == "" || len(name) > 4096 || strings.ContainsAny(name[:1], "-^") || strings.ContainsFunc(name, unicode.IsControl) {
		return nil, unknown
	}
	if id, err := git.ParseOID(name); err == nil { // which git need not be asked for
		if commit, err := h.Repo.ReadCommit(id); err == nil {
			return commit, nil
		}
	}
	// Peeling is a step of its own, because in ":/text" the suffix would count as text.
	for _, suffix := range []string{"", "^{commit}"} {
		out, err := h.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+suffix)
		if _, failed := errors.AsType[*git.ExitError](err); failed {
			return nil, unknown
		} else if err != nil {
			return nil, err
		}
		name = out
		if id, err := git.ParseOID(out); err != nil {
			return nil, unknown
		} else if commit, err := h.Repo.ReadCommit(id); err == nil {
			return commit, nil
		}
	}
	return nil, unknown
}

func (h *History) git(ctx context.Context, args ...string) (string, error) {
	out, err := h.Repo.Run(ctx, git.Command{Args: args})
	return strings.TrimSpace(string(out)), err
}

// RecordsAt returns the files of a revision, and the time of that commit. known
// returns the record that a file has in the work tree, or nil, which spares parsing it again.
func (h *History) RecordsAt(ctx context.Context, revision string, known func(file string) *record.Record) ([]*record.Record, time.Time, error) {
	commit, err := h.Resolve(ctx, revision)
	if err != nil {
		return nil, time.Time{}, err
	}
	tasks, err := h.TasksOf(commit.ID)
	tree, treeErr := h.Tree(tasks)
	var files []archive.File
	for _, folder := range tree {
		files = slices.AppendSeq(files, folder.Files())
	}
	records := make([]*record.Record, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		if records[i] = known(file.Path); records[i] == nil || records[i].Blob != file.ID {
			group.Go(func() (err error) {
				if err = ctx.Err(); err == nil {
					records[i], err = h.Parse(file)
				}
				return err
			})
		}
	}
	return records, commit.Time.UTC(), cmp.Or(group.Wait(), err, treeErr)
}

// TaskAt returns a task as a commit has it; nil if it has none that can be read, or git has pruned the commit.
func (h *History) TaskAt(commit, id string) *record.Record {
	oid, _ := git.ParseOID(commit)
	tasks, _ := h.TasksOf(oid)
	return h.TaskIn(tasks, id)
}

// TaskIn is TaskAt for a tasks folder.
func (h *History) TaskIn(tasks git.OID, id string) *record.Record {
	files, _ := h.filesOf(tasks, id, layout.Task)
	if r, _ := h.Read(files...); r != nil && r.Task != nil {
		return r
	}
	return nil
}

// TasksBetween lists the ids of the tasks that differ between a tasks folder and a commit's; none if git has pruned either.
func (h *History) TasksBetween(base git.OID, commit string) []string {
	oid, _ := git.ParseOID(commit)
	tasks, err := h.TasksOf(oid)
	if err != nil {
		return nil
	}
	changes, _ := h.Changes(base, tasks, layout.IsTask)
	return slices.Collect(maps.Keys(changes))
}

// Has reports whether HEAD, or what has been proposed from it, has a commit.
func (h *History) Has(ctx context.Context, commit string) (bool, error) {
	lacking, err := h.git(ctx, slices.Concat([]string{"rev-list", "--max-count=1", "--ignore-missing", commit, "--not", "HEAD"}, h.Proposed, []string{"--"})...)
	return lacking == "", err
}

// BranchesWith lists the local branches that have a commit.
func (h *History) BranchesWith(ctx context.Context, commit string) ([]string, error) {
	out, err := h.git(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", commit, "refs/heads/")
	return strings.Fields(out), err
}

func (h *History) treeAt(commit git.OID) (archive.Tree, error) {
	tasks, err := h.TasksOf(commit)
	if err != nil {
		return nil, err
	}
	return h.Tree(tasks)
}
