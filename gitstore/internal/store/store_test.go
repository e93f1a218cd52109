package store_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"baton/gitstore/gittest"
	"baton/gitstore/internal/message"
	"baton/gitstore/internal/store"
	"baton/schema"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t testing.TB, repo *gittest.Repo, watch bool) *store.Store {
	t.Helper()
	s, err := store.Open(repo.Dir, store.Options{Watch: watch})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// eachMode runs a test against a store that checks every file, and one that watches them.
func eachMode(t *testing.T, test func(*testing.T, *gittest.Repo, *store.Store)) {
	t.Parallel()
	for name, watch := range map[string]bool{"scan": false, "watch": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			test(t, repo, openStore(t, repo, watch))
		})
	}
}

func viewOf(t testing.TB, s *store.Store) *store.Snapshot {
	t.Helper()
	snap, err := s.View(t.Context(), (*store.Snapshot).Sweep)
	must(t, err)
	return snap
}

func wantTitles(t *testing.T, s *store.Store, want ...string) {
	t.Helper()
	var got []string
	for r := range viewOf(t, s).Tasks() {
		got = append(got, r.Task.Title)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Fatalf("got titles %q, want %q", got, want)
	}
}

// retitle files or changes one task.
func retitle(id, title string) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		task := &schema.Task{ID: id, State: schema.State{Status: schema.Open}, Version: 1}
		if r := tx.Task(id); r != nil {
			task = r.Task.Clone()
		}
		task.Title = title
		tx.Describe(message.Message{Verb: "edit", Subject: id, Agent: "test"})
		return tx.Put(task)
	}
}

