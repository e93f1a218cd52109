package git

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"baton/gitstore/internal/failpoint"
)

// The test binary plays a writer in its working directory when childRole is set.
const (
	childRole    = "GIT_TEST_WRITER"
	childProgram = "GIT_TEST_WRITER_USES_PROGRAM"
)

func runChild(role string) error {
	r, err := Open(".")
	if err != nil {
		return err
	}
	defer discard(r.Close)
	if os.Getenv(childProgram) == "true" {
		useProgram(r)
	}
	switch role {
	case "move":
		return save(r, moveAndEdit...)
	case "branch":
		return moveTo(r, "refs/heads/target")
	case "to branch":
		return saveToBranch(r, "new")
	case "hook":
		return save(r, step("from a hook", ".tasks/hook", "x"))
	case "recover":
		return save(r)
	case "unprivileged", "short of space":
		if err := restrict(role); err != nil {
			return err
		}
		return save(r, moveAndEdit...)
	}
	writes, err := strconv.Atoi(role)
	for i := 0; i < writes && err == nil; i++ {
		var n int
		if n, err = count(r); err == nil {
			fmt.Println(n)
		}
	}
	return err
}

// count raises a number that is kept in two files and in the name of a third.
func count(r *Repo) (int, error) {
	l, err := r.Lock(context.Background())
	if err != nil {
		return 0, err
	}
	defer l.Unlock()
	n, _ := strconv.Atoi(readLine(r.workPath(".tasks/a")))
	old, next := strconv.Itoa(n), strconv.Itoa(n+1)
	p, err := planFor(r, step(next, ".tasks/a", next, ".tasks/b", next, ".tasks/n/"+old, gone, ".tasks/n/"+next, ""))
	if err == nil {
		_, err = l.Commit(context.Background(), p)
	}
	return n + 1, err
}

func (c checkout) child(r *Repo, role string) *exec.Cmd {
	self, err := os.Executable()
	ok(c, err)
	cmd := exec.CommandContext(c.Context(), self)
	cmd.Dir = c.dir
	cmd.Env = append(os.Environ(), childRole+"="+role, fmt.Sprint(childProgram, "=", r.format.gitRefs), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func (c checkout) killAt(r *Repo, role, name string) {
	c.Helper()
	cmd := c.child(r, role)
	cmd.Env = append(cmd.Env, failpoint.Env+"="+name)
	if out, err := cmd.CombinedOutput(); err == nil || len(out) > 0 {
		c.Fatalf("the writer was not killed at %s: %v %s", name, err, out)
	}
}

// nextCall does what a reader does.
func nextCall(t testing.TB, r *Repo) {
	t.Helper()
	if r.NeedsRecovery() {
		l, err := r.Lock(t.Context())
		ok(t, err)
		l.Unlock()
	}
}

func TestKillAtEveryFailpoint(t *testing.T) {
	t.Parallel()
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		for i, name := range failpoints {
			t.Run(name, func(t *testing.T) {
				c := withTasks(t)
				r, status := open(c), c.status()
				c.killAt(r, "move", name)
				nextCall(t, r)
				log, reflog := "start", "commit (initial): start"
				if i >= slices.Index(failpoints, "file") {
					log, reflog = "move\nedit\n"+log, "commit: move\n"+reflog
				}
				equal(t, "log", c.git("log", "--format=%s"), log)
				equal(t, "reflog", c.git("reflog", "--format=%gs"), reflog)
				equal(t, "status", c.status(), status)
				c.git("commit", "-qm", "no lock is in the way")
				ok(t, save(r, step("next", ".tasks/c", "c")))
				c.sound(r)
			})
		}
	})
}

