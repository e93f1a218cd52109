package index

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"baton/gitstore/gittest"
	"baton/gitstore/internal/git"
	"baton/gitstore/internal/layout"
	"baton/gitstore/internal/record"
	"baton/schema"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

const unreadable = "(unreadable)"

// world is a tasks folder in which every change falls in a tick of its own, long
// ago. So the cache believes each stat, as it does on a board that is at rest.
type world struct {
	*testing.T
	*rand.Rand
	repo  *git.Repo
	git   *gittest.Repo
	tree  git.OID // the tasks folder of HEAD
	ticks int64
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{T: t, Rand: rand.New(rand.NewPCG(seed, 0))}
	var err error
	w.git = gittest.New(t)
	w.repo, err = git.Open(w.git.Dir)
	w.must(err)
	for i := range 60 {
		w.write(fmt.Sprintf("%c/%[1]c%d.yaml", 'a'+i%2, i), "title: Old\n")
	}
	w.commit()
	w.commit() // so that there is one to reset to
	return w
}

func (w *world) commit() {
	w.git.Git("add", "-A")
	w.git.Git("commit", "--allow-empty", "-m", "Change the tasks")
	w.readTree()
}

func (w *world) readTree() {
	var err error
	w.tree, err = git.ParseOID(strings.TrimSpace(w.git.Git("rev-parse", "HEAD:"+layout.Dir)))
	w.must(err)
}

func (w *world) refresh(x *Index) *Files {
	w.Helper()
	files, err := x.Refresh(w.tree)
	w.must(err)
	return files
}

// uncommitted asks git which files differ from HEAD.
func (w *world) uncommitted() (files []string) {
	for line := range strings.Lines(w.git.Git("status", "--porcelain", "--no-renames", "--untracked-files=all")) {
		files = append(files, layout.Below(strings.Fields(line)[1]))
	}
	return frequent(files, 1)
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) full(path string) string { return filepath.Join(w.repo.Root, layout.Dir, path) }

func (w *world) touch(path string) {
	w.ticks++
	_ = os.Chtimes(w.full(path), time.Time{}, time.Unix(w.ticks, 0)) // it may be gone
}

func (w *world) write(path, text string) {
	_, err := os.Lstat(w.full(path))
	w.must(os.MkdirAll(filepath.Dir(w.full(path)), 0o777))
	w.must(os.WriteFile(w.full(path), []byte(text), 0o666))
	w.touch(path)
	for err != nil && path != "." {
		path = filepath.Dir(path)
		w.touch(path)
	}
}

func (w *world) remove(path string) {
	w.must(os.RemoveAll(w.full(path)))
	w.touch(filepath.Dir(path))
}

func (w *world) open(opts Options) *Index {
	c := New(w.repo, opts)
	c.now = func() time.Time { return time.Now().Add(time.Hour) }
	return c
}

// titles reads the files without a cache.
func (w *world) titles() map[string]string {
	titles := map[string]string{}
	files := os.DirFS(w.full(""))
	w.must(fs.WalkDir(files, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || layout.Of(path).Kind != layout.Task {
			return err
		}
		data, err := fs.ReadFile(files, path)
		titles[path] = titleOf(record.Parse(path, "", data))
		return err
	}))
	return titles
}

func titleOf(f *record.Record) string {
	if f.Err != nil {
		return unreadable
	}
	return f.Task.Title
}