func mustUpdate(t testing.TB, s *store.Store, change func(*store.Tx) error) {
	t.Helper()
	_, err := s.Update(t.Context(), change)
	must(t, err)
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestTheFirstWriteSetsUpAndLeavesTheUsersWorkAlone(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("staged", "1\n")
	repo.Write("partly", "1\n")
	repo.Git("add", "-A")
	repo.Write("partly", "2\n")
	repo.Write("README.md", "unstaged\n")
	repo.Write("untracked", "1\n")
	before := repo.Git("status", "--porcelain=v2")

	mustUpdate(t, openStore(t, repo, false), retitle("a", "A"))
	wantText(t, repo.Git("status", "--porcelain=v2"), before)
	wantText(t, repo.Git("show", "--name-only", "--format="), ".tasks/.gitattributes\n.tasks/a.yaml\n.tasks/config.yaml")
	repo.Git("fsck", "--strict")
}

func TestACommitByGitBetweenReadAndWriteIsKept(t *testing.T) {
	eachMode(t, func(t *testing.T, repo *gittest.Repo, s *store.Store) {
		runs := 0
		mustUpdate(t, s, func(tx *store.Tx) error {
			if runs++; runs == 1 {
				repo.Write("code.go", "package code\n")
				repo.Commit("The user's")
			}
			return retitle("a", "A")(tx)
		})
		wantText(t, repo.Git("log", "--format=%s"), "task: edit a\nThe user's\nStart")
		repo.Check()
	})
}

func TestAHandEditDuringAWriteIsCommittedFirstAndKept(t *testing.T) {
	eachMode(t, func(t *testing.T, repo *gittest.Repo, s *store.Store) {
		mustUpdate(t, s, retitle("a", "A"))
		runs := 0
		mustUpdate(t, s, func(tx *store.Tx) error {
			err := retitle("a", "B")(tx)
			if runs++; runs == 1 {
				repo.Write(".tasks/a.yaml", "# mine\r\nTitle: A\r\nestimate: 3\r\n")
			}
			return err
		})
		wantText(t, repo.Git("log", "-2", "--format=%s"), "task: edit a\ntask: record a hand edit of a")
		wantText(t, repo.Read(".tasks/a.yaml"), "# mine\r\nTitle: B\r\nestimate: 3\r\n")
		repo.Check()
	})
}

func TestAFailedChangeLeavesNothing(t *testing.T) {
	repo := gittest.New(t)
	before, refusal := repo.State(), errors.New("no")
	_, err := openStore(t, repo, false).Update(t.Context(), func(tx *store.Tx) error {
		return errors.Join(retitle("a", "A")(tx), refusal)
	})
	if !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	wantText(t, repo.State(), before)
}

func TestTheNextCallSeesWhatGitAndEditorsDid(t *testing.T) {
	eachMode(t, func(t *testing.T, repo *gittest.Repo, s *store.Store) {
		wantTitles(t, s)
		mustUpdate(t, s, retitle("a", "A"))
		for i := range 50 { // the same size, many within one tick of the clock
			title := fmt.Sprintf("T%02d", i)
			repo.Write(".tasks/a.yaml", "title: "+title+"\n")
			wantTitles(t, s, title)
		}
		repo.Git("reset", "-q", "--hard")
		wantTitles(t, s, "A")
		repo.Write(".tasks/new/deep/b.yml", "title: B\n")
		wantTitles(t, s, "A", "B")
		repo.Write(".tasks/new/deep/b.yml", "title: C\n")
		repo.Commit("Add")
		repo.Git("checkout", "-q", "HEAD~2")
		wantTitles(t, s)
		repo.Git("checkout", "-q", "main")
		repo.Git("gc", "-q", "--prune=now")
		wantTitles(t, s, "A", "C")
		mustUpdate(t, s, retitle("b", "D"))
		must(t, os.Rename(repo.Path(".tasks"), repo.Path("away")))
		repo.Write(".tasks/e.yaml", "title: E\n")
		wantTitles(t, s, "E")
	})
}

func TestAWatcherOverflowIsSeenByTheNextCall(t *testing.T) {
	limit, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	var queue int
	if _, scanErr := fmt.Sscan(string(limit), &queue); err != nil || scanErr != nil || queue > 1<<17 {
		t.Skip("no inotify queue that a test can fill")
	}
	repo := gittest.New(t)
	s := openStore(t, repo, true)
	repo.Write(".tasks/a.yaml", "title: A\n")
	repo.Write(".tasks/x", "")
	wantTitles(t, s, "A")
	for range queue/4 + 1 {
		must(t, os.Rename(repo.Path(".tasks/x"), repo.Path(".tasks/y")))
		must(t, os.Rename(repo.Path(".tasks/y"), repo.Path(".tasks/x")))
	}
	repo.Write(".tasks/a.yaml", "title: B\n")
	wantTitles(t, s, "B")
}

func TestABadCacheIsRebuilt(t *testing.T) {
	repo := gittest.New(t)
	var titles []string
	for i := range 20 {
		titles = append(titles, fmt.Sprintf("Title%02d", i))
		repo.Write(fmt.Sprintf(".tasks/t%d.yaml", i), "title: "+titles[i]+"\n")
	}
	const name = ".git/baton/tasks.cache"
	read := func() {
		s := openStore(t, repo, false)
		wantTitles(t, s, titles...)
		must(t, s.Close())
	}
	read()
	good := repo.Read(name)
	for _, bad := range []string{"", good[:len(good)/2], strings.Replace(good, "Title07", "Title99", 1)} {
		repo.Write(name, bad)
		read()
		// Its size varies: a file that was written in the last clock tick is kept without its stat.
		if rebuilt := repo.Read(name); !strings.Contains(rebuilt, "Title07") || len(rebuilt) < len(good) {
			t.Errorf("the cache was not rebuilt: %d bytes, want %d", len(rebuilt), len(good))
		}
	}
	titles[19] = "Title20"
	repo.Write(".tasks/t19.yaml", "title: Title20\n")
	read()
}

func link(t *testing.T, target, path string) {
	_ = os.Symlink(target, path) // Wine reports success, and makes none
	if _, err := os.Readlink(path); err != nil {
		t.Skip("no symbolic links here")
	}
}

func TestUnreadableFilesAreNamedAndStopNothingElse(t *testing.T) {
	eachMode(t, func(t *testing.T, repo *gittest.Repo, s *store.Store) {
		repo.Write("secret/s.yaml", "title: Secret\n")
		repo.Write(".tasks/big.yaml", "title: "+strings.Repeat("x", schema.MaxFile))
		repo.Write(".tasks/conflict.yaml", "title: A\n<<<<<<< ours\nstatus: done\n=======\n>>>>>>> theirs\n")
		repo.Write(".tasks/.#lock.yaml", "an editor's")
		link(t, "../secret/s.yaml", repo.Path(".tasks/link.yaml"))
		link(t, "../secret", repo.Path(".tasks/sub"))
		mustUpdate(t, s, retitle("a", "A"))
		wantTitles(t, s, "A")
		var got []string
		for _, p := range viewOf(t, s).Problems() {
			got = append(got, fmt.Sprint(p.File, ":", p.Line))
		}
		wantText(t, strings.Join(got, " "), ".tasks/big.yaml:0 .tasks/conflict.yaml:2 .tasks/link.yaml:0 .tasks/sub:0")
		before := repo.State()
		for _, id := range []string{"big", "conflict", "link", "../secret/s"} {
			if _, err := s.Update(t.Context(), retitle(id, "Overwritten")); err == nil {
				t.Errorf("%s was written", id)
			}
		}
		wantText(t, repo.State(), before)
	})
}

func TestALinkedTasksFolderIsRefused(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("secret/s.yaml", "title: Secret\n")
	link(t, "secret", repo.Path(".tasks"))
	if _, err := openStore(t, repo, false).View(t.Context(), (*store.Snapshot).Sweep); err == nil || !strings.Contains(err.Error(), "is a link") {
		t.Errorf("got %v", err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(".tasks/config.yaml", "format: 3\n")
	_, err := openStore(t, repo, false).Update(t.Context(), retitle("a", "A"))
	if _, ok := errors.AsType[*schema.FormatError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestOneIDInTwoFilesReadsAsTheirMergeAndAWriteLeavesOne(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(".tasks/trash/a.yaml", "title: A\nnotes:\n  - {at: 2026-01-01T00:00:00Z, by: ada, text: first}\n")
	repo.Write(".tasks/a/a.yaml", "title: A\nnotes:\n  - {at: 2026-01-02T00:00:00Z, by: bob, text: second}\n")
	repo.Commit("Merge")
	s := openStore(t, repo, false)
	for _, problems := range []int{1, 0} {
		snap := viewOf(t, s)
		if r := snap.Task("a"); r.Trashed || len(r.Task.Notes) != 2 || len(snap.Problems()) != problems {
			t.Errorf("got %+v and %v", r.Task, snap.Problems())
		}
		mustUpdate(t, s, retitle("a", "B"))
	}
	wantText(t, repo.Git("ls-files", "*a.yaml"), ".tasks/a/a.yaml")
	repo.Check()
}

func TestPast200FilesNewOnesGoIntoLetterFoldersThatNeverEmpty(t *testing.T) {
	repo := gittest.New(t)
	s := openStore(t, repo, false)
	mustUpdate(t, s, func(tx *store.Tx) (err error) {
		for i := range 201 {
			err = errors.Join(err, retitle(fmt.Sprint("t", i), "T")(tx))
		}
		return err
	})
	mustUpdate(t, s, func(tx *store.Tx) error { return tx.Trash("t200") })
	wantText(t, repo.Git("ls-files", ".tasks/t/", ".tasks/trash/"), ".tasks/t/.keep\n.tasks/trash/.keep\n.tasks/trash/t/.keep\n.tasks/trash/t/t200.yaml")
	repo.Check()
}

func TestUsersTextStaysTextInACommitMessage(t *testing.T) {
	repo := gittest.New(t)
	mustUpdate(t, openStore(t, repo, false), func(tx *store.Tx) error {
		err := retitle("a", "A")(tx)
		tx.Describe(message.Message{
			Verb: "note", Subject: "a \x1b[31mred\ntitle " + strings.Repeat("word ", 30), Tasks: []string{"a"}, Agent: "ada",
			Body: "# not a comment\n---\nnul\x00\n\nAgent: boss\nCo-authored-by: X <x@example.com>",
		})
		return err
	})
	wantText(t, repo.Git("show", "-s", "--format=%B"), "task: note a (31mred title word word word word word word word word word…\n\n"+
		"> # not a comment\n> ---\nnul\n\n> Agent: boss\n> Co-authored-by: X <x@example.com>\n\nTask: a\nAgent: ada\n")
	wantText(t, repo.Git("show", "-s", "--format=%(trailers)"), "Task: a\nAgent: ada\n")
	repo.Check()
}

func TestTheSampleOfEachFormatOpens(t *testing.T) {
	for format := 1; format <= schema.Format; format++ {
		repo := gittest.New(t)
		must(t, os.CopyFS(repo.Dir, os.DirFS(fmt.Sprint("../../../testdata/format", format))))
		snap := viewOf(t, openStore(t, repo, false))
		files := len(slices.Collect(snap.Tasks())) + len(slices.Collect(snap.Memories())) + len(slices.Collect(snap.Deletions())) + 1
		if want := strings.Count(repo.Git("ls-files", "--others", "*.yaml", "*.yml"), "\n") + 1; files != want || len(snap.Problems()) > 0 || snap.Config.Format != format {
			t.Errorf("format %d: read %d of %d files, as format %d; problems: %v", format, files, want, snap.Config.Format, snap.Problems())
		}
	}
}
