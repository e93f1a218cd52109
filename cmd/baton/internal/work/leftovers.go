package work

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/schema"
)

// A worktree's uncommitted files are somebody's work, unless the setup command or the checks put them there.

// change is how an uncommitted file stands.
type change struct {
	// code is git's two letters for it, such as "??".
	code string
	// mark differs once the file has been written again.
	mark string
}

// changes has the uncommitted files by path. Ignored files are not among them.
type changes map[string]change

func (p *Place) changes() (changes, error) {
	out, err := p.git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	found := changes{}
	for _, entry := range names(out) {
		path, c := entry[len("XY "):], change{code: entry[:len("XY")], mark: "gone"}
		if info, err := os.Lstat(filepath.Join(p.Root, path)); err == nil {
			c.mark = fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
		}
		found[path] = c
	}
	return found, err
}

// work returns those of some changes that are somebody's work.
func (p *Place) work(all changes) changes {
	left := maps.Clone(all)
	for _, path := range p.Provided {
		if c := left[path]; c.code == "??" || strings.HasPrefix(c.code, "A") {
			delete(left, path)
		}
	}
	maps.DeleteFunc(left, func(path string, c change) bool { return p.Litter[path] == c.mark })
	return left
}

// Uncommitted lists the files that are somebody's work, and are not committed.
func (p *Place) Uncommitted() ([]string, error) {
	all, err := p.changes()
	return slices.Sorted(maps.Keys(p.work(all))), err
}

// disown records that what has changed since before is nobody's work. The setup command's new files stay so,
// whoever changes them, because they are often secrets.
func (p *Place) disown(before changes, bySetup bool) error {
	after, err := p.changes()
	if err != nil {
		return err
	}
	p.Litter = maps.Clone(p.Litter)
	for path, c := range p.work(after) {
		switch _, wasThere := before[path]; {
		case wasThere:
		case bySetup && c.code == "??":
			p.Provided = append(p.Provided, path)
		case p.Litter == nil:
			p.Litter = map[string]string{path: c.mark}
		default:
			p.Litter[path] = c.mark
		}
	}
	return p.Save()
}

// Lend changes a file of the worktree for a while, which is nobody's work. takeBack makes it as it was, unless
// someone has changed it further.
func (p *Place) Lend(file string, change func(old []byte) ([]byte, error)) (takeBack func(), err error) {
	root, err := os.OpenRoot(p.Root) // a link must not lead the change out of the worktree
	if err != nil {
		return nil, err
	}
	old, missing := root.ReadFile(file)
	before, statusErr := p.changes()
	lent, err := change(old)
	takeBack = func() {
		defer root.Close() //nolint:errcheck // it is only a folder
		if now, _ := root.ReadFile(file); !bytes.Equal(now, lent) {
			return
		} else if missing != nil {
			_, _ = root.Remove(file), root.Remove(filepath.Dir(file)) // what stays is known as nobody's
		} else {
			_ = root.WriteFile(file, old, 0o666)
		}
	}
	if err = cmp.Or(err, statusErr); err == nil {
		err = cmp.Or(root.MkdirAll(filepath.Dir(file), 0o777), root.WriteFile(file, lent, 0o666), p.disown(before, false))
	}
	if err != nil {
		takeBack()
	}
	return takeBack, err
}

// Fingerprint is the same at two times only if no commit was made between them, and no work was changed.
func (p *Place) Fingerprint() (string, error) {
	head, headErr := p.git.run("rev-parse", "HEAD")
	all, err := p.changes()
	return fmt.Sprint(head, p.work(all)), cmp.Or(headErr, err)
}

// CommitLeftovers commits the uncommitted work by `git commit`, so that the project's hooks apply. If they
// refuse it, the error is a [*Failure], and the files stay.
func (p *Place) CommitLeftovers(ctx context.Context, task *schema.Task) (err error) {
	for range 2 { // a hook that formats files fails once
		var failed *gitError
		if err = p.commitOnce(ctx, task); !errors.As(err, &failed) {
			return err
		}
		err = &Failure{"git " + failed.verb + " refused the files that were left uncommitted", failed.output}
	}
	return err
}

func (p *Place) commitOnce(ctx context.Context, task *schema.Task) error {
	all, err := p.changes()
	left := p.work(all)
	if err != nil || len(left) == 0 {
		return err
	}
	var toAdd, toUnstage bytes.Buffer
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if _, isWork := left[path]; isWork {
			toAdd.WriteString(path + "\x00")
		} else if !strings.ContainsAny(all[path].code[:1], " ?") {
			toUnstage.WriteString(path + "\x00")
		}
	}
	if toUnstage.Len() > 0 {
		if _, err := (git{dir: p.Root, stdin: &toUnstage}).run("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
			return err
		}
	}
	if _, err := (git{dir: p.Root, stdin: &toAdd}).run("update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return err
	}
	message, err := p.Board.CodeMessage(ctx, p.Call, task)
	file := filepath.Join(p.Board.GitDir(), "baton-message")
	if err = cmp.Or(err, os.WriteFile(file, []byte(message), 0o666)); err != nil {
		return err
	}
	if _, err = p.git.run("commit", "--quiet", "--cleanup=whitespace", "--file", file); err != nil {
		if _, differs := p.git.run("diff", "--cached", "--quiet"); differs == nil { // nothing could be staged, as of a submodule's files
			return nil
		}
	}
	return err
}
