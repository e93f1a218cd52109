package cli

import (
	"bufio"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/exchange"
	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema/phrase"
)

type exportOptions struct {
	board.ExportRequest
	format string
	all    bool
}

func newExportCmd(a *app) *cobra.Command {
	var opts exportOptions
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print the tasks as JSON Lines or a checklist",
		Long: `Print the board, oldest first. JSON Lines is a full copy, with the trash and the
memories, and import reads it back without loss. A checklist has the titles,
nested by parent, and the notes.

The exit code is 1 if a file is left out because it cannot be read.`,
		Example: `baton export > board.jsonl
baton export --trash=false --memories=false
baton export --format markdown > TODO.md
baton export --project web | baton -C ../web import -`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runExport(cmd.Context(), a, opts, cmd.Flags().Changed)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.format, "format", "jsonl", "print `FORMAT`: jsonl or markdown")
	flags.BoolVar(&opts.Trash, "trash", true, "include what is in the trash; a checklist does only if asked")
	flags.BoolVar(&opts.Memories, "memories", true, "include the memories, after the tasks")
	flags.BoolVar(&opts.all, "all", false, "both --trash and --memories")
	a.projectFlag(cmd, "only the project `NAME`")
	completeFlag(cmd, "format", oneOf("jsonl", "markdown"))
	return cmd
}

func runExport(ctx context.Context, a *app, opts exportOptions, given func(flag string) bool) error {
	opts.Trash, opts.Memories = opts.Trash || opts.all, opts.Memories || opts.all
	checklist := false
	switch strings.ToLower(opts.format) {
	case "jsonl", "json", exchange.Baton:
	case exchange.Markdown, "md", "checklist":
		opts.Trash, opts.Memories = opts.Trash && given("trash"), opts.Memories && given("memories")
		checklist = true
		if a.json || opts.Memories || opts.all {
			return invalidf("a checklist is not JSON and has no memories; leave out --format, or --json, --memories and --all")
		}
	default:
		return invalidf("%q is not a format to export; use jsonl or markdown", opts.format)
	}
	dump, err := ask(ctx, a, (*board.Board).Export, opts.ExportRequest)
	if err != nil {
		return err
	}
	a.warn(dump.Warnings...)
	if err := a.printDump(dump, checklist); err != nil || dump.LeftOut == nil {
		return err
	}
	a.remarkf("The export lacks %s, which cannot be read. Mend that and export again.", terminal.Line(phrase.Some(dump.LeftOut)))
	return exitStatus(exitFailure)
}

func (a *app) printDump(dump board.Dump, checklist bool) error {
	out := bufio.NewWriter(a.out) // a.out keeps the first error
	defer func() { _ = out.Flush() }()
	if checklist {
		for line := range exchange.ChecklistLines(dump.Items) {
			_, _ = out.WriteString(terminal.Line(line) + "\n")
		}
		return nil
	}
	for line, err := range exchange.ExportLines(dump) {
		if err != nil {
			return err
		}
		_, _ = out.Write(safeJSON(line))
	}
	return nil
}
