package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/cmd/baton/internal/work"
	"baton/mcp/wire"
	"baton/schema/phrase"
)

func newWorkCmd(a *app) *cobra.Command {
	var req work.Request
	cmd := &cobra.Command{
		Use:   "work [ID] [-- COMMAND]",
		Short: "Take a task, on a branch and in a worktree of its own",
		Long: `Take the best ready task, or the one given, on a new branch in a new worktree
beside this checkout. A task with earlier work resumes on its branch. In a pipe
only the worktree's path is printed. With a command, that is run there.

The config's "setup" command readies each new worktree. When the task is done,
"baton land" brings it to the default branch.`,
		Example: `cd "$(baton work)"
baton work r7c -- claude
baton work --from release-2 r7c
baton work --dry-run`,
		Args:              func(cmd *cobra.Command, args []string) error { return atMostBeforeDash(cmd, args, 1) },
		ValidArgsFunction: firstArg(a.completeIDs("ready")),
		RunE: func(cmd *cobra.Command, args []string) error {
			own, command := splitAtDash(cmd, args)
			if req.ID = cmp.Or(own...); len(own) > 0 && phrase.Blank(req.ID) {
				return invalidf("the id is empty, as an unset variable gives; leave it out to take the best task")
			}
			return runWork(cmd.Context(), a, req, command)
		},
	}
	cmd.Flags().StringVar(&req.From, "from", "", "start from this `BRANCH`, not from the default one")
	cmd.Flags().StringSliceVarP(&req.Labels, "label", "l", nil, "only a task with all these `LABELS`")
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "show the task, the branch and the folder, and change nothing")
	completeFlag(cmd, "label", a.completeLabels)
	return cmd
}

// splitAtDash parts a command's own arguments from those after "--".
func splitAtDash(cmd *cobra.Command, args []string) (own, others []string) {
	if at := cmd.ArgsLenAtDash(); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}

func atMostBeforeDash(cmd *cobra.Command, args []string, most int) error {
	if own, _ := splitAtDash(cmd, args); len(own) > most {
		return fmt.Errorf("unexpected argument %q; a command to run goes after --", own[most])
	}
	return nil
}

func runWork(ctx context.Context, a *app, req work.Request, command []string) error {
	if len(command) > 0 {
		var err error
		if command[0], err = work.Program(command[0]); err != nil {
			return invalidf("%v", err)
		}
	}
	c, err := a.clone()
	if err != nil {
		return err
	}
	if !a.isPerson() {
		req.Agent = a.agent
	}
	req.Output = a.err.Unwrap()
	res, err := c.Work(ctx, req)
	_ = c.Close() // all that was acknowledged is already on disk
	for _, said := range res.Cleared {
		a.remarkf("%s", said)
	}
	if !a.json || err != nil {
		a.warn(res.Warnings...)
	}
	if err != nil {
		return err
	}
	if err := a.printWork(res, req.DryRun, len(command) > 0); err != nil || len(command) == 0 || req.DryRun {
		return err
	}
	return a.runAttended(res, command)
}

func (a *app) printWork(res work.Begun, dryRun, hasCommand bool) error {
	verb := map[bool]string{false: "Took", true: "Would take"}[dryRun]
	switch {
	case a.json:
		return a.printJSON(wire.Joined{taskJSON(res.Item), outcomeOf(res.Outcome), takenJSON{res.PartOf, res.Earlier, wire.NewChecks(res.Checks)}, dryRunJSON{dryRun}, struct {
			Worktree string `json:"worktree"`
			Resumed  bool   `json:"resumed,omitempty"`
		}{res.Root, res.Resumed}})
	case a.out.IsTerminal():
		a.confirm(res.Effect, verb, res.Item.ID, res.Item.Title)
		a.out.Printf("  Branch    %s\n  Worktree  %s\n", terminal.Magenta.Of(res.Branch), res.Root)
		a.printEarlier(res.Earlier)
		if !hasCommand && !dryRun {
			a.out.Printf("\nTo go there: %s\n", terminal.Bold.Of("cd "+phrase.ShellWord(res.Root)))
		}
	default:
		a.remarkf("%s %s %s, on %s.", verb, res.Item.ID, phrase.Clip(res.Item.Title, 80), res.Branch)
		if !hasCommand || dryRun {
			fmt.Fprintln(a.out, res.Root)
		}
	}
	return nil
}

// runAttended runs a command with the user's terminal, and ends as it does. A Ctrl-C is for that command alone.
func (a *app) runAttended(res work.Begun, command []string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = res.Root, res.Env, a.in, a.out.Unwrap(), a.err.Unwrap()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		for sig := range signals {
			if sig != os.Interrupt { // which the terminal has sent to both
				_ = cmd.Process.Signal(sig) // which fails if it has ended
			}
		}
	}()
	err := cmd.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exitStatus(exit.ExitCode())
	} else if ok {
		return exitStatus(exitInterrupted)
	}
	return err
}
