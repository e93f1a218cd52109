package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"baton/gitstore/internal/failpoint"
)

func TestMain(m *testing.M) {
	defaultTiming.quiet = 0
	if role := os.Getenv(childRole); role != "" {
		failpoint.FromEnv()
		if err := runChild(role); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(3)
		}
		return
	}
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "GIT_") || name == "EMAIL" || name == "XDG_CONFIG_HOME" {
			_ = os.Unsetenv(name)
		}
	}
	const config = "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\ntemplateDir =\n" +
		"[protocol \"file\"]\nallow = always\n[maintenance]\nauto = false\n[core]\nfsync = none\n"
	err = errors.Join(os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o666),
		os.Setenv("HOME", home), os.Setenv("GIT_CONFIG_NOSYSTEM", "1"), os.Setenv("GIT_EDITOR", "true"))
	if err != nil {
		panic(err)
	}
	code := m.Run()
	_ = os.RemoveAll(home)
	os.Exit(code)
}

// checkout is a real work tree, driven as a user would.
type checkout struct {
	testing.TB
	dir string
}

func tempDir(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	ok(t, err)
	return dir
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Commit{})); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func says(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func isBusy(err error) bool {
	_, busy := errors.AsType[*BusyError](err)
	return busy
}

// unborn makes an empty repository, or skips the test if this git lacks the options.
func unborn(t testing.TB, options ...string) checkout {
	c := checkout{t, tempDir(t)}
	c.orSkip(append([]string{"init", "-q"}, options...)...)
	return c
}

// project makes a repository with one commit of code.
func project(t testing.TB, options ...string) checkout {
	c := unborn(t, options...)
	c.commit("start", "a.txt", "a\n", "b.txt", "b\n", "src/c.txt", "c\n", "far/away.txt", "far\n")
	return c
}

func (c checkout) try(args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = c.dir
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

func (c checkout) git(args ...string) string {
	c.Helper()
	out, err := c.try(args...)
	ok(c, err)
	return out
}

func (c checkout) orSkip(args ...string) {
	if _, err := c.try(args...); err != nil {
		c.Skip("this git can't do that:", err)
	}
}

func (c checkout) fails(args ...string) {
	c.Helper()
	if _, err := c.try(args...); err == nil {
		c.Fatalf("git %v succeeded", args)
	}
}

func (c checkout) id(rev string) OID {
	c.Helper()
	id, err := ParseOID(c.git("rev-parse", rev))
	ok(c, err)
	return id
}

func (c checkout) path(name string) string { return filepath.Join(c.dir, name) }

// put writes files, given as path and contents in turn.
func (c checkout) put(pairs ...string) {
	c.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		ok(c, os.MkdirAll(filepath.Dir(c.path(pair[0])), 0o777))
		ok(c, os.WriteFile(c.path(pair[0]), []byte(pair[1]), 0o666))
	}
}

func (c checkout) read(name string) string {
	data, err := os.ReadFile(c.path(name))
	if err != nil {
		return gone
	}
	return string(data)
}

func (c checkout) commit(message string, pairs ...string) {
	c.Helper()
	c.put(pairs...)
	c.git("add", "-A")
	c.git("commit", "-qm", message)
}

func (c checkout) clone(options ...string) checkout {
	to := checkout{c.TB, tempDir(c)}
	c.git(append(append([]string{"clone", "-q"}, options...), "file://"+filepath.ToSlash(c.dir), to.dir)...)
	return to
}

func (c checkout) worktree(options ...string) checkout {
	to := checkout{c.TB, filepath.Join(tempDir(c), "linked")}
	c.orSkip(append(append([]string{"worktree", "add", "-q"}, options...), to.dir)...)
	return to
}

func (c checkout) open() *Repo {
	c.Helper()
	r, err := Open(c.dir)
	ok(c, err)
	c.Cleanup(func() { ok(c, r.Close()) })
	return r
}

// eachPath runs a test in-process and through the git program.
func eachPath(t *testing.T, test func(t *testing.T, open func(checkout) *Repo)) {
	t.Run("in-process", func(t *testing.T) { test(t, checkout.open) })
	t.Run("program", func(t *testing.T) { test(t, func(c checkout) *Repo { return useProgram(c.open()) }) })
}

func useProgram(r *Repo) *Repo {
	r.format.gitObjects, r.format.gitRefs, r.format.gitIndex = true, true, true
	return r
}

func (c checkout) status() string {
	return c.git("--no-optional-locks", "status", "--porcelain=v2", "--untracked-files=all")
}

// snapshot is all that a failed write must leave alone.
func (c checkout) snapshot(r *Repo) map[string]string {
	index, _ := os.ReadFile(r.indexPath())
	log, _ := os.ReadFile(filepath.Join(r.GitDir, "logs", "HEAD"))
	all := map[string]string{"index": string(index), "reflog": string(log), "refs": c.git("show-ref", "--head")}
	ok(c, filepath.WalkDir(c.dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == ".git" && d.IsDir() {
			return fs.SkipDir
		}
		data, _ := os.ReadFile(path)
		all[path] = string(data)
		return err
	}))
	return all
}