func TestRecovery(t *testing.T) {
	t.Parallel()
	unlock := func(c checkout) {
		for _, lock := range c.open().gitLocks("refs/heads/main") {
			ok(c, os.Remove(lock))
		}
	}
	for name, test := range map[string]struct {
		meanwhile   func(c checkout)
		log, status string
	}{
		"killed again": {func(c checkout) {
			for _, name := range []string{"locked", "file", "index", "ref"} {
				c.killAt(c.open(), "recover", name)
			}
		}, "move edit start", "M  code"},
		"edited by hand": {func(c checkout) { c.put(".tasks/b", "by hand") }, "move edit start", "M  code\n?? .tasks/b"},
		"user committed": {func(c checkout) { unlock(c); c.git("commit", "-qm", "mine") }, "move mine start", ""},
		"user reset":     {func(c checkout) { unlock(c); c.git("reset", "-q", "--hard") }, "start", ""},
		"journal cut":    {func(c checkout) { unlock(c); c.put(".git/baton/journal", journalMagic) }, "start", " M .tasks/a\nM  code"},
	} {
		t.Run(name, func(t *testing.T) {
			c := withTasks(t)
			r := c.open()
			c.killAt(r, "move", "file")
			test.meanwhile(c)
			nextCall(t, r)
			equal(t, "log", strings.Fields(c.git("log", "--format=%s")), strings.Fields(test.log))
			equal(t, "status", c.git("status", "--short"), test.status)
			c.sound(r)
		})
	}
}

func TestRecoveryOfAnotherWorktree(t *testing.T) {
	t.Parallel()
	main := withTasks(t)
	r := main.open()
	linked := main.worktree("--detach")
	linked.killAt(r, "move", "index")
	nextCall(t, r)
	equal(t, "kept", main.git("for-each-ref", "--format=%(subject)", KeepPrefix), "move")
	equal(t, "status", linked.status(), "")

	removed := main.worktree("-b", "topic")
	removed.killAt(r, "move", "index")
	main.git("worktree", "remove", "--force", removed.dir)
	nextCall(t, r)
	main.sound(r)
}

func TestRecoveryAfterTheCloneMoved(t *testing.T) {
	t.Parallel()
	c, moved := withTasks(t), checkout{t, tempDir(t) + "/moved"}
	c.killAt(c.open(), "move", "file")
	ok(t, os.Rename(c.dir, moved.dir))
	nextCall(t, moved.open())
	equal(t, "status", moved.git("status", "--short"), "M  code")
	equal(t, "last commit", moved.git("log", "-1", "--format=%s"), "move")
}

func TestRandomKills(t *testing.T) {
	t.Parallel()
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		c := withTasks(t)
		r, status := open(c), c.status()
		random, interrupted := rand.New(rand.NewPCG(1, 2)), 0
		for range randomKills {
			cmd := c.child(r, "1000")
			cmd.Stderr = os.Stderr
			out, err := cmd.StdoutPipe()
			ok(t, err)
			ok(t, cmd.Start())
			acks := bufio.NewScanner(out)
			acks.Scan()
			start := time.Now()
			if !acks.Scan() {
				t.Fatal("the writer failed")
			}
			time.Sleep(time.Duration(random.Float64() * 2 * float64(time.Since(start))))
			ok(t, cmd.Process.Kill())
			last := acks.Text()
			for acks.Scan() {
				last = acks.Text()
			}
			_ = cmd.Wait()

			if r.NeedsRecovery() {
				interrupted++
			}
			nextCall(t, r)
			n := c.git("log", "-1", "--format=%s")
			if acked, _ := strconv.Atoi(last); n != last && n != strconv.Itoa(acked+1) {
				t.Fatalf("write %s was acknowledged, and HEAD is %s", last, n)
			}
			equal(t, "files", []string{c.read(".tasks/a"), c.read(".tasks/b"), c.git("ls-files", ".tasks/n")}, []string{n, n, ".tasks/n/" + n})
			equal(t, "commits", c.git("rev-list", "--count", "HEAD~"), n)
			equal(t, "status", c.status(), status)
			equal(t, "index locked", exists(r.indexPath()+".lock"), false)
		}
		t.Logf("%d of %d kills left a journal", interrupted, randomKills)
		c.git("fsck", "--strict", "--no-dangling")
	})
}
