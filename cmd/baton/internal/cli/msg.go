package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
)

func newMsgCmd(a *app) *cobra.Command {
	var read board.MessagesRequest
	var send board.SendRequest
	var all bool
	cmd := &cobra.Command{
		Use:        "msg [TO TEXT...]",
		SuggestFor: []string{"inbox", "message", "send"},
		Short:      "Read your messages, or send one to an agent",
		Long: `Without arguments, show your unread messages and mark them as read.

With arguments, send a message to an agent, to "*" (all agents) or to "human".
An agent gets it with its next result. Messages make no commit.`,
		Example: `baton msg
baton msg --all --with ada
baton msg ada "Use the staging vault"
baton msg "*" "main is frozen until noon"`,
		ValidArgsFunction: firstArg(a.completeAgents),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			switch {
			case len(args) == 0 && send.ReplyTo == "":
				read.Unread = !all
				return readMessages(cmd.Context(), a, read)
			case len(args) < 2:
				return invalidf("to send a message, give a receiver and some text: baton msg TO TEXT")
			case slices.ContainsFunc([]string{"all", "with", "peek", "limit"}, cmd.Flags().Changed):
				return invalidf("--all, --with, --peek and --limit are for reading messages, not for sending one")
			}
			send.To = args[0]
			if send.Text, err = a.textOf(cmd.Context(), args[1:]...); err != nil {
				return err
			}
			return sendMessage(cmd.Context(), a, send)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&all, "all", "a", false, "also show read messages, and those between agents")
	flags.StringVar(&read.With, "with", "", "show only messages from or to `NAME`")
	flags.BoolVar(&read.KeepUnread, "peek", false, "leave the messages unread")
	flags.IntVarP(&read.Limit, "limit", "L", 50, "show the latest `N` messages; 0 is all")
	flags.StringVar(&send.ReplyTo, "reply-to", "", "send as the answer to the message with this `ID`")
	a.secretFlag(cmd)
	completeFlag(cmd, "with", a.completeAgents)
	return cmd
}

func sendMessage(ctx context.Context, a *app, req board.SendRequest) error {
	sent, err := ask(ctx, a, (*board.Board).Send, req)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			board.Message
			Warnings []string `json:"warnings,omitempty"`
		}{sent.Message, sent.Warnings})
	}
	a.confirm(board.Changed, "Sent", sent.Message.ID, "to "+sent.Message.To)
	a.warn(sent.Warnings...)
	return nil
}

func readMessages(ctx context.Context, a *app, req board.MessagesRequest) error {
	page, err := ask(ctx, a, (*board.Board).Messages, req)
	if err != nil {
		return err
	}
	slices.Reverse(page.Messages)
	if a.json {
		return a.printJSON(struct {
			Messages []board.Message `json:"messages"`
			Total    int             `json:"total"`
		}{wire.List(page.Messages), page.Total})
	}
	a.printMessages(a.out, page.Messages)
	switch {
	case page.Total > len(page.Messages):
		a.remarkf("Showing the latest %d of %d messages; --limit 0 shows all.", len(page.Messages), page.Total)
	case page.Total == 0 && req.Unread:
		a.remarkf("No unread messages.")
	case page.Total == 0:
		a.remarkf("No messages.")
	}
	return nil
}

func (a *app) printMessages(w *terminal.Writer, messages []board.Message) {
	for _, m := range messages {
		about := a.when(m.At) + ", " + m.ID
		if m.ReplyTo != "" {
			about += ", in reply to " + m.ReplyTo
		}
		w.Printf("%s to %s  %s\n", terminal.Bold.Of(m.From), m.To, terminal.Dim.Of(about))
		w.Block("  ", terminal.Plain.Of(m.Text))
	}
}

func (a *app) completeAgents(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	b, err := a.board()
	if err != nil {
		return nil, noFiles
	}
	st, _ := b.Status(cmd.Context(), a.call())
	var names []string
	for _, agent := range st.Agents {
		if offers(agent.Name, typed) {
			names = append(names, agent.Name)
		}
	}
	return names, noFiles
}
