package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
	"baton/schema/phrase"
)

// ErrNoCode says that git knows no such file or line.
var ErrNoCode = errors.New("not in the repository")

// Classify returns a commit, with what it changes.
func (h *History) Classify(id git.OID) (c Commit, err error) {
	if c.Commit, err = h.Repo.ReadCommit(id); err == nil && !c.Cut { // at the edge of a shallow clone nobody can tell
		c.Code, c.Tasks, err = h.Differ(cmp.Or(c.Parents...), id)
	}
	return c, err
}

// Blame lists, newest first, the commits that last changed the lines from first to last of a file as it is in the work tree.
// uncommitted means that one of the lines is in no commit.
func (h *History) Blame(ctx context.Context, file string, first, last int) (commits []git.OID, uncommitted bool, err error) {
	args := []string{"blame", "--porcelain", "--no-ignore-revs-file", fmt.Sprintf("-L%d,%d", first, last)}
	for _, id := range h.reformats() {
		args = append(args, "--ignore-rev="+id.String())
	}
	out, err := h.git(ctx, append(args, "--", file)...)
	if exit, failed := errors.AsType[*git.ExitError](err); failed {
		return nil, false, fmt.Errorf("%w: %s", ErrNoCode, strings.TrimPrefix(exit.Stderr, "fatal: "))
	}
	for line := range strings.Lines(out) {
		hex, _, _ := strings.Cut(line, " ")
		if len(hex) >= 40 && strings.Trim(hex, "0") == "" {
			uncommitted = true
		} else if id, bad := git.ParseOID(hex); bad == nil && !slices.Contains(commits, id) {
			commits = append(commits, id)
		}
	}
	return commits, uncommitted, err
}

// reformats lists the commits that the repository asks blame to pass over. The files are read here because
// git fails on one that is missing, which is common where a user names the file for all repositories.
func (h *History) reformats() (commits []git.OID) {
	configured, _ := h.Repo.Config("blame.ignoreRevsFile") // a config that cannot be read has failed the call
	for _, name := range phrase.Names([]string{".git-blame-ignore-revs", configured}) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(h.Repo.Root, name)
		}
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		data, _ := os.ReadFile(name)
		for line := range strings.Lines(string(schema.AsUTF8(data))) {
			hex, _, _ := strings.Cut(line, "#")
			id, _ := git.ParseOID(strings.TrimSpace(hex))
			if _, err := h.Repo.ReadCommit(id); id != "" && err == nil {
				commits = append(commits, id)
			}
		}
	}
	return commits
}

// Touching lists, newest first, at most limit commits of HEAD that changed a folder, or a file under this or an earlier name.
func (h *History) Touching(ctx context.Context, path string, limit int) ([]git.OID, error) {
	head, err := h.Repo.Head()
	if err != nil || head.Commit == "" {
		return nil, err
	}
	tip, err := h.Repo.ReadCommit(head.Commit)
	if err != nil {
		return nil, err
	}
	follow, path := "--follow", strings.TrimSuffix(path, "/")
	if entry, _ := h.Repo.Lookup(tip.Tree, path); entry.IsDir() || path == "." {
		follow = "--no-follow"
	}
	ids, err := h.ids(ctx, "--literal-pathspecs", "log", "--no-show-signature", "--format=%H", "--no-merges", follow, "--max-count="+strconv.Itoa(limit), head.Commit.String(), "--", path)
	passed := h.reformats()
	return slices.DeleteFunc(ids, func(id git.OID) bool { return slices.Contains(passed, id) }), err
}

// Naming lists the commits of tips, made since a time, whose message has one of texts.
func (h *History) Naming(ctx context.Context, tips []git.OID, texts []string, since time.Time) ([]git.OID, error) {
	args := []string{"--fixed-strings", "--no-merges", maxAge(since)}
	for _, text := range texts {
		args = append(args, "--grep="+text)
	}
	g, err := h.between(ctx, tips, nil, args...)
	return g.order, err
}

// Changing lists the commits of tips, made since a time, that change a task's file at one of its usual places.
func (h *History) Changing(ctx context.Context, tips []git.OID, file string, since time.Time) ([]git.OID, error) {
	args := []string{"--full-history", "--no-merges", maxAge(since)}
	for _, tip := range tips {
		args = append(args, tip.String())
	}
	return h.revList(ctx, args, layout.FromTrash(file), layout.ToTrash(layout.FromTrash(file)))
}

// CodeBefore lists, newest first, the commits that change code on the line of first parents that leads to last, back to about a time.
func (h *History) CodeBefore(ctx context.Context, last git.OID, since time.Time) ([]git.OID, error) {
	return h.ids(ctx, "rev-list", "--first-parent", "--no-merges", maxAge(since), last.String(), "--", ":(top)", ":(top,exclude)"+layout.Dir)
}

// maxAge lets git stop early, with a margin for clocks that differ.
func maxAge(since time.Time) string {
	return fmt.Sprint("--max-age=", max(0, since.AddDate(0, 0, -7).Unix()))
}

func (h *History) ids(ctx context.Context, args ...string) ([]git.OID, error) {
	g, err := h.commits(ctx, git.Command{Args: args})
	return g.order, err
}

// Successors maps each commit from the oldest of from up to tips to the commits that have it as their first
// parent. It is fastest if from is newest first.
func (h *History) Successors(ctx context.Context, tips, from []git.OID) (map[git.OID][]git.OID, error) {
	next := map[git.OID][]git.OID{}
	// Each round lists what follows the last of from. Those that it does not list come before that one.
	for len(from) > 0 {
		last := from[len(from)-1]
		g, err := h.between(ctx, tips, []git.OID{last}, "--parents")
		if err != nil {
			return nil, err
		}
		clear(next)
		for _, id := range g.order {
			next[cmp.Or(g.parents[id]...)] = append(next[cmp.Or(g.parents[id]...)], id)
		}
		from = slices.DeleteFunc(slices.Clone(from), func(id git.OID) bool { _, listed := g.parents[id]; return listed || id == last })
	}
	return next, nil
}

// Holds has the tasks that one commit has in progress, by file. Going to another commit costs only what differs.
type Holds struct {
	history *History
	tasks   git.OID
	Files   map[string]bool
}

// HoldsAt starts at a commit, of which files has at least the tasks in progress.
func (h *History) HoldsAt(commit git.OID, files []string) (*Holds, error) {
	holds := &Holds{history: h, Files: map[string]bool{}}
	for _, file := range files {
		holds.Files[file] = true
	}
	var err error
	holds.tasks, err = h.TasksOf(commit)
	return holds, err
}

// GoTo updates Files for another commit. It then has every task that the commit has in progress, and perhaps
// others.
func (s *Holds) GoTo(commit git.OID) error {
	tasks, err := s.history.TasksOf(commit)
	changes, diffErr := s.history.Repo.Diff(s.tasks, tasks)
	for _, c := range changes {
		delete(s.Files, c.Path)
		if c.New != "" && layout.IsTask(c.Path) && s.history.mayBeHeld(c.New) {
			s.Files[c.Path] = true
		}
	}
	s.tasks = tasks
	return cmp.Or(err, diffErr)
}

// mayBeHeld costs far less than parsing. Only Baton's own takes count, and it spells them so.
func (h *History) mayBeHeld(blob git.OID) bool {
	data, _ := h.Repo.ReadBlob(blob, schema.MaxFile)
	return bytes.Contains(data, []byte(schema.InProgress))
}
