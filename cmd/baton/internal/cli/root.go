package cli

import (
	"cmp"

	"github.com/spf13/cobra"
)

// newRootCmd has every command, or if args begin with the name of one, those up to it.
func newRootCmd(a *app, args ...string) *cobra.Command {
	root := &cobra.Command{
		Use:   "baton",
		Short: "Tasks for coding agents and people, kept in your git repository",
		Long: `Baton keeps a project's tasks as YAML files in its git repository, and serves
them to coding agents over MCP. Every change is a commit.`,
		Example: `baton add "Rotate the signing key" --priority high --due friday
baton next
baton done r7c --note "The old key is revoked"
baton init --client claude`,
		Version:       a.version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(*cobra.Command, []string) {
			a.agent = cmp.Or(a.agent, a.getenv("BATON_AGENT"))
		},
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "dir", "C", "", "use the repository that contains `DIR`")
	flags.StringVar(&a.agent, "agent", "", "act as the agent `NAME`, not as a person")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	_ = root.MarkPersistentFlagDirname("dir") // the flag exists

	setUpHelp(a, root)
	for _, group := range commandGroups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, newCmd := range group.commands {
			cmd := newCmd(a)
			cmd.GroupID = group.title
			root.AddCommand(cmd)
			if len(args) > 0 && args[0] == cmd.Name() {
				return root
			}
		}
	}
	return root
}

// commandGroup is the commands under one heading of the help.
type commandGroup struct {
	title    string
	commands []func(*app) *cobra.Command
}

func commandGroups() []commandGroup {
	group := func(title string, commands ...func(*app) *cobra.Command) commandGroup {
		return commandGroup{title, commands}
	}
	return []commandGroup{
		group("Tasks", newAddCmd, newListCmd, newShowCmd, newEditCmd, newNoteCmd, newNextCmd, newStartCmd, newVerifyCmd, newDoneCmd, newCancelCmd, newBlockCmd, newReopenCmd, newGraphCmd),
		group("Work", newWorkCmd, newLandCmd, newRunCmd),
		group("Recovery", newRmCmd, newRestoreCmd, newLogCmd, newUndoCmd, newRecoverCmd, newRedactCmd),
		group("Review", newDiffCmd, newCheckCmd, newWhyCmd, newTidyCmd, newProposeCmd),
		group("Swarm", newStatusCmd, newMsgCmd, newSyncCmd, newRememberCmd, newMemoriesCmd, newContextCmd),
		// completion describes every command, and so comes last.
		group("Set-up", newInitCmd, newMCPCmd, newServeCmd, newTokenCmd, newProjectCmd, newImportCmd, newExportCmd, newDemoCmd, newMergeDriverCmd, newHookCmd, newCompletionCmd),
	}
}

// onStart has every command check line, its command line, and call started once
// that has been accepted. An error before that is one of usage.
func onStart(cmd *cobra.Command, line []string, started func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := checkCommandLine(cmd, line, args); err != nil {
				return err
			}
			started()
			return run(cmd, args)
		}
	} else if cmd.HasParent() && !cmd.Runnable() {
		// Left alone, cobra answers a mistyped subcommand with help and success.
		cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, line, started)
	}
}
