package simulation

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"baton/gitstore/board"
	"baton/gitstore/board/internal/boardtest"

	"github.com/google/go-cmp/cmp"
)

// The moves in this file take changes back, bring them back, or rewrite commits.

// mend runs a call that may change any task, and notes the states that it changed. With mayOust it may end another's hold.
func (t *turn) mend(mayOust bool, call func(*board.Board) ([]board.Event, error)) {
	holders, before := t.rightful(), t.itemsOf(t.agent)
	var events []board.Event
	t.withBoard(t.agent, func(b *board.Board) {
		var err error
		events, err = call(b)
		t.allowed(err)
	})
	after := t.itemsOf(t.agent)
	for _, ev := range events {
		t.say("  %s %s", ev.Action, ev.TaskID)
		old, now := before[ev.TaskID], after[ev.TaskID]
		if old.Task == nil || !old.State.Equal(now.State) || old.Deleted == nil && now.Deleted != nil {
			t.moved(now, holders, mayOust || old.Deleted != nil)
		}
	}
}

func (t *turn) undo() {
	t.mend(false, func(b *board.Board) ([]board.Event, error) {
		res, err := b.Undo(t.t.Context(), t.call(), board.UndoRequest{})
		return res.Events, err
	})
}

// recover may end the very hold that the lost change had ended.
func (t *turn) recover() {
	t.mend(true, func(b *board.Board) (events []board.Event, err error) {
		res, err := b.Recover(t.t.Context(), t.call(), board.RecoverRequest{All: true})
		if err != nil {
			return nil, err
		}
		for _, lost := range res.Found {
			events = append(events, lost.Event)
		}
		if res, err = b.Recover(t.t.Context(), t.call(), board.RecoverRequest{}); len(res.Found) > 0 {
			t.breaks("all was recovered, and %+v is still lost", res.Found)
		}
		return events, err
	})
}

func (t *turn) leak() {
	secret := fmt.Sprintf("password-%d-end", len(t.story))
	fields := []board.Fields{{Note: "Try " + secret}, {Description: "Try " + secret}, {Criteria: []string{"It takes " + secret}}}[t.step.other%3]
	if res, ok := t.update(board.UpdateRequest{Fields: fields}); ok {
		t.clone.leaked = append(t.clone.leaked, secret)
		t.sawHold(res.Item)
	}
}

func (t *turn) redact() {
	if len(t.clone.leaked) == 0 {
		t.leak()
	}
	if len(t.clone.leaked) == 0 {
		return
	}
	secret := t.clone.leaked[t.step.other%len(t.clone.leaked)]
	t.withBoard(t.agent, func(b *board.Board) {
		res, err := b.Redact(t.t.Context(), t.owner(), secret)
		if t.must(err); res.Commit == "" {
			return
		}
		if flag := t.Git("show", "--format=", "--name-only", res.Commit, "--", ".tasks/.redactions"); flag != "" {
			t.clone.redacted[secret] = flag
		}
	})
	if found, _ := t.Try("grep", secret, "HEAD"); found != "" {
		t.breaks("a redaction left %s", found)
	}
}

// boards has all that the clone's checkouts show.
func (t *turn) boards() (text string) {
	for _, a := range t.clone.agents {
		items := t.itemsOf(a)
		for _, id := range slices.Sorted(maps.Keys(items)) {
			text += a.String() + " " + boardtest.Describe([]board.Item{items[id]})
		}
	}
	return text
}

var addedTrailers = regexp.MustCompile(`\n*(Implements: .*\n)+`)

// messages has the author and the message of each commit of code, without the trailer that tidy adds.
func (t *turn) messages() string {
	return addedTrailers.ReplaceAllString(t.Git("log", "--topo-order", "--format=%an %ad%n%B--", "--grep=^Write code"), "\n")
}

// sortedLines is for a log with a proposal in it, whose commits have no order among the branch's own.
func sortedLines(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }

func (t *turn) same(what, before, after string) {
	if before != after {
		t.breaks("%s changed:\n%s", what, cmp.Diff(strings.Split(before, "\n"), strings.Split(after, "\n")))
	}
}

