package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

func newNextCmd(a *app) *cobra.Command {
	var req board.PullRequest
	var wait string
	cmd := &cobra.Command{
		Use:        "next",
		SuggestFor: []string{"pull"},
		Short:      "Take the best task that is ready",
		Long: `Take the best task that is ready, and show it with what its dependencies left
for it. If none is ready, the exit code is 3.

To look without taking, use "baton list --status ready".`,
		Example: `baton next
baton next --agent ada --label backend --wait 5m`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if _, err := strconv.Atoi(wait); err == nil {
				wait += "s"
			}
			if req.Wait, err = time.ParseDuration(wait); err != nil {
				return invalidf("--wait takes a length of time such as 30s or 5m, not %q", wait)
			}
			if req.Paths, err = a.fromTop(req.Paths); err != nil {
				return err
			}
			return runNext(cmd.Context(), a, req)
		},
	}
	cmd.Flags().StringSliceVarP(&req.Labels, "label", "l", nil, "only a task with all these `LABELS`")
	cmd.Flags().StringArrayVar(&req.Paths, "path", nil, "only a task that touches this `PATH`; repeat for any of several")
	cmd.Flags().StringVarP(&wait, "wait", "w", "0", "wait this `TIME` for one to become ready, like 30s or 5m")
	a.projectFlag(cmd, "only a task in the project `NAME`")
	completeFlag(cmd, "label", a.completeLabels)
	return cmd
}

func runNext(ctx context.Context, a *app, req board.PullRequest) error {
	res, err := ask(ctx, a, (*board.Board).Pull, req)
	for err == nil && res.Item == nil && req.Wait > board.MaxWait {
		req.Wait -= board.MaxWait
		res, err = ask(ctx, a, (*board.Board).Pull, req)
	}
	if err != nil {
		return err
	}
	if res.Item == nil {
		a.warn(res.AllWarnings()...)
		return &board.Error{Code: board.NotFound, Message: res.Why}
	}
	notices := a.notices(ctx)
	if a.json {
		return a.printJSON(wire.Joined{taskJSON(*res.Item), outcomeOf(res.Outcome), notices, takenJSON{res.PartOf, res.Earlier, wire.NewChecks(res.Checks)}, struct {
			WaitingOn   []board.Overlap  `json:"waiting_on,omitempty"`
			Handoff     []board.Handoff  `json:"handoff,omitempty"`
			Memory      []*schema.Memory `json:"memory,omitempty"`
			AlsoHolding []string         `json:"also_holding,omitempty"`
		}{res.WaitingOn, res.Handoff, res.Memories, res.AlsoHolding}})
	}
	a.printPulled(res)
	a.printNotices(notices)
	return nil
}

func (a *app) printPulled(res board.Pulled) {
	a.printTask(*res.Item)
	a.printChecks(res.Checks)
	a.printAim(res.PartOf)
	a.printNotes("Notes", res.Item.Notes)
	a.printEarlier(res.Earlier)
	for _, h := range res.Handoff {
		a.printNotes("Handed off by "+h.ID+" "+h.Title, h.Notes)
	}
	if len(res.Memories) > 0 {
		a.heading("Remembered")
	}
	for _, m := range res.Memories {
		a.out.Hanging(terminal.Cyan.Of("  "+terminal.Line(m.ID)+"  "), terminal.Plain.Of(m.Content))
	}
	for _, o := range res.WaitingOn {
		a.warn(fmt.Sprintf("%s is working in %s", o.Owner, o.Path))
	}
	a.warn(res.AllWarnings()...)
	if len(res.AlsoHolding) > 0 {
		a.remarkf("You also hold %s.", strings.Join(res.AlsoHolding, ", "))
	}
}
