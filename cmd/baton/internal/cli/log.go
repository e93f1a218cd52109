package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema/phrase"
)

func newLogCmd(a *app) *cobra.Command {
	var req board.HistoryRequest
	cmd := &cobra.Command{
		Use:        "log [ID]",
		SuggestFor: []string{"history"},
		Short:      "Show who changed what, and when",
		Long: `Show what happened on this branch to one task, or to all, newest first.
The task may be in the trash, or have lost its file.

In a pipe each line has these fields, separated by tabs: commit, time, who,
action, id, title, and what changed.`,
		Example: `baton log
baton log r7c
baton log --by ada --since 2h
baton log --limit 0 --json`,
		Args:              argsAsInUse,
		ValidArgsFunction: firstArg(a.completeIDs("all")),
		RunE: func(cmd *cobra.Command, args []string) error {
			req.ID = strings.Join(args, "")
			// Here the flag says whose changes to show, and not who is asking.
			if cmd.Flags().Changed("agent") {
				req.By, a.agent = cmp.Or(req.By, a.agent), a.getenv("BATON_AGENT")
			}
			page, err := ask(cmd.Context(), a, (*board.Board).History, req)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(page)
			case a.out.IsTerminal():
				a.printLog(page.Events, req.ID != "")
			default:
				a.printLogLines(page.Events)
			}
			if page.Next != "" {
				a.remarkf("There is more; --limit 0 shows all.")
			} else if len(page.Events)+len(page.Warnings) == 0 {
				a.remarkf("No commit on this branch has changed a task%s.", map[bool]string{true: " in that way"}[req.By+req.Since != ""])
			}
			a.warn(page.Warnings...)
			return nil
		},
	}
	deedFlags(cmd, &req.By, &req.Since)
	cmd.Flags().IntVarP(&req.Limit, "limit", "L", 30, "show at most `N` changes; 0 is all")
	cmd.Flags().StringVar(&req.Cursor, "cursor", "", "go on from the next_cursor `TEXT` that --json gave")
	allowEmpty(cmd, "cursor", "start at the first page")
	a.projectFlag(cmd, "only tasks in the project `NAME`")
	return cmd
}

func deedFlags(cmd *cobra.Command, by, since *string) {
	cmd.Flags().StringVar(by, "by", "", "the changes by the agent or person `NAME`")
	cmd.Flags().StringVar(since, "since", "", "the changes since `WHEN`: 2026-09-04, \"today 9:00\", 2h")
}

func (a *app) printLogLines(events []board.Event) {
	t := a.out.Table(make([]terminal.Column, 7)...)
	for _, ev := range events {
		text := terminal.Plain.Of
		t.Row(text(phrase.Commit(ev.Commit)), text(a.when(ev.At)), text(ev.By), actionOf(ev), text(ev.TaskID), text(ev.Title),
			text(inBrief(append(detailsOf(ev), originOf(ev)...))))
	}
	t.Flush()
}

// originOf says which deletion or which repair an event belongs to.
func originOf(ev board.Event) (details []detail) {
	if ev.Via != "" {
		details = append(details, detail{label: "via", text: "baton " + strings.Replace(ev.Via, "fix", "check --fix", 1)})
	}
	if ev.DeletionID != "" {
		details = append(details, detail{label: "deletion", text: ev.DeletionID})
	}
	if ev.DeletionID != "" && ev.Reason != "" {
		details = append(details, detail{label: "because", text: ev.Reason})
	}
	return details
}

// printLog prints a line for each event and its details below it. What the
// events of one commit share is said once.
func (a *app) printLog(events []board.Event, ofOne bool) {
	const indent = "          "
	if ofOne && len(events) > 0 {
		a.out.Hanging(terminal.Cyan.Of(events[0].TaskID+"  "), terminal.Bold.Of(terminal.Line(events[0].Title)))
		a.out.Printf("\n")
	}
	var whenWidth, byWidth, actionWidth int
	roomForBy := a.out.Width / 6
	if ofOne {
		roomForBy = a.out.Width / 2
	}
	for _, ev := range events {
		whenWidth, actionWidth = max(whenWidth, len(a.when(ev.At))), max(actionWidth, len(ev.Action))
		byWidth = min(max(byWidth, terminal.Width(terminal.Line(ev.By))), roomForBy)
	}
	for i, ev := range events {
		commit, when, by := phrase.Commit(ev.Commit), a.when(ev.At), ev.By
		if i > 0 && events[i-1].Commit == ev.Commit && events[i-1].At.Equal(ev.At) {
			commit, when = "", ""
		}
		// In a name like client@worktree it is the worktree that tells agents apart.
		if at := strings.LastIndexByte(ev.By, '@'); at > 0 && terminal.Width(ev.By) > byWidth {
			by = "…" + ev.By[at:]
		}
		action := actionOf(ev)
		a.out.Printf("%s  %s  %s  ", terminal.Yellow.Of(padded(commit, 8)), terminal.Dim.Of(padded(when, whenWidth)), padded(by, byWidth))
		if ofOne {
			a.out.Printf("%s\n", action)
		} else {
			action.Text = padded(action.Text, actionWidth)
			used := len(indent) + whenWidth + byWidth + actionWidth + terminal.Width(ev.TaskID) + 8
			a.out.Printf("%s  %s  %s\n", action, terminal.Cyan.Of(ev.TaskID), a.fitted(ev.Title, used))
		}
		details := detailsOf(ev)
		if next := i + 1; next == len(events) || events[next].Commit != ev.Commit || events[next].DeletionID != ev.DeletionID {
			details = append(details, originOf(ev)...)
		}
		if ofOne {
			a.printDetails(indent, details)
		} else if len(details) > 0 {
			a.out.Printf(indent+"%s\n", terminal.Dim.Of(a.fitted(inBrief(details), len(indent))))
		}
	}
}

// padded is text on one line of exactly width columns.
func padded(text string, width int) string {
	text = terminal.Truncate(terminal.Line(text), width)
	return text + strings.Repeat(" ", max(0, width-terminal.Width(text)))
}
