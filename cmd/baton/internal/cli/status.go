package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema/phrase"
)

func newStatusCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show who is working on what",
		Long:  "Show the agents at work, and what is held, blocked, in review and claimed, on all branches.",
		Example: `baton status
baton status --json`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := a.board()
			if err != nil {
				return err
			}
			st, err := b.Status(cmd.Context(), a.call())
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(statusJSON{
					st.Branch, st.Lead, wire.List(st.Agents), wire.List(st.Claims), tasksJSON(st.Held), tasksJSON(st.Blocked), tasksJSON(st.InReview),
					st.Open, st.Ready, st.Overdue, len(st.InReview), st.Done, st.Cancelled, st.Unread, wire.List(st.LoadErrors), st.Warnings, st.Remote,
				})
			}
			a.printStatus(st)
			return nil
		},
	}
	a.projectFlag(cmd, "only tasks in the project `NAME`")
	return cmd
}

type statusJSON struct {
	Branch     string        `json:"branch,omitempty"`
	Lead       string        `json:"lead,omitempty"`
	Agents     []board.Agent `json:"agents"`
	Claims     []board.Claim `json:"claims"`
	Held       []wire.Task   `json:"held"`
	Blocked    []wire.Task   `json:"blocked"`
	Review     []wire.Task   `json:"review"`
	Open       int           `json:"tasks_open"`
	Ready      int           `json:"tasks_ready"`
	Overdue    int           `json:"tasks_overdue"`
	InReview   int           `json:"tasks_review"`
	Done       int           `json:"tasks_done"`
	Cancelled  int           `json:"tasks_cancelled,omitempty"`
	Unread     int           `json:"unread"`
	LoadErrors []string      `json:"load_errors"`
	Warnings   []string      `json:"warnings,omitempty"`

	Remote *board.RemoteStatus `json:"remote,omitempty"`
}

func (a *app) printStatus(st board.Status) {
	overdue := terminal.Span{}
	if st.Overdue > 0 {
		overdue = terminal.Red.Of(fmt.Sprintf(", %d overdue", st.Overdue))
	}
	cancelled := ""
	if st.Cancelled > 0 {
		cancelled = fmt.Sprintf(", %d cancelled", st.Cancelled)
	}
	inReview := ""
	if len(st.InReview) > 0 {
		inReview = fmt.Sprintf(", %d in review", len(st.InReview))
	}
	a.out.Printf("On %s: %d unfinished (%d ready%s)%s, %d done%s\n", terminal.Magenta.Of(cmp.Or(st.Branch, "a detached HEAD")), st.Open, st.Ready, overdue, inReview, st.Done, cancelled)
	if r := st.Remote; r != nil && r.Fetched.IsZero() {
		a.out.Printf("Other machines are not shown until `baton sync` has fetched from %s\n", terminal.Plain.Of(r.Name))
	} else if r != nil {
		a.out.Printf("This machine is %s; the others are as fetched from %s %s\n", terminal.Magenta.Of(r.Machine), terminal.Plain.Of(r.Name), a.ago(r.Fetched))
	}
	name, rest := terminal.Column{Max: 24}, terminal.Column{Flex: true}
	printSection(a, "Agents", st.Agents, []terminal.Column{name, {Drop: 1}, {Max: 40}, {}, rest}, func(g board.Agent) []terminal.Span {
		var lead, heard, holding string
		if g.Name == st.Lead && g.Machine == st.LeadMachine {
			lead = "(lead)"
		}
		if !g.LastHeard.IsZero() {
			heard = "heard " + a.ago(g.LastHeard)
		}
		if len(g.Holding) > 0 {
			holding = "holds " + strings.Join(g.Holding, ", ")
		}
		place := (&board.Elsewhere{Branch: g.Branch, Machine: g.Machine}).String()
		return []terminal.Span{terminal.Plain.Of(g.Name), terminal.Yellow.Of(lead), terminal.Magenta.Of(place), terminal.Dim.Of(heard), terminal.Plain.Of(holding)}
	})
	printSection(a, "In progress", st.Held, []terminal.Column{name, rest, name, {}}, func(it board.Item) []terminal.Span {
		since := terminal.Dim.Of(a.ago(it.Since))
		if it.Lapsed {
			since = statusOf(it)
		}
		return []terminal.Span{terminal.Cyan.Of(it.ID), terminal.Plain.Of(it.Title), terminal.Plain.Of(ownerOf(it)), since}
	})
	printSection(a, "Blocked", st.Blocked, []terminal.Column{name, rest, {Max: 24, Drop: 1}, rest}, func(it board.Item) []terminal.Span {
		return []terminal.Span{terminal.Cyan.Of(it.ID), terminal.Plain.Of(it.Title), terminal.Plain.Of(ownerOf(it)), terminal.Red.Of(it.Reason)}
	})
	printSection(a, "In review", st.InReview, []terminal.Column{name, rest, {Max: 24, Drop: 2}, {Max: 40}, {Drop: 1}, {}}, func(it board.Item) []terminal.Span {
		mark := strings.Join(marksOf(it), ", ")
		return []terminal.Span{terminal.Cyan.Of(it.ID), terminal.Plain.Of(it.Title), terminal.Plain.Of(it.DoneBy), terminal.Magenta.Of(branchOf(it)), terminal.Dim.Of(a.ago(it.Since)), terminal.Red.Of(mark)}
	})
	printSection(a, "Claims", st.Claims, []terminal.Column{rest, name, rest, {Drop: 1}}, func(c board.Claim) []terminal.Span {
		return []terminal.Span{terminal.Blue.Of(c.Path), terminal.Plain.Of(atMachine(c.Owner, c.Machine)), terminal.Plain.Of(c.Reason), terminal.Dim.Of("until " + a.when(c.ExpiresAt))}
	})
	if st.Unread > 0 {
		a.out.Printf("\n%s; read with `baton msg`.\n", terminal.Yellow.Of(phrase.Plural(st.Unread, "unread message")))
	}
	a.warn(st.LoadErrors...)
	a.warn(st.Warnings...)
}

func ownerOf(it board.Item) string {
	return atMachine(it.Owner, cmp.Or(it.Elsewhere, &board.Elsewhere{}).Machine)
}

// atMachine tells an agent of another machine from one of the same name here.
func atMachine(agent, machine string) string {
	if machine == "" {
		return agent
	}
	return agent + " at " + machine
}

// printSection prints a heading and a row for each item, if there is any.
func printSection[T any](a *app, title string, items []T, columns []terminal.Column, row func(T) []terminal.Span) {
	if len(items) == 0 {
		return
	}
	a.heading(title)
	t := a.out.Table(columns...)
	t.Indent = "  "
	for _, item := range items {
		t.Row(row(item)...)
	}
	t.Flush()
}
