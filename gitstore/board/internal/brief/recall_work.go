package brief

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"baton/gitstore/board/internal/answer"
	"baton/gitstore/board/internal/trace"
	"baton/gitstore/board/internal/view"
	"baton/schema"
	"baton/schema/phrase"
)

// surroundings is what lies around the work in a worktree, for whoever is to go on with it.
type surroundings struct {
	// remarks are said before all else.
	remarks []string
	// commits and waiting have, for the first few holds, the code commits and the unfinished dependents.
	commits map[string][]trace.CodeCommit
	waiting map[string][]string
	// earlier has, for the same holds, the work on other branches.
	earlier map[string][]EarlierWork
}

// lookAround asks git only while something is held here. What git cannot tell is left out.
func lookAround(ctx context.Context, v *view.View, traces *trace.Memo, items []Recollection) (s surroundings) {
	const mostTraced = 3
	if v.Confined() {
		return s
	}
	if under := v.Snap.InTheMiddleOf(); under != "" {
		s.remarks = append(s.remarks, under+", and tasks cannot be changed here until it is over")
	}
	if !slices.ContainsFunc(items, func(r Recollection) bool { return r.Why == "hold" }) {
		s.remarks = phrase.Names(slices.Concat(s.remarks, WorkOnRemoteBranches(v), []string{v.NewBranchAdvice()}))
		return s
	}
	uncommitted := v.Snap.Uncommitted(ctx)
	s.commits, s.waiting, s.earlier = map[string][]trace.CodeCommit{}, map[string][]string{}, map[string][]EarlierWork{}
	for _, r := range items {
		if r.Why == "hold" && len(s.commits) < mostTraced {
			e, _ := v.Entry(r.Item.ID)
			found, _ := traces.CommitsOf(ctx, v, e)
			s.commits[e.ID] = nil
			s.earlier[e.ID] = slices.DeleteFunc(EarlierWorkOn(ctx, v, e, e), func(w EarlierWork) bool { return w.Here })
			for _, f := range found {
				if !f.Time.Before(e.Since.Truncate(time.Second)) {
					s.commits[e.ID] = append(s.commits[e.ID], trace.Show(v, f.Commit))
				}
			}
			for _, other := range slices.DeleteFunc(v.Dependents(e), func(other view.Entry) bool { return !other.Unfinished() }) {
				s.waiting[e.ID] = append(s.waiting[e.ID], view.Briefly(other.Task))
			}
		}
	}
	if found, _ := uncommitted(); found.All() != nil {
		s.remarks = append(s.remarks, "uncommitted here: "+phrase.Some(found.All()))
	}
	return s
}

// detail is how much is said of each thing.
type detail struct {
	// width is the most characters of one text, and notes the most notes of one task.
	width, notes int
}

// short keeps the lines of a text, so that its lists stay lists.
func (d detail) short(text string) string {
	lines := strings.Split(strings.TrimSpace(phrase.Clip(text, d.width)), "\n")
	for i, line := range lines {
		lines[i] = strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " \t"))) + phrase.OneLine(line)
	}
	if lines = slices.DeleteFunc(lines, phrase.Blank); len(lines) > 1 && strings.ContainsAny(lines[0][:1], "-*1") {
		lines = append([]string{""}, lines...)
	}
	return strings.Join(lines, "\n    ")
}

// tellWork gives the lines that it takes to go on with a task.
func (t *teller) tellWork(it *answer.Item, d detail) (lines []string) {
	say := func(label, text string) {
		if text != "" {
			lines = append(lines, strings.Replace(label+": "+d.short(text), ": \n", ":\n", 1))
		}
	}
	sayCriteria := func(label string, list []schema.Criterion) {
		for i, c := range list {
			say(fmt.Sprintf("%s %d (%s)", label, i+1, map[bool]string{true: "met", false: "not met"}[c.Met]), c.Text)
		}
	}
	if e, ok := t.Entry(it.ID); ok && d.width >= 120 {
		say("paths", phrase.Some(it.Paths))
		say("description", it.Description)
		sayCriteria("criterion", it.Checklist())
		say("before you finish", HowToPass(t.ChecksToTell()))
		if aim := t.PartOf(e); aim != nil {
			say("part of "+aim.ID, strings.TrimSpace(aim.Title+"\n"+aim.Description))
			sayCriteria("its parent's criterion", aim.Criteria)
		}
		handoff := handoffFor(t.View, e)
		for _, dep := range handoff[:min(len(handoff), d.notes)] {
			last := dep.Notes[len(dep.Notes)-1]
			if done, _ := t.Entry(dep.ID); len(dep.Notes) > 1 && t.Judge(done.Task).IsDoubtful() { // the last may only say why
				say("on its dependency "+dep.ID, dep.Notes[len(dep.Notes)-2].Text)
			}
			say("last note on its dependency "+dep.ID+onBranch(last), last.Text)
		}
		say("waiting for it", phrase.Some(t.waiting[it.ID]))
		var commits []string
		for _, c := range t.commits[it.ID] {
			commits = append(commits, phrase.Commit(c.Commit)+" "+phrase.Clip(c.Subject, 72))
		}
		say("commits since it was taken", phrase.Some(commits))
		for _, work := range t.earlier[it.ID] {
			lines = append(lines, d.short(work.String()))
		}
	}
	notes := schema.Said(it.Notes)
	for i, n := range notes {
		// The first note is often the one that says what not to try.
		switch omitted := len(notes) - d.notes; {
		case omitted <= 0, i > omitted, i == 0 && d.notes > 1, i == omitted && d.notes == 1:
			say(strings.TrimSuffix("note"+n.Origin()+", "+phrase.Ago(n.At, t.Now), ", "), n.Text)
		case i == min(1, d.notes-1):
			lines = append(lines, fmt.Sprintf("%s in %s", phrase.Plural(omitted, "earlier note"), it.File))
		}
	}
	return lines
}

func onBranch(n schema.Note) string { return schema.Note{Branch: n.Branch}.Origin() }
