package simulation

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board"
	"baton/schema"
)

// turn is one step, with what its numbers chose.
type turn struct {
	*world
	*agent
	step       step
	main, peer *agent // in the same clone
	id         string
}

var moves = []struct {
	name   string
	weight int
	do     func(*turn)
}{
	{"take", 6, func(t *turn) { t.set("in_progress", false) }},
	{"force", 1, func(t *turn) { t.set("in_progress", true) }},
	{"open", 3, func(t *turn) { t.set("open", false) }},
	{"done", 3, func(t *turn) { t.set("done", false) }},
	{"send back", 2, (*turn).sendBack},
	{"block", 1, func(t *turn) { t.set("blocked", false) }},
	{"cancel", 1, func(t *turn) { t.set("cancelled", false) }},
	{"criteria", 1, (*turn).setCriteria},
	{"tick", 1, (*turn).tick},
	{"pull", 3, (*turn).pull},
	{"note", 3, (*turn).note},
	{"edit", 1, (*turn).edit},
	{"file", 1, (*turn).file},
	{"delete", 1, (*turn).delete},
	{"restore", 1, (*turn).restore},
	{"sync", 1, func(t *turn) { t.sync(t.agent) }},
	{"clock", 1, func(t *turn) { t.now = t.now.Add(time.Duration(t.step.other%240-180) * time.Minute) }},

	{"undo", 2, (*turn).undo},
	{"recover", 2, (*turn).recover},
	{"leak", 1, (*turn).leak},
	{"redact", 1, (*turn).redact},
	{"tidy", 3, (*turn).tidy},
	{"propose", 2, (*turn).propose},
	{"land a proposal", 1, (*turn).landProposal},

	{"commit code", 2, (*turn).commitCode},
	{"merge peer", 3, func(t *turn) { t.git(t.agent, "merge", "--no-edit", t.peer.branch) }},
	{"rebase", 2, func(t *turn) { t.git(t.agent, "rebase", "main") }},
	{"land", 2, func(t *turn) { t.git(t.main, "merge", "--no-edit", t.branch) }},
	{"squash", 2, func(t *turn) { t.squash() }},
	{"squash and revert", 2, func(t *turn) {
		if t.squash() {
			t.drop(t.main, "revert", "--no-edit", "HEAD")
		}
	}},
	{"revert", 2, func(t *turn) { t.dropBack("revert", "--no-edit") }},
	{"reset", 2, func(t *turn) { t.dropBack("reset", "-q", "--hard") }},
	{"checkout peer -- .tasks", 1, (*turn).checkoutTasks},
	{"hand edit", 2, (*turn).handEdit},
	{"reword", 1, func(t *turn) {
		if t.Head() != t.Git("rev-list", "--max-parents=0", "HEAD") {
			t.git(t.agent, "commit", "--amend", "--allow-empty", "-m", "task: note\n\nAgent: ada")
		}
	}},
	{"stack on peer", 2, (*turn).stack},
	{"delete a branch", 2, (*turn).deleteBranch},
	{"push main", 2, func(t *turn) { t.git(t.main, "push", "-q", "origin", "main") }},
	{"push to the host's main", 1, func(t *turn) { t.git(t.agent, "push", "-q", "origin", "HEAD:main") }},
	{"push the branch", 2, func(t *turn) { t.git(t.agent, "push", "-qf", "origin", "HEAD:refs/heads/of-"+t.clone.name+"-"+t.name) }},
	{"fetch", 1, func(t *turn) { t.git(t.main, "fetch", "-q") }},
	{"pull main", 2, func(t *turn) {
		t.git(t.main, "fetch", "-q")
		t.git(t.main, [][]string{{"merge", "--no-edit", "origin/main"}, {"rebase", "origin/main"}}[t.step.other%2]...)
	}},
}

// allowed reports whether a call went through. One that failed, and was not refused, breaks the run.
func (t *turn) allowed(err error) bool {
	refusals := []board.Code{board.Held, board.NotFound, board.Invalid, board.Conflict}
	if e, ok := errors.AsType[*board.Error](err); ok && slices.Contains(refusals, e.Code) {
		t.say("  refused: %s", e.Message)
	} else {
		t.must(err)
	}
	return err == nil
}

func (t *turn) update(req board.UpdateRequest) (res board.Result, ok bool) {
	req.ID = t.id
	t.withBoard(t.agent, func(b *board.Board) {
		var err error
		res, err = b.Update(t.t.Context(), t.call(), req)
		ok = t.allowed(err)
	})
	return res, ok
}

