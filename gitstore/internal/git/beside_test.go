package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

func TestGitActsBetweenReadAndRefUpdate(t *testing.T) {
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		c := withTasks(t)
		r := open(c)
		at(t, "journal", func() error { c.git("commit", "-qm", "mine"); return nil })
		ok(t, save(r, moveAndEdit...))
		equal(t, "log", c.git("log", "--format=%s"), "move\nedit\nmine\nstart")

		at(t, "journal", func() error { c.put("added", "x"); c.git("add", "added"); return nil })
		ok(t, save(r, step("after add", ".tasks/a", "2")))
		equal(t, "status", c.git("status", "--short"), "A  added")

		l, err := r.Lock(t.Context())
		ok(t, err)
		defer l.Unlock()
		p, err := planFor(r, step("overwrite", ".tasks/a", "3"))
		ok(t, err)
		at(t, "locked", func() error { c.put(".tasks/a", "by hand"); return nil })
		if _, err := l.Commit(t.Context(), p); !errors.Is(err, ErrStale) {
			t.Fatalf("got %v, want ErrStale", err)
		}
		equal(t, "the hand edit", c.read(".tasks/a"), "by hand")
		l.Unlock()
		c.sound(r)
	})
}

func TestRefMovesUnderTheProgramPath(t *testing.T) {
	c := withTasks(t)
	r := useProgram(c.open())
	at(t, "index", func() error {
		c.git("update-ref", "HEAD", c.git("commit-tree", "-p", "HEAD", "-m", "mine", "HEAD^{tree}"))
		return nil
	})
	ok(t, save(r, moveAndEdit...))
	equal(t, "log", c.git("log", "--format=%s"), "move\nedit\nmine\nstart")
	equal(t, "status", c.git("status", "--short"), "M  code")
}

func TestEditInTheTickOfTheIndexStaysVisible(t *testing.T) {
	t.Parallel()
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		c, tick := withTasks(t), time.Now().Add(-time.Hour)
		c.git("config", "core.trustCtime", "false")
		ok(t, os.Chtimes(c.path("code"), tick, tick))
		c.git("commit", "-qam", "staged")
		c.put("code", "STAGED")
		ok(t, os.Chtimes(c.path("code"), tick, tick))
		ok(t, os.Chtimes(c.path(".git/index"), tick, tick))
		ok(t, save(open(c), moveAndEdit...))
		equal(t, "status", c.git("status", "--short"), " M code")
	})
}

func TestRepair(t *testing.T) {
	t.Parallel()
	const repair = "task: restore what a concurrent git commit dropped"
	for name, test := range map[string]struct {
		commands []string
		repaired bool
	}{
		// These leave the index and a commit as a racing `git commit` does.
		"race":              {[]string{"read-tree HEAD~2", "commit-tree -m mine -p HEAD~2 HEAD~2^{tree}", "commit -qm mine"}, true},
		"race, then on":     {[]string{"read-tree HEAD~", "commit-tree -m first -p HEAD~ HEAD~^{tree}", "commit -qm mine", "commit -qm more --allow-empty"}, true},
		"unstaged":          {[]string{"reset -q HEAD~2 -- .tasks", "commit -qm mine"}, false},
		"untracked at once": {[]string{"rm -q --cached .tasks/trash/deep/b", "commit -qm untrack"}, false},
		"revert":            {[]string{"reset -q --hard", "revert --no-edit HEAD"}, false},
		"mixed reset":       {[]string{"reset -q HEAD~2", "commit -qm mine --allow-empty"}, false},
		"checkout":          {[]string{"checkout -qb other HEAD~2"}, false},
		"old file":          {[]string{"checkout HEAD~2 -- .tasks", "commit -qm mine"}, false},
		"untracked":         {[]string{"commit -qm mine", "rm -q --cached .tasks/trash/deep/b", "commit -qm untrack"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := withTasks(t)
			r := c.open()
			ok(t, save(r, moveAndEdit[0]))
			ok(t, save(r, moveAndEdit[1]))
			tasks := c.id("HEAD:.tasks")
			for _, command := range test.commands {
				c.git(strings.Fields(command)...)
			}
			before := c.id("HEAD")
			ok(t, save(r, step("next", ".tasks/c", "c")))
			if !test.repaired {
				equal(t, "parent", c.id("HEAD~"), before)
				return
			}
			equal(t, "log", c.git("log", "--format=%s", before.String()+".."), "next\n"+repair)
			equal(t, "tasks", c.id("HEAD~:.tasks"), tasks)
			equal(t, "changed tasks", strings.Contains(c.status(), ".tasks"), false)
		})
	}
}

func TestTheNextCallPutsBackWhatARacingResetErased(t *testing.T) {
	t.Parallel()
	// A reset that read HEAD before the writes, and moved it after them.
	const raced = "update-ref|-m|reset: moving to HEAD|HEAD|HEAD~2"
	for name, test := range map[string]struct {
		commands []string
		log      string
	}{
		"before its files were reset": {[]string{raced, "reset|-q|--hard"}, "move edit start"},
		"after they were":             {[]string{raced}, "move edit start"},
		"and a commit since":          {[]string{raced, "reset|-q|--hard", "commit|-qm|mine|--allow-empty"}, "move mine start"},
		"a reset on purpose":          {[]string{"reset|-q|--hard|HEAD~2"}, "start"},
	} {
		t.Run(name, func(t *testing.T) {
			c := withTasks(t)
			c.git("reset", "-q", "--hard")
			r := c.open()
			ok(t, errors.Join(save(r, moveAndEdit[0]), save(r, moveAndEdit[1])))
			for _, command := range test.commands {
				c.git(strings.Split(command, "|")...)
			}
			nextCall(t, r)
			equal(t, "log", strings.Fields(c.git("log", "--format=%s")), strings.Fields(test.log))
			equal(t, "status", c.status(), "")

			c.git("reset", "-q", "--hard", ":/start")
			equal(t, "a repair is due after a further reset", r.NeedsRecovery(), false)
			c.sound(r)
		})
	}
}

