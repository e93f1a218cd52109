package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

type addOptions struct {
	fieldFlags
	key   string
	force bool
}

func newAddCmd(a *app) *cobra.Command {
	var opts addOptions
	cmd := &cobra.Command{
		Use:        "add TITLE...",
		SuggestFor: []string{"create", "new"},
		Short:      "File a task",
		Long: `File a task, and point out any with nearly the same title.
In a pipe only the new id is printed.`,
		Example: `baton add "Rotate the signing key" --priority high --due friday
baton add "Deploy" --depends-on r7c --label ops,release
baton add "Rewrite the parser" --path schema/ -F plan.md
id=$(baton add "Nightly build failed" --key nightly-0904)`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Title = strings.Join(args, " ")
			return runAdd(cmd.Context(), a, opts)
		},
	}
	opts.register(a, cmd, "title")
	cmd.Flags().StringVar(&opts.key, "key", "", "a `KEY` that makes the command safe to repeat: it files one task")
	cmd.Flags().BoolVar(&opts.force, "force", false, "with --status done: file it without proof")
	a.secretFlag(cmd)
	a.projectFlag(cmd, "file it in the project `NAME`")
	return cmd
}

func runAdd(ctx context.Context, a *app, opts addOptions) error {
	fields, err := opts.read(ctx, a)
	if err != nil {
		return err
	}
	res, err := ask(ctx, a, (*board.Board).Create, board.CreateRequest{Fields: fields, Key: opts.key, Force: opts.force})
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(wire.Joined{taskJSON(res.Item), outcomeOf(res.Outcome), struct {
			Similar []wire.Task `json:"similar,omitempty"`
		}{tasksJSON(res.Similar)}})
	case !a.out.IsTerminal():
		a.out.Printf("%s\n", res.Item.ID)
	case res.Effect == board.Replayed:
		a.confirm(res.Effect, "Already added", res.Item.ID, res.Item.Title)
	default:
		a.confirm(res.Effect, "Added", res.Item.ID, res.Item.Title)
	}
	a.warn(res.AllWarnings()...)
	if len(res.Similar) > 0 {
		a.remarkf("Similar tasks:")
		printBriefly(a.err, res.Similar)
	}
	return nil
}
