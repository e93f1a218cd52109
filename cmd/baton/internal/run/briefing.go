package run

import (
	"cmp"
	"fmt"
	"strings"

	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// briefing is the prompt of an agent that knows nothing yet. conflicts are the files that it must resolve.
func (j *job) briefing(b board.Briefed, conflicts []string) string {
	var text strings.Builder
	section := func(title string, lines ...string) {
		if body := strings.TrimSpace(strings.Join(lines, "\n")); body != "" {
			fmt.Fprintf(&text, "\n## %s\n\n%s\n", title, body)
		}
	}
	task := b.Item
	fmt.Fprintf(&text, "Do the one task below, in this folder. It is a git worktree on the branch %s, and the task is already held for you.\n", j.place.Branch)
	section("Task "+task.ID+": "+phrase.OneLine(task.Title), cmp.Or(task.Description, "It has no description."))
	section("Criteria, which must all hold", checklist(task.Checklist())...)
	section("Paths", task.Paths...)
	if aim := b.PartOf; aim != nil {
		section("It is part of "+aim.ID, append([]string{aim.Title, aim.Description}, checklist(aim.Criteria)...)...)
	}
	for _, h := range b.Handoff {
		section("Handed off by "+h.ID+": "+phrase.OneLine(h.Title), noteLines(h.Notes)...)
	}
	var memories, checks, earlier []string
	for _, m := range b.Memories {
		if m.Paths == nil {
			memories = append(memories, item(m.Content))
		} else {
			memories = append(memories, item("In "+phrase.Some(m.Paths)+": "+m.Content))
		}
	}
	for _, check := range j.site.Checks {
		checks = append(checks, item(check.Name+": "+strings.TrimSpace(check.Command)))
	}
	for _, work := range j.earlier {
		earlier = append(earlier, work.String())
	}
	section("Remembered about this project", memories...)
	section("Checks, which are run on your work once you have finished", checks...)
	section("Earlier work", earlier...)
	const mostNotes = 12
	section("Notes on this task, with any answers and failed attempts, the latest last", noteLines(schema.LastSaid(task.Notes, mostNotes))...)
	if j.place.Failures > 0 {
		section("This is a further attempt", "The last one failed, and its note above says why. Its work is already in this folder, so mend that.")
	}
	if conflicts != nil {
		section("Conflicts", "Others' work has been merged in, and these files conflict. Edit each so that it keeps what both sides need, and remove git's markers. A file without markers is binary, or one side has deleted or renamed it; this folder has one version of it or both, and the branch "+j.Into+" has the others':\n\n"+strings.Join(conflicts, "\n"))
	}
	section("How to end", howToEnd(task.Task, j.place.Agent))
	return text.String()
}

func howToEnd(task *schema.Task, agent string) string {
	met, flag := "", ""
	if task.Criteria != nil {
		met, flag = ", the numbers of all the criteria as met", " --met N"
	}
	return fmt.Sprintf(`Only the task board counts, and not what you print. End in one of two ways, and then stop:

- If it is done, call Baton's tool task_update with task_id %[1]q, status "done"%[2]s, and a note for whoever builds on your work.
- If you need a person's decision, or it cannot be done as it is asked, call task_update with status "blocked" and your question as the note.

In a shell, those are: baton done %[3]s%[4]s --note TEXT, and baton block %[3]s QUESTION.

You need not commit: what you leave in this folder is committed for you. Do not switch branches, push, edit .tasks/, change the criteria, or take another task. Your agent name is %[5]q; use no other.`,
		task.ID, met, phrase.ShellWord(task.ID), flag, agent)
}

func checklist(criteria []schema.Criterion) (lines []string) {
	for i, c := range criteria {
		lines = append(lines, c.Line(i+1))
	}
	return lines
}

func noteLines(notes []schema.Note) (lines []string) {
	for _, n := range notes {
		lines = append(lines, item(cmp.Or(n.By, "someone")+": "+n.Text))
	}
	return lines
}

// item is an entry of a list, which may have several lines.
func item(text string) string { return "- " + strings.ReplaceAll(text, "\n", "\n  ") }