func (t *turn) tidy() {
	old, boards, log, messages := t.Head(), t.boards(), t.logOf(t.agent), t.messages()
	t.withBoard(t.agent, func(b *board.Board) {
		if res, err := b.Tidy(t.t.Context(), t.owner(), board.TidyRequest{}); t.allowed(err) {
			t.say("  %d commits became %d", res.Before, len(res.Commits))
		}
	})
	t.quiet(t.agent)
	t.same("the files", "", t.Git("diff", old))
	t.same("the board", boards, t.boards())
	t.same("the messages", messages, t.messages())
	// What came before a redaction is folded into it, whatever the log loses.
	if len(t.clone.redacted) > 0 || t.Git("log", "--format=%h", "--grep=redact a text", "HEAD.."+old) != "" {
		return
	}
	if t.clone.proposals != nil {
		t.same("the log", sortedLines(log), sortedLines(t.logOf(t.agent)))
	} else {
		t.same("the log", log, t.logOf(t.agent))
	}
}

// lastWrite is a task's time, which also counts writes on other branches that left no other trace.
var lastWrite = regexp.MustCompile(`,"updated_at":"[^"]*"`)

// mergeTraces are that time, the version and a merge's own notes, with the punctuation around notes.
var mergeTraces = regexp.MustCompile(`"version":\d+|,"updated_at":"[^"]*"|"notes":\[|,?\{"at":"[^"]*","by":"merge"[^}]*\},?|\],|,`)

var shownNote = regexp.MustCompile(`\{"at":"[^"]*","by":"[^"]*","text":"\\u003c(\d+)\\u003e"[^}]*\}`)

// withoutTracesOfJoining leaves out of some boards what may change when commits are made anew on top of a proposal. That
// includes a note which a branch has reverted: as after a rebase, the revert does not reach the new commit.
func (t *turn) withoutTracesOfJoining(boards string) string {
	boards = shownNote.ReplaceAllStringFunc(boards, func(note string) string {
		if t.clone.notes["<"+shownNote.FindStringSubmatch(note)[1]+">"] == "" {
			return ""
		}
		return note
	})
	return mergeTraces.ReplaceAllString(boards, "")
}

func (t *turn) propose() {
	behind := t.main.Git("rev-list", "main..origin/main") != ""
	// Git's log passes over the side of a merge that changed nothing in the end, and may show it once the merge is on another branch.
	merges := t.main.Git("rev-list", "--merges", "origin/main..main") != ""
	boards, log := t.boards(), sortedLines(t.logOf(t.main))
	var res board.Proposed
	t.withBoard(t.main, func(b *board.Board) {
		var err error
		res, err = b.Propose(t.t.Context(), t.main.owner(), board.ProposeRequest{})
		t.allowed(err)
	})
	if t.quiet(t.main); res.Effect != board.Changed {
		return
	}
	t.say("  %d commits went to %q, and %d had landed", res.Commits, res.Branch, res.Landed)
	if res.Branch != "" && !res.Extended {
		t.clone.proposals = append(t.clone.proposals, res.Branch)
	}
	t.same("the default branch", t.main.Git("rev-parse", "origin/main"), t.main.Head())
	// A branch that was behind gains the upstream's changes. What joins a proposal may be merged with it.
	if !behind && res.Extended {
		t.same("the board", t.withoutTracesOfJoining(boards), t.withoutTracesOfJoining(t.boards()))
	} else if !behind {
		t.same("the board", lastWrite.ReplaceAllString(boards, ""), lastWrite.ReplaceAllString(t.boards(), ""))
	}
	if behind || res.Landed > 0 || res.Extended {
		return
	}
	after := slices.Sorted(strings.Lines(t.logOf(t.main)))
	after = slices.DeleteFunc(after, func(line string) bool { return merges && !strings.Contains(log, line) })
	t.same("the log", log, strings.Join(after, ""))
}

// landProposal has the host merge or squash one. The clone hears of that when it next fetches.
func (t *turn) landProposal() {
	if len(t.clone.proposals) == 0 {
		return
	}
	branch := t.clone.proposals[t.step.task%len(t.clone.proposals)]
	host := &agent{Repo: t.host.Clone()}
	t.git(host, "fetch", "-q", t.main.Dir, branch)
	if t.git(host, "merge", "--no-commit", []string{"--squash", "--no-ff"}[t.step.other%2], "FETCH_HEAD") && t.git(host, "commit", "-qm", "Pull request") {
		t.git(host, "push", "-q")
	}
}
