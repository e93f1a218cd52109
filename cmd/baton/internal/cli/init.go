package cli

import (
	"bytes"
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/clients"
	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema/phrase"
)

const notOnPath = "baton is not on the PATH, where MCP clients look for it"

type initOptions struct {
	board.SetUpRequest
	clients               []string
	lean, hooks           bool
	check, remove, dryRun bool
}

func newInitCmd(a *app) *cobra.Command {
	var opts initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set up the board, and an MCP client to use it",
		Long: `Commit the board's first files and register the merge driver, as the first
write would. With --client, also add Baton to that client's project file,
keeping all else in it, and allow the tools that can destroy nothing; the files
are left for you to commit. --hooks also gives the agent its context at the
start, and a reminder if it stops without a note on its work.

With --remote, clones on many machines share their holds through that git
remote, once the default branch has the commit.

Where the repository has a commitlint config, task commits get the prefix
chore(tasks). It is safe to run again.

With --remove, take Baton out of this clone instead: the merge driver, the
clients' entries, Baton's private files and its refs. The tasks stay. With
--client or --hooks too, only those go.`,
		Example: `baton init --client claude --lean --hooks
baton init --client codex,cursor
baton init --verify "go test ./..."
baton init --check
baton init --remote origin
baton init --commit-prefix "chore(tasks)" --signoff
baton init --remove --dry-run`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runInit(cmd.Context(), a, opts) },
	}
	cmd.Flags().StringSliceVar(&opts.clients, "client", nil, "set up the clients with these `NAMES`: "+strings.Join(clients.Names(), ", "))
	cmd.Flags().BoolVar(&opts.lean, "lean", false, "have them start the lean profile: six tools with short results")
	cmd.Flags().BoolVar(&opts.hooks, "hooks", false, "also install their hooks, and a short block of instructions")
	cmd.Flags().BoolVar(&opts.check, "check", false, "change nothing; say what is missing or stale, and then exit 1")
	cmd.Flags().StringVar(&opts.Remote, "remote", "", "share holds through the git remote `NAME`")
	cmd.Flags().StringVar(&opts.RemoteRef, "remote-ref", "", "keep them on the `REF` there, not on refs/baton/live")
	cmd.Flags().StringVar(&opts.CommitPrefix, "commit-prefix", "", "begin the subjects of task commits with `PREFIX`, such as chore(tasks)")
	cmd.Flags().BoolVar(&opts.Signoff, "signoff", false, "give task commits a Signed-off-by trailer")
	cmd.Flags().StringArrayVar(&opts.Verify, "verify", nil, "add a check: a shell `COMMAND` that must pass before a task is finished; repeat for more")
	cmd.Flags().StringVar(&opts.Setup, "setup", "", "have work and run ready each new worktree with this shell `COMMAND`, such as \"npm ci\"")
	cmd.Flags().StringVar(&opts.DefaultBranch, "default-branch", "", "record for this clone that finished work is merged into the branch `NAME`")
	cmd.Flags().BoolVar(&opts.remove, "remove", false, "take Baton out of this clone, and leave the tasks")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "with --remove: show what would go, and change nothing")
	for _, other := range []string{"remote", "remote-ref", "commit-prefix", "signoff", "verify", "setup", "default-branch"} {
		cmd.MarkFlagsMutuallyExclusive("remove", "check", other)
	}
	completeFlag(cmd, "client", oneOf(clients.Names()...))
	return cmd
}

// registration is one of Baton's parts in a client's file.
type registration struct {
	Client  string `json:"client"`
	File    string `json:"file"`
	Part    string `json:"part"`
	Changed bool   `json:"changed"`

	advice string
}

func runInit(ctx context.Context, a *app, opts initOptions) error {
	switch {
	case opts.remove:
		return runRemove(ctx, a, opts)
	case opts.dryRun:
		return invalidf("--dry-run goes with --remove")
	case opts.check:
		return checkSetUp(a, opts)
	case opts.clients == nil && (opts.lean || opts.hooks):
		return invalidf("--lean and --hooks go with --client")
	case opts.Remote == "" && opts.RemoteRef != "":
		return invalidf("--remote-ref goes with --remote")
	}
	b, err := a.board()
	if err != nil {
		return err
	}
	files := newProjectFiles(b)
	planned, warnings, err := register(files, opts)
	if err != nil {
		return err
	}
	config, _ := b.Config(ctx, a.call()) // the write below says what is wrong
	linted := opts.CommitPrefix == "" && config.CommitPrefix == "" && usesCommitlint(b.Root())
	if linted {
		opts.CommitPrefix = "chore(tasks)"
	}
	out, err := b.SetUp(ctx, a.call(), opts.SetUpRequest)
	if err != nil {
		return err
	}
	if err := files.save(); err != nil {
		return err
	}
	out.Warnings = append(out.Warnings, warnings...)
	if _, err := exec.LookPath("baton"); err != nil {
		out.Warnings = append(out.Warnings, notOnPath)
	}
	if a.json {
		return a.printJSON(wire.Joined{outcomeOf(out), struct {
			Clients []registration `json:"clients"`
		}{wire.List(planned)}})
	}
	a.printInit(out, planned, opts.SetUpRequest)
	if linted {
		a.remarkf("This repository uses commitlint, so task commits begin with %q. If it also needs a sign-off: baton init --signoff", opts.CommitPrefix+":")
	}
	return nil
}

