package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestRefsAreFresh(t *testing.T) {
	t.Parallel()
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		c := withHistory(t).clone()
		r := open(c)
		for _, command := range []string{
			"branch a/b", "update-ref refs/heads/-x HEAD", "tag -am v1 v1", "pack-refs --all", "branch -f a/b HEAD~", "branch -D a/b", "branch a",
		} {
			c.git(strings.Fields(command)...)
			refs, err := r.Refs("refs/heads/", "refs/remotes/or")
			ok(t, err)
			var lines []string
			for _, ref := range refs {
				lines = append(lines, fmt.Sprint(ref.Name, " ", ref.Commit, " ", ref.Target))
				single, err := r.Ref(ref.Name)
				ok(t, err)
				equal(t, "one ref", single, ref)
			}
			equal(t, "refs after "+command, strings.Join(lines, "\n"),
				c.git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes"))
		}
		for _, name := range []string{"refs/heads/none", "refs/remotes/origin", "refs/heads/a/b", "refs/../config", "config", "refs/heads/ma*", "--all"} {
			ref, err := r.Ref(name)
			ok(t, err)
			equal(t, "missing ref", ref, Ref{Name: name})
		}
		equal(t, "reads made the state folder", exists(r.StateDir()), false)
	})
}

func TestWorktrees(t *testing.T) {
	t.Parallel()
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		c := withHistory(t)
		c.commit("third", "a.txt", "3")
		rebasing, bisecting, removed := c.worktree("-b", "r"), c.worktree("-b", "b"), c.worktree("--detach")
		rebasing.fails("rebase", "--exec", "false", "HEAD~2")
		bisecting.git("bisect", "start", "HEAD", "HEAD~2")
		ok(t, os.RemoveAll(removed.dir))
		all, err := open(checkout{t, rebasing.path("src")}).Worktrees()
		ok(t, err)
		tip := c.id("HEAD")
		equal(t, "worktrees", all, []Worktree{
			{c.dir, c.path(".git"), Head{"refs/heads/main", tip}, false},
			{rebasing.dir, c.path(".git/worktrees/linked"), Head{"refs/heads/r", tip}, false},
			{bisecting.dir, c.path(".git/worktrees/linked1"), Head{"refs/heads/b", tip}, false},
			{removed.dir, c.path(".git/worktrees/linked2"), Head{"", tip}, true},
		})
		all, err = open(c.clone("--bare").worktree()).Worktrees()
		ok(t, err)
		equal(t, "worktrees of a bare clone", len(all), 1)
	})
}

func TestConfigCacheSeesEveryChange(t *testing.T) {
	c := project(t)
	running := c.open()
	ok(t, save(running))
	want := func(value string) {
		t.Helper()
		for _, r := range []*Repo{running, c.open()} {
			got, err := r.Config("My.Sub.Key")
			ok(t, err)
			equal(t, "value", got, value)
		}
	}
	want("")
	ok(t, running.SetConfig(t.Context(), "my.Sub.key", "--local"))
	want("--local")
	c.git("config", "include.path", "extra")
	c.git("config", "includeIf.onbranch:topic.path", "topic")
	c.put(".git/topic", "[my \"Sub\"]\nkey")
	want("--local")
	for _, value := range []string{"one", "two"} {
		c.put(".git/extra", "[my \"Sub\"]\nkey = "+value)
		want(value)
	}
	c.put(".git/baton/config", strings.ReplaceAll(c.read(".git/baton/config"), "two", "bad"))
	want("two")
	c.git("checkout", "-qb", "topic")
	want("true")
	t.Setenv("GIT_CONFIG_PARAMETERS", "'my.Sub.key=env'")
	want("env")
}

