package cache

import (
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
	"baton/gitstore/internal/watch"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

const fault = "(fault)"

// world is a tasks folder in which every change falls in a tick of its own, long
// ago. So the cache believes each stat, as it does on a board that is at rest.
type world struct {
	*testing.T
	*rand.Rand
	repo  *git.Repo
	ticks int64
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{T: t, Rand: rand.New(rand.NewPCG(seed, 0))}
	var err error
	w.repo, err = git.Open(gittest.New(t).Dir)
	w.must(err)
	for i := range 60 {
		w.write(fmt.Sprintf("%c/%[1]c%d.yaml", 'a'+i%2, i), "title: Old\n")
	}
	return w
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

func (w *world) open(opts Options) *Cache {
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
		titles[path] = titleOf(Parse(path, "", data))
		return err
	}))
	return titles
}

func titleOf(f *File) string {
	if f.Err != nil {
		return fault
	}
	return f.Task.Title
}

// apply does to known what a caller does with changes.
func (w *world) apply(known map[string]string, changes []Change) map[string]string {
	for _, c := range changes {
		if c.Old != nil {
			delete(known, c.Old.Path)
		}
		if c.New != nil {
			known[c.New.Path] = titleOf(c.New)
		}
	}
	return known
}

func (w *world) wantCurrent(what string, c *Cache, known map[string]string) {
	w.Helper()
	changes, err := c.Refresh()
	w.must(err)
	if want := w.titles(); !maps.Equal(w.apply(known, changes), want) {
		w.Fatalf("%s has\n%v\nwant\n%v", what, known, want)
	}
}

func (w *world) changeSomething() {
	paths := slices.Sorted(maps.Keys(w.titles()))
	old := paths[w.IntN(len(paths))]
	name := fmt.Sprintf("%c%d.yaml", 'a'+w.IntN(3), w.IntN(300))
	fresh := []string{layout.Sharded(name), layout.Sharded(name), name, "trash/" + name, "a/deep/" + name, "b/" + strings.Repeat("long", 20) + name}[w.IntN(6)]
	switch w.IntN(12) {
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
	default:
		for path, title := range w.titles() {
			if title == fault {
				w.remove(path)
			}
		}
	}
}

// damage replaces the saved cache with one that has a wrong byte.
func (w *world) damage() {
	name := filepath.Join(w.repo.GitDir, diskName)
	data, err := os.ReadFile(name)
	w.must(err)
	data[w.IntN(len(data))] ^= 1 << w.IntN(8)
	w.must(os.Remove(name))
	w.must(os.WriteFile(name, data, 0o666))
}

func (w *world) wantSurvey(c *Cache) {
	w.Helper()
	found := c.Survey(nil, func(title string) bool { return title == "New" })
	faulty, ids := false, map[string]bool{}
	for path, title := range w.titles() {
		id := layout.Of(path).ID
		faulty, ids[id] = faulty || title == fault || ids[id], true
		if title == "New" && !slices.Contains(found.Matches, id) {
			w.Fatalf("the survey missed %s", path)
		}
	}
	if found.Faulty != faulty {
		w.Fatalf("the survey says faulty = %v of %v", found.Faulty, w.titles())
	}
}

func TestEveryKindOfCacheAgreesWithTheFiles(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			scanning, watching := w.open(Options{}), w.open(Options{Watch: true})
			defer watching.Close()
			scanned, watched := map[string]string{}, map[string]string{}
			for step := range 120 {
				w.changeSomething()
				w.wantCurrent("a long-lived cache", scanning, scanned)
				w.wantCurrent("a watching cache", watching, watched)

				command := w.open(Options{Map: step%2 == 0})
				if step%3 == 0 {
					w.wantSurvey(command)
					if got := w.apply(map[string]string{}, command.Reread(nil)); !maps.Equal(got, w.titles()) {
						t.Fatalf("after a survey the cache has\n%v\nwant\n%v", got, w.titles())
					}
				} else {
					w.wantCurrent("a new cache", command, map[string]string{})
				}
				saver := []*Cache{command, scanning, watching}[w.IntN(3)]
				if step == 0 || w.IntN(4) == 0 {
					saver.unsaved = 100
					saver.saveIfWorthIt()
				}
				if w.IntN(10) == 0 {
					w.damage()
				}
			}
		})
	}
}

func TestABoardAtRestIsNeitherListedNorRead(t *testing.T) {
	w := newWorld(t, 0)
	first := w.open(Options{})
	w.wantCurrent("the first cache", first, map[string]string{})
	first.Close()

	second := w.open(Options{})
	second.load()
	before := second.byPrefix()["a/"].slots
	w.wantCurrent("the second cache", second, map[string]string{})
	if second.unsaved != 0 {
		t.Errorf("%d files were read again", second.unsaved)
	}
	if listed := &second.byPrefix()["a/"].slots[0] != &before[0]; listed == watch.Local(w.full("")) {
		t.Errorf("listed = %v on a file system with local = %[1]v", listed)
	}
}

func TestAFolderThatChangedInThisTickIsListedAgain(t *testing.T) {
	w := newWorld(t, 0)
	c := w.open(Options{})
	st, err := lstat(w.full("a"))
	w.must(err)
	c.now = func() time.Time { return time.Unix(0, st.ctime) }
	w.wantCurrent("the cache", c, map[string]string{})
	if at := c.byPrefix()["a/"].listedAt; at != (stat{}) {
		t.Errorf("the folder's stat is trusted: %+v", at)
	}
}

func TestAFolderThatCannotBeReadIsOneFaultUntilItCan(t *testing.T) {
	w := newWorld(t, 0)
	c, known := w.open(Options{}), map[string]string{}
	w.wantCurrent("the cache", c, known)
	w.must(os.Chmod(w.full("a"), 0))
	defer func() { _ = os.Chmod(w.full("a"), 0o777) }()
	if _, err := os.ReadDir(w.full("a")); err == nil {
		t.Skip("permissions do not bind this user")
	}
	for _, want := range []int{31, 0} {
		changes, err := c.Refresh()
		w.must(err)
		if w.apply(known, changes); len(changes) != want || len(known) != 31 || known["a"] != fault {
			t.Fatalf("%d changes, want %d; they leave %v", len(changes), want, known)
		}
	}
	w.must(os.Chmod(w.full("a"), 0o777))
	w.wantCurrent("the cache", c, known)
}
