package cli

import (
	"context"

	"github.com/spf13/cobra"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

// update changes tasks and says so: with verb if that changed anything, else with already.
func (a *app) update(ctx context.Context, ids []string, req board.UpdateRequest, verb, already string) error {
	req.ID = ids[0]
	if len(ids) == 1 {
		res, err := ask(ctx, a, (*board.Board).Update, req)
		if err != nil {
			return err
		}
		return a.printUpdate(ctx, res, verb, already)
	}
	res, err := ask(ctx, a, func(b *board.Board, ctx context.Context, call board.Call, req board.UpdateRequest) (board.Updated, error) {
		return b.UpdateAll(ctx, call, ids, req)
	}, req)
	if err != nil {
		return err
	}
	notices := a.notices(ctx)
	if a.json {
		return a.printJSON(wire.Joined{struct {
			Tasks []wire.Task `json:"tasks"`
		}{tasksJSON(res.Items)}, outcomeOf(res.Outcome), notices})
	}
	if res.Effect != board.Changed {
		verb = already
	}
	for _, it := range res.Items {
		a.confirm(res.Effect, verb, it.ID, it.Title)
	}
	a.confirmBranch(res.Outcome)
	a.warn(res.Warnings...)
	a.printNotices(notices)
	return nil
}

// metFlag and unmetFlag leave commas to the board, since a criterion's text may have some.
func metFlag(cmd *cobra.Command, met *[]string) {
	cmd.Flags().StringArrayVar(met, "met", nil, "tick criterion `N`, by its number or its text, or all; repeat for more")
}

func unmetFlag(cmd *cobra.Command, unmet *[]string) {
	cmd.Flags().StringArrayVar(unmet, "unmet", nil, "untick criterion `N`, by its number or its text, or all; repeat for more")
}

func (a *app) printUpdate(ctx context.Context, res board.Result, verb, already string) error {
	notices := a.notices(ctx)
	if a.json {
		return a.printJSON(wire.Joined{taskJSON(res.Item), outcomeOf(res.Outcome), notices, takenJSON{res.PartOf, res.Earlier, wire.NewChecks(res.Checks)}})
	}
	if res.Effect != board.Changed {
		verb = already
	} else if verb == reopened && res.Item.SentBack() {
		verb = "Sent back"
	}
	a.confirm(res.Effect, verb, res.Item.ID, res.Item.Title)
	a.confirmBranch(res.Outcome)
	if res.Item.Finish.IsDoubtful() {
		a.remarkf("  It is shown as: %s", res.Item.Finish)
	}
	a.printChecks(res.Checks)
	a.printAim(res.PartOf)
	a.printEarlier(res.Earlier)
	a.warn(res.Warnings...) // not those about other files, which would cost more than the write
	a.printNotices(notices)
	return nil
}
