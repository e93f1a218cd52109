package main

import (
	"fmt"
	"strings"

	"baton/schema"
)

// code adds a commit of one file of code to main.
func (s *script) code(path, text string) {
	s.commits++
	message := "Change " + path + "\n"
	fmt.Fprintf(s, "commit refs/heads/main\ncommitter Bench <bench@example.com> %d +0000\ndata %d\n%s", s.now().Unix(), len(message), message)
	fmt.Fprintf(s, "M 100644 inline %s\ndata %d\n%s\n", path, len(text), text)
}

func (b *bench) why() {
	table("The tasks behind code, in 50,000 commits")
	const tasks, commitsEach, files = 2500, 18, 500
	dir, a := b.newRepo(), newAuthor(1)
	var s script
	texts, first := make([]string, files), ""
	for _, t := range a.tasks(tasks) {
		t.DependsOn, t.State = nil, schema.State{Status: schema.InProgress, Owner: "agent", Since: s.now()}
		s.commit("main", "", "take", t)
		for range commitsEach {
			i := a.IntN(files)
			texts[i] += a.sentence(8) + "\n"
			if i == 0 && first == "" {
				first = t.ID
			}
			s.code(fmt.Sprintf("src/%d/%d.txt", i%20, i), texts[i])
		}
		t.State = schema.State{Status: schema.Done, DoneBy: "agent", Since: s.now()}
		s.commit("main", "", "finish", t)
	}
	s.play(dir)

	const path = "src/0/0.txt"
	if out := run(dir, b.baton, "why", path+":1"); !strings.HasPrefix(out, first) {
		panic("the first line is by " + first + ", and baton says: " + out)
	}
	few, last := *b, fmt.Sprint(strings.Count(texts[0], "\n"))
	few.runs = min(b.runs, 7)
	for _, c := range []struct{ what, place, other, git string }{
		{"an old line", path + ":1", "blame", "-L1,1"},
		{"a new line", path + ":" + last, "blame", "-L" + last + "," + last},
		{"a file", path, "log", "--follow"},
	} {
		ms := few.medians(func(int) { run(dir, b.baton, "why", c.place) }, func(int) { run(dir, "git", c.other, c.git, "--", path) })
		row("`baton why`, "+c.what, ms[0], "`git "+c.other+"`", ms[1], 2)
	}
}
