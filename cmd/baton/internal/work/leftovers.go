package work

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"baton/schema"
	"baton/schema/phrase"
)

// A worktree's uncommitted files are somebody's work, unless the setup command or the checks put them there.

// change is how an uncommitted file stands.
type change struct {
	// code is git's two letters for it, such as "??".
	code string
	// mark differs once a new file has been written again, or a tracked one has other contents.
	mark string
}

// isNew reports whether HEAD lacks the file.
func (c change) isNew() bool { return strings.ContainsAny(c.code[:1], "?!A") || c.code == " A" }

// changes has the uncommitted files by path.
type changes map[string]change

// withIgnored has the changes list what git ignores too, which may be whole folders.
const withIgnored = "--ignored=matching"

func (p *Place) changes(flags ...string) (changes, error) {
	out, err := p.git.run(append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"}, flags...)...)
	found := changes{}
	for _, entry := range names(out) {
		path, c := entry[len("XY "):], change{code: entry[:len("XY")], mark: "gone"}
		if info, err := os.Lstat(filepath.Join(p.Root, path)); err == nil && info.Mode().IsRegular() && !c.isNew() {
			c.mark = fmt.Sprint(info.Mode(), " ", hashOfFile(filepath.Join(p.Root, path)))
		} else if err == nil {
			c.mark = fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
		}
		found[path] = c
	}
	return found, err
}

// hashOfFile returns the error's text if the file cannot be read.
func hashOfFile(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return err.Error()
	}
	defer f.Close() //nolint:errcheck // it is only read
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return err.Error()
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// since returns marks, with those of the changes that an earlier look did not have.
func (all changes) since(before changes, marks map[string]string) map[string]string {
	now := map[string]string{}
	maps.Copy(now, marks)
	for path, c := range all {
		if _, wasThere := before[path]; !wasThere {
			now[path] = c.mark
		}
	}
	return now
}

// isProvided reports whether the setup command has added or changed a file.
func (p *Place) isProvided(file string) bool {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if p.Provided[folder+"/"] != "" {
			return true
		}
	}
	return p.Provided[file] != ""
}

// work returns those of some changes that are somebody's work. A file that the setup command has added never
// is, since such files are often secrets. One that it has only changed is, once someone has changed it further.
func (p *Place) work(all changes) changes {
	left := maps.Clone(all)
	maps.DeleteFunc(left, func(path string, c change) bool {
		return p.Litter[path] == c.mark || p.Provided[path] == c.mark || c.isNew() && p.isProvided(path)
	})
	return left
}

// disown records that those uncommitted files are litter of which isLitter says so.
func (p *Place) disown(isLitter func(path string, c change) bool) error {
	all, err := p.changes()
	if err != nil {
		return err
	}
	litter := p.work(all)
	maps.DeleteFunc(litter, func(path string, c change) bool { return !isLitter(path, c) })
	p.Litter = litter.since(nil, p.Litter)
	return p.Save()
}

// AfterChecks records that the new files are litter. A check must not change or stage a tracked file, so such a
// change is taken for the work of someone who typed meanwhile.
func (p *Place) AfterChecks() error {
	return p.disown(func(_ string, c change) bool { return c.code == "??" })
}

// checkCommitted refuses a worktree that has work which a landing would leave behind. It returns a warning for
// the files from the setup command that have been changed since.
func (p *Place) checkCommitted() (warnings []string, err error) {
	all, err := p.changes()
	if err != nil {
		return nil, err
	}
	var obstacles, mixed, changed []string
	left := p.work(all)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if _, isWork := left[path]; isWork && p.isProvided(path) {
			mixed = append(mixed, path)
		} else if mark := p.Provided[path]; mark != "" && mark != all[path].mark {
			changed = append(changed, path)
		}
	}
	if len(left) > 0 {
		obstacles = append(obstacles, p.Root+" has uncommitted work: "+phrase.Some(slices.Sorted(maps.Keys(left)))+", so commit that first")
	}
	if mixed != nil {
		obstacles = append(obstacles, "the setup command had changed "+phrase.Some(mixed)+" too, so commit only what belongs, with `git add -p`")
	}
	if p.ours && p.hasStash() {
		obstacles = append(obstacles, "work on "+p.Branch+" is in a stash; apply it with `git stash pop`, or drop it")
	}
	if p.hasSubmoduleCommits() {
		obstacles = append(obstacles, "a submodule in "+p.Root+" has commits that are not pushed")
	}
	if changed != nil {
		warnings = append(warnings, "the changes to "+phrase.Some(changed)+" do not land, because the setup command had put that there")
	}
	return warnings, notReady(obstacles...)
}

func (p *Place) hasStash() bool {
	out, _ := p.git.run("stash", "list", "--format=%gs") // what git cannot list is not found
	return strings.Contains(out, "n "+p.Branch+": ")     // as in "On" and "WIP on"
}

// hasSubmoduleCommits reports whether a linked worktree's own copy of a submodule has commits that no remote has.
func (p *Place) hasSubmoduleCommits() bool {
	if !p.isLinked() || !exists(filepath.Join(p.Board.GitDir(), "modules")) {
		return false
	}
	own, err := p.git.run("submodule", "foreach", "--quiet", "--recursive", "git rev-list -1 HEAD --branches --not --remotes")
	return err != nil || own != ""
}

func (p *Place) isLinked() bool { return exists(filepath.Join(p.Board.GitDir(), "gitdir")) }

// Lend changes a file of the worktree for a while, which is nobody's work. takeBack makes it as it was, unless
// someone has changed it further.
func (p *Place) Lend(file string, edit func(old []byte) ([]byte, error)) (takeBack func(), err error) {
	root, err := os.OpenRoot(p.Root) // a link must not lead the change out of the worktree
	if err != nil {
		return nil, err
	}
	old, missing := root.ReadFile(file)
	before, statusErr := p.changes()
	_, wasWork := before[file]
	isLent := func(path string, _ change) bool { return path == file && !wasWork }
	lent, err := edit(old)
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
		err = cmp.Or(root.MkdirAll(filepath.Dir(file), 0o777), root.WriteFile(file, lent, 0o666), p.disown(isLent))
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
	maps.DeleteFunc(left, func(path string, _ change) bool { return p.isProvided(path) })
	if err != nil || len(left) == 0 {
		return err
	}
	var toAdd, toUnstage []string
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if _, isWork := left[path]; isWork {
			toAdd = append(toAdd, path)
		} else if !strings.ContainsAny(all[path].code[:1], " ?") {
			toUnstage = append(toUnstage, path)
		}
	}
	if err := p.git.resetTo("HEAD", toUnstage); err != nil {
		return err
	}
	if err := p.git.stage(toAdd); err != nil {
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
