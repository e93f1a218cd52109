package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/term"

	"baton/gitstore/board"
	"baton/schema"
	"baton/schema/phrase"
)

// draftFiles is the path of a draft. Beside it lies the task that it started
// from, which tells the user's changes from those of others.
type draftFiles string

// draftPrefix begins the name of each draft's temporary folder.
const draftPrefix = "baton-draft-"

func (d draftFiles) base() string { return string(d) + ".base" }

func newDraftFiles(id, text string) (draftFiles, error) {
	dir, err := os.MkdirTemp("", draftPrefix)
	if err != nil {
		return "", err
	}
	d := draftFiles(filepath.Join(dir, id+".md"))
	return d, os.WriteFile(string(d), []byte(text), 0o600)
}

func (d draftFiles) setBase(task *schema.Task) error {
	data, err := schema.RenderTask(nil, task)
	return cmp.Or(err, os.WriteFile(d.base(), data, 0o600))
}

// remove leaves the folder if the editor put anything else in it.
func (d draftFiles) remove() {
	for _, path := range []string{string(d), d.base(), filepath.Dir(string(d))} {
		_ = os.Remove(path) // at worst a temporary file stays
	}
}

func editInEditor(ctx context.Context, a *app, id string, opts editOptions) error {
	editor, err := a.editor()
	if err != nil {
		return err
	}
	opened, err := ask(ctx, a, (*board.Board).Get, id)
	if err != nil {
		return err
	}
	id = opened.Item.ID
	if opened.Item.Deleted != nil {
		return &board.Error{Code: board.NotFound, Message: id + " is in the trash; restore it first"}
	}
	files := draftFiles(opts.draft)
	if files == "" {
		if files, err = newDraftFiles(id, draftOf(opened.Item.Task).String()); err != nil {
			return err
		}
		if err := files.setBase(opened.Item.Task); err != nil {
			return err
		}
	} else if _, err := os.Stat(files.base()); err != nil || filepath.Base(opts.draft) != id+".md" {
		return invalidf("%s is not a draft that was kept of %s", opts.draft, id)
	}
	var res board.Result
	if err = a.runEditor(editor, string(files)); err == nil {
		res, err = saveDraft(ctx, a, id, files, opts)
	}
	if err != nil {
		return hinted{err, fmt.Sprintf("Your draft is kept. To go on with it:\n  baton edit %s --draft %s", phrase.ShellWord(id), phrase.ShellWord(string(files)))}
	}
	files.remove()
	return a.printUpdate(ctx, res, "Edited", "No change to")
}

func saveDraft(ctx context.Context, a *app, id string, files draftFiles, opts editOptions) (board.Result, error) {
	data, readErr := os.ReadFile(files.base())
	base, baseErr := schema.ParseTask(id, data)
	text, err := a.readText(ctx, string(files))
	if err = cmp.Or(err, readErr, baseErr); err != nil {
		return board.Result{}, err
	}
	mine := draftOf(base) // as in git, emptying the file calls it off
	if strings.TrimSpace(text) != "" {
		if mine, err = parseDraft(text); err != nil {
			return board.Result{}, invalidf("the draft cannot be read: %v", err)
		}
	}
	req := mine.changesFrom(base)
	req.ExpectedVersion, req.Force = opts.version, opts.force
	res, err := ask(ctx, a, (*board.Board).Update, req)
	refusal, refused := errors.AsType[*board.Error](err)
	if !refused || refusal.Code != board.VersionConflict || refusal.Field == "expected_version" {
		return res, err
	}
	fields := phrase.Names(append(refusal.Collisions, refusal.Field))
	// The user has now been told, so the next save wins over what they were told of.
	base = base.WithFieldsOf(refusal.Item.Task, func(key string) bool {
		return slices.Contains(fields, key) || schema.IsOfState(key) && refusal.Field == "status"
	})
	return res, cmp.Or(files.setBase(base), error(&board.Error{Code: board.Conflict, Message: fmt.Sprintf(
		"someone else changed %s of %s meanwhile; `baton show %[2]s` has their text, and saving your draft again replaces it",
		strings.Join(fields, ", "), id)}))
}

// editor is the user's editor, as a line for the shell.
func (a *app) editor() (string, error) {
	if editor := cmp.Or(strings.TrimSpace(a.getenv("VISUAL")), strings.TrimSpace(a.getenv("EDITOR"))); editor != "" {
		return editor, nil
	}
	if f, ok := a.in.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		return "", invalidf("there is nothing to change; give flags such as --title, or set $EDITOR")
	}
	if runtime.GOOS == "windows" {
		return "notepad", nil
	}
	return "vi", nil
}

// runEditor waits for the editor whatever signals come: they are the editor's to act on.
func (a *app) runEditor(editor, path string) error {
	var cmd *exec.Cmd
	if program, err := exec.LookPath(editor); err == nil {
		cmd = exec.Command(program, path)
	} else if shell, err := exec.LookPath("sh"); err == nil {
		cmd = exec.Command(shell, "-c", editor+` "$@"`, "sh", path)
	} else {
		words := splitCommand(editor)
		cmd = exec.Command(words[0], append(words[1:], path)...)
	}
	// An editor needs the terminal itself, and standard output may be a pipe that expects JSON.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.in, a.err.Unwrap(), a.err.Unwrap()
	if a.out.IsTerminal() {
		cmd.Stdout = a.out.Unwrap()
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor (%s) failed: %w", editor, err)
	}
	return nil
}

// splitCommand splits a line where there is no shell, as on Windows: double
// quotes keep spaces, and a backslash is itself.
func splitCommand(line string) []string {
	words := regexp.MustCompile(`(?:"[^"]*"|\S)+`).FindAllString(line, -1)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, `"`, "")
	}
	return words
}
