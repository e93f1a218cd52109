package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/gitstore/board"
	"baton/mcp/wire"
)

// call is one call of a tool.
type call struct {
	board.Call
	board  *board.Board // nil outside a repository
	server *server
	peer   peer
	params []param
	// progress tells the client that the call is still waiting.
	progress func(ctx context.Context, waited, wait time.Duration)
	// warnings are about the arguments; the board's own come with its result.
	warnings []string
}

// serve answers one call. Whatever goes wrong, the answer is in the tool's own shape.
func (s *server) serve(ctx context.Context, t tool, req *sdk.CallToolRequest) *sdk.CallToolResult {
	c := &call{server: s, peer: ctx.Value(peerKey{}).(peer)}
	if token := req.Params.GetProgressToken(); token != nil {
		c.progress = func(ctx context.Context, waited, wait time.Duration) {
			_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ // a client that is gone ends the call anyway
				ProgressToken: token, Progress: waited.Seconds(), Total: wait.Seconds(), Message: "waiting",
			})
		}
	}
	ctx, cancel := until(ctx, c.peer.gone)
	defer cancel()
	c.Caller, c.Prefixes = c.peer.caller, t.family == taskFamily || s.opts.Lean
	if client := req.ClientInfo(); client != nil {
		c.Caller.Client = cmp.Or(client.Name, c.Caller.Client)
	}

	c.Conversation, _ = req.Params.Meta["threadId"].(string) // as Codex sends it

	r := t.request()
	c.params = t.params(r, &c.Call)
	res, err := c.run(ctx, t, r, req.Params.Arguments)
	var refusal *board.Error
	isError := false
	if err != nil {
		refusal = new(c.explain(err))
		refusal.Message = c.public(refusal.Message)
		res, isError = t.family.failure(*refusal)
	}
	e := res.common()
	if t.family == todoFamily {
		e.Action = t.name
		if todo, ok := r.(*todoRequest); ok {
			e.Action = todo.actionName()
		}
	}
	e.Status = cmp.Or(e.Status, "ok")
	e.Warnings = append(c.warnings, e.Warnings...)
	// Notices are told once, so they stay behind when nobody may read the result.
	if c.board != nil && e.Status != statusCancelled {
		e.tell(c.board.Notices(ctx, c.Call))
	}
	e.PersistError = c.public(e.PersistError)
	for i, warning := range e.Warnings {
		e.Warnings[i] = c.public(warning)
	}
	if s.opts.Lean {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: c.leanText(res, refusal)}}, IsError: refusal != nil}
	}
	data := fit(res)
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(data)}}, StructuredContent: data, IsError: isError}
}

// public keeps the server's paths from a caller that has come over HTTP.
func (c *call) public(text string) string {
	if c.Caller.Token == "" || c.board == nil {
		return text
	}
	return c.board.Public(text)
}

func (c *call) run(ctx context.Context, t tool, r request, arguments []byte) (res result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			res, err = nil, c.server.fault(t.name, cause)
		}
	}()
	refusal := cmp.Or(decode(t.name, arguments, c.params), c.checkRequired(t.name))
	for _, p := range c.params {
		if p.wordForNothing && slices.Contains([]string{"query", "search", "note"}, p.name) { // there it may have been meant
			c.warnings = append(c.warnings, p.name+" was a word for nothing, and counts as not given; if you meant that word, add another")
		}
	}
	if refusal != nil && c.Agent == "" {
		return nil, refusal // and nobody is known to have called
	}
	c.board, err = c.server.board()
	if t.boardless {
		err = nil
	}
	if err := cmp.Or(refusal, err); err != nil {
		return nil, err
	}
	return r.run(ctx, c)
}

func (c *call) checkRequired(owner string) error {
	for _, p := range c.params {
		switch {
		case !p.required || p.given:
		case p.name != "agent":
			return wire.Invalid(p.name, "%s needs %s%s", owner, p.name, p.hint())
		case c.Caller.Agent == "" && c.Caller.DefaultAgent == "":
			return wire.Invalid(p.name, "%s needs agent: a name of your choice, the same in every call", owner)
		}
	}
	return nil
}

func (p param) hint() string {
	switch {
	case p.enum != "":
		return ", one of: " + p.enum
	case p.doc != "":
		return ". " + p.doc
	}
	return ""
}

// arg returns the argument with this name, which the tool must have.
func (c *call) arg(name string) *param {
	return &c.params[slices.IndexFunc(c.params, func(p param) bool { return p.name == name })]
}

// argumentFor translates the board's name for an input to the tool's. Of two
// names for one input, it picks the one that the caller used.
func (c *call) argumentFor(field string) string {
	name := ""
	for _, p := range c.params {
		if cmp.Or(p.field, p.name) == field && (name == "" || p.given) {
			name = p.name
		}
	}
	return cmp.Or(name, field)
}

const (
	defaultLimit = 20
	maxLimit     = 200
)

func limitParam(into *int) param {
	return param{name: "limit", into: into, filler: defaultLimit, doc: "Default 20, at most 200"}
}

// limit is the size of the page to ask the board for, which refuses a negative one.
func (c *call) limit(asked int) int {
	if asked > maxLimit {
		c.warnings = append(c.warnings, fmt.Sprintf("limit was cut to %d, the most that a page holds", maxLimit))
	}
	return min(cmp.Or(asked, defaultLimit), maxLimit)
}

func waitParam(into *time.Duration) param {
	return param{name: "wait_secs", into: into, field: "wait", doc: "At most 120; many clients give up at 60"}
}

// await calls try without a wait and, if that is not done, once more with it.
// Only the second call takes one of the server's places for waiting, and only
// it is cancelled when the peer is leaving.
func (c *call) await(ctx context.Context, wait time.Duration, try func(context.Context, time.Duration) (done bool, err error)) error {
	if done, err := try(ctx, min(wait, 0)); done || wait <= 0 {
		return err
	}
	select {
	case c.server.waiting <- struct{}{}:
		defer func() { <-c.server.waiting }()
	default:
		return &board.Error{Code: board.Busy, Field: "wait", Message: fmt.Sprintf(
			"this server's %d places for waiting calls are taken; call again in a few seconds", cap(c.server.waiting))}
	}
	ctx, cancel := until(ctx, c.peer.leaving)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return err
	}
	var reporting sync.WaitGroup
	if c.progress != nil {
		reporting.Go(func() { c.reportProgress(ctx, min(wait, board.MaxWait)) })
	}
	_, err := try(ctx, wait)
	cancel()
	reporting.Wait() // no report may follow the answer
	return err
}

// reportProgress keeps a client from giving up on a wait, until ctx ends.
func (c *call) reportProgress(ctx context.Context, wait time.Duration) {
	const every = 5 * time.Second
	for waited := time.Duration(0); ; waited += every {
		c.progress(ctx, waited, wait)
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
		}
	}
}

// until returns a context that also ends when end does.
func until(ctx, end context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if end.Err() != nil {
		cancel()
	}
	stop := context.AfterFunc(end, cancel)
	return ctx, func() { stop(); cancel() }
}
