package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"baton/gitstore/board"
)

func newNoteCmd(a *app) *cobra.Command {
	var req board.UpdateRequest
	cmd := &cobra.Command{
		Use:        "note ID [TEXT...]",
		SuggestFor: []string{"comment"},
		Short:      "Add a note to a task",
		Long: `Add a note to a task, whoever holds it. Only "baton redact" changes a note.
With - as the text, it is read from standard input.`,
		Example: `baton note r7c "The old key is still accepted"
go test ./... 2>&1 | tail -20 | baton note r7c -`,
		Args:              argsAsInUse,
		ValidArgsFunction: firstArg(a.completeIDs("all")),
		RunE: func(cmd *cobra.Command, args []string) error {
			var err error
			if len(args) == 1 && req.Met == nil {
				return invalidf("TEXT is missing")
			} else if req.Note, err = a.textOf(cmd.Context(), args[1:]...); err != nil {
				return err
			}
			if len(args) > 1 && strings.TrimSpace(req.Note) == "" {
				return invalidf("the note is empty; give it some text")
			}
			return a.update(cmd.Context(), args[:1], req, "Noted on", "Already noted on")
		},
	}
	metFlag(cmd, &req.Met)
	a.secretFlag(cmd)
	return cmd
}
