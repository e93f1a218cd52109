package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/schema"
)

// searchWord is in about one task in a hundred.
const searchWord = "idempotent"

const vocabulary = `add allow api audit backoff batch branch browser buffer build cache callback certificate check client
column config connection cookie cursor dashboard database deadline default deploy directory document download email
encoding endpoint error event export feature field filter fix flag format handler header import index invoice job key
layout limit link list lock log login metric migrate mobile module network option page parser password payment
permission pipeline plugin policy pool profile query queue quota record refactor release remove render report request
retry review role route schedule schema search server session setting signature socket storage stream support sync
template test theme timeout token transaction update upload user validate version webhook worker
the the the a a of to to in and and when so that is it for with not should must after before`

// author makes up tasks, the same ones in every run.
type author struct {
	*rand.Rand
	words []string
}

func newAuthor(seed int) author {
	return author{rand.New(rand.NewPCG(uint64(seed), 0)), strings.Fields(vocabulary)}
}

func (a author) word() string { return a.words[a.IntN(len(a.words))] }

func (a author) sentence(words int) string {
	parts := make([]string, words)
	for i := range parts {
		parts[i] = a.word()
		if a.IntN(10_000) == 0 {
			parts[i] = searchWord
		}
	}
	return strings.ToUpper(parts[0][:1]) + strings.Join(parts, " ")[1:]
}

func (a author) id() string {
	const alphabet = "abcdefghjkmnpqrstvwxyz0123456789"
	id := []byte{alphabet[a.IntN(22)]}
	for range 7 {
		id = append(id, alphabet[a.IntN(32)])
	}
	return string(id)
}

// tasks makes a board with descriptions, notes and dependencies, a third of it done.
func (a author) tasks(n int) []*schema.Task {
	tasks := make([]*schema.Task, n)
	for i := range tasks {
		at := time.Date(2026, 1, 1, 0, i, 0, 0, time.UTC)
		t := &schema.Task{
			ID: a.id(), Title: a.sentence(4 + a.IntN(6)), State: schema.State{Status: schema.Open}, Priority: schema.Priority(a.IntN(4) - 1),
			Labels: []string{a.word()}, Paths: []string{"src/" + a.word() + "/"}, Version: 1, CreatedAt: at, CreatedBy: "lead", UpdatedAt: at,
		}
		for range 2 + a.IntN(8) {
			t.Description += a.sentence(12) + ".\n"
		}
		for range a.IntN(4) {
			t.Notes = append(t.Notes, schema.Note{At: at, By: "agent", Text: a.sentence(20) + "."})
		}
		for range min(i, a.IntN(3)) {
			if dep := tasks[a.IntN(i)].ID; !slices.Contains(t.DependsOn, dep) {
				t.DependsOn = append(t.DependsOn, dep)
			}
		}
		if i%3 == 0 {
			t.State = schema.State{Status: schema.Done, DoneBy: "agent", Since: at}
		}
		tasks[i] = t
	}
	return tasks
}

func taskPath(id string) string { return ".tasks/" + id[:1] + "/" + id + ".yaml" }

func write(dir, name string, data []byte) {
	name = filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(name), 0o777))
	check(os.WriteFile(name, data, 0o666))
}

// fixture is a board in two clones: Baton works in one, and plain git in its
// twin, so that neither waits for the other.
type fixture struct {
	dir, twin string
	open      []string // ids not yet used by a measurement
	author
}

func (b *bench) newRepo() string {
	dir := must(os.MkdirTemp(b.dir, "repo"))
	run(dir, "git", "init", "-q", "-b", "main")
	configure(dir)
	return dir
}

func configure(dir string) {
	for _, pair := range [][2]string{{"user.name", "Bench"}, {"user.email", "bench@example.com"}, {"gc.auto", "0"}, {"maintenance.auto", "false"}} {
		run(dir, "git", "config", pair[0], pair[1])
	}
}

func (b *bench) newFixture(tasks, otherFiles int) *fixture {
	f := &fixture{dir: b.newRepo(), author: newAuthor(tasks)}
	run(f.dir, b.baton, "init")
	for _, t := range f.tasks(tasks) {
		write(f.dir, taskPath(t.ID), must(schema.RenderTask(nil, t)))
		if t.Status == schema.Open {
			f.open = append(f.open, t.ID)
		}
	}
	for i := range otherFiles {
		write(f.dir, fmt.Sprintf("src/m%d/p%d/file%d.go", i%40, i%1000, i), fmt.Appendf(nil, "package p // %d\n", i))
	}
	run(f.dir, "git", "add", "-A")
	run(f.dir, "git", "commit", "-q", "-m", "Fill the board")
	run(f.dir, "git", "gc", "-q")
	f.twin = f.dir + "-twin"
	run("", "git", "clone", "-q", f.dir, f.twin)
	configure(f.twin)
	// Files written in the index's own second would be read again by every git command.
	time.Sleep(1100 * time.Millisecond)
	for _, dir := range []string{f.dir, f.twin} {
		run(dir, "git", "status")
	}
	syncDisks()
	return f
}

// next returns an open task that nothing has touched.
func (f *fixture) next() string {
	id := f.open[0]
	f.open = f.open[1:]
	return id
}

// gitCommit files a task with plain git.
func (f *fixture) gitCommit(int) {
	name := taskPath(f.id())
	write(f.twin, name, []byte("title: "+f.sentence(6)+"\n"))
	run(f.twin, "git", "add", name)
	run(f.twin, "git", "commit", "-q", "-m", "Add a task")
}

func (f *fixture) gitGrep(int) { run(f.twin, "git", "grep", "-il", searchWord, "--", ".tasks") }

// used keeps next from returning a task that something else has changed.
func (f *fixture) used(id string) {
	f.open = slices.DeleteFunc(f.open, func(open string) bool { return open == id })
}
