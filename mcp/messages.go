package mcp

import (
	"context"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

func messageSendTool() tool {
	return tool{
		name:        "message_send",
		description: "Write to another agent or the human; it arrives with their next result. Kept for a day: for what must last use a task_update note.",
		shows:       "agent*",
		request:     func() request { return &sendRequest{} }, result: &sendResult{},
	}
}

type sendRequest struct{ board.SendRequest }

type sendResult struct {
	envelope
	// In a refusal, message is text, and a portable schema has one type for a field.
	Sent board.Message `json:"message" schema:"-"`
}

func (r *sendRequest) params() []param {
	return []param{
		{name: "to", into: &r.To, required: true, doc: "An agent, * for all, or human"},
		{name: "text", into: &r.Text, required: true},
		{name: "reply_to", into: &r.ReplyTo, doc: "A message's id"},
	}
}

func (r *sendRequest) run(ctx context.Context, c *call) (result, error) {
	sent, err := c.board.Send(ctx, c.Call, r.SendRequest)
	return &sendResult{envelope{Warnings: sent.Warnings}, sent.Message}, err
}

func messageListTool() tool {
	return tool{
		name:        "message_list",
		description: "Read your messages, newest first, as when a result has inbox_more. To answer use message_send.",
		shows:       "agent*",
		request:     func() request { return &messagesRequest{} }, result: &messagesResult{},
	}
}

type messagesRequest struct{ board.MessagesRequest }

type messagesResult struct {
	envelope
	Messages   []board.Message `json:"messages"`
	Total      int             `json:"total"`
	NextBefore string          `json:"next_before,omitempty"`
}

func (r *messagesRequest) params() []param {
	return []param{
		{name: "with", into: &r.With, doc: "Only from or to this agent"},
		{name: "unread", into: &r.Unread},
		limitParam(&r.Limit),
		{name: "before", into: &r.Before, doc: "next_before of the last page"},
	}
}

func (r *messagesRequest) run(ctx context.Context, c *call) (result, error) {
	// A third of the room: the inbox may take another, and ids, names and times the rest.
	r.Limit, r.MaxBytes = c.limit(r.Limit), maxResult/3
	page, err := c.board.Messages(ctx, c.Call, r.MessagesRequest)
	return &messagesResult{Messages: wire.List(page.Messages), Total: page.Total, NextBefore: page.Next}, err
}

func (r *messagesResult) rows() int { return len(r.Messages) }

func (r *messagesResult) keep(n int) result {
	short := *r
	short.Messages, short.NextBefore = r.Messages[:n], r.Messages[n-1].ID
	return &short
}