func TestObjectsAreFoundWhereverGitPutsThem(t *testing.T) {
	c := unborn(t)
	r := c.open()
	text := func(i int) string { return strings.Repeat("line\n", 200) + fmt.Sprint(i) }
	for round := range 2 {
		var pairs []string
		for i := range 200 {
			pairs = append(pairs, fmt.Sprint(".tasks/", i), text(i+100*round))
		}
		ok(t, save(r, step("many", pairs...)))
	}
	ok(t, save(r, step("loose", ".tasks/0", text(300))))
	borrower := checkout{t, tempDir(t)}
	borrower.git("clone", "-q", "--shared", c.dir, ".")
	for _, repack := range []string{"version", "repack -qadf", "-c repack.useDeltaBaseOffset=false repack -qadf"} {
		c.git(strings.Fields(repack)...)
		for _, r := range []*Repo{r, c.open(), borrower.open()} {
			for i := range 301 {
				id := r.HashBlob([]byte(text(i)))
				if _, err := r.ReadBlob(id, 1000); !errors.Is(err, ErrTooLarge) {
					t.Fatalf("got %v, want ErrTooLarge", err)
				}
				data, err := r.ReadBlob(id, int64(len(text(i))))
				ok(t, err)
				equal(t, "blob", string(data), text(i))
				clear(data) // it is the caller's
			}
			equal(t, "needed the git program", r.catFile.cmd != nil, false)
		}
	}
	useProgram(r)
	for id, want := range map[OID]error{r.HashBlob([]byte(text(0))): ErrTooLarge, r.HashBlob([]byte("none")): ErrNoObject, "": ErrNoObject} {
		if _, err := r.ReadBlob(id, 10); !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	}
}

func TestShallowAndPartialClones(t *testing.T) {
	t.Parallel()
	c := withHistory(t)
	c.put(".tasks/old.yaml", "newer")
	c.git("commit", "-qam", "subject\n\nbody", "--date=@1000000000")
	c.git("config", "uploadpack.allowFilter", "true")
	when, err := time.Parse(time.RFC3339, c.git("log", "-1", "--format=%cI"))
	ok(t, err)
	want := Commit{
		ID: c.id("HEAD"), Tree: c.id("HEAD^{tree}"), Parents: []OID{c.id("HEAD~")},
		Author: "Ada", Email: "ada@example.com", Authored: time.Unix(1e9, 0), Time: when, Message: "subject\n\nbody\n",
	}

	shallow := c.clone("--depth=1")
	r := shallow.open()
	got, err := r.ReadCommit(want.ID)
	ok(t, err)
	equal(t, "cut off", r.Shallow() && got.Cut && got.Parents == nil, true)
	shallow.git("fetch", "-q", "--unshallow")
	got, err = r.ReadCommit(want.ID)
	ok(t, err)
	equal(t, "commit", *got, want)
	equal(t, "shallow", r.Shallow(), false)

	data, err := c.clone("--filter=blob:none").open().ReadBlob(c.id("HEAD~:.tasks/old.yaml"), 100)
	ok(t, err)
	equal(t, "fetched blob", string(data), "old\n")
}

func TestDiff(t *testing.T) {
	t.Parallel()
	c := unborn(t)
	c.commit("one", "a", "file", "a.b", "1", "d/e/f", "1", "same/x", "1", "z", "1")
	c.git("rm", "-qr", "a", "d")
	c.put("a/x", "2", "a.b", "2", "d", "file", "link", "a.b")
	c.git("add", "-A")
	c.git("update-index", "--chmod=+x", "z")
	c.git("update-index", "--cacheinfo", "120000,"+c.id(":link").String()+",link")
	c.git("commit", "-qm", "two")
	r := c.open()
	one, two, file := r.HashBlob([]byte("1")), r.HashBlob([]byte("2")), r.HashBlob([]byte("file"))
	changes, err := r.Diff(c.id("HEAD~^{tree}"), c.id("HEAD^{tree}"))
	ok(t, err)
	equal(t, "changes", changes, []FileDiff{{"a", file, ""}, {"a.b", one, two}, {"a/x", "", two}, {"d", "", file}, {"d/e/f", one, ""}})
	changes, err = r.Diff("", c.id("HEAD:a"))
	ok(t, err)
	equal(t, "changes from nothing", changes, []FileDiff{{"x", "", two}})
	entries, err := r.ReadTree(c.id("HEAD:same"))
	ok(t, err)
	equal(t, "entries", entries, []TreeEntry{{"x", modeFile, one}})
	entry, err := r.Lookup(c.id("HEAD^{tree}"), "d/e")
	ok(t, err)
	equal(t, "below a file", entry, TreeEntry{})
}

func TestOpenReadsConfigThatOnlyGitParses(t *testing.T) {
	t.Parallel()
	c := project(t, "--object-format=sha256")
	c.put(".git/config", "\ufeff"+c.read(".git/config")+"[old.style]\n\tkey = 1\n[inline] key = 2\n")
	r := checkout{t, filepath.Join(c.dir, ".git", "refs")}.open()
	equal(t, "root", r.Root, c.dir)
	equal(t, "blob id", r.HashBlob([]byte("a\n")), c.id("HEAD:a.txt"))
}
