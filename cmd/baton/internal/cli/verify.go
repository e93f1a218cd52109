package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/shell"
	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema"
)

// checkLimit is how long a check may take, unless a flag says otherwise.
const checkLimit = 10 * time.Minute

func newVerifyCmd(a *app) *cobra.Command {
	var limit time.Duration
	cmd := &cobra.Command{
		Use:        "verify",
		SuggestFor: []string{"test"},
		Short:      "Run the project's checks, so that tasks can be finished",
		Long: `Run the commands under "checks" in the default branch's .tasks/config.yaml, at
the top of this worktree. If all pass, tasks can be finished until a file
changes, whether or not the files are committed. Otherwise the exit code is 1.

Add a check with "baton init --verify COMMAND".`,
		Example: `baton verify
baton verify --timeout 30m`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := a.board()
			if err != nil {
				return err
			} else if limit <= 0 {
				return invalidf("--timeout takes a length of time such as 90s or 30m")
			}
			res, err := b.Verify(cmd.Context(), a.call(), func(check schema.Check) bool { return a.runCheck(cmd.Context(), b.Root(), check, limit) })
			if err != nil {
				return err
			}
			return a.printVerified(res)
		},
	}
	cmd.Flags().DurationVar(&limit, "timeout", checkLimit, "stop a check after this `TIME`")
	return cmd
}

func (a *app) runCheck(ctx context.Context, dir string, check schema.Check, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	out := a.out
	if a.json {
		out = a.err
	}
	name := schema.CheckNames([]schema.Check{check})[0]
	out.Printf("%s: %s\n", terminal.Bold.Of(name), terminal.Dim.Of(strings.TrimSpace(check.Command)))
	err := shell.Run(ctx, dir, check.Command, out.Unwrap(), a.err.Unwrap())
	if errors.Is(err, context.DeadlineExceeded) {
		a.warn(name + " was stopped after " + limit.String() + "; --timeout allows more")
	} else if err != nil {
		a.warn(name + " failed: " + err.Error())
	}
	return err == nil
}

func (a *app) printVerified(res board.Verified) error {
	failed := slices.ContainsFunc(res.Checks, func(c board.CheckRun) bool { return !c.Passed })
	switch {
	case a.json:
		if err := a.printJSON(res); err != nil {
			return err
		}
	case len(res.Checks) == 0:
		a.out.Printf("There are no checks: the default branch has committed none in .tasks/config.yaml. Add one with `baton init --verify COMMAND`; on another branch, it counts once that has landed.\n")
	case res.Recorded:
		a.out.Printf("%s Tasks can be finished until a file changes.\n", terminal.Green.Of("The checks have passed."))
	case !failed:
		a.warn("the checks passed, but that does not count: " + res.Unclean)
	default:
		a.out.Printf("%s\n", terminal.Red.Of("The checks have not passed."))
	}
	if !a.json {
		a.warn(res.Warnings...)
	}
	if len(res.Checks) > 0 && !res.Recorded {
		return exitStatus(exitFailure)
	}
	return nil
}
