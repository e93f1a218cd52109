package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/clients"
	"baton/cmd/baton/internal/run"
	"baton/cmd/baton/internal/terminal"
	"baton/cmd/baton/internal/work"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

func newRunCmd(a *app) *cobra.Command {
	var opts run.Options
	var dryRun bool
	cmd := &cobra.Command{
		Use:        "run [-- COMMAND]",
		SuggestFor: []string{"loop"},
		Short:      "Work through the ready tasks, with a fresh agent for each",
		Long: `Give each ready task a worktree and a fresh agent, run the checks on what that
has done, and gather the work on one branch for you to review and land. A task
whose checks fail gets another agent, and after its last attempt waits for you.

A client may edit its worktree and call Baton's tools, and keeps its permissions
and its sandbox. Arguments after -- go to it. Any other COMMAND starts in the
worktree, with the briefing on standard input, and BATON_TASK and BATON_AGENT set.

The checks run the agents' code with your rights, outside any sandbox.

The exit code is 0 if all was gathered, 4 if something waits for you, and 3 if
nothing was ready. After Ctrl-C or a crash, the same command carries on.`,
		Example: `baton run --client claude -j 3
baton run --client codex --parent r7c --wait
baton run --client claude -- --model sonnet
baton run --dry-run -- ./my-agent.sh`,
		Args:              func(cmd *cobra.Command, args []string) error { return atMostBeforeDash(cmd, args, 0) },
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Agent.Args, opts.Now = args, a.now
			if err := checkRun(a, opts); err != nil {
				return err
			}
			c, err := a.clone()
			if err != nil {
				return err
			}
			defer c.Close() //nolint:errcheck // all that was acknowledged is already on disk
			if dryRun {
				return previewRun(cmd.Context(), a, c, opts)
			}
			return runRun(cmd.Context(), a, c, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Agent.Client, "client", "", "start the client with this `NAME`: "+strings.Join(clients.UnattendedNames, ", "))
	flags.IntVarP(&opts.Workers, "jobs", "j", 1, "work on `N` tasks at once")
	flags.StringVar(&opts.Into, "into", work.DefaultRunBranch, "gather the work on this `BRANCH`, which is made from the default one")
	flags.StringVar(&opts.Parent, "parent", "", "only the task with this `ID`, and all below it")
	flags.StringSliceVarP(&opts.Labels, "label", "l", nil, "only tasks with all these `LABELS`")
	flags.IntVar(&opts.MaxTasks, "max-tasks", 0, "begin at most `N` tasks")
	flags.IntVar(&opts.Attempts, "attempts", 3, "give a task up to `N` agents")
	flags.DurationVar(&opts.Timeout, "timeout", 30*time.Minute, "stop an agent, or a check, after this `TIME`")
	flags.BoolVar(&opts.Wait, "wait", false, "stay for answers and new tasks, until Ctrl-C")
	flags.BoolVar(&dryRun, "dry-run", false, "show what would be started for which tasks, and change nothing")
	completeFlag(cmd, "client", oneOf(clients.UnattendedNames...))
	completeFlag(cmd, "label", a.completeLabels)
	return cmd
}

func checkRun(a *app, opts run.Options) error {
	const mostWorkers = 64
	switch {
	case opts.Agent.Client == "" && len(opts.Agent.Args) == 0:
		return invalidf("say which agent to start: --client with one of %s, or a command after --", strings.Join(clients.UnattendedNames, ", "))
	case opts.Workers < 1 || opts.Workers > mostWorkers:
		return invalidf("-j is a number from 1 to %d", mostWorkers)
	case opts.Attempts < 1 || opts.MaxTasks < 0:
		return invalidf("--attempts and --max-tasks take a number from 1")
	case opts.Timeout <= 0:
		return invalidf("--timeout takes a length of time such as 90s or 30m")
	}
	if _, err := opts.Agent.Command(a.program, "", ""); err != nil {
		return invalidf("%v", err)
	}
	return nil
}

func runRun(ctx context.Context, a *app, c *work.Clone, opts run.Options) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	outliveReader()
	view := a.newRunView()
	opts.Tell = view.tell
	s, err := run.Run(ctx, c, opts)
	view.close()
	if s.Into == "" { // it has not started
		return err
	}
	interrupted := errors.Is(err, context.Canceled)
	if err != nil && !interrupted {
		s.Stopped = err.Error()
	} else if interrupted {
		s.Stopped = "it was interrupted; the same command carries on"
	}
	if a.json {
		s.Gathered, s.Waiting = wire.List(s.Gathered), wire.List(s.Waiting)
		if err := a.printJSON(wire.Joined{s, struct {
			Seconds float64 `json:"seconds"`
		}{s.Took.Round(time.Millisecond).Seconds()}}); err != nil {
			return err
		}
	} else {
		a.printSummary(s)
	}
	refused, isRefusal := errors.AsType[*board.Error](err)
	switch {
	case interrupted:
		return exitStatus(exitInterrupted)
	case isRefusal:
		return exitStatus(exitCode(refused.Code))
	case err != nil:
		return exitStatus(exitFailure)
	case len(s.Waiting) > 0 || s.Stopped != "":
		return exitStatus(exitConflict)
	case s.Begun == 0:
		return exitStatus(exitNotFound)
	}
	return nil
}

