package main

import (
	"bytes"
	"fmt"
	"time"

	"baton/schema"
)

// script is input for git fast-import, which makes thousands of commits in a moment.
type script struct {
	bytes.Buffer
	commits int
}

// commit adds a commit of t's file to a branch. from is its parent, or "" for the branch's last.
// The result names the commit within the script.
func (s *script) commit(branch, from, verb string, t *schema.Task) string {
	message := fmt.Sprintf("task: %s %s %s\n\nTask: %s\nAgent: agent\n", verb, t.ID, t.Title, t.ID)
	return s.write("refs/heads/"+branch, from, message, taskPath(t.ID), must(schema.RenderTask(nil, t)))
}

// write is commit for any ref and any file.
func (s *script) write(ref, from, message, path string, data []byte) string {
	s.commits++
	fmt.Fprintf(s, "commit %s\nmark :%d\ncommitter Bench <bench@example.com> %d +0000\ndata %d\n%s\n", ref, s.commits, s.now().Unix(), len(message), message)
	if from != "" {
		fmt.Fprintf(s, "from %s\n", from)
	}
	fmt.Fprintf(s, "M 100644 inline %s\ndata %d\n%s\n", path, len(data), data)
	return fmt.Sprint(":", s.commits)
}

// now is the time of the last commit. They are a second apart.
func (s *script) now() time.Time { return time.Date(2026, 2, 1, 0, 0, s.commits, 0, time.UTC) }

// note adds a note to t.
func (s *script) note(a author, t *schema.Task) *schema.Task {
	t.Notes = append(t.Notes, schema.Note{At: s.now(), By: "agent", Text: a.sentence(20)})
	t.Version++
	return t
}

func (s *script) play(dir string) {
	load := command(dir, "git", "fast-import", "--quiet")
	load.Stdin = s
	output(load)
	run(dir, "git", "reset", "-q", "--hard")
}

func (b *bench) longHistory() {
	table("One task's log, in 20,000 commits that file and annotate 10,000 tasks")
	dir, a := b.newRepo(), newAuthor(1)
	tasks := a.tasks(10_000)
	var s script
	for i, t := range tasks {
		s.commit("main", "", "add", t)
		s.commit("main", "", "note", s.note(a, tasks[a.IntN(i+1)]))
	}
	s.play(dir)

	id, few := tasks[10].ID, *b
	few.runs = min(b.runs, 7)
	ms := few.medians(func(int) { run(dir, b.baton, "log", id) }, func(int) { run(dir, "git", "log", "--", taskPath(id)) })
	row("`baton log ID`", ms[0], "`git log -- FILE`", ms[1], 1.5)
}
