package cli

import (
	"cmp"
	"fmt"
	"strings"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// warn prints warnings on standard error. With --json they belong in the result instead.
func (a *app) warn(warnings ...string) {
	for _, w := range warnings {
		a.err.Hanging(terminal.Yellow.Of("warning: "), terminal.Plain.Of(terminal.Line(w)))
	}
}

// remarkf tells a person something that is no part of the result.
func (a *app) remarkf(format string, args ...any) {
	a.err.Block("", terminal.Dim.Of(terminal.Line(fmt.Sprintf(format, args...))))
}

// heading starts a section of the output.
func (a *app) heading(title string) {
	a.out.Printf("\n")
	a.out.Block("", terminal.Bold.Of(terminal.Line(title)))
}

// confirm prints one line that says what was done to a task or a memory.
func (a *app) confirm(effect board.Effect, verb, id, title string) {
	mark := terminal.Green.Of("✓")
	if effect != board.Changed {
		mark = terminal.Dim.Of("-")
	}
	title = terminal.Line(title)
	if a.out.IsTerminal() {
		a.out.Printf("%s ", mark)
		title = terminal.Truncate(title, max(10, a.out.Width-terminal.Width("- "+verb+" "+id+" ")))
	}
	a.out.Printf("%s %s%s\n", verb, terminal.Cyan.Of(id), strings.TrimRight(" "+title, " "))
}

// confirmBranch names the branch of a commit that went to another than the caller's.
func (a *app) confirmBranch(out board.Outcome) {
	if out.Away && out.Commit != "" {
		a.out.Printf("Committed on %s\n", terminal.Magenta.Of(terminal.Line(out.Branch)))
	}
}

// printTasks prints a table of tasks. In a pipe its columns are always the same.
func (a *app) printTasks(items []board.Item) {
	columns := []terminal.Column{
		{Name: "ID", Max: 24},
		{Name: "STATUS"},
		{Name: "PRI", Drop: 3},
		{Name: "TITLE", Flex: true},
		{Name: "OWNER", Max: 20, Drop: 2},
		{Name: "DUE", Drop: 1},
		{Name: "LABELS", Max: 24, Drop: 5},
		{Name: "BRANCH", Max: 24, Drop: 4},
	}
	if a.out.IsTerminal() { // in a pipe, scripts count on those fields and no more
		columns = append(columns, terminal.Column{Name: "PARTS"})
	}
	t := a.out.Table(columns...)
	var gone []string
	for _, it := range items {
		status, priority, due := statusOf(it), priorityOf(it.Priority), a.dueOf(it)
		if !a.out.IsTerminal() {
			status.Text = cmp.Or(it.Resolution, string(it.Status))
		} else if it.Achieved() && it.Deleted == nil && branchOf(it) != "" { // its own column may not fit
			status.Text += " on " + phrase.Clip(branchOf(it), 24)
		}
		if marks := marksOf(it); marks != nil && a.out.IsTerminal() {
			status.Text += " (" + strings.Join(marks, ", ") + ")"
		} else if r := it.Review(); r != nil && r.UpstreamGone {
			gone = append(gone, it.ID+" is in review on "+r.Branch+", whose upstream is gone")
		}
		if a.out.IsTerminal() && it.Priority == schema.Medium {
			priority.Text = ""
		}
		if a.out.IsTerminal() && it.Overdue {
			due.Text = "overdue " + phrase.Roughly(a.now().Sub(it.Deadline))
		}
		cells := []terminal.Span{terminal.Cyan.Of(it.ID), status, priority, terminal.Plain.Of(it.Title), terminal.Plain.Of(workerOf(it)),
			due, terminal.Blue.Of(strings.Join(it.Labels, ", ")), terminal.Magenta.Of(branchOf(it))}
		if p := it.Progress(); p.Total > 0 && a.out.IsTerminal() {
			cells = append(cells, terminal.Plain.Of(fmt.Sprintf("%d/%d", p.Done-p.InReview, p.Total)))
		}
		t.Row(cells...)
	}
	t.Flush()
	a.warn(gone...)
}

// printBriefly prints tasks that are not the subject of the command, a line each.
func printBriefly(w *terminal.Writer, items []board.Item) {
	t := w.Table(terminal.Column{Max: 24}, terminal.Column{}, terminal.Column{Flex: true})
	t.Indent = "  "
	for _, it := range items {
		status := statusOf(it)
		if it.Elsewhere != nil {
			status.Text += " on " + branchOf(it)
		}
		t.Row(terminal.Cyan.Of(it.ID), status, terminal.Plain.Of(it.Title))
	}
	t.Flush()
}

// statusOf is a task's status, or the word that says more about it.
func statusOf(it board.Item) terminal.Span {
	switch {
	case it.Deleted != nil:
		return terminal.Dim.Of("deleted")
	case it.Lapsed:
		return terminal.Magenta.Of("lapsed")
	case it.Status == schema.InProgress:
		return terminal.Yellow.Of("in progress")
	case it.Status == schema.Blocked:
		return terminal.Red.Of("blocked")
	case it.Review() != nil:
		return terminal.Blue.Of("in review")
	case it.SentBack():
		return terminal.Yellow.Of("sent back")
	case it.Status == schema.Done:
		return terminal.Dim.Of(cmp.Or(it.Resolution, "done"))
	case it.Deferred:
		return terminal.Dim.Of("deferred")
	case len(it.WaitsFor()) > 0:
		return terminal.Plain.Of("waiting")
	}
	return terminal.Green.Of("open")
}

// proofOf is empty for nil.
func proofOf(f *board.Finish) terminal.Span {
	if f.IsDoubtful() || f != nil && f.CodeChanged {
		return terminal.Red.Of(terminal.Line(f.String()))
	}
	return terminal.Plain.Of(terminal.Line(f.String()))
}

// marksOf lists what a reviewer must know at a glance of a task in review.
func marksOf(it board.Item) (marks []string) {
	review := it.Review()
	if review != nil && it.Finish.IsDoubtful() {
		marks = append(marks, string(it.Finish.Verdict))
	}
	if review != nil && review.UpstreamGone {
		marks = append(marks, "upstream gone")
	}
	return marks
}

func priorityOf(p schema.Priority) terminal.Span {
	switch {
	case p >= schema.Urgent:
		return terminal.Red.Of(p.String())
	case p == schema.High:
		return terminal.Yellow.Of(p.String())
	}
	return terminal.Dim.Of(p.String())
}

// branchOf names the other branch that a task's state comes from, or the one on which it is in review.
func branchOf(it board.Item) string {
	if it.Elsewhere != nil {
		return it.Elsewhere.String()
	} else if r := it.Review(); r != nil {
		return r.Branch
	}
	return ""
}

// workerOf is who has a task or finished it. A hand edit may leave such a name on an open one.
func workerOf(it board.Item) string {
	if it.Status == schema.Open {
		return ""
	}
	return cmp.Or(it.Owner, it.DoneBy)
}
