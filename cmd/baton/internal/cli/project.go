package cli

import (
	"context"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
)

func newProjectCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "project",
		Short: "Declare and list projects",
		Long: `A project is a named part of the board. Over MCP and REST, only the holder of
its mount capability can change its tasks, and that holder sees nothing else.`,
		Example: `baton project add billing
baton add "Send the invoices" --project billing
baton token create --project billing`,
	}
	cmd.AddCommand(&cobra.Command{
		Use:               "add NAME",
		Short:             "Declare a project",
		Example:           "baton project add billing",
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return runProjectAdd(cmd.Context(), a, args[0]) },
	}, &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the declared projects",
		Example: "baton project list",
		Args:    argsAsInUse,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runProjectList(cmd.Context(), a) },
	})
	return cmd
}

func runProjectAdd(ctx context.Context, a *app, name string) error {
	out, err := ask(ctx, a, (*board.Board).AddProject, name)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(struct {
			Project string `json:"project"`
			outcomeJSON
		}{name, outcomeOf(out)})
	case out.Effect == board.Changed:
		a.confirm(out.Effect, "Declared", name, "as a project")
	default:
		a.confirm(out.Effect, "Already declared", name, "as a project")
	}
	a.warn(out.AllWarnings()...)
	return nil
}

func runProjectList(ctx context.Context, a *app) error {
	b, err := a.board()
	if err != nil {
		return err
	}
	config, err := b.Config(ctx, a.call())
	a.progress.Clear()
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(struct {
			Projects []string `json:"projects"`
		}{wire.List(config.Projects)})
	case len(config.Projects) == 0:
		a.remarkf("No projects. `baton project add NAME` declares one.")
	}
	for _, name := range config.Projects {
		a.out.Printf("%s\n", terminal.Line(name))
	}
	return nil
}
