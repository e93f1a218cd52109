package simulation

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/board/internal/boardtest"
	"baton/gitstore/gittest"
)

// world is a host with one clone, or with two that share their holds.
type world struct {
	t      *testing.T
	now    time.Time
	ids    int
	names  int
	shared bool
	host   *gittest.Repo
	clones []*clone
	agents []*agent
	tasks  []string
	story  []string
	broken error
}

type clone struct {
	name   string
	agents []*agent // the first works on main
	// left are the branches that no worktree has any more.
	left []string
	// notes has the task of each acknowledged note that nobody has asked git to drop.
	notes map[string]string
	// leaked are the secrets that its agents have written, and redacted has the flag of each that it has taken out.
	leaked   []string
	redacted map[string]string
	// proposals are the branches that `propose` has made.
	proposals []string
}

// agent works in one worktree, and believes only what it is told.
type agent struct {
	*gittest.Repo
	name, branch string
	clone        *clone
	// running is nil for an agent that starts a command for every call.
	running *board.Board
	// holds and lost have the since of the holds that it believes it has, and was told that it lost.
	holds, lost map[string]time.Time
	// ousted has the tasks that another agent has forced away from it.
	ousted map[string]bool
}

func (a *agent) String() string { return a.name + "@" + a.clone.name + ":" + a.branch }

func (a *agent) call() board.Call {
	return board.Call{Caller: access.Caller{Scopes: access.Read | access.Write}, Agent: a.name}
}

// owner is the call of whoever has a shell in the clone.
func (a *agent) owner() board.Call {
	return board.Call{Caller: access.Caller{Owner: true}, Agent: a.name}
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{t: t, now: time.Date(2026, 8, 24, 9, 0, 0, 0, time.UTC), shared: seed%2 == 1}
	host := gittest.New(t)
	w.host = host
	config := "format: 2\nlease: 10000h\n" // no hold lapses, however the clock jumps
	if w.shared {
		config += "remote: origin\n"
	}
	host.Write(".tasks/config.yaml", config)
	w.withBoard(&agent{Repo: host}, func(b *board.Board) {
		w.must(second(b.Init(t.Context(), board.Call{Caller: access.Caller{Owner: true}})))
	})
	for _, id := range []string{"t1", "t2", "t3"} {
		host.Write(".tasks/"+id+".yaml", "title: Task\nstatus: open\n")
		w.tasks = append(w.tasks, id)
	}
	host.Write(".tasks/trash/.keep", "")
	host.Git("add", "-A")
	host.Env = w.dates()
	host.Git("reset", "-q", "--soft", host.Git("commit-tree", "-m", "Plan", host.Git("write-tree"))) // one whose id is always the same
	host.Git("config", "core.bare", "true")

	w.addClone(host, "x", "lead", "ada", "bob")
	if w.shared {
		w.addClone(host, "y", "lead", "ada")
	} else {
		w.hire(w.clones[0], "cy")
	}
	t.Cleanup(func() {
		for _, a := range w.agents {
			w.stop(a)
		}
	})
	return w
}

func (w *world) addClone(host *gittest.Repo, name string, agents ...string) {
	c := &clone{name: name, notes: map[string]string{}, redacted: map[string]string{}}
	w.clones = append(w.clones, c)
	repo := host.Clone()
	repo.Write(".git/config", repo.Read(".git/config")+fmt.Sprintf("[baton]\nmachine = %s\nremoteTimeout = 120\n", name))
	boardtest.UseDriver(repo)
	w.seat(&agent{name: agents[0], clone: c}, repo, "main")
	for _, name := range agents[1:] {
		w.hire(c, name)
	}
}

func (w *world) hire(c *clone, name string) { w.branchOff(&agent{name: name, clone: c}) }

// branchOff gives a a new worktree that starts at main.
func (w *world) branchOff(a *agent) {
	branch := w.newBranch()
	w.seat(a, a.clone.agents[0].Worktree(branch), branch)
}

func (w *world) newBranch() string {
	w.names++
	return fmt.Sprint("b", w.names)
}

