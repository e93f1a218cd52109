package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/exchange"
	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/gitstore/importer"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

type importOptions struct {
	path, format     string
	dryRun, separate bool
}

func newImportCmd(a *app) *cobra.Command {
	var opts importOptions
	cmd := &cobra.Command{
		Use:   "import PATH",
		Short: "Bring in tasks from another tool",
		Long: `Bring in a list from GitHub Issues, a CSV file, Beads, Backlog.md, Task Master,
Tirith, todo.txt, a Markdown checklist or Baton's own export. PATH is a file, a
folder, or - for standard input.

The whole import is one commit. Run again, it adds only what is new and changes
no task. The report lists all that could not be taken as it was, and the exit
code is 1 if something was left out.`,
		Example: `baton import jira.csv --dry-run
baton import backlog/
baton import TODO.md --project web
gh api --paginate 'repos/{owner}/{repo}/issues?state=all' | baton import -
bd export | baton import -`,
		Args: argsAsInUse,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.path = args[0]
			return runImport(cmd.Context(), a, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.format, "format", "", "read it as `FORMAT`: "+strings.Join(exchange.Formats(), ", "))
	flags.BoolVarP(&opts.dryRun, "dry-run", "n", false, "report what would be done, and change nothing")
	flags.BoolVar(&opts.separate, "separate", false, "it is a list of its own, however like one imported from another path")
	a.secretFlag(cmd)
	a.projectFlag(cmd, "file the tasks in the project `NAME`")
	completeFlag(cmd, "format", oneOf(exchange.Formats()...))
	return cmd
}

func runImport(ctx context.Context, a *app, opts importOptions) error {
	list, err := interruptible(ctx, func() (importer.List, error) {
		if opts.path == "-" {
			return exchange.ReadStream(a.in, opts.format)
		}
		return exchange.Read(opts.path, opts.format)
	})
	if err != nil {
		return err
	}
	preparing, writing := a.err.Progress("Preparing tasks", a.now), a.err.Progress("Writing files", a.now)
	list.Separate = opts.separate
	req := board.ImportRequest{List: list, DryRun: opts.dryRun, Progress: preparing.Update, Writing: writing.Update}
	report, err := ask(ctx, a, (*board.Board).Import, req)
	preparing.Clear()
	writing.Clear()
	if err != nil {
		return err
	}
	if a.json {
		err = a.printJSON(wire.Joined{struct {
			Format string `json:"format"`
			DryRun bool   `json:"dry_run,omitempty"`
		}{req.Format, opts.dryRun}, report, outcomeOf(report.Outcome)})
	} else {
		a.printImportProblems(report.Problems)
		a.printImported(req, report)
		a.warn(report.AllWarnings()...)
	}
	if err == nil && slices.ContainsFunc(report.Problems, func(p importer.Problem) bool { return p.LeftOut }) {
		a.remarkf("Part of the list is left out, as the report says. Mend that and import again.")
		return exitStatus(exitFailure)
	}
	return err
}

// printImportProblems prints them all, since a second run is silent about what the first has imported.
func (a *app) printImportProblems(problems []importer.Problem) {
	for len(problems) > 0 {
		n := 1
		for n < len(problems) && problems[n].Kind == problems[0].Kind {
			n++
		}
		a.out.Printf("%s (%d)\n", terminal.Bold.Of(problems[0].Kind.Rule()), n)
		for _, f := range problems[:n] {
			place := f.Where
			if f.OldID != "" && !strings.Contains(place, f.OldID) {
				place += " (" + f.OldID + ")"
			}
			if place != "" {
				place += ": "
			}
			a.out.Printf("  %s%s\n", terminal.Dim.Of(place), f.Detail)
		}
		a.out.Printf("\n")
		problems = problems[n:]
	}
}

func (a *app) printImported(req board.ImportRequest, r board.ImportReport) {
	if r.Effect != board.Changed {
		a.out.Printf("Nothing new: %s from %s imported earlier.\n", phrase.Plural(r.Known, "task"), req.Format)
		return
	}
	verb := "Imported"
	if req.DryRun {
		verb = "Would import"
	}
	a.out.Printf("%s %s from %s\n", verb, terminal.Bold.Of(phrase.Plural(r.Added, "task")), req.Format)
	row := func(name string, n int) {
		if n > 0 {
			a.out.Printf("  %s%d\n", terminal.Dim.Of(fmt.Sprintf("%-18s", name)), n)
		}
	}
	for _, status := range []schema.Status{schema.Open, schema.InProgress, schema.Blocked, schema.Done, schema.Cancelled} {
		row(strings.ReplaceAll(string(status), "_", " "), r.ByStatus[status])
	}
	row("in the trash", r.Trashed)
	row("dependencies", r.Dependencies)
	row("with a parent", r.Parents)
	row("memories", r.Memories)
	row("imported earlier", r.Known)
}
