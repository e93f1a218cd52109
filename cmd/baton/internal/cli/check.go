package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

type checkOptions struct {
	board.CheckRequest
	strict bool
	schema string
}

func newCheckCmd(a *app) *cobra.Command {
	var opts checkOptions
	cmd := &cobra.Command{
		Use:        "check",
		SuggestFor: []string{"lint", "validate", "doctor"},
		Short:      "Find unreadable files, doubled ids, missing links and cycles",
		Long: `Check the task files, and end with exit code 1 if there is an error: an
unreadable file, a doubled id, a missing dependency or parent, a cycle, or code
under a task commit's subject. A hold that this branch would bring to its base
is a warning.

--fix also lays every file out in zones, which merge on a git host.`,
		Example: `baton check
baton check --fix --dry-run
baton check --base origin/release --strict
baton check --schema task > .vscode/task.schema.json`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("schema") {
				return a.printSchema(opts.schema)
			}
			if opts.DryRun && !opts.Fix {
				return invalidf("--dry-run goes with --fix; a plain check changes nothing")
			}
			res, err := ask(cmd.Context(), a, (*board.Board).Check, opts.CheckRequest)
			if err != nil {
				return err
			}
			return a.printChecked(res, opts)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Fix, "fix", false, "mend what is safe to mend, in one commit")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "with --fix, show what would be mended, and change nothing")
	flags.StringVar(&opts.Base, "base", "", "the branch or commit `REV` that this will be merged into (the default branch)")
	flags.BoolVar(&opts.strict, "strict", false, "fail on warnings too")
	flags.StringVar(&opts.schema, "schema", "", "print the JSON Schema of a `FILE`, task or config, and check nothing")
	for _, other := range []string{"fix", "dry-run", "base", "strict"} {
		cmd.MarkFlagsMutuallyExclusive("schema", other)
	}
	completeFlag(cmd, "schema", oneOf("task", "config"))
	return cmd
}

func (a *app) printSchema(name string) (err error) {
	switch strings.ToLower(name) {
	case "task":
		_, err = a.out.Write(schema.TaskJSONSchema())
	case "config":
		_, err = a.out.Write(schema.ConfigJSONSchema())
	default:
		err = invalidf("there is no schema %q; use task or config", name)
	}
	return err
}

func (a *app) printChecked(res board.Checked, opts checkOptions) error {
	failed := slices.ContainsFunc(res.Problems, func(f schema.Problem) bool { return !f.Warning || opts.strict })
	// A dry run mends nothing, so the files are no better than before.
	failed = failed || opts.DryRun && len(res.Fixed) > 0
	if a.json {
		err := a.printJSON(wire.Joined{struct {
			OK       bool             `json:"ok"`
			Tasks    int              `json:"tasks"`
			Problems []schema.Problem `json:"flaws"`
			Fixed    []schema.Problem `json:"fixed,omitempty"`
			LaidOut  int              `json:"laid_out,omitempty"`
		}{!failed, res.Tasks, wire.List(res.Problems), res.Fixed, res.LaidOut}, dryRunJSON{opts.DryRun}, outcomeOf(res.Outcome)})
		if err != nil {
			return err
		}
	} else {
		a.printProblems(res, opts.DryRun)
	}
	if failed {
		return exitStatus(exitFailure)
	}
	return nil
}

func (a *app) printProblems(res board.Checked, dryRun bool) {
	mended := "fixed"
	if dryRun {
		mended = "to fix"
	}
	for _, f := range res.Fixed {
		a.printProblem(f, terminal.Green.Of(mended))
	}
	var warnings, fixable int
	for _, f := range res.Problems {
		level := terminal.Red.Of("error")
		if f.Warning {
			level, warnings = terminal.Yellow.Of("warning"), warnings+1
		} else if f.Fixable {
			fixable++
		}
		a.printProblem(f, level)
	}
	summary := "Checked " + phrase.Plural(res.Tasks, "task") + ": " + phrase.Plural(len(res.Problems)-warnings, "error") + ", " + phrase.Plural(warnings, "warning")
	if len(res.Fixed) > 0 {
		summary += ", " + strconv.Itoa(len(res.Fixed)) + " " + mended
	}
	if res.LaidOut > 0 {
		summary += ", the layout of " + phrase.Plural(res.LaidOut, "file") + " " + mended
	}
	if fixable > 0 {
		summary += "; `baton check --fix` mends " + strconv.Itoa(fixable)
	}
	a.warn(res.Warnings...)
	a.remarkf("%s.", summary)
}

// printProblem uses the compilers' form, which editors and CI logs turn into links.
func (a *app) printProblem(f schema.Problem, level terminal.Span) {
	if f.Line > 0 {
		a.out.Printf("%s:%d: ", terminal.Bold.Of(f.File), f.Line)
	} else if f.File != "" {
		a.out.Printf("%s: ", terminal.Bold.Of(f.File))
	}
	if !a.out.IsTerminal() {
		a.out.Printf("%s: %s\n", level, f.Message)
		return
	}
	a.out.Printf("%s\n", level)
	a.out.Block("  ", terminal.Plain.Of(terminal.Line(f.Message)))
}