// wantCurrent asks for some single files, and then for all.
func (w *world) wantCurrent(what string, c *Index) {
	w.Helper()
	files := w.refresh(c)
	want, got := w.titles(), map[string]string{}
	uncommitted := w.uncommitted()
	// Before any file is asked for, a search must find all that is committed.
	found := files.Having(1, Word("new"))
	for path, title := range want {
		if title == "New" && !slices.Contains(uncommitted, path) && !slices.Contains(found, idOf(path)) {
			w.Fatalf("%s does not find the committed title of %s", what, path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(want)) {
		if w.IntN(10) == 0 && titleOf(files.At(path)) != want[path] {
			w.Fatalf("%s has %q in %s, want %q", what, titleOf(files.At(path)), path, want[path])
		}
	}
	for r := range files.Tasks() {
		for _, part := range slices.Concat(r.Files(), r.Namesakes) {
			got[part.File] = titleOf(part)
		}
	}
	for _, p := range files.Problems() {
		if p.Kind == "unreadable" {
			got[layout.Below(p.File)] = unreadable
		}
	}
	if !maps.Equal(got, want) {
		w.Fatalf("%s has\n%v\nwant\n%v", what, got, want)
	}
	var edited []string
	for _, edit := range files.Edits() {
		edited = append(edited, edit.Path)
	}
	if edited = frequent(edited, 1); !slices.Equal(edited, uncommitted) {
		w.Fatalf("%s has the edits %v, and git %v", what, edited, uncommitted)
	}
}

func (w *world) changeSomething() {
	paths := slices.Sorted(maps.Keys(w.titles()))
	old := paths[w.IntN(len(paths))]
	name := fmt.Sprintf("%c%d.yaml", 'a'+w.IntN(3), w.IntN(300))
	fresh := []string{layout.Sharded(name), layout.Sharded(name), name, "trash/" + name, "a/deep/" + name, "b/" + strings.Repeat("long", 20) + name}[w.IntN(6)]
	switch w.IntN(16) {
	case 0, 1, 2:
		w.write(old, "title: "+[]string{"Old", "New"}[w.IntN(2)]+"\n")
	case 3, 4, 5:
		w.write(fresh, "title: New\n")
	case 6:
		w.remove(old)
	case 7:
		w.write(old, "title: [\n")
	case 8:
		w.remove([]string{"c", "trash", "a/deep"}[w.IntN(3)])
	case 9, 10:
		w.commit()
	case 11:
		w.git.Git("checkout", "--", layout.Dir)
	case 12:
		w.git.Git("reset", []string{"--hard", "--mixed"}[w.IntN(2)], "HEAD@{1}")
		w.readTree()
	default:
		for path, title := range w.titles() {
			if title == unreadable {
				w.remove(path)
			}
		}
	}
}

// damage replaces the saved cache with one that has a wrong byte.
func (w *world) damage() {
	names, _ := filepath.Glob(SavedName(w.repo.GitDir) + "*")
	name := names[w.IntN(len(names))]
	data, err := os.ReadFile(name)
	w.must(err)
	data[w.IntN(len(data))] ^= 1 << w.IntN(8)
	w.must(os.Remove(name))
	w.must(os.WriteFile(name, data, 0o666))
}

func TestEveryKindOfIndexAgreesWithTheFiles(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			scanning, watching := w.open(Options{}), w.open(Options{Watch: true})
			defer watching.Close(true)
			for step := range 80 {
				w.changeSomething()
				command := w.open(Options{})
				for i, x := range []*Index{scanning, watching, command} {
					w.refresh(x)
					if step%3 != 0 { // some calls look at no file
						w.wantCurrent([]string{"a long-lived index", "a watching index", "a new index"}[i], x)
					}
				}
				[]*Index{command, command, scanning}[w.IntN(3)].Close(true)
				if w.IntN(10) == 0 {
					w.damage()
				}
			}
		})
	}
}

func TestAFolderThatChangedInThisTickIsListedAgain(t *testing.T) {
	w := newWorld(t, 0)
	c := w.open(Options{})
	st, err := lstat(w.full("a"))
	w.must(err)
	c.now = func() time.Time { return time.Unix(0, st.ctime) }
	w.wantCurrent("the cache", c)
	if c.latest.folders["a/"].settled {
		t.Error("the folder's stat is trusted")
	}
}

func TestACallReadsOnlyWhatHasChangedOrIsAskedFor(t *testing.T) {
	w := newWorld(t, 0)
	first := w.open(Options{})
	w.wantCurrent("the first index", first)
	first.Close(true)
	read := func(files *Files) []string { return slices.Sorted(maps.Keys(files.recent)) }

	atRest := w.refresh(w.open(Options{}))
	atRest.Sweep()
	if got := read(atRest); got != nil || atRest.unsaved {
		t.Errorf("a board at rest was listed or read again: %v", got)
	}

	w.write("a/a0.yaml", "title: Committed\n")
	w.commit()
	w.write("a/a2.yaml", "title: Asked for\n")
	w.write("a/a4.yaml", "title: Not asked for\n")
	w.write("b/b99.yaml", "title: New\n")
	w.write("b/b1.yaml", "title: In a folder that has changed\n")
	files := w.refresh(w.open(Options{}))
	if title := files.Task("a2").Task.Title; title != "Asked for" {
		t.Errorf("a2 has the title %q", title)
	}
	if got, want := read(files), []string{"a0", "a2", "b1", "b99"}; !slices.Equal(got, want) {
		t.Errorf("read %v, want %v", got, want)
	}

	w.write("a/a2.yaml", "title: Changed again\n")
	files.Sweep()
	if asked, swept := files.Task("a2").Task.Title, files.Task("a4").Task.Title; asked != "Asked for" || swept != "Not asked for" {
		t.Errorf("after a sweep the titles are %q and %q", asked, swept)
	}
}