// rightful returns the other agents that believe they hold a task, and whose own boards agree.
func (t *turn) rightful() map[string]*agent {
	holders := map[string]*agent{}
	for _, a := range t.agents {
		if a != t.agent && len(a.holds) > 0 {
			for id, it := range t.itemsOf(a) {
				if _, believes := a.holds[id]; believes && holds(a, it) && !a.ousted[id] {
					holders[id] = a
				}
			}
		}
	}
	return holders
}

// moved notes that the agent has changed the state of it, of which holders had the rightful holder.
func (t *turn) moved(it board.Item, holders map[string]*agent, force bool) {
	if other := holders[it.ID]; other != nil && force {
		other.ousted[it.ID] = true
	} else if other != nil {
		t.breaks("%s changed the state of %s, which %s holds", t.agent, it.ID, other)
	}
	delete(t.ousted, it.ID)
	if delete(t.holds, it.ID); holds(t.agent, it) {
		t.holds[it.ID] = it.Since
	}
	t.say("  %s is %s", it.ID, describe(it))
}

func (t *turn) set(status string, force bool) {
	holders := t.rightful()
	res, ok := t.update(board.UpdateRequest{Fields: board.Fields{Status: status}, Force: force})
	// An agent may hand a task back before it hears that another machine has taken it. That hold then stands.
	if other := holders[t.id]; ok && other != nil && status != "in_progress" && res.Item.Held() && res.Item.Since.Equal(other.holds[t.id]) {
		delete(holders, t.id)
	}
	if ok && (res.Effect == board.Changed || status == "in_progress") {
		t.moved(res.Item, holders, force)
	}
	if ok && res.Effect == board.Changed && status == "done" && res.Item.Unmet() != nil {
		t.breaks("%s was finished with an unmet criterion", t.id)
	}
}

func (t *turn) sendBack() {
	holders, wasDone := t.rightful(), t.itemsOf(t.agent)[t.id]
	if wasDone.Task == nil || !wasDone.Achieved() {
		return
	}
	text := fmt.Sprintf("<%d>", len(t.story))
	if res, ok := t.update(board.UpdateRequest{Fields: board.Fields{Status: "open", Note: text}}); ok {
		t.clone.notes[text] = t.id
		t.moved(res.Item, holders, false)
		if len(res.Item.Unmet()) < len(res.Item.Criteria) {
			t.breaks("%s was reopened, and keeps the ticks %q", t.id, res.Item.Met)
		}
	}
}

// outbid reports whether a change went to a task's home, and the same call then heard that another machine has
// the task. That branch is no home any more, so its changes no longer show elsewhere.
func outbid(res board.Result) bool { return res.Away && machineOf(res.Item) != "" }

func (t *turn) setCriteria() {
	criteria := []string{"It works", fmt.Sprint("It does ", t.step.other%3)}
	if res, ok := t.update(board.UpdateRequest{Fields: board.Fields{Criteria: criteria}}); ok {
		if t.sawHold(res.Item); !slices.Equal(res.Item.Criteria, criteria) && !outbid(res) {
			t.breaks("the criteria were set to %q, and are %q", criteria, res.Item.Criteria)
		}
	}
}

func (t *turn) tick() {
	if res, ok := t.update(board.UpdateRequest{Met: []string{"all"}}); ok {
		if t.sawHold(res.Item); res.Item.Unmet() != nil && !outbid(res) {
			t.breaks("all criteria were ticked, and %v are unmet", res.Item.Unmet())
		}
	}
}

func (t *turn) pull() {
	holders := t.rightful()
	t.withBoard(t.agent, func(b *board.Board) {
		res, err := b.Pull(t.t.Context(), t.call(), board.PullRequest{})
		if t.must(err); res.Item != nil {
			t.moved(*res.Item, holders, false)
		}
	})
}

func (t *turn) note() {
	text := fmt.Sprintf("<%d>", len(t.story))
	if res, ok := t.update(board.UpdateRequest{Fields: board.Fields{Note: text}}); ok {
		t.clone.notes[text] = t.id
		t.sawHold(res.Item)
	}
}

// sawHold is for a result that shows the agent a hold which git has given back to it.
func (t *turn) sawHold(it board.Item) {
	if holds(t.agent, it) {
		t.holds[it.ID] = it.Since
	}
}

func (t *turn) edit() {
	priority := schema.Priority(t.step.other % 3)
	if res, ok := t.update(board.UpdateRequest{Fields: board.Fields{Priority: priority.String()}}); ok {
		if t.sawHold(res.Item); res.Item.Priority != priority && !outbid(res) {
			t.breaks("the priority was set to %s, and is %s", priority, res.Item.Priority)
		}
	}
}

