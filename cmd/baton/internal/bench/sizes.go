package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// small also measures Backlog.md, if that is on the PATH: through its MCP server, with auto_commit on.
func (b *bench) small() {
	table("1,000 tasks")
	f := b.newFixture(1000, 0)
	for _, p := range b.cliWrites(f) {
		b.besideGit(f, p, 1)
	}
	b.besideGit(f, b.cliReads(f)[1], 0)

	s := startServer(f.dir, b.baton, "mcp")
	defer s.stop()
	create := serverWrites(f, s)[0]
	b.besideGit(f, create, 1)
	b.besideGit(f, serverWrites(f, s)[2], 1)
	if _, err := exec.LookPath("backlog"); err != nil {
		return
	}
	backlog := startServer(b.newBacklog(1000), "backlog", "mcp", "start")
	defer backlog.stop()
	ms := b.medians(create.act, func(int) { backlog.call("task_create", `{"title":%q}`, f.sentence(6)) })
	row(create.name, ms[0], "Backlog.md "+strings.TrimSpace(run("", "backlog", "--version")), ms[1], 1.0/30)
}

// newBacklog is a Backlog.md project with the same tasks, that commits each change.
func (b *bench) newBacklog(n int) string {
	dir := b.newRepo()
	write(dir, "backlog/config.yml", []byte("project_name: bench\ndefault_status: To Do\nstatuses: [\"To Do\", \"In Progress\", \"Done\"]\nauto_commit: true\nremote_operations: false\n"))
	for i, t := range newAuthor(n).tasks(n) {
		status := "To Do"
		if t.DoneBy != "" {
			status = "Done"
		}
		write(dir, fmt.Sprintf("backlog/tasks/task-%d - %s.md", i+1, strings.ReplaceAll(t.Title, " ", "-")), fmt.Appendf(nil,
			"---\nid: task-%d\ntitle: %s\nstatus: %s\nassignee: []\ncreated_date: '2026-01-01'\nlabels: [%s]\ndependencies: []\n---\n\n## Description\n\n%s",
			i+1, t.Title, status, t.Labels[0], t.Description))
	}
	run(dir, "git", "add", "-A")
	run(dir, "git", "commit", "-q", "-m", "Fill the board")
	return dir
}

func (b *bench) medium() {
	table("10,000 tasks")
	f := b.newFixture(10_000, 0)
	began := time.Now()
	run(f.twin, b.baton, "list")
	fmt.Printf("| first call in a fresh clone | %d ms | | | |\n", time.Since(began).Milliseconds())
	for p := range b.probes(f) {
		b.besideGit(f, p, p.target)
	}
}

func (b *bench) amongOtherFiles() {
	table("10,000 tasks among 50,000 other files")
	f := b.newFixture(10_000, 50_000)
	for _, p := range b.cliWrites(f) {
		b.besideGit(f, p, 1)
	}
}

func (b *bench) large() {
	table("100,000 tasks, compared with 10,000")
	b.besidePlain(b.newFixture(100_000, 0), b.newFixture(10_000, 0), new(sync.Mutex), "10,000 tasks", 12, 4)
}

// memory reads a server's resident size after every call. The writes are creates, notes and pulls in turn.
func (b *bench) memory() {
	f := b.newFixture(10_000, 0)
	run(f.dir, b.baton, "list")
	s := startServer(f.dir, b.baton, "mcp")
	defer s.stop()
	reads, writes := serverReads(f, s), serverWrites(f, s)
	fmt.Print("\n### A server's resident memory at 10,000 tasks\n\n| Calls | Writes | Median MB | Peak MB | Target |\n|--:|--:|--:|--:|---|\n")
	const window, mixed = 2500, 10_000
	var samples []float64
	for i, wrote := 1, 0; i <= 2*mixed; i++ {
		if i%10 == 0 && i <= mixed {
			writes[i/10%len(writes)].act(i)
			wrote++
		} else {
			reads[i%len(reads)].act(i)
		}
		samples = append(samples, s.residentMB())
		if len(samples) == window {
			peak := slices.Max(samples)
			fmt.Printf("| %d to %d | %d | %.1f | %.1f | %s |\n", i-window+1, i, wrote, median(samples), peak, verdict("< 80", peak < 80))
			samples, wrote = nil, 0
		}
	}
}
