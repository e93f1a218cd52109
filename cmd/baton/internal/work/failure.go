package work

import (
	"context"
	"errors"
	"os"
	"regexp"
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

// Excerpt is the last lines of the output as plain text, without the values of variables that look like secrets.
func (f *Failure) Excerpt() string {
	const mostLines, mostBytes, shortestSecret = 30, 2000, 8
	text := terminal.Output(f.Output)
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortestSecret && secretName().MatchString(name) {
			text = strings.ReplaceAll(text, value, "$"+name)
		}
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	text = strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
	return strings.ToValidUTF8(text[max(0, len(text)-mostBytes):], "")
}

// Note makes an update whose note is lead, and then the failure with the end of its output. If that looks like a
// credential, it is left out.
func (p *Place) Note(ctx context.Context, req board.UpdateRequest, lead string, f *Failure) (board.Result, error) {
	brief := lead + f.Reason + "."
	if req.Note = brief; f.Excerpt() != "" {
		req.Note += " The output ended with:\n\n    " + strings.ReplaceAll(f.Excerpt(), "\n", "\n    ")
	}
	res, err := p.Board.Update(ctx, p.Call, req)
	if errors.Is(err, board.ErrCredential) {
		req.Note = brief + " The output is left out, because it seems to hold a credential."
		return p.Board.Update(ctx, p.Call, req)
	}
	return res, err
}