// chosen lists the clients that the flags name, or else all.
func (o initOptions) chosen() (list []clients.Client, err error) {
	names := o.clients
	if names == nil {
		names = clients.Names()
	}
	for _, name := range names {
		c, err := clients.Find(name)
		if err != nil {
			return nil, invalidf("%v", err)
		} else if !slices.ContainsFunc(list, func(other clients.Client) bool { return other.Name == c.Name }) {
			list = append(list, c)
		}
	}
	return list, nil
}

// register puts the parts of the clients that are named into files.
func register(files *projectFiles, opts initOptions) (planned []registration, warnings []string, err error) {
	if opts.clients == nil {
		return nil, nil, nil
	}
	chosen, err := opts.chosen()
	for _, c := range chosen {
		for i, part := range opts.parts(files, c) {
			r := registration{Client: c.Name, File: part.File, Part: part.What, advice: c.Advice}
			if r.Changed, err = files.edit(part.File, files.origins.install(part)); err != nil {
				return nil, nil, hinted{invalidf("%s was left as it is: %v", part.File, err), "Mend it and run this again, or add Baton to it by hand:\n\n" + part.Example()}
			}
			if _, data, _ := files.read(part.File); i == 0 && opts.lean && !bytes.Contains(data, []byte("--lean")) {
				warnings = append(warnings, "the entry in "+part.File+" is your own, and stays as it is; add --lean to its arguments")
			}
			planned = append(planned, r)
		}
	}
	for i := 0; opts.hooks && i < len(chosen); i++ {
		for _, part := range misplaced(files, chosen[i]) {
			if _, err := files.edit(part.File, part.Remove); err != nil {
				return nil, nil, err
			}
			warnings = append(warnings, "Baton's instructions were taken out of "+part.File+", so that "+chosen[i].Name+" reads the project's own, and Baton's once")
		}
	}
	return planned, warnings, err
}

func (a *app) printInit(out board.Outcome, planned []registration, req board.SetUpRequest) {
	if req.Remote != "" {
		a.confirm(out.Effect, "Machines share their holds through", terminal.Line(req.Remote), "")
		a.remarkf("  This counts in each clone whose default branch has the commit, so push it there.")
	} else if out.Effect == board.Changed {
		a.confirm(out.Effect, "Committed the board's files in", ".tasks/", "")
	} else {
		a.confirm(out.Effect, "The board is already in", ".tasks/", "")
	}
	if req.DefaultBranch != "" {
		a.confirm(board.Changed, "This clone's default branch is", terminal.Line(req.DefaultBranch), "")
	}
	for _, command := range req.Verify {
		a.confirm(out.Effect, "A finish needs a pass of", terminal.Line(command), "")
	}
	if req.Verify != nil {
		a.remarkf("  To see, change or remove checks, edit .tasks/config.yaml and commit it.")
	}
	if req.Setup != "" {
		a.confirm(out.Effect, "A new worktree is set up with", terminal.Line(req.Setup), "")
	}
	var advice []string
	for _, r := range planned {
		what := strings.TrimSuffix("Baton's "+r.Part, "'s entry")
		switch {
		case r.Changed:
			a.confirm(board.Changed, "Added "+what+" to", r.File, "")
			advice = append(advice, r.advice)
		case r.Part == "entry":
			a.confirm(board.Unchanged, "Baton is already in", r.File, "")
		default:
			a.confirm(board.Unchanged, what+" are already in", r.File, "")
		}
	}
	if advice != nil {
		a.remarkf("  %s Commit what was added, so that other worktrees and clones have it.", strings.Join(phrase.Names(advice), " "))
	}
	if len(planned) == 0 {
		a.remarkf("To connect an agent: baton init --client %s", strings.Join(clients.Names(), "|"))
	}
	a.warn(out.AllWarnings()...)
}