func (t *turn) file() {
	t.withBoard(t.agent, func(b *board.Board) {
		if res, err := b.Create(t.t.Context(), t.call(), board.CreateRequest{Fields: board.Fields{Title: "Filed"}}); t.allowed(err) {
			t.tasks = append(t.tasks, res.Item.ID)
		}
	})
}

func (t *turn) delete() {
	holders, force := t.rightful(), t.step.other%4 == 0
	t.withBoard(t.agent, func(b *board.Board) {
		if res, err := b.Delete(t.t.Context(), t.call(), board.DeleteRequest{IDs: []string{t.id}, Force: force}); t.allowed(err) && res.Count > 0 {
			t.moved(res.Items[0], holders, force)
		}
	})
}

func (t *turn) restore() {
	t.withBoard(t.agent, func(b *board.Board) {
		t.allowed(second(b.Restore(t.t.Context(), t.call(), board.RestoreRequest{IDs: []string{t.id}})))
	})
}

// commitCode has a message whose last paragraph git would take for trailers.
func (t *turn) commitCode() {
	name := fmt.Sprint("code", len(t.story))
	t.Write(name, "package code\n")
	t.git(t.agent, "add", name)
	t.git(t.agent, "commit", "-q", "-m", "Write "+name, "-m", []string{"https://example.com/1", "std::vector", "Fixes:  #1"}[t.step.other%3])
}

func (t *turn) squash() bool {
	return t.git(t.main, "merge", "--squash", t.branch) && t.git(t.main, "commit", "-q", "-m", "Squash")
}

// drop runs a git command with which a person means to drop changes, and so the notes in them.
func (t *turn) drop(a *agent, args ...string) bool {
	before := a.Head()
	done := t.git(a, args...)
	t.forgetNotes(a.Git("diff", before, "--", ".tasks"))
	return done
}

func (t *turn) forgetNotes(text string) {
	for _, c := range t.clones {
		maps.DeleteFunc(c.notes, func(note, _ string) bool { return strings.Contains(text, note) })
	}
}

// dropBack drops one of the last commits, but never the first.
func (t *turn) dropBack(args ...string) {
	commits := strings.Fields(t.Git("rev-list", "--first-parent", "--max-count=4", "HEAD"))
	if len(commits) < 2 {
		return
	}
	back := t.step.other % (len(commits) - 1)
	if args[0] == "reset" {
		back++
	} else {
		args = append(args, "--mainline=1")
	}
	t.say("  HEAD~%d", back)
	t.drop(t.agent, append(args, commits[back])...)
}

func (t *turn) checkoutTasks() {
	if t.drop(t.agent, "checkout", t.peer.branch, "--", ".tasks") {
		t.git(t.agent, "commit", "-q", "-m", "Take the peer's tasks")
	}
}

func (t *turn) handEdit() {
	file := ".tasks/" + t.id + ".yaml"
	data, err := os.ReadFile(t.Path(file))
	if err != nil {
		return
	}
	status := []string{"open", "done", "blocked"}[t.step.other%3]
	text := regexp.MustCompile(`(?m)^status: .*`).ReplaceAllString(string(data), "status: "+status)
	if t.step.other%2 == 0 {
		text = regexp.MustCompile(`(?m)^(since|owner|lease|done_by): .*\n`).ReplaceAllString(text, "")
	}
	t.say("  to %s; tidied: %v", status, t.step.other%2 == 0)
	t.Write(file, text)
	t.git(t.agent, "commit", "-q", "-a", "-m", "Edit by hand")
}

// stack moves the agent's worktree to a new branch that starts at the peer's.
func (t *turn) stack() {
	if branch := t.newBranch(); t.agent != t.main && t.git(t.agent, "switch", "-q", "-c", branch, t.peer.branch) {
		t.clone.left, t.branch = append(t.clone.left, t.branch), branch
	}
}

// deleteBranch deletes one that was left, or else the agent's own with its worktree.
func (t *turn) deleteBranch() {
	c, branch := t.clone, t.branch
	switch {
	case len(c.left) > 0:
		i := t.step.other % len(c.left)
		branch = c.left[i]
		c.left = slices.Delete(c.left, i, i+1)
	case t.agent == t.main:
		return
	default:
		t.stop(t.agent)
		t.git(t.main, "worktree", "remove", t.Dir)
		t.branchOff(t.agent)
	}
	t.say("  %s", branch)
	t.forgetNotes(t.main.Git("diff", "main", branch, "--", ".tasks"))
	t.git(t.main, "branch", "-q", "-D", branch)
}
