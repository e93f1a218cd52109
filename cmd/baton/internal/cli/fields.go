package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"baton/gitstore/board"
	"baton/schema"
)

// fieldFlags are the flags that set a task's fields, which add and edit share.
type fieldFlags struct {
	board.Fields
	descriptionFile string
}

// register adds a flag for each argument that is not named in except.
func (f *fieldFlags) register(a *app, cmd *cobra.Command, except ...string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	for _, arg := range schema.Arguments {
		if slices.Contains(except, arg.Name) {
			continue
		}
		switch into := arg.Of(&f.Fields).(type) {
		case *string:
			flags.StringVarP(into, arg.Flag, arg.Short, "", arg.Help)
		case *[]string:
			if arg.Form == schema.Labels || arg.Form == schema.IDs { // other entries may hold commas
				flags.StringSliceVarP(into, arg.Flag, arg.Short, nil, arg.Help)
			} else {
				flags.StringArrayVarP(into, arg.Flag, arg.Short, nil, arg.Help)
			}
		}
		switch {
		case arg.Name == "description":
			flags.StringVarP(&f.descriptionFile, "description-file", "F", "", "read the description from `FILE` (- for standard input)")
		case arg.Form == schema.Labels:
			completeFlag(cmd, arg.Flag, a.completeLabels)
		case arg.Form == schema.IDs:
			completeFlag(cmd, arg.Flag, a.completeIDs(""))
		case arg.Usual != nil:
			completeFlag(cmd, arg.Flag, oneOf(arg.Usual...))
		}
	}
	cmd.MarkFlagsMutuallyExclusive("description", "description-file")
}

// read returns the fields, with the texts of files and of standard input, and with paths from the top.
func (f *fieldFlags) read(ctx context.Context, a *app) (fields board.Fields, err error) {
	fields = f.Fields
	for _, arg := range schema.Arguments {
		if text, ok := arg.Of(&fields).(*string); ok && arg.Form == schema.Prose && err == nil {
			*text, err = a.textOf(ctx, *text)
		}
	}
	if f.descriptionFile != "" && err == nil {
		fields.Description, err = a.readText(ctx, f.descriptionFile)
	}
	if err == nil {
		fields.Paths, err = a.fromTop(fields.Paths)
	}
	return fields, err
}

// projectFlag lets a command be narrowed to one project.
func (a *app) projectFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&a.project, "project", "", usage)
	completeFlag(cmd, "project", a.completeProjects)
}

// secretFlag is for each command that stores a text.
func (a *app) secretFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.allowSecret, "allow-secret", false, "store a text that looks like a credential; for people only")
}
