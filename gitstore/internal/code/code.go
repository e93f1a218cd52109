// Package code tells one version of a project's code from another. Code is every file outside the tasks folder
// that git does not ignore, submodules included. It is hashed and never stored.
package code

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/schema"
)

// Version is the code of a worktree or of a commit.
type Version struct {
	// files has a submodule's files, where it is checked out, in the place of the submodule.
	files []git.Content
	// entries is what a commit would have, and so only names a submodule's commit.
	entries []git.Content
}

// OfCommit returns the code that a commit has.
func OfCommit(ctx context.Context, repo *git.Repo, commit git.OID) (Version, error) {
	files, err := repo.ContentsOf(ctx, commit)
	files = slices.DeleteFunc(files, func(f git.Content) bool { return layout.Below(f.Path) != f.Path })
	return Version{files, files}, err
}

// InWorktree returns the code that is on disk, committed or not.
func InWorktree(ctx context.Context, repo *git.Repo) (Version, error) {
	return onDisk(ctx, repo, layout.Dir)
}

func onDisk(ctx context.Context, repo *git.Repo, except string) (v Version, err error) {
	entries, err := repo.Contents(ctx, except)
	for _, entry := range entries {
		if !entry.IsSubmodule() || !isCheckedOut(filepath.Join(repo.Root, entry.Path)) {
			v.files, v.entries = append(v.files, entry), append(v.entries, entry)
		} else if err := v.addSubmodule(ctx, repo, entry); err != nil {
			return v, fmt.Errorf("in %s: %w", entry.Path, err)
		}
	}
	return v, err
}

func isCheckedOut(submodule string) bool {
	_, err := os.Lstat(filepath.Join(submodule, ".git"))
	return err == nil
}

func (v *Version) addSubmodule(ctx context.Context, outer *git.Repo, entry git.Content) (err error) {
	repo, err := git.Open(filepath.Join(outer.Root, entry.Path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, repo.Close()) }()
	if repo.CommonDir == outer.CommonDir { // another worktree of this clone, in which someone else works
		return nil
	}
	inner, err := onDisk(ctx, repo, "")
	if err != nil {
		return err
	}
	head, err := repo.Head()
	if err != nil {
		return err
	}
	committed, err := repo.ContentsOf(ctx, head.Commit)
	entry.ID = head.Commit.String()
	if digest(committed) != digest(inner.entries) {
		entry.ID += " with changes"
	}
	v.entries = append(v.entries, entry)
	for _, f := range inner.files {
		f.Path, f.Untracked = entry.Path+"/"+f.Path, f.Untracked || entry.Untracked
		v.files = append(v.files, f)
	}
	return err
}

// Key stands for all of v's files together with some checks. Staging or committing the files does not change it.
func (v Version) Key(checks []schema.Check) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %s", checks, digest(v.files))))
}

// TrackedChanges lists the paths at which a later version differs, of the files that git tracks in either.
func (v Version) TrackedChanges(later Version) (paths []string) {
	for _, pair := range [][2]Version{{v, later}, {later, v}} {
		other := map[string]git.Content{}
		for _, f := range pair[1].files {
			other[f.Path] = f
		}
		for _, f := range tracked(pair[0].files) {
			if o := other[f.Path]; o.ID != f.ID || o.Mode != f.Mode {
				paths = append(paths, f.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// mostUntracked keeps a proof's line short. If a file beyond it is committed later, that counts as a change.
const mostUntracked = 100

// Describe sets the fields of a proof that say on which code the checks have passed.
func (v Version) Describe(p *schema.Proof) {
	p.Code = digest(tracked(v.entries))
	for _, f := range v.entries {
		if f.Untracked && len(p.Untracked) < mostUntracked {
			p.Untracked = append(p.Untracked, mark(f))
		}
	}
}

// IsThatOf reports whether v is the code that a proof describes. A file that was untracked then may be there or
// not, and one that is untracked now does not count.
func (v Version) IsThatOf(p *schema.Proof) bool {
	files := tracked(v.entries)
	if p.Untracked != nil {
		files = slices.DeleteFunc(files, func(f git.Content) bool { return slices.Contains(p.Untracked, mark(f)) })
	}
	return digest(files) == p.Code
}

// Lacks counts the files that were untracked when a proof was made, and that v does not have.
func (v Version) Lacks(p *schema.Proof) int {
	missing := slices.Clone(p.Untracked)
	for i := 0; i < len(v.entries) && len(missing) > 0; i++ {
		if at := slices.Index(missing, mark(v.entries[i])); at >= 0 {
			missing = slices.Delete(missing, at, at+1)
		}
	}
	return len(missing)
}

// Unstaged has a hash for each of the first files that the index does not have as they are, by path.
func (v Version) Unstaged() map[string]string {
	marks := map[string]string{}
	for _, f := range v.files {
		if f.Unstaged && len(marks) < mostUntracked {
			marks[f.Path] = mark(f)
		}
	}
	return marks
}

func tracked(files []git.Content) []git.Content {
	return slices.DeleteFunc(slices.Clone(files), func(f git.Content) bool { return f.Untracked })
}

func digest(files []git.Content) string {
	sum := sha256.New()
	for _, f := range files {
		sum.Write([]byte(strings.Join([]string{f.Mode, f.ID, f.Path, ""}, "\x00")))
	}
	return fmt.Sprintf("%.10x", sum.Sum(nil))
}

// mark stands for one file, and does not tell its name.
func mark(f git.Content) string { return digest([]git.Content{f})[:10] }
