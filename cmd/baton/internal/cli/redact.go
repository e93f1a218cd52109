package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/atomicfile"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

func newRedactCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:        "redact TEXT...",
		SuggestFor: []string{"scrub", "purge"},
		Short:      "Take a secret out of the board",
		Long: `Take a text out of every file in this checkout's .tasks/, the trash too, in one
commit; and out of Baton's caches, drafts and messages, and the state that
machines share. From then on Baton neither writes nor shows it, and check fails
if a merge has brought it back. To take a redaction back, use git revert.

History is not rewritten. The commits that still hold the text are listed, and
a secret that was in one must be rotated.

With - as the text, it is read from standard input, which keeps it out of your
shell's history.`,
		Example: `baton redact - < leaked.pem
baton redact "hunter2-prod"`,
		Args:              argsAsInUse,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return runRedact(cmd.Context(), a, args) },
	}
}

const rotateAdvice = "Rotate the secret: whoever has one of those commits can still read it."

func runRedact(ctx context.Context, a *app, args []string) error {
	text, err := a.textOf(ctx, args...)
	if err != nil {
		return err
	}
	res, err := ask(ctx, a, (*board.Board).Redact, text)
	if err != nil {
		return err
	}
	if len(args) > 1 && len(res.Files)+len(res.Commits) == 0 {
		return invalidf("several words count as one text, which no file has; to redact several texts, run this once for each")
	}
	secret, _ := schema.ParseSecret(text) // the board has accepted it
	if err := redactDrafts(secret); err != nil {
		res.Unfinished = append(res.Unfinished, "a draft that `baton edit` kept may still have it: "+err.Error())
	}
	if a.json {
		var advice string
		if len(res.Commits) > 0 {
			advice = rotateAdvice
		}
		err = a.printJSON(wire.Joined{outcomeOf(res.Outcome), struct {
			Files      []string `json:"files"`
			Commits    []string `json:"commits"`
			Branches   []string `json:"branches"`
			Unfinished []string `json:"unfinished,omitempty"`
			Advice     string   `json:"advice,omitempty"`
		}{wire.List(res.Files), wire.List(res.Commits), wire.List(res.Branches), res.Unfinished, advice}})
	} else {
		a.printRedacted(res)
	}
	if err == nil && len(res.Unfinished) > 0 {
		return exitStatus(exitFailure)
	}
	return err
}

func (a *app) printRedacted(res board.Redacted) {
	if len(res.Files) == 0 {
		a.out.Printf("No file of the board has that text.\n")
	}
	for _, file := range res.Files {
		a.confirm(board.Changed, "Redacted", file, "")
	}
	if len(res.Branches) > 0 {
		a.heading("These branches still have it. Push this one and merge it there, or run this there too:")
	}
	for _, branch := range res.Branches {
		a.out.Printf("  %s\n", terminal.Magenta.Of(branch))
	}
	if len(res.Commits) > 0 {
		a.heading("These commits still hold it:")
		for _, commit := range res.Commits {
			a.out.Printf("  %s\n", terminal.Yellow.Of(commit))
		}
		a.heading(rotateAdvice)
	}
	a.warn(res.AllWarnings()...)
	a.warn(res.Unfinished...)
	if len(res.Unfinished) > 0 {
		a.remarkf("Run this again once that is mended.")
	}
}

// redactDrafts takes a secret out of the drafts that failed edits have left.
func redactDrafts(secret schema.Secret) (err error) {
	names, _ := fs.Glob(os.DirFS(os.TempDir()), draftPrefix+"*/*")
	for _, name := range names {
		path := filepath.Join(os.TempDir(), name)
		if info, statErr := os.Lstat(path); statErr != nil || !info.Mode().IsRegular() {
			continue
		}
		// Another user's cannot be read.
		text, _ := os.ReadFile(path)
		if !secret.InFile(text) {
			continue
		}
		clean := []byte(secret.From(string(text)))
		if strings.HasSuffix(name, ".base") { // a task's file, in which YAML may have folded the text
			clean, _ = secret.FromFile(text, func() schema.Record { return new(schema.Task) })
		}
		err = errors.Join(err, atomicfile.Write(path, clean, 0o600))
	}
	return err
}
