// Package mcp serves a board to coding agents over the Model Context Protocol,
// on standard input and output or on HTTP.
//
// It holds no rules. A tool decodes its arguments, calls one method of the
// board and shapes the result; docs/tools.md describes what callers see.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/gitstore/access"
	"baton/gitstore/board"
)

// Options configures a server. The zero value serves every tool.
type Options struct {
	// Version is what the server tells clients of itself.
	Version string
	// Groups picks the tools to serve, as ParseGroups returns them. Empty means all.
	Groups []string
	// Lean serves six tools with short results in plain text, in the place of Groups.
	Lean bool
	// NoDeleteAll refuses todo's delete_all. The tool is then not destructive, which some clients need to run it unasked.
	NoDeleteAll bool
	// MaxWaiting is how many calls may wait for a task or a path at once. One
	// more is answered with busy. 0 means 64.
	MaxWaiting int
	// Logger is told of faults in the server itself. Nil means slog.Default().
	Logger *slog.Logger
}

func (o Options) serves(group string) bool {
	return !o.Lean && (len(o.Groups) == 0 || slices.Contains(o.Groups, group))
}

func (o Options) tools() (tools []tool) {
	if o.Lean {
		return leanProfile()
	}
	for _, g := range groups() {
		if o.serves(g.name) {
			tools = append(tools, g.tools...)
		}
	}
	if i := slices.IndexFunc(tools, func(t tool) bool { return t.name == "todo" }); i >= 0 && o.NoDeleteAll {
		tools[i].effects &^= destructive
	}
	return tools
}

// ToolNames lists the names of all tools, and of those among them that can destroy nothing.
func ToolNames() (all, harmless []string) {
	for _, t := range (Options{}).tools() {
		all = append(all, t.name)
		if t.effects&destructive == 0 {
			harmless = append(harmless, t.name)
		}
	}
	return all, harmless
}

// ParseGroups reads a list of tool groups such as "todo,memory".
func ParseGroups(list string) ([]string, error) {
	var known []string
	for _, g := range groups() {
		known = append(known, g.name)
	}
	names := strings.Fields(strings.ToLower(strings.ReplaceAll(list, ",", " ")))
	for _, name := range names {
		if name != "all" && !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no tool group %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	if slices.Contains(names, "all") {
		return known, nil
	}
	return names, nil
}

// server is what all calls share.
type server struct {
	opts    Options
	log     *slog.Logger
	waiting chan struct{} // one element for each call that waits

	mu     sync.Mutex
	open   func() (*board.Board, error)
	opened *board.Board
}

// peer is the other end of a call. Transports put it in the call's context.
type peer struct {
	caller access.Caller
	// gone ends when no answer can be delivered any more, which cancels the call.
	gone context.Context
	// leaving ends when the peer wants its answer now: a call that is waiting
	// gives up, and any other runs to its end.
	leaving context.Context
}

type peerKey struct{}

func (p peer) in(ctx context.Context) context.Context { return context.WithValue(ctx, peerKey{}, p) }

// newServer registers the tools. agent is the name that the server was started with, if any.
func newServer(open func() (*board.Board, error), agent string, opts Options) *sdk.Server {
	s := &server{opts: opts, open: open, log: cmp.Or(opts.Logger, slog.Default()), waiting: make(chan struct{}, cmp.Or(opts.MaxWaiting, 64))}
	srv := sdk.NewServer(&sdk.Implementation{Name: "baton", Title: "Baton", Version: cmp.Or(opts.Version, "devel")}, &sdk.ServerOptions{
		Instructions: instructions(opts, agent),
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, t := range opts.tools() {
		srv.AddTool(t.definition(), func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return s.serve(ctx, t, req), nil
		})
	}
	srv.AddReceivingMiddleware(s.survive)
	return srv
}

// board opens the board on first use. A failure is not remembered, so that a
// server started outside a repository works as soon as there is one.
func (s *server) board() (*board.Board, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opened == nil {
		b, err := s.open()
		if err != nil {
			return nil, err
		}
		s.opened = b
	}
	return s.opened, nil
}

// survive keeps a panic outside a tool's own code from ending the process.
func (s *server) survive(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (res sdk.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				res, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: s.fault(method, cause).Error()}
			}
		}()
		return next(ctx, method, req)
	}
}

// fault logs a panic, and returns what the caller is told of it.
func (s *server) fault(what string, cause any) error {
	s.log.Error("panic", "in", what, "cause", cause, "stack", string(debug.Stack()))
	return errors.New("this call met a fault in Baton, which the server has logged; look at the task before you try again, as a change may have been committed")
}
