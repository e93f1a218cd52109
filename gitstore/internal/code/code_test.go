package code_test

import (
	"os"
	"testing"

	"baton/gitstore/gittest"
	"baton/gitstore/internal/code"
	"baton/gitstore/internal/git"
	"baton/schema"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// versions returns the code of a worktree, and that of its HEAD.
func versions(t *testing.T, r *gittest.Repo) (onDisk, committed code.Version) {
	t.Helper()
	repo, err := git.Open(r.Dir)
	must(t, err)
	defer func() { must(t, repo.Close()) }()
	head, err := repo.Head()
	must(t, err)
	onDisk, err = code.InWorktree(t.Context(), repo)
	must(t, err)
	committed, err = code.OfCommit(t.Context(), repo, head.Commit)
	must(t, err)
	return onDisk, committed
}

func key(t *testing.T, r *gittest.Repo) string {
	t.Helper()
	onDisk, _ := versions(t, r)
	return onDisk.Key(nil)
}

func project(t *testing.T) *gittest.Repo {
	t.Helper()
	t.Parallel()
	r, library := gittest.New(t), gittest.New(t)
	library.Write("lib.go", "package lib\n")
	library.Commit("Add the library")
	r.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.Dir, "lib")
	r.Write("main.go", "package main\n")
	r.Write("a/b.go", "package a\n")
	r.Write(".gitignore", "*.log\n")
	r.Write(".gitattributes", "*.txt text\n")
	r.Commit("Add the code")
	return r
}

func TestEveryChangeOfTheCodeCountsAndCommittingItDoesNot(t *testing.T) {
	commitLibrary := func(r *gittest.Repo) {
		r.Git("-C", "lib", "add", "-A")
		r.Git("-C", "lib", "-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-q", "--allow-empty", "-m", "Work")
	}
	for name, change := range map[string]func(*testing.T, *gittest.Repo){
		"an edit":     func(_ *testing.T, r *gittest.Repo) { r.Write("main.go", "package niam\n") },
		"a new file":  func(_ *testing.T, r *gittest.Repo) { r.Write("new/deep/file.go", "") },
		"an odd name": func(_ *testing.T, r *gittest.Repo) { r.Write("-\"é\n\t\\ *", "") },
		"line ends":   func(_ *testing.T, r *gittest.Repo) { r.Write("notes.txt", "a\r\n") },
		"a removal":   func(t *testing.T, r *gittest.Repo) { must(t, os.Remove(r.Path("main.go"))) },
		"a mode":      func(t *testing.T, r *gittest.Repo) { must(t, os.Chmod(r.Path("main.go"), 0o755)) },
		"a link":      func(t *testing.T, r *gittest.Repo) { must(t, os.Symlink("nowhere", r.Path("link"))) },
		"a file in a folder's place": func(t *testing.T, r *gittest.Repo) {
			must(t, os.RemoveAll(r.Path("a")))
			r.Write("a", "")
		},
		"a folder in a file's place": func(t *testing.T, r *gittest.Repo) {
			must(t, os.Remove(r.Path("main.go")))
			r.Write("main.go/x", "")
		},
		"an edit in a submodule":    func(_ *testing.T, r *gittest.Repo) { r.Write("lib/lib.go", "package bil\n") },
		"a new file in a submodule": func(_ *testing.T, r *gittest.Repo) { r.Write("lib/new.go", "") },
	} {
		t.Run(name, func(t *testing.T) {
			r := project(t)
			before := key(t, r)
			change(t, r)
			changed := key(t, r)
			commitLibrary(r)
			r.Commit("Work")
			if after := key(t, r); changed == before || after != changed {
				t.Errorf("the key was %s, then %s, and %s once committed", before, changed, after)
			}
		})
	}
}

func TestAnEditCountsThoughGitIsToldNotToLook(t *testing.T) {
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		t.Run(flag, func(t *testing.T) {
			r := project(t)
			before := key(t, r)
			r.Git("update-index", flag, "main.go")
			same := key(t, r)
			r.Write("main.go", "package other\n")
			if same != before || key(t, r) == before {
				t.Errorf("the key was %s, then %s, and %s after the edit", before, same, key(t, r))
			}
		})
	}
}

func TestWhatIsNoCodeDoesNotCountAndNothingIsStored(t *testing.T) {
	r := project(t)
	before := key(t, r)
	r.Write("run.log", "")
	r.Write(".tasks/a.yaml", "title: A\n")
	r.Git("worktree", "add", "-q", "inside/other")
	if key(t, r) != before {
		t.Error("the key has changed")
	}
	r.Write("secret.txt", "private")
	key(t, r)
	if _, err := r.Try("cat-file", "-e", r.Git("hash-object", "secret.txt")); err == nil {
		t.Error("the file is in the object store")
	}
}

func TestAProofKnowsItsCodeWhicheverNewFilesAreCommitted(t *testing.T) {
	r := project(t)
	r.Write("main.go", "package other\n")
	r.Write("new.go", "package other\n")
	r.Write("coverage.out", "100%\n")
	var proof schema.Proof
	onDisk, _ := versions(t, r)
	onDisk.Describe(&proof)

	for _, step := range []struct {
		file, text string
		same       bool
	}{{"main.go", "", true}, {"new.go", "", true}, {"new.go", "package third\n", false}} {
		if step.text != "" {
			r.Write(step.file, step.text)
		}
		r.Git("add", step.file)
		r.Git("commit", "-qm", "Work")
		if _, committed := versions(t, r); committed.IsThatOf(&proof) != step.same {
			t.Errorf("after %+v, the commit is the proof's code: %v", step, !step.same)
		}
	}
}
