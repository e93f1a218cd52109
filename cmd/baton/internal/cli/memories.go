package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
	"baton/schema/phrase"
)

func newMemoriesCmd(a *app) *cobra.Command {
	var filter board.MemoryFilter
	cmd := &cobra.Command{
		Use:   "memories [WORDS...]",
		Short: "List the facts and decisions",
		Long: `List the memories, newest first; with words, those that have them all. "show",
"edit", "rm" and "log" take a memory's id too.`,
		Example: `baton memories
baton memories --kind decision --path billing/`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			filter.Search = strings.Join(args, " ")
			if filter.Paths, err = a.fromTop(filter.Paths); err != nil {
				return err
			}
			list, err := ask(cmd.Context(), a, (*board.Board).Memories, filter)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(struct {
					Memories []*schema.Memory `json:"memories"`
				}{wire.List(list)})
			case len(list) == 0:
				a.remarkf("No memory fits. `baton remember TEXT` stores one.")
			}
			t := a.out.Table(terminal.Column{Name: "ID"}, terminal.Column{Name: "KIND"}, terminal.Column{Name: "TEXT", Flex: true}, terminal.Column{Name: "PATHS", Max: 30, Drop: 1})
			for _, m := range list {
				t.Row(terminal.Cyan.Of(m.ID), terminal.Plain.Of(string(m.Kind)), terminal.Plain.Of(m.Content), terminal.Blue.Of(strings.Join(m.Paths, ", ")))
			}
			t.Flush()
			return nil
		},
	}
	cmd.Flags().StringVarP(&filter.Kind, "kind", "k", "", "only this `KIND`: fact or decision")
	cmd.Flags().StringArrayVar(&filter.Paths, "path", nil, "only those about this `PATH`; repeat for any of several")
	a.projectFlag(cmd, "only those in the project `NAME`")
	completeFlag(cmd, "kind", oneOf("fact", "decision"))
	return cmd
}

// orMemory runs a command's form for a memory if err says that there is no such task, and id is a memory's.
func (a *app) orMemory(ctx context.Context, err error, id string, run func(board.Remembered) error) error {
	if !board.HasCode(err, board.NotFound) {
		return err
	}
	found, memoryErr := ask(ctx, a, (*board.Board).Memory, id)
	if board.HasCode(memoryErr, board.NotFound) {
		return err
	} else if memoryErr != nil {
		return memoryErr
	}
	return run(found)
}

func memoryJSON(res board.Remembered) wire.Joined {
	return wire.Joined{res.Memory, struct {
		File    string           `json:"file"`
		Deleted bool             `json:"deleted,omitempty"`
		Similar []*schema.Memory `json:"similar,omitempty"`
	}{res.File, res.Deleted, res.Similar}}
}

func (a *app) showMemory(res board.Remembered) error {
	if a.json {
		return a.printJSON(memoryJSON(res))
	}
	m, what := res.Memory, "A "+string(res.Memory.Kind)
	if res.Deleted {
		what += ", in the trash"
	}
	a.out.Printf("%s  %s\n\n", terminal.Cyan.Of(m.ID), terminal.Bold.Of(what))
	a.out.Block("  ", terminal.Plain.Of(m.Content))
	a.out.Printf("\n")
	for _, field := range [][2]string{{"Paths", strings.Join(m.Paths, ", ")}, {"Task", m.Task}, {"Project", m.Project}, {"Created", a.stamp(m.CreatedAt, m.CreatedBy)}, {"File", res.File}} {
		if field[1] != "" {
			a.out.Hanging(terminal.Dim.Of(fmt.Sprintf("  %-10s", field[0])), terminal.Plain.Of(terminal.Line(field[1])))
		}
	}
	return nil
}

// editMemory changes a memory by those of edit's flags that it has a use for, or without any in the editor.
func (a *app) editMemory(ctx context.Context, m *schema.Memory, flags *pflag.FlagSet, opts editOptions) (err error) {
	byFlags := false
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Changed && !slices.Contains([]string{"title", "description", "description-file", "path", "kind", "allow-secret"}, f.Name) {
			err = invalidf("%s is a memory, which has no --%s; it has a text (-d), --kind and --path", m.ID, f.Name)
		}
		byFlags = byFlags || f.Changed && f.Name != "allow-secret"
	})
	if err != nil {
		return err
	} else if !byFlags {
		return a.editMemoryInEditor(ctx, m)
	}
	if opts.Title != "" && opts.Description != "" || (flags.Changed("title") || flags.Changed("description")) && phrase.Blank(opts.Title+opts.Description) {
		return invalidf("a memory has one text, which cannot be empty; `baton rm` removes it")
	}
	req := board.MemoryEdit{ID: m.ID, Content: opts.Title + opts.Description, Kind: opts.kind}
	if flags.Changed("path") {
		req.Paths = wire.List(opts.Paths)
	}
	return a.saveMemory(ctx, req)
}

func (a *app) editMemoryInEditor(ctx context.Context, m *schema.Memory) error {
	editor, err := a.editor()
	if err != nil {
		return err
	}
	files, err := newDraftFiles(m.ID, strings.TrimRight(m.Content, "\n")+"\n")
	if err != nil {
		return err
	}
	var text string
	if err = a.runEditor(editor, string(files)); err == nil {
		text, err = a.readText(ctx, string(files))
	}
	if text = strings.TrimRight(text, "\n"); text == strings.TrimRight(m.Content, "\n") {
		text = m.Content
	}
	if err == nil {
		err = a.saveMemory(ctx, board.MemoryEdit{ID: m.ID, Content: text, Base: m.Content})
	}
	if err != nil {
		return hinted{err, fmt.Sprintf("Your draft is kept. To save it:\n  baton edit %s -F %s", phrase.ShellWord(m.ID), phrase.ShellWord(string(files)))}
	}
	files.remove()
	return nil
}

func (a *app) saveMemory(ctx context.Context, req board.MemoryEdit) error {
	res, err := ask(ctx, a, (*board.Board).EditMemory, req)
	if err != nil {
		return err
	}
	return a.printRemembered(res, "Edited", "No change to")
}

func (a *app) printRemembered(res board.Remembered, verb, already string) error {
	if a.json {
		return a.printJSON(append(memoryJSON(res), outcomeOf(res.Outcome)))
	}
	if res.Effect != board.Changed {
		verb = already
	}
	a.confirm(res.Effect, verb, res.Memory.ID, res.Memory.Content)
	for _, m := range res.Similar {
		a.warn(fmt.Sprintf("%s is similar; if it is outdated, `baton rm %[1]s`: %s", m.ID, phrase.Clip(phrase.OneLine(m.Content), 200)))
	}
	a.warn(res.AllWarnings()...)
	return nil
}
