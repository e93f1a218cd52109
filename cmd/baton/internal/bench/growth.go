package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"baton/schema"
)

// shape is one way in which a board grows.
type shape struct {
	name string
	size int // it is also measured at ten times that
	// grow adds n of them to a board of 1,000 tasks, and returns the id of the task that they bear on most.
	grow func(g *grown, n int) string
	// most, unless 0, is how many times as long listing, noting and taking may take at the larger size.
	most float64
}

var shapes = []shape{
	{name: "Notes on a task", size: 200, grow: func(g *grown, n int) string {
		for range n {
			g.script.note(g.author, g.tasks[1])
		}
		return g.put(g.tasks[1])
	}},
	{name: "Depth of a chain", size: 500, grow: func(g *grown, n int) (last string) {
		for _, t := range g.more(n) {
			t.DependsOn = strings.Fields(last)
			last = g.put(t)
		}
		return last
	}},
	{name: "Parts of a parent", size: 500, grow: func(g *grown, n int) string {
		for _, t := range g.more(n) {
			t.Parent = g.tasks[1].ID
			g.put(t)
		}
		return g.tasks[1].ID
	}},
	{name: "Tasks in the trash", size: 500, grow: func(g *grown, n int) string {
		for _, t := range g.more(n) {
			write(g.dir, ".tasks/trash/"+t.ID+".yaml", must(schema.RenderTask(nil, t)))
		}
		return g.tasks[1].ID
	}},
	{name: "Branches", size: 50, grow: (*grown).branch},
	{name: "Worktrees", size: 5, grow: func(g *grown, n int) string {
		id := g.branch(n)
		g.script.play(g.dir)
		for i := range n {
			run(g.dir, "git", "worktree", "add", "-q", fmt.Sprint(g.dir, "-", i), fmt.Sprint("topic/", i))
		}
		return id
	}},
	{name: "Fetched branches", size: 200, most: 2, grow: (*grown).fetch},
	{name: "Commits", size: 5000, most: 1.5, grow: func(g *grown, n int) string {
		// Each edits a priority, so that the board stays as large as it was.
		for i, from := 0, "main^0"; i < n; i, from = i+1, "" {
			t := g.tasks[g.IntN(len(g.tasks))]
			t.Priority, t.Version = schema.Priority(g.IntN(4)-1), t.Version+1
			g.script.commit("main", from, "edit", t)
		}
		return g.tasks[1].ID
	}},
}

// grown is a board in one shape.
type grown struct {
	dir    string
	tasks  []*schema.Task
	script script
	id     string
	author
}

func (b *bench) grow(s shape, n int) *grown {
	g := &grown{dir: b.newRepo(), author: newAuthor(1)}
	run(g.dir, b.baton, "init")
	g.tasks = g.author.tasks(1000)
	for _, t := range g.tasks {
		g.put(t)
	}
	commit := func() {
		run(g.dir, "git", "add", "-A")
		run(g.dir, "git", "commit", "-q", "--allow-empty", "-m", "Fill the board")
	}
	commit()
	g.id = s.grow(g, n)
	if g.script.Len() > 0 {
		g.script.play(g.dir)
	} else {
		commit()
	}
	run(g.dir, "git", "gc", "-q")
	time.Sleep(1100 * time.Millisecond) // as in newFixture
	run(g.dir, "git", "status")
	return g
}

func (g *grown) put(t *schema.Task) string {
	write(g.dir, taskPath(t.ID), must(schema.RenderTask(nil, t)))
	return t.ID
}

// more makes up open tasks that wait for nothing.
func (g *grown) more(n int) []*schema.Task {
	tasks := g.author.tasks(n)
	for _, t := range tasks {
		t.State, t.DependsOn = schema.State{Status: schema.Open}, nil
	}
	return tasks
}

// branch makes n branches. Each leaves main at another commit, finishes a task of its own, and adds a note to one that they share.
func (g *grown) branch(n int) string {
	shared, from := g.tasks[1], "main^0"
	for i, t := range g.more(n) {
		name := fmt.Sprint("topic/", i)
		from = g.script.commit("main", from, "add", t)
		t.State, t.Version = schema.State{Status: schema.Done, DoneBy: "agent", Since: g.script.now()}, 2
		g.script.commit(name, from, "finish", t)
		g.script.commit(name, "", "note", g.script.note(g.author, shared.Clone()))
	}
	return shared.ID
}

