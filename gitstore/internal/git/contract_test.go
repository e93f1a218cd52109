package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// then is a project in which some git commands were run.
func then(commands ...string) func(*testing.T) checkout {
	return func(t *testing.T) checkout {
		c := project(t)
		for _, command := range commands {
			c.git(strings.Fields(command)...)
		}
		return c
	}
}

func withHistory(t *testing.T) checkout {
	c := project(t)
	c.commit("more", ".tasks/old.yaml", "old\n")
	return c
}

func signing(t *testing.T) checkout {
	c, key := project(t), filepath.Join(tempDir(t), "key")
	if err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run(); err != nil {
		t.Skip("no ssh-keygen:", err)
	}
	public, err := os.ReadFile(key + ".pub")
	ok(t, err)
	ok(t, os.WriteFile(key+".allowed", append([]byte("ada@example.com "), public...), 0o666))
	c.git("config", "gpg.format", "ssh")
	c.git("config", "user.signingKey", key)
	c.git("config", "gpg.ssh.allowedSignersFile", key+".allowed")
	c.git("config", "commit.gpgSign", "true")
	return c
}

var kinds = map[string]func(*testing.T) checkout{
	"plain":           then(),
	"unborn":          func(t *testing.T) checkout { return unborn(t) },
	"detached":        then("checkout -q --detach"),
	"packed refs":     then("checkout -qb topic/deep/x", "gc -q"),
	"maintenance":     then("maintenance run --task=loose-objects", "prune-packed", "multi-pack-index write"),
	"index v3":        then("update-index --skip-worktree far/away.txt"),
	"index v4":        then("update-index --index-version 4"),
	"skipHash":        then("config feature.manyFiles true", "config index.skipHash true", "update-index --force-write-index", "status"),
	"index offsets":   then("config index.threads 2", "config index.recordOffsetTable true", "update-index --index-version 4"),
	"split index":     then("config core.splitIndex true", "update-index --split-index"),
	"sparse checkout": then("sparse-checkout set --cone src .tasks"),
	"sparse index":    then("sparse-checkout set --cone --sparse-index src .tasks"),
	"symlink HEAD":    then("-c core.preferSymlinkRefs=true checkout -qb topic"),
	"autocrlf":        then("config core.autocrlf true"),
	"shared":          then("config core.sharedRepository group"),
	"odd config":      then("config extensions.worktreeConfig true", "config branch.main.rebase merges", "config remote.o.fetch ^refs/heads/x"),
	"unknown ext":     then("config extensions.fromTheFuture yes"),
	"signed":          signing,
	"SHA-256":         func(t *testing.T) checkout { return project(t, "--object-format=sha256") },
	"reftable":        func(t *testing.T) checkout { return project(t, "--ref-format=reftable") },
	"reftable linked": func(t *testing.T) checkout { return project(t, "--ref-format=reftable").worktree("--detach") },
	"linked":          func(t *testing.T) checkout { return project(t).worktree() },
	"relative linked": func(t *testing.T) checkout { return project(t).worktree("--relative-paths") },
	"linked to bare":  func(t *testing.T) checkout { return project(t).clone("--bare").worktree() },
	"linked on another filesystem": func(t *testing.T) checkout {
		dir, err := os.MkdirTemp("/dev/shm", "linked")
		if err != nil {
			t.Skip("no second filesystem:", err)
		}
		t.Cleanup(func() { ok(t, os.RemoveAll(dir)) })
		project(t).git("worktree", "add", "-q", dir)
		return checkout{t, resolve("", dir)}
	},
	"shallow": func(t *testing.T) checkout { return withHistory(t).clone("--depth=1") },
	"partial": func(t *testing.T) checkout {
		c := withHistory(t)
		c.git("config", "uploadpack.allowFilter", "true")
		return c.clone("--filter=tree:0")
	},
	"alternates": func(t *testing.T) checkout {
		c := checkout{t, tempDir(t)}
		c.git("clone", "-q", "--shared", project(t).dir, ".")
		return c
	},
	"submodule": func(t *testing.T) checkout {
		outer := project(t)
		outer.git("submodule", "add", "-q", project(t).dir, "sub")
		return checkout{t, outer.path("sub")}
	},
	"spaces and accents": func(t *testing.T) checkout {
		c := checkout{t, filepath.Join(tempDir(t), "mon été à moi")}
		project(t).git("clone", "-q", ".", c.dir)
		c.git("checkout", "-qb", "café")
		return c
	},
}

