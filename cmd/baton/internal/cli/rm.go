package cli

import (
	"github.com/spf13/cobra"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

func newRmCmd(a *app) *cobra.Command {
	var req board.DeleteRequest
	cmd := &cobra.Command{
		Use:        "rm ID...",
		SuggestFor: []string{"delete", "remove", "forget"},
		Short:      "Move tasks or memories to the trash",
		Long: `Move tasks or memories to the trash, all or none. Baton never empties the trash,
and "baton restore" brings them back.`,
		Example: `baton rm r7c
baton rm k3v b8n --reason "Out of scope"`,
		Args:              argsAsInUse,
		ValidArgsFunction: a.completeIDs("all"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			req.IDs = args
			if req.Reason, err = a.textOf(cmd.Context(), req.Reason); err != nil {
				return err
			}
			res, err := ask(cmd.Context(), a, (*board.Board).Delete, req)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(movedJSON(res, len(args) == 1, false))
			}
			a.printMoved(res, "Deleted", "Already deleted:")
			if res.DeletionID != "" {
				a.remarkf("To undo: baton restore --deletion %s", res.DeletionID)
			}
			return nil
		},
	}
	cmd.Flags().StringVarP(&req.Reason, "reason", "r", "", "record why, as `TEXT`")
	forceFlag(cmd, &req.Force)
	a.secretFlag(cmd)
	return cmd
}

// movedJSON lists what was asked for. If that was one task, its keys also
// stand at the top, as for every command about one task.
func movedJSON(res board.Moved, one, dryRun bool) wire.Joined {
	var task *wire.Task
	if one && len(res.Items) == 1 {
		task = new(taskJSON(res.Items[0]))
		if res.Items[0].Deleted != nil {
			res.DeletionID = "" // the task has it
		}
	}
	return wire.Joined{task, outcomeOf(res.Outcome), struct {
		DeletionID string           `json:"deletion_id,omitempty"`
		DryRun     bool             `json:"dry_run,omitempty"`
		Count      int              `json:"count"`
		Tasks      []wire.Task      `json:"tasks"`
		Memories   []*schema.Memory `json:"memories,omitempty"`
	}{res.DeletionID, dryRun, res.Count, tasksJSON(res.Items), res.Memories}}
}

func (a *app) printMoved(res board.Moved, verb, already string) {
	if res.Count == 0 {
		verb = already
	}
	for _, it := range res.Items {
		a.confirm(res.Effect, verb, it.ID, it.Title)
	}
	for _, m := range res.Memories {
		a.confirm(res.Effect, verb, m.ID, m.Content)
	}
	if there := len(res.Items) + len(res.Memories) - res.Count; there > 0 && res.Count > 0 {
		a.remarkf("%d of these needed no moving.", there)
	}
	a.warn(res.AllWarnings()...)
}
