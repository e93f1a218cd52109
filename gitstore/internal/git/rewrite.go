package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// Move takes the current branch from one commit to another, which need not descend from it, and with it
// the files and index entries in which they differ. It lands as [Lock.Commit] does. why goes to the reflog.
func (l *Lock) Move(ctx context.Context, from Head, onto OID, why string) error {
	r := l.repo
	before, beforeErr := r.treeOf(from.Commit)
	after, afterErr := r.treeOf(onto)
	changes, err := r.Diff(before, after)
	if err = cmp.Or(beforeErr, afterErr, err); err != nil {
		return err
	}
	plan, work := Plan{Parent: from, Expect: map[string]OID{}, onto: onto}, r.newWorkReader()
	for _, c := range changes {
		found, err := work.read(c.Path)
		if err != nil {
			return err
		} else if head, _ := r.Head(); head != from {
			return ErrStale
		} else if found.id != c.Old {
			return &Refusal{c.Path, "has an uncommitted edit, which would be lost; commit it or take it back, and try again"}
		}
		plan.Expect[c.Path] = c.Old
	}
	step, err := r.stepTo(why, changes)
	plan.Steps = []Step{step}
	if err == nil {
		_, err = l.Commit(ctx, plan)
	}
	return err
}

// Recommit stores a commit that no ref names yet. It has the author and the headers of like, and is signed if that one was or the user
// signs. With like nil it is one of Baton's own, made at that time.
func (r *Repo) Recommit(ctx context.Context, like *Commit, tree, parent OID, message string, at time.Time) (OID, error) {
	config, err := r.settings()
	before, parentErr := r.ReadCommit(parent)
	if err = cmp.Or(err, parentErr); err != nil {
		return "", err
	}
	w := &write{config: config, now: at, commitTime: at}
	if before.Time.After(at) {
		w.commitTime = before.Time
	}
	if like == nil {
		return r.commitTree(ctx, draft{tree, cleanMessage(message)}, parent, "", w.signs(), w.identityEnv())
	}
	env := append(w.identityEnv(), "GIT_AUTHOR_NAME="+like.Author, "GIT_AUTHOR_EMAIL="+like.Email, "GIT_AUTHOR_DATE=@"+gitTime(like.Authored))
	sign := like.Signed || isTrue(config["commit.gpgsign"])
	id, err := r.commitTree(ctx, draft{tree, message}, parent, like.Encoding, sign && like.headers == "", env)
	if err != nil || like.headers == "" {
		return id, err
	}
	if id, err = r.withHeaders(ctx, id, like.headers); err != nil || !sign {
		return id, err
	}
	return r.signed(ctx, id, like.Encoding, env)
}

// withHeaders stores a commit again with more header lines, for which `git commit-tree` has no option.
func (r *Repo) withHeaders(ctx context.Context, id OID, headers string) (OID, error) {
	data, err := r.read(id, plumbing.CommitObject, noLimit)
	if err != nil {
		return "", err
	}
	data = bytes.Replace(data, []byte("\n\n"), []byte("\n"+headers+"\n"), 1)
	out, err := r.Run(ctx, Command{Args: append(slices.Clone(syncArgs), "hash-object", "-t", "commit", "-w", "--stdin"), Stdin: data})
	if err != nil {
		return "", err
	}
	return ParseOID(strings.TrimSpace(string(out)))
}

// signed stores a commit again with a signature. Only `git commit --amend` signs and keeps
// other headers, and it needs a HEAD of its own, so it runs in a worktree without files.
func (r *Repo) signed(ctx context.Context, id OID, encoding string, env []string) (OID, error) {
	dir, err := os.MkdirTemp("", "baton-sign-")
	if err != nil {
		return "", err
	}
	defer discard(func() error { return os.RemoveAll(dir) })
	if _, err := r.git(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", dir, id.String()); err != nil {
		return "", err
	}
	defer discard(func() error {
		_, err := r.git(context.WithoutCancel(ctx), "worktree", "remove", "--force", dir)
		return err
	})
	limited, cancel := context.WithTimeout(ctx, r.timing.sign)
	defer cancel()
	env = append(env, "GIT_DIR="+filepath.Join(dir, ".git"), "GIT_WORK_TREE="+dir)
	amend := append(slices.Clone(syncArgs), "-c", "i18n.commitEncoding="+cmp.Or(encoding, "UTF-8"), "-c", "maintenance.auto=false",
		"commit", "--quiet", "--amend", "--only", "--no-edit", "--allow-empty", "--allow-empty-message", "--cleanup=verbatim", "-S")
	if _, err := r.Run(limited, Command{Args: amend, Env: env}); err != nil {
		return "", fmt.Errorf("signing the commit: %w", err)
	}
	out, err := r.Run(ctx, Command{Args: []string{"rev-parse", "HEAD"}, Env: env})
	if err != nil {
		return "", err
	}
	return ParseOID(strings.TrimSpace(string(out)))
}

// WithFiles stores tree with some files written or removed, in their order.
func (r *Repo) WithFiles(ctx context.Context, tree OID, files []File) (OID, error) {
	dir, err := os.MkdirTemp("", "baton-index-")
	if err != nil {
		return "", err
	}
	defer discard(func() error { return os.RemoveAll(dir) })
	run := func(stdin []byte, args ...string) string {
		var out []byte
		if err == nil {
			args = slices.Concat(syncArgs, []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"}, args)
			out, err = r.Run(ctx, Command{Args: args, Stdin: stdin, Env: []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}})
		}
		return strings.TrimSpace(string(out))
	}
	var entries []byte
	for _, f := range files {
		if f.Remove {
			entries = fmt.Appendf(entries, "0 %s\t%s\x00", r.hexOrZero(""), f.Path)
		} else {
			entries = fmt.Appendf(entries, "100644 %s\t%s\x00", run(append([]byte{}, f.Data...), "hash-object", "-w", "--stdin"), f.Path)
		}
	}
	run(nil, "read-tree", tree.String())
	run(entries, "update-index", "-z", "--index-info")
	id := run(nil, "write-tree", "--missing-ok")
	if err == nil {
		return ParseOID(id)
	}
	return "", err
}

// WithEntryOf stores tree with its top-level entry of that name as another tree has it, or without one.
func (r *Repo) WithEntryOf(ctx context.Context, tree OID, name string, other OID) (OID, error) {
	entries, err := r.ReadTree(tree)
	old, oldErr := r.Lookup(tree, name)
	entry, entryErr := r.Lookup(other, name)
	if err = cmp.Or(err, oldErr, entryErr); err != nil || old == entry {
		return tree, err
	}
	var listing bytes.Buffer
	for _, e := range append(entries, entry) {
		kind := map[uint32]string{modeDir: "tree", modeSubmodule: "commit"}[e.Mode&modeType]
		if e != old && e.ID != "" {
			fmt.Fprintf(&listing, "%06o %s %s\t%s\x00", e.Mode, cmp.Or(kind, "blob"), e.ID, e.Name)
		}
	}
	out, err := r.Run(ctx, Command{Args: append(slices.Clone(syncArgs), "mktree", "-z", "--missing"), Stdin: listing.Bytes()})
	if err != nil {
		return "", err
	}
	return ParseOID(strings.TrimSpace(string(out)))
}