// TestContract holds both paths to the same promises in every kind of repository.
func TestContract(t *testing.T) {
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := kind(t)
			r := c.open()
			equal(t, "root", r.Root, c.dir)
			c.put("a.txt", "staged\n", "b.txt", "partly\n", "new.txt", "new\n")
			c.git("add", "a.txt", "b.txt", "new.txt")
			c.put("b.txt", "partly staged\n", "src/c.txt", "unstaged\n", "untracked.txt", "?\n")

			checkWrites(c, r, "k")
			checkWrites(c, useProgram(c.open()), "p")
			if name == "signed" {
				equal(t, "signatures", c.git("log", "-6", "--format=%G?"), "G\nG\nG\nG\nG\nG")
			}
			c.git("commit", "-qm", "the user's")
			equal(t, "the user's commit", c.git("show", "--format=", "--name-only"), "a.txt\nb.txt\nnew.txt")
			c.sound(r)
		})
	}
}

func checkWrites(c checkout, r *Repo, shard string) {
	one, two, trashed := ".tasks/"+shard+"/one.yaml", ".tasks/"+shard+" é.yaml", ".tasks/trash/"+shard+"/one.yaml"
	status := c.status()
	ok(c, save(r, step("create\n\nbody", ".tasks/.gitattributes", "* -text\n", one, "1\r\n", two, "2\n")))
	ok(c, save(r, step("edit", two, "3\n"), step("nothing", two, "3\n"), step("delete", one, gone, trashed, "1\r\n")))

	// diff-files trusts the recorded stat data, and so shows whether it is right.
	equal(c, "files that look changed", c.git("diff-files", "--name-only", "--", ".tasks"), "")
	equal(c, "status", c.status(), status)
	equal(c, "log", c.git("-c", "core.quotePath=off", "log", "-2", "--format=%s, %an", "--name-status"),
		fmt.Sprintf("delete, Ada\n\nR100\t%s\t%s\nedit, Ada\n\nM\t%s", one, trashed, two))
	equal(c, "reflog", c.git("reflog", "-2", "--format=%gs"), "commit: delete\ncommit: create")
	equal(c, "work tree", []string{c.read(one), c.read(two), c.read(trashed)}, []string{gone, "3\n", "1\r\n"})

	head, err := r.Head()
	ok(c, err)
	branch, _ := c.try("symbolic-ref", "-q", "HEAD")
	equal(c, "head", head, Head{branch, c.id("HEAD")})
	var keeps []Ref
	if branch == "" {
		keeps = []Ref{{Name: keepRef(head.Commit), Commit: head.Commit}}
	}
	refs, err := r.Refs(KeepPrefix)
	ok(c, err)
	equal(c, "keep refs", refs, keeps)
	tree, err := r.treeOf(head.Commit)
	ok(c, err)
	entry, err := r.Lookup(tree, trashed)
	ok(c, err)
	data, err := r.ReadBlob(entry.ID, 3)
	ok(c, err)
	equal(c, "blob", string(data), "1\r\n")
}

func TestManyFilesMakeOnePack(t *testing.T) {
	t.Parallel()
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		c := project(t)
		r, loose := open(c), c.git("count-objects")
		var pairs []string
		for i := range 300 {
			pairs = append(pairs, fmt.Sprintf(".tasks/%d/%d.yaml", i%7, i), strings.Repeat("x", i/2*20))
		}
		ok(t, save(r, step("import", pairs...)))
		packs, _ := filepath.Glob(filepath.Join(r.objectDir(), "pack", "*.pack"))
		equal(t, "packs", len(packs), 1)
		equal(t, "loose objects", c.git("count-objects"), loose)
		equal(t, "files", strings.Count(c.git("ls-tree", "-r", "HEAD", ".tasks"), ".yaml"), 300)
		equal(t, "status", c.status(), "")
		c.sound(r)
	})
}