// sound checks the repository, and that no lock, journal or scratch file is left but what the last write retired.
func (c checkout) sound(r *Repo) {
	c.Helper()
	c.git("fsck", "--strict", "--no-dangling")
	c.tidy(r)
}

func (c checkout) tidy(r *Repo) {
	c.Helper()
	retiredBy := map[string]bool{}
	ok(c, filepath.WalkDir(r.CommonDir, func(path string, d fs.DirEntry, err error) error {
		if inScratch := filepath.Dir(path) == r.scratchDir(); inScratch && strings.HasSuffix(path, retiredSuffix) {
			write, _, _ := strings.Cut(d.Name(), "-")
			retiredBy[write] = true
		} else if inScratch || strings.HasSuffix(path, ".lock") || path == r.journalPath() {
			c.Fatalf("%s was left behind", path)
		}
		return err
	}))
	if len(retiredBy) > 1 {
		c.Fatalf("the files that %d writes retired are still there", len(retiredBy))
	}
}

// gone stands for no file.
const gone = "<gone>"

func step(message string, pairs ...string) Step {
	s := Step{Message: message}
	for pair := range slices.Chunk(pairs, 2) {
		s.Files = append(s.Files, File{Path: pair[0], Data: []byte(pair[1]), Remove: pair[1] == gone})
	}
	return s
}

func planFor(r *Repo, steps ...Step) (Plan, error) {
	head, err := r.Head()
	p := Plan{Parent: head, Steps: steps, Expect: map[string]OID{}, Repair: func() string { return "task: restore what a concurrent git commit dropped" }}
	for _, s := range steps {
		for _, f := range s.Files {
			if data, err := readFile(r.workPath(f.Path)); err == nil {
				p.Expect[f.Path] = r.HashBlob(data)
			} else {
				p.Expect[f.Path] = ""
			}
		}
	}
	return p, err
}

// save commits steps as a caller does, reading again when it is told to.
func save(r *Repo, steps ...Step) error { return saveWithin(context.Background(), r, steps...) }

func saveWithin(ctx context.Context, r *Repo, steps ...Step) error {
	err := r.Locked(ctx, func(l *Lock) (err error) {
		for range 20 {
			var p Plan
			if p, err = planFor(r, steps...); err == nil {
				_, err = l.Commit(ctx, p)
			}
			if !errors.Is(err, ErrStale) {
				break
			}
		}
		return err
	})
	if err != nil {
		return WithCure(err)
	}
	return nil
}

// at runs f the first time that a write reaches a failpoint. Such a test can't be parallel.
func at(t testing.TB, name string, f func() error) {
	done := false
	t.Cleanup(failpoint.Set(func(hit string) error {
		if hit != name || done {
			return nil
		}
		done = true
		return f()
	}))
	t.Cleanup(func() {
		if !done && !t.Skipped() {
			t.Errorf("failpoint %s was never reached", name)
		}
	})
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for", what)
		}
	}
}
