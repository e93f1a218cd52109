package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema/phrase"
)

// The exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitNotFound    = 3
	exitConflict    = 4
	exitBusy        = 5
	exitInterrupted = 130
)

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// invalidf is an error of usage or input.
func invalidf(format string, args ...any) error {
	return &board.Error{Code: board.Invalid, Message: fmt.Sprintf(format, args...)}
}

// hinted is an error with a further line for a person.
type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// misuse explains a command line that cobra refused.
func (a *app) misuse(cmd *cobra.Command, args []string, err error) error {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	a.json = a.json || slices.Contains(args, "--json") // parsing may have stopped short of it
	message, suggestions, _ := strings.Cut(err.Error(), "\n\nDid you mean this?")
	if names := strings.Fields(suggestions); len(names) > 0 {
		message += "; did you mean " + strings.Join(names, " or ") + "?"
	}
	if strings.HasPrefix(message, "unknown shorthand flag") || strings.HasPrefix(message, "bad flag syntax") {
		message += "; text that starts with a dash goes after --"
	}
	return hinted{invalidf("%s", message), fmt.Sprintf("Usage: %s\nRun `%s --help` for more.", usage(cmd), cmd.CommandPath())}
}

// separateCommands repeats the command that was given, once for each batch of ids.
func separateCommands(cmd *cobra.Command, batches [][]string) string {
	var flags []string
	cmd.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if f.Name != "all" { // which the ids take the place of
				flags = append(flags, "--"+f.Name+"="+phrase.ShellWord(value))
			}
		}
	})
	lines := []string{"Run these:"}
	for _, ids := range batches {
		words := []string{" ", cmd.CommandPath()}
		for _, id := range ids {
			words = append(words, phrase.ShellWord(id))
		}
		lines = append(lines, strings.Join(append(words, flags...), " "))
	}
	return strings.Join(lines, "\n")
}

type errorJSON struct {
	Code       board.Code `json:"code"`
	Message    string     `json:"message"`
	Field      string     `json:"field,omitempty"`
	Owner      string     `json:"owner,omitempty"`
	Since      time.Time  `json:"since,omitzero"`
	Candidates []string   `json:"candidates,omitempty"`
}

// exit reports err, which may be nil, and returns the exit code.
func (a *app) exit(ctx context.Context, err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	e, ok := errors.AsType[*board.Error](err)
	if !ok {
		e = &board.Error{Code: board.Storage}
	}
	report := errorJSON{e.Code, err.Error(), e.Field, e.Owner, e.Since, e.Candidates}
	code := exitCode(e.Code)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		report.Code, report.Message, code = board.Cancelled, "interrupted", exitInterrupted
	}
	if a.json {
		_ = a.printJSON(struct { // the message follows on standard error anyway
			Error errorJSON `json:"error"`
		}{report})
	}
	a.err.Hanging(terminal.Red.Of("error: "), terminal.Plain.Of(report.Message))
	for h, ok := errors.AsType[hinted](err); ok; h, ok = errors.AsType[hinted](h.error) {
		// Not wrapped, because a hint may hold a command to copy.
		fmt.Fprintln(a.err, strings.TrimSpace(terminal.Text(h.hint)))
	}
	return code
}

func exitCode(code board.Code) int {
	switch code {
	case board.Invalid, board.BadTimezone, board.BadProject, board.TooLarge, board.Unsafe:
		return exitUsage
	case board.NotFound:
		return exitNotFound
	case board.VersionConflict, board.IdempotencyConflict, board.Held, board.Conflict:
		return exitConflict
	case board.Busy:
		return exitBusy
	}
	return exitFailure
}
