package work

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
)

// Failure is something wrong with the work, which more work can mend.
type Failure struct {
	// Reason is a clause, and Output the end of what a program has printed, if any did.
	Reason, Output string
}

func (f *Failure) Error() string { return f.Reason }

// Tail keeps the end of what is written to it.
type Tail struct{ end []byte }

func (t *Tail) Write(p []byte) (int, error) {
	const kept = 16 << 10
	t.end = append(t.end, p[max(0, len(p)-kept):]...)
	if len(t.end) > 2*kept {
		t.end = append(t.end[:0], t.end[len(t.end)-kept:]...)
	}
	return len(p), nil
}

func (t *Tail) String() string { return string(t.end) }

var secretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)key|token|secret|passw|credential`) })

// Excerpt is the last lines of the output as plain text. It leaves out the values of the variables that look like
// secrets, and those in settings, whose entries are like NAME=VALUE too.
func (f *Failure) Excerpt(settings ...string) string {
	const mostLines, mostBytes, shortestSecret = 30, 2000, 8
	text := terminal.Output(f.Output)
	secrets := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !secretName().MatchString(variable[:max(0, strings.Index(variable, "="))])
	})
	for _, secret := range append(secrets, settings...) {
		name, value, _ := strings.Cut(secret, "=")
		if value = strings.Trim(value, " \t\r\"'"); len(value) >= shortestSecret {
			text = strings.ReplaceAll(text, value, "$"+strings.TrimSpace(strings.TrimPrefix(name, "export ")))
		}
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	text = strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
	return strings.ToValidUTF8(text[max(0, len(text)-mostBytes):], "")
}

// settings lists the lines of the small files that the setup command has provided, such as .env.
func (p *Place) settings() (lines []string) {
	const mostFiles, largest = 100, 64 << 10
	for _, path := range slices.Sorted(maps.Keys(p.Provided))[:min(len(p.Provided), mostFiles)] {
		if info, err := os.Stat(filepath.Join(p.Root, path)); err == nil && info.Mode().IsRegular() && info.Size() <= largest {
			text, _ := os.ReadFile(filepath.Join(p.Root, path)) // what cannot be read was not printed either
			lines = append(lines, strings.Split(string(text), "\n")...)
		}
	}
	return lines
}

// OutputLead comes between the reason and the output in a failure's note.
const OutputLead = " The output ended with:"

// Note makes an update whose note is lead, and then the failure with the end of its output. If that looks like a
// credential, it is left out.
func (p *Place) Note(ctx context.Context, req board.UpdateRequest, lead string, f *Failure) (board.Result, error) {
	brief := lead + f.Reason + "."
	req.Note = brief
	if excerpt := f.Excerpt(p.settings()...); excerpt != "" {
		req.Note += OutputLead + "\n\n    " + strings.ReplaceAll(excerpt, "\n", "\n    ")
	}
	res, err := p.Board.Update(ctx, p.Call, req)
	if errors.Is(err, board.ErrCredential) {
		req.Note = brief + " The output is left out, because it seems to hold a credential."
		return p.Board.Update(ctx, p.Call, req)
	}
	return res, err
}
