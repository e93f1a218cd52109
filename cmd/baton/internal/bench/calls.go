package main

import (
	"iter"
	"sync"
)

// probe is one of Baton's calls, with what it is held against at 10,000 tasks.
type probe struct {
	name   string
	act    action
	writes bool    // compared with git add and commit, not git grep
	target float64 // the greatest ratio
}

func (b *bench) cliWrites(f *fixture) []probe {
	return []probe{
		{"`baton add`", func(int) { run(f.dir, b.baton, "add", f.sentence(6)) }, true, 0.6},
		{"`baton note`", func(int) { run(f.dir, b.baton, "note", f.next(), f.sentence(20)) }, true, 0.75},
		{"`baton note --json`", func(int) { run(f.dir, b.baton, "note", "--json", f.next(), f.sentence(20)) }, true, 0.6},
		{"`baton done`", func(int) { run(f.dir, b.baton, "done", f.next()) }, true, 0.6},
	}
}

func (b *bench) cliReads(f *fixture) []probe {
	read := func(args ...string) action { return func(int) { run(f.dir, b.baton, args...) } }
	return []probe{
		{"`baton list`", read("list"), false, 0.75},
		{"`baton list --search`", read("list", "--search", searchWord), false, 0.75},
		{"`baton list --status ready`", read("list", "--status", "ready"), false, 0.75},
		{"`baton show`", read("show", f.next()), false, 0.75},
	}
}

func serverWrites(f *fixture, s *server) []probe {
	return []probe{
		{"server: create", func(int) {
			s.call("todo", `{"action":"create","content":%q,"client_mutation_id":%q}`, f.sentence(6), f.id())
		}, true, 0.3},
		{"server: update", func(int) {
			s.call("todo", `{"action":"update","todo_id":%q,"expected_version":1,"note":%q}`, f.next(), f.sentence(20))
		}, true, 0.35},
		{"server: `task_pull`", func(int) { f.used(s.pull("bench")) }, true, 0.3},
	}
}

func serverReads(f *fixture, s *server) []probe {
	id := f.next()
	return []probe{
		{"server: list", func(int) { s.call("todo", `{"action":"list"}`) }, false, 0.05},
		{"server: get", func(int) { s.call("todo", `{"action":"get","todo_id":%q}`, id) }, false, 0.05},
		{"server: search", func(int) { s.call("todo", `{"action":"list","search":%q}`, searchWord) }, false, 0.15},
		{"server: `recall_context`", func(int) { s.call("recall_context", `{"query":"retry the webhook"}`) }, false, 0.15},
	}
}

// probes is every call: first the commands, then a running server's tools. That
// server starts only then, so that it does not watch the commands.
func (b *bench) probes(f *fixture) iter.Seq[probe] {
	return func(yield func(probe) bool) {
		for _, p := range append(b.cliWrites(f), b.cliReads(f)...) {
			if !yield(p) {
				return
			}
		}
		s := startServer(f.dir, b.baton, "mcp")
		defer s.stop()
		for _, p := range append(serverReads(f, s), serverWrites(f, s)...) {
			if !yield(p) {
				return
			}
		}
	}
}

// besideGit measures p in turn with its counterpart in plain git, and prints the row.
func (b *bench) besideGit(f *fixture, p probe, target float64) {
	name, git := "`git grep`", f.gitGrep
	if p.writes {
		name, git = "`git add`, `commit`", f.gitCommit
	}
	ms := b.medians(p.act, git)
	row(p.name, ms[0], name, ms[1], target)
}

// besidePlain measures every call in f, in turn with the same on a plain board of
// 10,000 tasks. quiet is held while that board is called. reads and writes are the targets.
func (b *bench) besidePlain(f, plain *fixture, quiet sync.Locker, name string, reads, writes float64) {
	next, stop := iter.Pull(b.probes(plain))
	defer stop()
	for p := range b.probes(f) {
		same, _ := next()
		lock, unlock := func(int) { quiet.Lock() }, func(int) { quiet.Unlock() }
		// The same git command comes before each, so that both find the processor's caches alike.
		ms := b.medians(plain.gitGrep, p.act, lock, plain.gitGrep, same.act, unlock)
		target := reads
		if p.writes {
			target = writes
		}
		row(p.name, ms[1], name, ms[4], target)
	}
}