func TestASaveDuringTheWriteIsKept(t *testing.T) {
	replace := func(c checkout, path string) { c.put("swap", "saved"); ok(c, os.Rename(c.path("swap"), c.path(path))) }
	inPlace := func(c checkout, path string) { c.put(path, "saved") }
	for name, test := range map[string]struct {
		path string
		save func(checkout, string)
	}{
		"in place": {".tasks/b", inPlace}, "by a rename": {".tasks/b", replace},
		"of a new file": {".tasks/c", inPlace}, "of one that is to go": {".tasks/d", replace},
	} {
		t.Run(name, func(t *testing.T) {
			c := withTasks(t)
			c.commit("more", ".tasks/d", "d")
			r := c.open()
			l, err := r.Lock(t.Context())
			ok(t, err)
			defer l.Unlock()
			p, err := planFor(r, step("write", ".tasks/a", "1", ".tasks/b", "2", ".tasks/c", "3", ".tasks/d", gone))
			ok(t, err)
			at(t, "file", func() error { test.save(c, test.path); return nil })
			if _, err := l.Commit(t.Context(), p); !errors.Is(err, ErrStale) {
				t.Fatalf("got %v, want ErrStale", err)
			}
			l.Unlock()
			equal(t, "the saved file", c.read(test.path), "saved")
			equal(t, "what has changed", strings.Fields(c.git("status", "--short"))[1:], []string{test.path})
			c.sound(r)
		})
	}
}

func TestQuietWait(t *testing.T) {
	t.Parallel()
	c := withTasks(t)
	r := c.open()
	r.timing.quiet, r.timing.quietLimit = time.Hour, time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := r.awaitQuiet(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("just after git add: got %v, want a wait", err)
	}
	r.timing.quietLimit = time.Millisecond
	ok(t, save(r, step("bounded", ".tasks/a", "1")))

	r.timing.quietLimit = time.Hour
	ok(t, os.Chtimes(r.indexPath(), time.Time{}, time.Now().Add(-2*time.Hour)))
	ok(t, save(r, step("quiet", ".tasks/a", "2")))
	ok(t, save(r, step("our own write causes no wait", ".tasks/a", "3")))

	// Git rewrites the index for a status, which stages nothing.
	touchIndex := func() { ok(t, os.Chtimes(r.indexPath(), time.Time{}, time.Now())) }
	waits := func() bool {
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		return r.awaitQuiet(cancelled) != nil
	}
	for _, write := range []Step{step("add", ".tasks/b", "1"), step("change", ".tasks/b", "2"), {Message: "remove", Files: []File{{Path: ".tasks/b", Remove: true}}}} {
		ok(t, save(r, write))
		c.git("status")
		touchIndex()
		equal(t, "a wait after a status, and our "+write.Message, waits(), false)
	}
	c.git("rm", "-q", "--cached", ".tasks/a")
	equal(t, "a wait after staging", waits(), true)
}

func TestWritersQueue(t *testing.T) {
	t.Parallel()
	c := withTasks(t)
	r := c.open()
	var writers errgroup.Group
	for range 4 {
		writers.Go(c.child(r, "5").Run)
		writers.Go(func() error { _, err := count(r); return err })
	}
	ok(t, writers.Wait())
	equal(t, "count", c.git("show", "HEAD:.tasks/a"), "24")
	c.sound(r)
}

func TestWaitForTheLockCanBeGivenUp(t *testing.T) {
	t.Parallel()
	c := withTasks(t)
	holder, waiter := c.open(), c.worktree().open()
	l, err := holder.Lock(t.Context())
	ok(t, err)
	for _, r := range []*Repo{holder, waiter, waiter} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := r.Lock(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v, want a wait", err)
		}
		cancel()
	}
	l.Unlock()
	ok(t, save(waiter, moveAndEdit...))
	ok(t, os.RemoveAll(holder.StateDir()))
	ok(t, save(holder, moveAndEdit...))
}

func TestLooseObjectsGetPacked(t *testing.T) {
	t.Parallel()
	c := withTasks(t)
	r := c.open()
	c.git("config", "maintenance.auto", "true")
	n := 0
	sampled := func() Step { // a blob in the folder that git counts
		for n++; r.HashBlob(fmt.Append(nil, n))[0] != 0x17; n++ {
		}
		return step("write", ".tasks/a", fmt.Sprint(n))
	}
	c.git("config", "gc.auto", "0")
	ok(t, save(r, sampled()))
	ok(t, save(r, sampled()))
	equal(t, "gc started", exists(r.statePath("gc")), false)

	c.git("config", "gc.auto", "1")
	ok(t, save(r, sampled()))
	eventually(t, "gc", func() bool {
		packs, _ := filepath.Glob(filepath.Join(r.objectDir(), "pack", "*.pack"))
		return len(packs) > 0 && !exists(c.path(".git/gc.pid"))
	})
	equal(t, "loose objects", strings.Fields(c.git("count-objects"))[0], "0")
}