// fetch makes n remote-tracking branches, each from another commit of main. Half have only code. Of the rest,
// nine in ten finished a task and were squashed, and the others are in review.
func (g *grown) fetch(n int) string {
	from := "main^0"
	for i := range n {
		name := fmt.Sprint("refs/remotes/origin/topic/", i)
		g.script.write(name, from, "Code", fmt.Sprint("code", i), nil)
		if i%2 == 0 {
			from = g.script.write("refs/heads/main", from, "Code", "code", fmt.Append(nil, i))
			continue
		}
		t := g.tasks[2+i/2%(len(g.tasks)-102)] // so that some stay ready
		t.State, t.Version = schema.State{Status: schema.Done, DoneBy: "agent", Since: g.script.now()}, t.Version+1
		g.script.write(name, "", "Finish", taskPath(t.ID), must(schema.RenderTask(nil, t)))
		if i/2%10 != 0 {
			from = g.script.commit("main", from, "finish", t)
		}
	}
	fmt.Fprintf(&g.script, "reset refs/remotes/origin/main\nfrom %s\n", from)
	return g.tasks[1].ID
}

// line is a command's arguments for its ith run.
func (g *grown) line(command string, i int) []string {
	return strings.Fields(strings.NewReplacer("ID", g.id, "AGENT", fmt.Sprint("agent", i)).Replace(command))
}

func (g *grown) dropCaches() {
	for _, name := range must(filepath.Glob(filepath.Join(g.dir, ".git", "baton", "*.cache"))) {
		check(os.Remove(name))
	}
}

// peakMB is the most memory that any of the commands has resident, the first without caches.
// It asks GNU time, since a child of this process would count the memory of this one too.
func (b *bench) peakMB(g *grown, commands []string) (peak float64) {
	g.dropCaches()
	for _, command := range commands {
		run(g.dir, "time", append([]string{"-f", "%M", "-o", g.dir + "-peak", b.baton}, g.line(command, -1)...)...)
		kib := must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(g.dir+"-peak")))), 64))
		peak = max(peak, kib*1024/1e6)
	}
	return peak
}

// growth adds each shape to 1,000 tasks, and times each command at two sizes in turn. Peak memory is from GNU time.
func (b *bench) growth() {
	// The first three are those to which a shape may set its own limit.
	commands := []string{"list", "note ID Seen.", "next --agent AGENT", "show ID", "status", "log ID", "check"}
	const limited, atMost = 3, 12
	fmt.Print("\n### Growth\n\n| | Sizes | `list` | `note` | `next` | `show` | `status` | `log ID` | `check` | `list`, no cache | Peak MB | Target |\n|---|---|", strings.Repeat("--:|", 9), "---|\n")
	few := *b
	few.runs = min(b.runs, 9)
	for _, s := range shapes {
		small, large := b.grow(s, s.size), b.grow(s, 10*s.size)
		syncDisks()
		on := func(g *grown, command string) action {
			return func(i int) { run(g.dir, b.baton, g.line(command, i)...) }
		}
		met := true
		cell := func(before, after, limit float64) {
			fmt.Printf(" %.0f → %.0f |", before, after)
			met = met && after <= limit*before
		}
		fmt.Printf("| %s | %d → %d |", s.name, s.size, 10*s.size)
		for i, command := range commands {
			limit := float64(atMost)
			if s.most != 0 && i < limited {
				limit = s.most
			}
			ms := few.medians(on(small, command), on(large, command))
			cell(ms[0], ms[1], limit)
		}
		ms := few.medians(func(int) { small.dropCaches(); large.dropCaches() }, on(small, "list"), on(large, "list"))
		cell(ms[1], ms[2], atMost)
		cell(b.peakMB(small, commands), b.peakMB(large, commands), atMost)
		target := fmt.Sprint("≤ ", atMost, " times")
		if s.most != 0 {
			target += fmt.Sprint("; the first three ≤ ", s.most)
		}
		fmt.Printf(" %s |\n", verdict(target, met))
	}
}
