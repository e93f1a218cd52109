package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"baton/cmd/baton/internal/exchange"
	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/gitstore/importer"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

type importOptions struct {
	exchange.Options
	path                            string
	dryRun, separate, same, inOrder bool
}

func newImportCmd(a *app) *cobra.Command {
	var opts importOptions
	cmd := &cobra.Command{
		Use:   "import PATH",
		Short: "Bring in tasks from another tool",
		Long: `Bring in a list from GitHub Issues, a CSV file, Beads, Backlog.md, Task Master,
Tirith, todo.txt, a Markdown checklist, spec-kit's tasks.md, a prd.json or
Baton's own export. PATH is a file, a folder, or - for standard input.

The whole import is one commit. Run again, it brings the tasks up to date, but
what was changed here or is held stays. The report lists all that could not be
taken as it was, and the exit code is 1 if something was left out.`,
		Example: `baton import jira.csv --dry-run
baton import backlog/
baton import TODO.md --project web --in-order
baton import plan.csv --map Titel=title --map Stand=status --map Fertig=done
gh api --paginate 'repos/{owner}/{repo}/issues?state=all' | baton import -
bd export | baton import -`,
		Args: argsAsInUse,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.path = args[0]
			return runImport(cmd, a, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Format, "format", "", "read it as `FORMAT`: "+strings.Join(exchange.Formats(), ", "))
	flags.BoolVarP(&opts.dryRun, "dry-run", "n", false, "report what would be done, and change nothing")
	flags.BoolVar(&opts.separate, "separate", false, "it is a list of its own, however like one imported from another path")
	flags.BoolVar(&opts.same, "same", false, "it is a later copy of the list that it is like")
	cmd.MarkFlagsMutuallyExclusive("separate", "same")
	flags.BoolVar(&opts.inOrder, "in-order", false, "have each task wait for the one before it")
	flags.StringArrayVar(&opts.Maps, "map", nil, "say what a table's column or value means, as `FROM=TO`; repeat for more")
	a.secretFlag(cmd)
	a.projectFlag(cmd, "file the tasks in the project `NAME`")
	completeFlag(cmd, "format", oneOf(exchange.Formats()...))
	return cmd
}

// withMaps adds to the refusal of a table that is unclear the command that would settle it.
func withMaps(err error, cmd *cobra.Command, path string) error {
	unclear, ok := errors.AsType[*exchange.UnclearError](err)
	if !ok {
		return err
	}
	words := []string{"baton", "import", path}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if list, isList := f.Value.(pflag.SliceValue); isList {
			for _, value := range list.GetSlice() {
				words = append(words, "--"+f.Name, value)
			}
		} else if f.NoOptDefVal == f.Value.String() {
			words = append(words, "--"+f.Name)
		} else {
			words = append(words, "--"+f.Name+"="+f.Value.String())
		}
	})
	for _, m := range unclear.Maps {
		words = append(words, "--map", m)
	}
	for i, word := range words {
		words[i] = phrase.ShellWord(word)
	}
	return fmt.Errorf("%w\nReplace what is in capitals, if anything, and run:\n  %s", err, strings.Join(words, " "))
}

func runImport(cmd *cobra.Command, a *app, opts importOptions) error {
	ctx := cmd.Context()
	list, err := interruptible(ctx, func() (list importer.List, err error) {
		if opts.path == "-" {
			list, err = exchange.ReadStream(a.in, opts.Options)
		} else {
			list, err = exchange.Read(opts.path, opts.Options)
		}
		return list, withMaps(err, cmd, opts.path)
	})
	if err != nil {
		return err
	}
	preparing, writing := a.err.Progress("Preparing tasks", a.now), a.err.Progress("Writing files", a.now)
	list.Separate, list.Same, list.InOrder = opts.separate, opts.same, list.InOrder || opts.inOrder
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
		a.printUpdated(report.Updated)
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

func (a *app) printUpdated(updated []importer.Arrived) {
	if len(updated) == 0 {
		return
	}
	a.out.Printf("%s (%d)\n", terminal.Bold.Of("Changed at the source, and so here too"), len(updated))
	for _, u := range updated {
		a.out.Printf("  %s %s: %s\n", terminal.Dim.Of(u.ID), terminal.Line(u.Title), strings.Join(u.Fields, ", "))
	}
	a.out.Printf("\n")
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
	row("of those, updated", len(r.Updated))
}
