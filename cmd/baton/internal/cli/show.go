package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

func newShowCmd(a *app) *cobra.Command {
	var patch bool
	cmd := &cobra.Command{
		Use:        "show ID",
		SuggestFor: []string{"view", "get"},
		Short:      "Show a task with its notes, its commits and the tasks around it",
		Example: `baton show r7c
baton show r7c --patch
baton show r7c2m9qd --json`,
		Args:              argsAsInUse,
		ValidArgsFunction: firstArg(a.completeIDs("all")),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := ask(cmd.Context(), a, (*board.Board).Trace, board.TraceRequest{ID: args[0], Patch: patch, Strays: true})
			if err != nil {
				return a.orMemory(cmd.Context(), err, args[0], a.showMemory)
			}
			logs := a.opened.Logs().Of(d.Item.ID)
			if a.json {
				return a.printJSON(wire.Joined{taskJSON(d.Item), struct {
					Dependents []string           `json:"dependents,omitempty"`
					Children   []string           `json:"children,omitempty"`
					Commits    []board.CodeCommit `json:"commits,omitempty"`
					Strays     []board.CodeCommit `json:"other_commits,omitempty"`
					Logs       []string           `json:"logs,omitempty"`
					Warnings   []string           `json:"warnings,omitempty"`
				}{wire.IDs(d.Dependents), wire.IDs(d.Children), d.Commits, d.Strays, logs, d.Warnings}})
			}
			a.printDetail(d)
			a.printLogs(logs)
			a.warn(d.Warnings...)
			return nil
		},
	}
	cmd.Flags().BoolVarP(&patch, "patch", "p", false, "show the diff of each of its commits")
	return cmd
}

func (a *app) printDetail(d board.Detail) {
	it := d.Item
	a.printTask(it)
	if revised := it.Revised(); revised != nil {
		a.heading("Changed on " + branchOf(it))
		for _, c := range revised {
			a.printDetails("  ", []detail{{label: c.Field + " before", text: cmp.Or(c.Old, "(none)")}, {label: c.Field + " there", text: cmp.Or(c.New, "(none)")}})
		}
	}
	if d.Parent != nil {
		a.printRelated("Part of", []board.Item{*d.Parent})
	}
	a.printRelated("Depends on", d.Dependencies)
	for _, dep := range d.Dependencies {
		if dep.Status != schema.Done || dep.Elsewhere == nil || !slices.Contains(it.WaitsFor(), dep.ID) {
			continue
		}
		why := dep.ID + " is done on " + branchOf(dep) + d.MergeAdvice
		if dep.Review() != nil {
			why = dep.ID + " is in review on " + branchOf(dep) + ", and counts once it has landed"
		}
		a.out.Block("  ", terminal.Yellow.Of(terminal.Line(why)))
	}
	found := wire.IDs(d.Dependencies)
	if missing := slices.DeleteFunc(slices.Clone(it.DependsOn), func(id string) bool { return slices.Contains(found, id) }); len(missing) > 0 {
		a.heading("Depends on missing tasks")
		a.out.Block("  ", terminal.Red.Of(terminal.Line(strings.Join(missing, ", "))))
	}
	a.printRelated("Parts", d.Children)
	a.printRelated("Needed by", d.Dependents)
	a.printNotes("Notes", it.Notes)
	a.printCommits("Commits", d.Commits)
	a.printCommits("Commits of no task, which would land with it", d.Strays)
}

func (a *app) printFields(it board.Item) {
	field := func(name string, value terminal.Span) {
		if value.Text != "" {
			a.out.Hanging(terminal.Dim.Of(fmt.Sprintf("  %-10s", name)), value)
		}
	}
	text := func(name string, values ...string) {
		field(name, terminal.Plain.Of(terminal.Line(strings.Join(values, ", "))))
	}
	field("Status", a.stateOf(it))
	field("Proof", proofOf(it.Finish))
	field("Reason", terminal.Plain.Of(it.Reason))
	if d := it.Deleted; d != nil {
		text("Deleted", a.stamp(d.At, d.By))
		field("Because", terminal.Plain.Of(d.Reason))
		text("Deletion", d.ID)
	}
	if it.Priority != schema.Medium {
		field("Priority", priorityOf(it.Priority))
	}
	field("Due", a.dueOf(it))
	text("Deferred", it.DeferUntil.String())
	text("Assignee", it.Assignee)
	if p := it.Progress(); p.InReview > 0 {
		text("Parts", fmt.Sprintf("%d of %d done", p.Done-p.InReview, p.Total), fmt.Sprintf("%d in review", p.InReview))
	} else if p.Total > 0 {
		text("Parts", fmt.Sprintf("%d of %d done", p.Done, p.Total))
	}
	text("Found in", it.DiscoveredFrom)
	text("Labels", it.Labels...)
	text("Paths", it.Paths...)
	text("Project", it.Project)
	text("Scope", it.Scope)
	text("Bucket", it.Bucket)
	text("Team", it.Team)
	text("Source", it.Source)
	text("Created", a.stamp(it.CreatedAt, it.CreatedBy))
	if it.UpdatedAt.After(it.CreatedAt) {
		text("Updated", a.when(it.UpdatedAt), fmt.Sprintf("version %d", it.Version))
	}
	if it.Elsewhere != nil && it.Elsewhere.Only {
		text("File", it.File, "only on "+branchOf(it))
	} else {
		text("File", it.File)
	}
}