func TestDamageToTheSavedIndexDuringACallChangesNoResult(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":     func([]byte) []byte { return nil },
		"overwritten": func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("Old"), []byte("Odd")) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 0)
			w.refresh(w.open(Options{}))
			files := w.refresh(w.open(Options{}))
			before := files.Task("a0")
			data, err := os.ReadFile(SavedName(w.repo.GitDir))
			w.must(err)
			w.must(os.WriteFile(SavedName(w.repo.GitDir), damage(data), 0o666))
			for _, r := range append(slices.Collect(files.Tasks()), before) {
				if r.Task.Title != "Old" {
					t.Fatalf("%s has the title %q", r.ID, r.Task.Title)
				}
			}
		})
	}
}

func TestARedactedTextIsNotSaved(t *testing.T) {
	w := newWorld(t, 0)
	w.write("a/a0.yaml", "title: The key is zebrafish\n")
	w.commit()
	call := func(secrets ...schema.Secret) (saved bool) {
		x := w.open(Options{})
		x.Secrets = func() schema.Secrets { return secrets }
		w.wantCurrent("the index", x)
		x.Close(true)
		names, _ := filepath.Glob(SavedName(w.repo.GitDir) + "*")
		return slices.ContainsFunc(names, func(name string) bool {
			data, err := os.ReadFile(name)
			w.must(err)
			return bytes.Contains(data, []byte("zebrafish"))
		})
	}
	if !call() || call("zebrafish") {
		t.Error("the text must be saved at first, and gone once it is redacted")
	}
	w.write("a/a2.yaml", "title: So is zebrafish\n")
	if call("zebrafish") {
		t.Error("it came back with another file")
	}
}

func TestTheFilesAreShownThoughGitLacksTheirTree(t *testing.T) {
	w := newWorld(t, 0)
	w.tree = git.OID(strings.Repeat("x", len(w.tree)))
	if tasks := slices.Collect(w.refresh(w.open(Options{})).Tasks()); len(tasks) != 60 {
		t.Errorf("%d tasks", len(tasks))
	}
}

func TestAnIndexWhoseTreeWasPrunedIsMadeAnew(t *testing.T) {
	w := newWorld(t, 0)
	w.write("a/a0.yaml", "title: New\n")
	w.commit()
	w.refresh(w.open(Options{}))
	w.git.Git("reset", "--hard", "HEAD^")
	w.git.Git("reflog", "expire", "--expire=now", "--all")
	w.git.Git("gc", "--prune=now")
	w.readTree()
	var err error
	w.repo, err = git.Open(w.git.Dir) // which has no objects in memory
	w.must(err)
	w.wantCurrent("the index", w.open(Options{}))
}

func TestAFolderThatCannotBeReadIsOneProblemUntilItCan(t *testing.T) {
	w := newWorld(t, 0)
	c := w.open(Options{})
	w.wantCurrent("the cache", c)
	w.must(os.Chmod(w.full("a"), 0))
	defer func() { _ = os.Chmod(w.full("a"), 0o777) }()
	if _, err := os.ReadDir(w.full("a")); err == nil {
		t.Skip("permissions do not bind this user")
	}
	files := w.refresh(c)
	if tasks, problems := slices.Collect(files.Tasks()), files.Problems(); len(tasks) != 30 || len(problems) != 1 || problems[0].File != ".tasks/a" {
		t.Fatalf("%d tasks and %v", len(tasks), problems)
	}
	w.must(os.Chmod(w.full("a"), 0o777))
	w.wantCurrent("the cache", c)
}
