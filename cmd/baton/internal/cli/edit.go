package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"baton/gitstore/board"
	"baton/schema"
)

type editOptions struct {
	fieldFlags
	addLabels, removeLabels []string
	addCriteria             []string
	clear, met, unmet       []string
	version                 int
	force                   bool
	draft, kind             string
}

func newEditCmd(a *app) *cobra.Command {
	var opts editOptions
	cmd := &cobra.Command{
		Use:        "edit ID...",
		SuggestFor: []string{"update", "set"},
		Short:      "Change a task or a memory, by flags or in your editor",
		Long: `Change the fields that the flags name, in one commit. A list replaces the task's,
and an empty value clears the field.

Without flags the task opens in $VISUAL or $EDITOR. What others change meanwhile
is kept. A draft that can't be saved is kept too, for --draft to go on with.`,
		Example: `baton edit r7c
baton edit r7c --priority urgent --due tomorrow
baton edit r7c --add-label security --clear due`,
		Args:              argsAsInUse,
		ValidArgsFunction: a.completeIDs("all"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runEdit(cmd.Context(), a, args, cmd.LocalNonPersistentFlags(), opts)
		},
	}
	flags := cmd.Flags()
	opts.register(a, cmd)
	for _, arg := range schema.Arguments {
		if !arg.NeverEmpty {
			allowEmpty(cmd, arg.Flag, "clear the field")
		}
	}
	flags.StringSliceVar(&opts.addLabels, "add-label", nil, "add these `LABELS` to those it has")
	flags.StringSliceVar(&opts.removeLabels, "remove-label", nil, "remove these `LABELS`")
	flags.StringArrayVar(&opts.addCriteria, "add-criterion", nil, "add a criterion with this `TEXT` to those it has; repeat for more")
	flags.StringSliceVar(&opts.clear, "clear", nil, "empty these `FIELDS`, like due or depends_on")
	metFlag(cmd, &opts.met)
	unmetFlag(cmd, &opts.unmet)
	flags.IntVar(&opts.version, "expected-version", 0, "fail unless the task is at version `N`")
	flags.StringVar(&opts.draft, "draft", "", "go on with the draft that was kept in `FILE`")
	flags.StringVar(&opts.kind, "kind", "", "of a memory: its `KIND`, fact or decision")
	forceFlag(cmd, &opts.force)
	a.secretFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("label", "add-label")
	cmd.MarkFlagsMutuallyExclusive("label", "remove-label")
	cmd.MarkFlagsMutuallyExclusive("criterion", "add-criterion")
	completeFlag(cmd, "add-label", a.completeLabels)
	completeFlag(cmd, "remove-label", a.completeLabels)
	completeFlag(cmd, "clear", oneOf(schema.Clearable()...))
	return cmd
}

// readFlags reports whether any flag sets a field, and notes those that clear one.
func (o *editOptions) readFlags(flags *pflag.FlagSet) (given bool) {
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Changed || slices.Contains([]string{"force", "allow-secret", "draft", "expected-version"}, f.Name) {
			return
		}
		given = true
		value := f.Value.String()
		if list, ok := f.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), "")
		}
		if strings.TrimSpace(value) == "" {
			o.clear = append(o.clear, f.Name)
		}
	})
	return given
}

func runEdit(ctx context.Context, a *app, ids []string, flags *pflag.FlagSet, opts editOptions) (err error) {
	byFlags := opts.readFlags(flags)
	switch {
	case len(ids) > 1 && (!byFlags || opts.version != 0):
		return invalidf("the editor and --expected-version take one task")
	case byFlags && opts.draft != "":
		return invalidf("--draft opens the editor, so it cannot go with flags that set fields")
	}
	if opts.Fields, err = opts.read(ctx, a); err != nil {
		return err
	}
	switch {
	case opts.descriptionFile != "" && strings.TrimSpace(opts.Description) == "":
		return invalidf("%s is empty; to empty the description, use --clear description", opts.descriptionFile)
	case opts.kind != "":
		err = &board.Error{Code: board.NotFound, Message: "--kind takes the id of one memory; `baton memories` lists them"}
	case byFlags:
		err = editByFlags(ctx, a, ids, opts)
	default:
		err = editInEditor(ctx, a, ids[0], opts)
	}
	if len(ids) > 1 {
		return err
	}
	return a.orMemory(ctx, err, ids[0], func(found board.Remembered) error { return a.editMemory(ctx, found.Memory, flags, opts) })
}

func editByFlags(ctx context.Context, a *app, ids []string, opts editOptions) error {
	return a.update(ctx, ids, board.UpdateRequest{
		Met: opts.met, Unmet: opts.unmet, Fields: opts.Fields, Clear: opts.clear, AddLabels: opts.addLabels, RemoveLabels: opts.removeLabels,
		AddCriteria: opts.addCriteria, ExpectedVersion: opts.version, Force: opts.force,
	}, "Edited", "No change to")
}