// stateOf says a task's whole state in one line.
func (a *app) stateOf(it board.Item) terminal.Span {
	s := statusOf(it)
	if it.Lapsed {
		s.Text = "in progress"
	}
	if it.DuplicateOf != "" && it.Deleted == nil {
		s.Text += " of " + it.DuplicateOf
	}
	if who := workerOf(it); who != "" && it.Deleted == nil {
		s.Text += " (" + who + ")"
	}
	if branchOf(it) != "" {
		s.Text += " on " + branchOf(it)
	}
	if !it.Since.IsZero() && it.Status != schema.Open && it.Deleted == nil {
		s.Text += " since " + a.when(it.Since)
	}
	switch {
	case it.Lapsed:
		s.Text += "; the hold has lapsed"
	case it.Review() != nil && it.Review().UpstreamGone:
		s.Text += "; not landed, and its upstream is gone"
	case it.Landed != nil && !it.Landed():
		s.Text += ", not landed"
	case it.Ready():
		s.Text += ", ready to take"
	case s.Text == "waiting":
		s.Text = "open, waiting for " + strings.Join(it.WaitsFor(), ", ")
	}
	s.Text = terminal.Line(s.Text)
	return s
}

// stamp says when and by whom, as far as either is known.
func (a *app) stamp(at time.Time, by string) string {
	if by == "" {
		return a.when(at)
	}
	return strings.TrimSpace(a.when(at) + " by " + by)
}

// printTask prints a task's title, fields, description and criteria.
func (a *app) printTask(it board.Item) {
	a.out.Hanging(terminal.Cyan.Of(terminal.Line(it.ID)+"  "), terminal.Bold.Of(it.Title))
	a.out.Printf("\n")
	a.printFields(it)
	if it.Description != "" {
		a.heading("Description")
		a.out.Block("  ", terminal.Plain.Of(it.Description))
	}
	if len(it.Criteria) > 0 {
		a.heading("Criteria")
		a.printCriteria(it.Checklist())
	}
	if it.DroppedCriteria != nil {
		a.heading("Dropped by an agent while unmet")
	}
	for _, text := range it.DroppedCriteria {
		a.out.Hanging(terminal.Dim.Of("  - "), terminal.Red.Of(text))
	}
}

func (a *app) printCriteria(list []schema.Criterion) {
	for i, c := range list {
		a.out.Hanging(terminal.Dim.Of("  "+schema.Criterion{Met: c.Met}.Line(i+1)), terminal.Plain.Of(c.Text))
	}
}

func (a *app) printChecks(checks []schema.Check) {
	if checks != nil {
		a.heading("Before you finish")
		a.out.Block("  ", terminal.Plain.Of(terminal.Line(board.HowToPass(checks))))
	}
}

// printAim prints nothing for nil.
func (a *app) printAim(aim *board.Aim) {
	if aim == nil {
		return
	}
	a.heading("Part of " + aim.ID + " " + aim.Title)
	if aim.Description != "" {
		a.out.Block("  ", terminal.Plain.Of(aim.Description))
	}
	a.printCriteria(aim.Criteria)
}

func (a *app) printEarlier(works []board.EarlierWork) {
	for _, work := range works {
		title, rest, _ := strings.Cut(work.String(), "\n")
		a.heading(title)
		if rest != "" {
			a.out.Block("  ", terminal.Plain.Of(rest))
		}
	}
}

func (a *app) printCommits(title string, commits []board.CodeCommit) {
	if len(commits) > 0 {
		a.heading(title)
	}
	for _, c := range commits {
		a.out.Hanging(terminal.Yellow.Of("  "+phrase.Commit(c.Commit)+"  "), terminal.Plain.Of(terminal.Line(c.Subject+" ("+c.Author+", "+a.when(c.At)+")")))
		if c.Patch != "" {
			fmt.Fprint(a.out, "\n"+terminal.Text(c.Patch)+"\n")
		}
	}
}

func (a *app) printRelated(title string, items []board.Item) {
	if len(items) > 0 {
		a.heading(title)
		printBriefly(a.out, items)
	}
}

func (a *app) printNotes(title string, notes []schema.Note) {
	if len(notes) > 0 {
		a.heading(title)
	}
	for _, n := range notes {
		byline := cmp.Or(a.stamp(n.At, n.By), "undated")
		if n.Branch != "" {
			byline += " on " + n.Branch
		}
		a.out.Printf("  %s\n", terminal.Dim.Of(byline))
		a.out.Block("    ", terminal.Plain.Of(n.Text))
	}
}

func (a *app) printLogs(paths []string) {
	const most = 5
	if paths != nil {
		a.heading("Logs of the latest attempts")
	}
	for _, path := range paths[max(0, len(paths)-most):] {
		a.out.Printf("  %s\n", path)
	}
}
