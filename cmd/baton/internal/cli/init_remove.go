package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"baton/cmd/baton/internal/clients"
	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema/phrase"
)

// removal is what `baton init --remove` takes out, and what it leaves, in words.
type removal struct {
	DryRun  bool     `json:"dry_run,omitempty"`
	Removed []string `json:"removed"`
	Left    []string `json:"left"`
}

func runRemove(ctx context.Context, a *app, opts initOptions) error {
	b, err := a.board()
	if err != nil {
		return err
	}
	chosen, err := opts.chosen()
	if err != nil {
		return err
	}
	r, files := removal{DryRun: opts.dryRun, Removed: []string{}, Left: []string{"all else"}}, newProjectFiles(b)
	if opts.clients == nil && !opts.hooks {
		in, err := b.Uninstall(ctx, a.call(), opts.dryRun)
		if err != nil {
			return err
		}
		r.describe(b.Root(), in)
	}
	for _, part := range removable(files, chosen, opts.hooks) {
		if removed, err := files.edit(part.File, files.origins.remove(part)); err != nil {
			r.Left = phrase.Names(append(r.Left, fmt.Sprintf("%s, which was not changed: %v", part.File, err)))
		} else if removed {
			r.Removed = append(r.Removed, "Baton's "+part.What+" in "+part.File+" (commit that, if git tracks the file)")
		}
	}
	if !opts.dryRun {
		if err := files.save(); err != nil {
			return err
		}
	}
	if a.json {
		return a.printJSON(r)
	}
	a.printRemoval(r)
	return nil
}

func (r *removal) describe(root string, in board.Installation) {
	if in.Driver {
		r.Removed = append(r.Removed, "the merge driver, merge.baton in git's config")
	}
	for _, dir := range in.Folders {
		if short, err := filepath.Rel(root, dir); err == nil && filepath.IsLocal(short) {
			dir = short
		}
		r.Removed = append(r.Removed, dir+", with Baton's caches, read messages and tokens")
	}
	r.Removed = append(r.Removed, in.Refs...)
	r.Left = []string{".tasks/ and its history; git merges those files by line from now on", "the baton program, which sets the clone up again when it is next used"}
	for _, ref := range in.Stranded {
		r.Left = append(r.Left, ref+", the only ref to task commits that were made on a detached HEAD; `baton recover` lists what they hold")
	}
	if in.Unread > 0 {
		r.Left = append(r.Left, phrase.Plural(in.Unread, "message")+" that nobody has read; `baton msg` shows yours")
	}
	if in.Remote != "" {
		r.Left = append(r.Left, fmt.Sprintf("%s on %s, which other machines may use; `git push %[2]s --delete %[1]s` removes it", in.RemoteRef, in.Remote))
	}
}

// removable lists the parts of some clients, but for those that another client needs too.
func removable(files *projectFiles, chosen []clients.Client, onlyHooks bool) (parts []clients.Part) {
	for _, c := range chosen {
		instructions, others := c.Instructions(files.text)
		parts = slices.Concat(parts, []clients.Part{c.Hooks(), instructions}, others)
		if !onlyHooks {
			basics := c.Basics(false, func(string) []byte { return nil })
			slices.Reverse(basics) // what went into a file first comes out last, and tells whether the file stays
			parts = append(parts, basics...)
		}
	}
	return unneeded(files, parts, chosen)
}

func (a *app) printRemoval(r removal) {
	list := func(title string, lines []string) {
		a.out.Printf("%s\n", terminal.Bold.Of(title))
		for _, line := range lines {
			a.out.Hanging(terminal.Plain.Of("  "), terminal.Plain.Of(terminal.Line(line)))
		}
	}
	switch {
	case len(r.Removed) == 0:
		list("There is nothing of Baton's to remove.", nil)
	case r.DryRun:
		list("Would remove:", r.Removed)
	default:
		list("Removed:", r.Removed)
	}
	list("Left:", r.Left)
}
