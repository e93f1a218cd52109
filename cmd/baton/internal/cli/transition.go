package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"baton/gitstore/board"
	"baton/schema"
)

func newStartCmd(a *app) *cobra.Command {
	return transition{schema.InProgress, "Started", "Already holding", ""}.command(a, &cobra.Command{
		Use:        "start ID",
		SuggestFor: []string{"take", "claim"},
		Short:      "Take a task",
		Long:       "Take a task, so that nobody else does. A person's hold never lapses.",
		Example: `baton start r7c
baton start r7c --force --note "ada is stuck; taking over"`,
	})
}

func newDoneCmd(a *app) *cobra.Command {
	return transition{schema.Done, "Finished", "Already done:", ""}.command(a, &cobra.Command{
		Use:        "done ID...",
		SuggestFor: []string{"close", "finish", "complete"},
		Short:      "Finish a task",
		Long: `Finish tasks, in one commit. A task's last notes go to whoever takes one that
depends on it.

It is refused while a criterion is unmet, or while the configured checks have
not passed on the files as they are: see "baton verify". Repeat it after they
have, to give a new proof to a finish that has not landed.`,
		Example: `baton done r7c
baton done r7c --met all --note "The old key is revoked"`,
	})
}

func newCancelCmd(a *app) *cobra.Command {
	req := board.UpdateRequest{Fields: board.Fields{Status: schema.Cancelled}}
	cmd := &cobra.Command{
		Use:        "cancel ID...",
		SuggestFor: []string{"drop", "wontfix"},
		Short:      "End a task without doing it",
		Long: `End tasks without doing them, in one commit. They stay on the board, and never
count as achieved. What waited for a duplicate waits for its original.`,
		Example: `baton cancel r7c --reason "The service is being retired"
baton cancel k3v --duplicate-of r7c`,
		Args:              argsAsInUse,
		ValidArgsFunction: a.completeIDs(""),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if req.Note, err = a.textOf(cmd.Context(), req.Note); err != nil {
				return err
			}
			return a.update(cmd.Context(), args, req, "Cancelled", "Already cancelled:")
		},
	}
	cmd.Flags().StringVarP(&req.Note, "reason", "r", "", "say why, with this `TEXT`")
	cmd.Flags().StringVar(&req.DuplicateOf, "duplicate-of", "", "it is the same as the task `ID`")
	completeFlag(cmd, "duplicate-of", a.completeIDs("all"))
	forceFlag(cmd, &req.Force)
	a.secretFlag(cmd)
	return cmd
}

func newBlockCmd(a *app) *cobra.Command {
	return transition{schema.Blocked, "Blocked", "Already blocked:", ""}.command(a, &cobra.Command{
		Use:     "block ID REASON...",
		Short:   "Say that work on a task has stopped, and why",
		Long:    "Say that work on a task has stopped, and why. The lead, if there is one, is told.",
		Example: `baton block r7c "Needs access to the production vault"`,
	})
}

const reopened = "Reopened"

func newReopenCmd(a *app) *cobra.Command {
	return transition{schema.Open, reopened, "Already open:", "all"}.command(a, &cobra.Command{
		Use:        "reopen ID",
		SuggestFor: []string{"unblock", "release", "stop"},
		Short:      "Answer a blocked task, send a finished one back, or free a held one",
		Long: `Make a task open again. If it is in flight on another branch, the change is
committed there.

Reopening a finished task unticks its criteria: all, or those that --unmet names.
With --note, a task in review is sent back. Whoever finished it is told, and for
one lease it is offered only on its branch.`,
		Example: `baton reopen r7c --note "Use the staging vault"
baton reopen r7c --note "Fails again on Windows" --unmet 2
baton reopen k3v --force`,
	})
}

// transition is a command that sets a task's status.
type transition struct {
	to            schema.Status
	verb, already string
	completes     string // the filter for the ids to complete
}

func (t transition) command(a *app, cmd *cobra.Command) *cobra.Command {
	req := board.UpdateRequest{Fields: board.Fields{Status: string(t.to)}}
	if t.to != schema.Blocked {
		cmd.Flags().StringVarP(&req.Note, "note", "n", "", "add a note with this `TEXT`")
	}
	forceFlag(cmd, &req.Force)
	a.secretFlag(cmd)
	cmd.Args, cmd.ValidArgsFunction = argsAsInUse, firstArg(a.completeIDs(t.completes))
	if t.to == schema.Open {
		unmetFlag(cmd, &req.Unmet)
	}
	if t.to == schema.Done {
		metFlag(cmd, &req.Met)
		cmd.Flags().Lookup("force").Usage = "for a person: go ahead without proof, which marks the finish, or despite another's hold"
		cmd.ValidArgsFunction = a.completeIDs(t.completes)
	}
	cmd.RunE = func(cmd *cobra.Command, ids []string) (err error) {
		words := []string{req.Note}
		if t.to == schema.Blocked {
			ids, words = ids[:1], ids[1:]
		}
		if req.Note, err = a.textOf(cmd.Context(), words...); err != nil {
			return err
		}
		if t.to == schema.Blocked && strings.TrimSpace(req.Note) == "" {
			return invalidf("the reason is empty; say what the task waits for")
		}
		return a.update(cmd.Context(), ids, req, t.verb, t.already)
	}
	return cmd
}

func forceFlag(cmd *cobra.Command, force *bool) {
	cmd.Flags().BoolVarP(force, "force", "f", false, "go ahead even if someone else holds the task")
}