func previewRun(ctx context.Context, a *app, c *work.Clone, opts run.Options) error {
	plans, why, err := run.Preview(ctx, c, opts)
	if err != nil {
		return err
	} else if plans == nil {
		return &board.Error{Code: board.NotFound, Message: cmp.Or(why, "no task is ready for a run")}
	}
	site, err := c.Site(ctx)
	if err != nil {
		return err
	}
	start, _ := opts.Agent.Command(a.program, "WORKTREE", "AGENT") // checkRun has tried it
	var ready []board.Item
	for _, plan := range plans {
		ready = append(ready, plan.Offer.Item)
	}
	if a.json {
		return a.printJSON(struct {
			dryRunJSON
			Into    string         `json:"into"`
			Command []string       `json:"command"`
			Checks  []schema.Check `json:"checks"`
			Tasks   []wire.Task    `json:"tasks"`
		}{dryRunJSON{true}, opts.Into, start.Argv, wire.List(site.Checks), tasksJSON(ready)})
	}
	for i, word := range start.Argv {
		start.Argv[i] = phrase.ShellWord(word)
	}
	a.out.Printf("Would start, for each task: %s\n", strings.Join(start.Argv, " "))
	a.out.Printf("Would gather the work on %s, beginning with these:\n", terminal.Magenta.Of(opts.Into))
	printBriefly(a.out, ready)
	if site.Checks == nil {
		a.warn(run.NoChecks)
	}
	return nil
}

func (a *app) printSummary(s run.Summary) {
	if len(s.Gathered) > 0 {
		a.heading(fmt.Sprintf("Gathered %s on %s", phrase.Plural(len(s.Gathered), "task"), s.Into))
	}
	for _, t := range s.Gathered {
		a.printTitle(t.ID, t.Title)
	}
	if len(s.Waiting) > 0 {
		a.heading("Waiting for you")
	}
	for _, t := range s.Waiting {
		why, _, _ := strings.Cut(t.Why, work.OutputLead)
		a.printTitle(t.ID, t.Title)
		a.out.Block("    ", terminal.Yellow.Of(phrase.Clip(why, 600)))
		a.out.Printf("    %s\n", terminal.Dim.Of(t.Cure))
	}
	a.out.Printf("\n")
	if s.Stopped != "" {
		a.out.Block("", terminal.Red.Of("The run has stopped: "+s.Stopped))
	} else if s.Left != "" {
		a.out.Block("", terminal.Plain.Of("For the agents, "+s.Left+"."))
	}
	spent := "It took " + s.Took.Round(time.Second/10).String()
	if s.Tokens > 0 {
		spent += fmt.Sprintf(" and %d tokens", s.Tokens)
	}
	if s.Cost > 0 {
		spent += fmt.Sprintf(", for $%.2f", s.Cost)
	}
	a.out.Printf("%s.\n", spent)
	if into := phrase.ShellWord(s.Into); s.ToLand {
		a.out.Printf("To review the tasks: %s\n", terminal.Bold.Of("baton diff "+phrase.ShellWord(s.Default)+".."+into))
		a.out.Printf("To review the code:  %s\n", terminal.Bold.Of("git diff "+phrase.ShellWord(s.Default)+"..."+into+" -- ':!.tasks'"))
		a.out.Printf("To land it:          %s\n", terminal.Bold.Of("baton land "+into))
		if s.Upstream != "" {
			a.out.Printf("Or, for a pull request: %s\n", terminal.Bold.Of("baton land "+into+" --pr"))
		}
	}
}
