package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/clients"
	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

const hookCommand = "hook"

func newHookCmd(a *app) *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   hookCommand + " EVENT",
		Short: "Answer a client's hook (the client runs this)",
		Long: `Answer the hooks that "baton init --client NAME --hooks" installs. At start and
subagent it gives the context. At tool it tells Baton which conversation calls,
and from where. At stop it reminds that conversation of work without a note.

It reads the client's JSON on standard input. Whatever goes wrong, its exit code
is 0, since to most clients another would mean that the agent must not go on.`,
		Example:           `echo {} | baton hook start --client claude`,
		Args:              argsAsInUse,
		ValidArgsFunction: firstArg(oneOf(clients.Start, clients.Subagent, clients.Tool, clients.Stop)),
		RunE: func(cmd *cobra.Command, args []string) error {
			const patience = 20 * time.Second // Copilot takes a hook that it has to stop, after 30, for a refusal
			ctx, cancel := context.WithTimeout(cmd.Context(), patience)
			defer cancel()
			out, err := a.answerHook(ctx, name, args[0])
			if err != nil {
				a.warn(err.Error())
			}
			return a.printJSON(out)
		},
	}
	cmd.Flags().StringVar(&name, "client", "claude", "answer as the client `NAME` wants it")
	completeFlag(cmd, "client", oneOf(clients.Names()...))
	return cmd
}

func (a *app) answerHook(ctx context.Context, name, event string) (out clients.HookOutput, err error) {
	defer func() {
		if cause := recover(); cause != nil { // which would end the process with exit code 2
			out, err = clients.HookOutput{}, fmt.Errorf("a fault in Baton: %v", cause)
		}
	}()
	client, err := clients.Find(name)
	if err != nil || name == "claude" && a.getenv("COPILOT_PROJECT_DIR") != "" { // Copilot runs Claude Code's hooks beside its own
		return out, err
	}
	in, unread := interruptible(ctx, func() (in clients.HookInput, err error) {
		err = json.NewDecoder(io.LimitReader(a.in, 2*schema.MaxRequest)).Decode(&in)
		return in, err
	})
	a.dir = cmp.Or(a.dir, a.getenv("CLAUDE_PROJECT_DIR"), in.Dir) // the agent may stand in a repository within the project
	switch event {
	case clients.Start:
		return a.greet(ctx, client, in)
	case clients.Subagent:
		return client.AtStart(in, in.ToSubagent()), nil
	case clients.Tool:
		if unread != nil { // and so the arguments are not known
			return out, unread
		}
		return client.BeforeTool(in), nil
	case clients.Stop:
		return a.remind(ctx, client, in)
	}
	return out, fmt.Errorf("there is no event %q; use start, subagent, tool or stop", event)
}

func (a *app) greet(ctx context.Context, client clients.Client, in clients.HookInput) (none clients.HookOutput, err error) {
	b, err := a.board()
	if err != nil {
		return none, err
	}
	call := a.call()
	call.Conversation, call.Directory = in.Conversation(), in.Dir
	unsaved := b.BeginConversation(call) // first, so that the context shows a resumed conversation's holds as its own
	res, err := b.Recall(ctx, call, board.RecallRequest{})
	if err != nil {
		return none, err
	}
	return client.AtStart(in, res.Text), unsaved
}

func (a *app) remind(ctx context.Context, client clients.Client, in clients.HookInput) (none clients.HookOutput, err error) {
	b, err := a.board()
	if err != nil || !in.MayRemind() {
		return none, err
	}
	call := a.call()
	call.Conversation, call.Directory = in.Conversation(), in.Dir
	held, err := b.Remind(ctx, call)
	if err != nil || len(held) == 0 {
		return none, err
	}
	var names []string
	for _, it := range held { // no title: a client may pass this on as the user's own words
		names = append(names, fmt.Sprintf("%s (as agent %q)", phrase.Clip(phrase.OneLine(it.ID), 40), phrase.Clip(it.Owner, 64)))
	}
	return client.AtStop(in, strings.Join([]string{"Baton: still held, with no note of the latest work: " + phrase.Some(names) + ".",
		"If that is yours, call task_update: done if it is finished, or else a note of where you are, with todo if you are leaving it.",
		"Then give your answer again."}, " ")), nil
}
