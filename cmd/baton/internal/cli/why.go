package cli

import (
	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema/phrase"
)

func newWhyCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:        "why PATH[:LINE]",
		SuggestFor: []string{"blame"},
		Short:      "Show the tasks behind a file or a line",
		Long: `Show the tasks behind a file, a folder, a line or a range of lines, with their
criteria and notes. Where git's history ties the code to no task, it says so.`,
		Example: `baton why auth/token.go
baton why auth/token.go:42
baton why auth/token.go:40-60 --json`,
		Args: argsAsInUse,
		RunE: func(cmd *cobra.Command, args []string) error {
			path, lines := board.CutLines(args[0])
			paths, err := a.fromTop([]string{path})
			if err != nil {
				return err
			}
			res, err := ask(cmd.Context(), a, (*board.Board).Why, paths[0]+lines)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(explainedJSON(res))
			}
			a.printExplained(res)
			return nil
		},
	}
}

func behindJSON(list []board.Behind) []wire.Joined {
	tasks := []wire.Joined{}
	for _, b := range list {
		tasks = append(tasks, wire.Joined{taskJSON(b.Item), struct {
			Commits []board.CodeCommit `json:"commits"`
		}{b.Commits}})
	}
	return tasks
}

func explainedJSON(res board.Explained) any {
	return struct {
		Path        string             `json:"path"`
		Tasks       []wire.Joined      `json:"tasks"`
		Possible    []wire.Joined      `json:"possible_tasks,omitempty"`
		Others      []board.CodeCommit `json:"other_commits,omitempty"`
		Uncommitted bool               `json:"uncommitted,omitempty"`
		Warnings    []string           `json:"warnings,omitempty"`
	}{res.Place, behindJSON(res.Tasks), behindJSON(res.Possible), res.Others, res.Uncommitted, res.Warnings}
}

func (a *app) printExplained(res board.Explained) {
	if len(res.Tasks)+len(res.Possible) == 0 {
		a.out.Block("", terminal.Plain.Of(terminal.Line("No task is behind "+res.Place+".")))
	}
	for i, b := range res.Tasks {
		if i > 0 {
			a.out.Printf("\n")
		}
		a.printTask(b.Item)
		a.printNotes("Notes", b.Item.Notes)
		a.printCommits("Commits", b.Commits)
	}
	for _, b := range res.Possible {
		a.printCommits(terminal.Line("May be for "+b.Item.ID+" ("+phrase.Clip(b.Item.Title, 60)+")"), b.Commits)
	}
	a.printCommits("Commits without a task", res.Others)
	if res.Uncommitted {
		a.remarkf("Not all of that is committed yet.")
	}
	a.warn(res.Warnings...)
}
