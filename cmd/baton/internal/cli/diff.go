package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

func newDiffCmd(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "diff [BASE[..HEAD]]",
		Short: "Tell what a branch did to the board",
		Long: `Tell, in words, what HEAD has committed to the board since it left BASE.
BASE is the default branch unless it is given. What BASE has done since is left out.

In Markdown, task text cannot add markup, links or mentions to a pull request.`,
		Example: `baton diff
baton diff HEAD~5
baton diff main..agent/login
baton diff --format markdown | gh pr comment --body-file -`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch format = strings.ToLower(format); {
			case !slices.Contains([]string{"text", "markdown", "md", "json"}, format):
				return invalidf("there is no format %q; use text, markdown or json", format)
			case a.json && format != "json" && cmd.Flags().Changed("format"):
				return invalidf("give either --json or --format %s", format)
			}
			a.json = a.json || format == "json"
			base, head, _ := strings.Cut(strings.Join(args, ""), "..")
			d, err := ask(cmd.Context(), a, (*board.Board).Diff, board.DiffRequest{Base: base, Head: strings.TrimPrefix(head, ".")})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(d)
			case format == "text":
				a.printDiff(d)
			default:
				fmt.Fprint(a.out, withoutOrders(diffMarkdown(d)))
			}
			a.warn(d.Warnings...)
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "print as `FORMAT`: text, markdown or json")
	completeFlag(cmd, "format", oneOf("text", "markdown", "json"))
	a.projectFlag(cmd, "only tasks in the project `NAME`")
	return cmd
}

// section is the events that share an action and, if they were deleted, a deletion.
type section struct {
	title  string
	events []board.Event
	// about is what the events of a deletion share.
	about []detail
}

func sectionsOf(d board.Diff) (sections []section) {
	titles := map[schema.Action]string{
		schema.ActionBroken: "Made unreadable", schema.ActionRemoved: "Removed outright",
		schema.ActionTaken: "Taken, still in progress", schema.ActionNoted: "New notes",
	}
	for i, ev := range d.Events {
		if i == 0 || ev.Action != d.Events[i-1].Action || ev.DeletionID != d.Events[i-1].DeletionID {
			sections = append(sections, section{title: cmp.Or(titles[ev.Action], strings.ToUpper(string(ev.Action[:1]))+ev.Action.Words()[1:]), about: originOf(ev)})
		}
		last := &sections[len(sections)-1]
		last.events = append(last.events, ev)
	}
	return sections
}

// tally counts a diff's events by action: "2 finished, 1 filed".
func tally(d board.Diff) string {
	var parts []string
	count := 0
	for i, ev := range d.Events {
		count++
		if i+1 == len(d.Events) || d.Events[i+1].Action != ev.Action {
			parts, count = append(parts, fmt.Sprint(count, " ", ev.Action.Words())), 0
		}
	}
	doubts := map[string]int{}
	for _, ev := range d.Events {
		if ev.Proof.IsDoubtful() {
			doubts[strings.Replace(string(ev.Proof.Verdict), "criteria", "with criteria", 1)]++
		}
	}
	for _, doubt := range slices.Sorted(maps.Keys(doubts)) {
		parts = append(parts, fmt.Sprint(doubts[doubt], " of these ", doubt))
	}
	if len(d.Settings) > 0 {
		parts = append(parts, phrase.Plural(len(d.Settings), "setting")+" changed")
	}
	if len(d.Files) > 0 {
		parts = append(parts, phrase.Plural(len(d.Files), "other change"))
	}
	return cmp.Or(strings.Join(parts, ", "), "no change to the board")
}

func settingsOf(d board.Diff) []detail { return detailsOf(board.Event{Changes: d.Settings}) }

// otherFiles lists a diff's other changes, and only counts the files that say what they did before, if those are many.
func otherFiles(d board.Diff) (files []board.FileChange, rewritten string) {
	const most = 10
	files = slices.DeleteFunc(slices.Clone(d.Files), func(f board.FileChange) bool { return f.Action == "rewritten" })
	if count := len(d.Files) - len(files); count > most {
		return files, fmt.Sprint(count, " task files were rewritten, and say what they did before")
	}
	return d.Files, ""
}

func (a *app) printDiff(d board.Diff) {
	a.out.Block("", terminal.Plain.Of(terminal.Line(fmt.Sprintf("%s since it left %s (%s): %s.", d.Head, d.Base, phrase.Commit(d.From), tally(d)))))
	for _, s := range sectionsOf(d) {
		a.heading(s.title)
		a.printDetails("  ", s.about)
		for _, ev := range s.events {
			title := terminal.Line(ev.Title)
			if ev.By != "" {
				title += " (" + terminal.Line(ev.By) + ")"
			}
			a.out.Hanging(terminal.Cyan.Of("  "+ev.TaskID+"  "), terminal.Plain.Of(title))
			a.printDetails("            ", detailsOf(ev))
		}
	}
	if len(d.Settings) > 0 {
		a.heading("Settings")
		a.printDetails("  ", settingsOf(d))
	}
	if len(d.Files) > 0 {
		files, rewritten := otherFiles(d)
		a.heading("Other changes")
		for _, f := range files {
			a.out.Block("  ", terminal.Plain.Of(terminal.Line(f.File+": "+f.Action)))
			a.printDetails("    ", detailsOf(board.Event{Changes: f.Changes}))
		}
		if rewritten != "" {
			a.out.Block("  ", terminal.Plain.Of(rewritten))
		}
	}
	if len(d.Holds) > 0 {
		a.out.Printf("\n")
		a.out.Block("", terminal.Yellow.Of(terminal.Line("Still held after a merge: "+strings.Join(d.Holds, ", "))))
	}
}
