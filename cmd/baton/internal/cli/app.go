// Package cli is the baton command. Each command is a file with a constructor,
// listed in root.go: it reads its flags, calls the board and prints the result.
// Errors are returned, and errors.go alone turns them into messages and exit codes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"baton/cmd/baton/internal/supervise"
	"baton/cmd/baton/internal/terminal"
	"baton/cmd/baton/internal/work"
	"baton/gitstore/access"
	"baton/gitstore/board"
)

// app is what commands share: the process's surroundings, the global flags and the board.
type app struct {
	in       io.Reader
	out, err *terminal.Writer
	getenv   func(string) string
	now      func() time.Time // its zone is the one that times are shown in
	version  string
	program  string // the path of this command

	dir   string // -C
	agent string // --agent, else BATON_AGENT; "" is the person
	json  bool   // --json
	// project is the --project flag of the commands that have one.
	project string
	// allowSecret is the --allow-secret flag of the commands that store a text.
	allowSecret bool
	// watch is set by a server before it first asks for the board.
	watch bool

	// inputRead is set once standard input has given a text.
	inputRead bool

	// pendingNews is set once a command has asked the board, until its agent has been told the news.
	pendingNews func() board.Notices

	opened   *board.Board
	progress *terminal.Progress
}

// Main runs the process's command line and returns its exit code. An empty
// version means the one that Go recorded in the binary.
func Main(version string) int {
	if len(os.Args) > 2 && os.Args[1] == supervise.Word {
		return supervise.Main(os.Args[2:])
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets a commit that has begun finish. A second ends the process.
	context.AfterFunc(ctx, stop)
	a := &app{
		in: os.Stdin, out: terminal.NewWriter(os.Stdout, os.Getenv), err: terminal.NewWriter(os.Stderr, os.Getenv),
		getenv: os.Getenv, now: time.Now, version: cmp.Or(version, builtVersion()),
	}
	a.program, _ = os.Executable() // without it, git looks on its PATH
	return a.run(ctx, os.Args[1:])
}

func builtVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}

func (a *app) run(ctx context.Context, args []string) int {
	a.progress = a.err.Progress("Reading task files", a.now)
	root := newRootCmd(a, args...)
	root.SetArgs(args)
	started := false
	onStart(root, args, func() { started = true })
	cmd, err := root.ExecuteContextC(ctx)
	a.progress.Clear()
	if err != nil && !started {
		err = a.misuse(cmd, args, err)
	} else if (board.HasCode(err, board.Held) || errors.Is(err, board.ErrUnproven) || errors.Is(err, work.ErrNotReady)) && cmd.Flags().Lookup("force") != nil && a.isPerson() {
		err = hinted{err, "Add --force to go ahead anyway."}
	} else if errors.Is(err, board.ErrCredential) && a.isPerson() {
		err = hinted{err, "If it is no secret, add --allow-secret."}
	} else if refusal, ok := errors.AsType[*board.Error](err); ok && refusal.Batches != nil && cmd.Name() != "undo" {
		err = hinted{err, separateCommands(cmd, refusal.Batches)}
	}
	code := a.exit(ctx, cmp.Or(err, a.out.Err()))
	if cmd != nil && cmd.Name() == hookCommand {
		code = 0
	}
	if a.opened != nil {
		a.printNotices(a.news())
		_ = a.opened.Close() // all that was acknowledged is already on disk
	}
	return code
}

// board opens the repository's board when it is first needed. run closes it.
func (a *app) board() (*board.Board, error) {
	if a.opened != nil {
		return a.opened, nil
	}
	opts := board.Options{Now: a.now, Watch: a.watch, Program: a.program}
	if !a.watch {
		opts.Progress = a.progress.Update
	} else if a.getenv("GOGC") == "" {
		debug.SetGCPercent(50) // there may be a server for every agent, and most of its heap is the board
	}
	given := a.givenDir()
	b, err := board.Open(cmp.Or(given, "."), opts)
	if fallback := a.getenv("CLAUDE_PROJECT_DIR"); given == "" && fallback != "" && errors.Is(err, board.ErrNoRepository) {
		b, err = board.Open(fallback, opts)
	}
	a.opened = b
	return b, err
}

// clone opens the repository for a command that makes and removes worktrees, perhaps the one that it is given in.
func (a *app) clone() (*work.Clone, error) {
	b, err := a.board()
	if err != nil {
		return nil, err
	}
	a.opened = nil
	return work.Open(b, a.call(), board.Options{Now: a.now, Program: a.program})
}

// isPerson reports whether the command was given no agent's name.
func (a *app) isPerson() bool { return board.CheckAgent(a.agent) != nil }

// call is a call by the repository's owner.
func (a *app) call() board.Call {
	return board.Call{Caller: access.Caller{Owner: true}, Agent: a.agent, Project: a.project, AllowSecret: a.allowSecret, Command: true, Prefixes: true, RelativeDates: true}
}

// ask opens the board and calls one of its methods as the owner:
//
//	page, err := ask(ctx, a, (*board.Board).List, request)
func ask[Request, Result any](ctx context.Context, a *app, method func(*board.Board, context.Context, board.Call, Request) (Result, error), req Request) (Result, error) {
	b, err := a.board()
	if err != nil {
		var none Result
		return none, err
	}
	defer a.progress.Clear()
	a.pendingNews = func() board.Notices { return b.News(ctx, a.call()) }
	return method(b, ctx, a.call(), req)
}
