package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

func newContextCmd(a *app) *cobra.Command {
	var req board.RecallRequest
	cmd := &cobra.Command{
		Use:        "context [QUERY...]",
		SuggestFor: []string{"recall", "prime"},
		Short:      "Print what an agent needs to resume work",
		Long: `Print what an agent needs to resume work: the holds in this worktree with their
latest notes, the memories, and what is blocked, overdue and ready. A query
brings what matches it to the front. Run it from a client's start-up hook.`,
		Example: `baton context
baton context --agent ada --max-tokens 500
baton context signing key`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Query = strings.Join(args, " ")
			res, err := ask(cmd.Context(), a, (*board.Board).Recall, req)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(contextJSON(res))
			}
			a.out.Block("", terminal.Plain.Of(res.Text))
			a.warn(res.Warnings...)
			return nil
		},
	}
	cmd.Flags().IntVar(&req.MaxItems, "max-items", 0, "list at most `N` tasks and memories; without it 8, besides holds and decisions")
	cmd.Flags().IntVar(&req.MaxTokens, "max-tokens", 1500, "keep the text to about `N` tokens")
	a.projectFlag(cmd, "only what is in the project `NAME`")
	return cmd
}

func contextJSON(res board.Recalled) any {
	type item struct {
		Why    string         `json:"why"`
		Task   *wire.Task     `json:"task,omitempty"`
		Memory *schema.Memory `json:"memory,omitempty"`
	}
	items := make([]item, len(res.Items))
	for i, r := range res.Items {
		items[i] = item{Why: r.Why, Memory: r.Memory}
		if r.Item != nil {
			items[i].Task = new(taskJSON(*r.Item))
		}
	}
	return struct {
		Text     string   `json:"context_text"`
		Items    []item   `json:"items"`
		Omitted  int      `json:"omitted,omitempty"`
		Warnings []string `json:"warnings,omitempty"`
	}{res.Text, items, res.Omitted, res.Warnings}
}
