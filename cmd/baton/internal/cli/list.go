package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

func newListCmd(a *app) *cobra.Command {
	var req board.ListRequest
	var at string
	var all bool
	cmd := &cobra.Command{
		Use:        "list",
		Aliases:    []string{"ls"},
		SuggestFor: []string{"search", "find", "ready"},
		Short:      "List tasks",
		Long: `List the unfinished tasks by priority, then due time, then age.

In a pipe each line has these fields, separated by tabs: id, status, priority,
title, owner, due, labels, and the branch that the state comes from.`,
		Example: `baton list
baton list --status ready --label backend
baton list --search "signing key" --status all
baton list --status review
baton list --due-before monday
baton list --at HEAD~10
baton list --limit 0 --json`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if req.Paths, err = a.fromTop(req.Paths); err != nil {
				return err
			}
			if all {
				req.Status = cmp.Or(req.Status, "all")
			}
			list := (*board.Board).List
			if cmd.Flags().Changed("at") {
				list = func(b *board.Board, ctx context.Context, call board.Call, req board.ListRequest) (board.Page, error) {
					return b.ListAt(ctx, call, at, req)
				}
			}
			page, err := ask(cmd.Context(), a, list, req)
			if err != nil {
				return err
			}
			return a.printPage(page, cmd.Flags().NFlag() > 0)
		},
	}
	filterFlags(a, cmd, &req.Filter)
	cmd.Flags().BoolVarP(&all, "all", "a", false, "finished tasks too, unless --status says which")
	cmd.Flags().StringVar(&req.Sort, "sort", "", "list by `ORDER`: "+strings.Join(board.Orders, ", "))
	completeFlag(cmd, "sort", oneOf(board.Orders...))
	cmd.Flags().IntVarP(&req.Limit, "limit", "L", 50, "show at most `N` tasks; 0 is all")
	cmd.Flags().StringVar(&at, "at", "", "list the tasks as the branch, tag or commit `REV` has them")
	return cmd
}

func filterFlags(a *app, cmd *cobra.Command, f *board.Filter) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.Status, "status", "s", "", "only this `STATUS`: open, in_progress, blocked, review, done, cancelled, ready, all or deleted")
	flags.StringVarP(&f.Search, "search", "S", "", "only tasks with all these `WORDS`")
	flags.StringSliceVarP(&f.Labels, "label", "l", nil, "only tasks with all these `LABELS`")
	flags.StringArrayVar(&f.Paths, "path", nil, "only tasks that touch this `PATH`; repeat for any of several")
	flags.StringVar(&f.DueBefore, "due-before", "", "only tasks due before `WHEN`")
	flags.StringVar(&f.Owner, "owner", "", "only tasks that `NAME` has in progress or blocked")
	flags.StringVar(&f.Assignee, "assignee", "", "only tasks assigned to `NAME`")
	flags.StringVar(&f.Parent, "parent", "", "only the parts of the task `ID`")
	flags.StringVar(&f.Since, "since", "", "only tasks changed since `WHEN`: 2026-09-04, yesterday, 2h")
	completeFlag(cmd, "parent", a.completeIDs("all"))
	a.projectFlag(cmd, "only tasks in the project `NAME`")
	completeFlag(cmd, "status", oneOf("open", "in_progress", "blocked", "review", "done", "cancelled", "ready", "all", "deleted"))
	completeFlag(cmd, "label", a.completeLabels)
}

func (a *app) printPage(page board.Page, filtered bool) error {
	if a.json {
		return a.printJSON(struct {
			Tasks    []wire.Task `json:"tasks"`
			Total    int         `json:"total"`
			Warnings []string    `json:"warnings"`
		}{tasksJSON(page.Items), page.Total, wire.List(page.Warnings)})
	}
	a.printTasks(page.Items)
	switch {
	case len(page.Items) < page.Total:
		a.remarkf("Showing %d of %d tasks; --limit 0 shows all.", len(page.Items), page.Total)
	case page.Total > 0 || !a.out.IsTerminal():
	case filtered:
		a.remarkf("No tasks match.")
	default:
		a.remarkf("No unfinished tasks. File one with `baton add TITLE`.")
	}
	a.warn(page.Warnings...)
	return nil
}