func TestHandEditAndModes(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		c := unborn(t)
		c.put(".tasks/x", "1")
		ok(t, os.Chmod(c.path(".tasks/x"), 0o700))
		c.commit("start")
		r := open(c)
		c.put(".tasks/x", "by hand")
		ok(t, save(r, step("hand edit", ".tasks/x", "by hand"), step("change", ".tasks/x", "2")))
		info, err := os.Stat(c.path(".tasks/x"))
		ok(t, err)
		equal(t, "permissions", info.Mode().Perm(), 0o700)
		equal(t, "the hand edit", c.git("show", "HEAD~:.tasks/x"), "by hand")
		equal(t, "status", c.status(), "")

		c.put(".tasks/x", "staged")
		c.git("add", ".")
		head := c.id("HEAD")
		ok(t, save(r, step("back", ".tasks/x", "2")))
		equal(t, "head after a step that changes no tree", c.id("HEAD"), head)
		equal(t, "status", c.status(), "")

		ok(t, save(r, step("empty", ".tasks/x", gone)))
		ok(t, save(r, step("still empty", ".tasks/x", gone)))
		equal(t, "last commit", c.git("log", "-1", "--format=%s %T"), "empty "+r.emptyTree().String())
		equal(t, "folder left", exists(c.path(".tasks")), false)
		c.sound(r)
	})
}

func TestIdentityDateAndMessage(t *testing.T) {
	c := unborn(t)
	t.Setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
	c.commit("from the future", "a", "a")
	t.Setenv("HOME", tempDir(t))
	r := c.open()
	ok(t, save(r, step("--amend \x00\xff", ".tasks/a", "1")))
	equal(t, "commit", c.git("log", "-1", "--format=%an <%ae> %ct %s"), "Baton <baton@localhost> 3786912000 --amend \uFFFD\uFFFD")

	c.git("config", "user.name", " Ada <x>\nL ")
	t.Setenv("GIT_AUTHOR_EMAIL", "env@example.com")
	ok(t, save(r, step("second", ".tasks/a", "2")))
	equal(t, "commit", c.git("log", "-1", "--format=%an <%ae> <%ce>"), "Ada xL <env@example.com> <baton@localhost>")
	c.sound(r)
}

func TestInsideAHookAndRunningNone(t *testing.T) {
	eachPath(t, func(t *testing.T, open func(checkout) *Repo) {
		c, other := project(t), project(t)
		for _, hook := range []string{"reference-transaction", "post-index-change", "pre-commit", "post-commit"} {
			c.put(".git/hooks/"+hook, "#!/bin/sh\n: > hook-ran\n")
			ok(t, os.Chmod(c.path(".git/hooks/"+hook), 0o777))
		}
		before := other.snapshot(other.open())
		t.Run("write", func(t *testing.T) {
			t.Setenv("GIT_DIR", other.path(".git"))
			t.Setenv("GIT_WORK_TREE", other.dir)
			t.Setenv("GIT_INDEX_FILE", other.path(".git/index"))
			ok(t, save(open(c), step("create", ".tasks/a", "1")))
		})
		equal(t, "file", c.git("show", "HEAD:.tasks/a"), "1")
		equal(t, "status", c.status(), "")
		equal(t, "the other repository", other.snapshot(other.open()), before)
	})
}

func TestOrdinaryWriteStartsNoProcess(t *testing.T) {
	c := project(t)
	ok(t, save(c.open(), step("first", ".tasks/a", "1")))
	c.git("gc", "-q")
	t.Setenv("PATH", "")
	ok(t, save(c.open(), step("second", ".tasks/b", "2")))
	_, err := c.open().git(t.Context(), "version")
	says(t, err, "install git")
}

func TestGitReadsObjectsOnBothSidesOfTheSizeThatIsCompressed(t *testing.T) {
	t.Parallel()
	c := project(t)
	r := c.open()
	for _, size := range []int{0, 1, 4075, 4076, 1 << 16} {
		text := strings.Repeat("x", size)
		ok(t, save(r, step("Write", ".tasks/a.yaml", text)))
		equal(t, "the blob", c.git("cat-file", "blob", "HEAD:.tasks/a.yaml"), text)
		info, err := os.Stat(loosePath(r.objectDir(), r.HashBlob([]byte(text))))
		ok(t, err)
		if info.Size() > 4096 {
			t.Errorf("a blob of %d bytes takes %d", size, info.Size())
		}
	}
	for _, files := range []int{1500, 1700} { // trees below and above what one stored block holds
		var pairs []string
		for i := range files {
			pairs = append(pairs, fmt.Sprintf(".tasks/%07d.yaml", i), "")
		}
		ok(t, save(r, step("Write many", pairs...)))
		equal(t, "files", len(strings.Fields(c.git("ls-tree", "--name-only", "HEAD:.tasks"))), files+1)
	}
	c.sound(r)
}