func (w *world) seat(a *agent, repo *gittest.Repo, branch string) {
	if a.Repo, a.branch = repo, branch; a.holds == nil {
		a.holds, a.lost, a.ousted = map[string]time.Time{}, map[string]time.Time{}, map[string]bool{}
		w.agents, a.clone.agents = append(w.agents, a), append(a.clone.agents, a)
	}
	if w.quiet(a); a.name != "bob" {
		a.running = w.open(a, !w.shared) // a server talks to the remote when it likes, which no seed could replay
	}
}

func (w *world) open(a *agent, watch bool) *board.Board {
	newID := func() string {
		w.ids++
		return fmt.Sprint("n", w.ids)
	}
	b, err := board.Open(a.Dir, board.Options{Watch: watch, Now: func() time.Time { return w.now }, NewID: newID})
	if err != nil {
		w.t.Fatal(err)
	}
	return b
}

func (w *world) stop(a *agent) {
	if a.running != nil {
		w.must(a.running.Close())
	}
	a.running = nil
}

func (w *world) withBoard(a *agent, use func(*board.Board)) {
	b := a.running
	if b == nil {
		b = w.open(a, false)
		defer func() { w.must(b.Close()) }()
	}
	use(b)
}

func (w *world) dates() []string {
	date := fmt.Sprintf("%d +0000", w.now.Unix())
	return []string{"GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
}

// git runs git in a's worktree, and backs out of a merge, rebase or revert that stops.
func (w *world) git(a *agent, args ...string) bool {
	a.Env = w.dates()
	_, err := a.Try(args...)
	if err != nil {
		w.say("  git %s stopped", args[0])
		if args[0] == "rebase" {
			_, _ = a.Try("rebase", "--abort") // it may not have begun
		}
		a.Git("reset", "-q", "--hard")
	}
	w.quiet(a)
	return err == nil
}

// quiet dates the index back, so that the next write does not wait for git to be done with it.
func (w *world) quiet(a *agent) {
	gitDir := a.Path(".git")
	if link, err := os.ReadFile(gitDir); err == nil {
		gitDir = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
	}
	w.must(os.Chtimes(filepath.Join(gitDir, "index"), time.Time{}, time.Now().Add(-time.Minute)))
}

func (w *world) say(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf(format, args...))
}

func (w *world) must(err error) {
	if w.broken == nil {
		w.broken = err
	}
}

func (w *world) breaks(format string, args ...any) { w.must(fmt.Errorf(format, args...)) }

func second[T any](_ T, err error) error { return err }

func (w *world) take(s step) {
	m := moves[s.move]
	t := &turn{world: w, step: s, agent: w.agents[s.who%len(w.agents)], id: w.tasks[s.task%len(w.tasks)]}
	t.main, t.peer = t.clone.agents[0], t.clone.agents[s.other%len(t.clone.agents)]
	w.now = w.now.Add(time.Duration(s.other%3) * 600 * time.Millisecond)
	w.say("%s: %s (%s, %s)", t.agent, m.name, t.id, t.peer.branch)
	m.do(t)
	for _, c := range w.clones {
		w.check(c, !s.unheard)
	}
	if !s.unheard {
		w.checkHolders()
	}
}

// finish lets every clone hear from the others, and checks the whole store.
func (w *world) finish() {
	var checkouts []boardtest.Checkout
	for _, a := range w.agents {
		if w.say("%s ends at %s", a, a.Head()); a.running != nil {
			checkouts = append(checkouts, boardtest.Checkout{Board: a.running, Repo: a.Repo, Now: func() time.Time { return w.now }})
		}
	}
	for _, c := range w.clones {
		w.sync(c.agents[0])
		w.check(c, true)
	}
	w.checkHolders()
	boardtest.Check(w.t, checkouts...)
}

func (w *world) sync(a *agent) {
	if w.shared {
		w.withBoard(a, func(b *board.Board) { w.must(second(b.Sync(w.t.Context(), a.call()))) })
	}
}
