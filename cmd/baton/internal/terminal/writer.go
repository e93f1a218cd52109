// Package terminal writes for people: colour, tables, wrapped text and
// progress on a terminal, plain lines in a pipe. Whatever is given to it as a
// value is cleaned first, so that users' text cannot control the terminal.
package terminal

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/term"
)

// Writer is an output stream with what is known of its other end.
// Its own Write cleans nothing; the methods that take text do.
type Writer struct {
	// Width is the terminal's, in columns, and 0 if the stream is no terminal.
	Width int
	Color bool

	moves bool // it obeys the escapes that move the cursor
	to    io.Writer
	err   error
}

// NewWriter finds out what is behind to. It honours NO_COLOR, TERM=dumb, and
// BATON_FORCE_TTY, whose value is the width to write for.
func NewWriter(to io.Writer, getenv func(string) string) *Writer {
	const usualWidth, leastWidth = 80, 20
	w := &Writer{to: to}
	if forced := getenv("BATON_FORCE_TTY"); forced != "" {
		w.Width, _ = strconv.Atoi(forced) // any other word stands for the usual width
		w.Color = true
	} else if f, ok := to.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		w.Width, _, _ = term.GetSize(int(f.Fd())) // 0 if the terminal won't say
		w.Color = enableEscapes(f)
	} else {
		return w
	}
	if w.Width < leastWidth {
		w.Width = usualWidth
	}
	w.moves = w.Color && getenv("TERM") != "dumb"
	w.Color = w.moves && getenv("NO_COLOR") == ""
	return w
}

// IsTerminal reports whether a person is reading.
func (w *Writer) IsTerminal() bool { return w.Width > 0 }

func (w *Writer) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	if w.err == nil {
		w.err = err
	}
	return n, err
}

// Unwrap returns the stream itself, for a child process to inherit.
func (w *Writer) Unwrap() io.Writer { return w.to }

// Err is the first error in writing, so that callers need check only once.
func (w *Writer) Err() error { return w.err }

// Printf is fmt.Printf, but cleans each text argument with [Line] and paints each [Span].
func (w *Writer) Printf(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch v := arg.(type) {
		case Span:
			safe[i] = w.paint(v.Style, Line(v.Text))
		case error, fmt.Stringer, []string, []byte:
			safe[i] = Line(fmt.Sprintf("%s", v))
		default:
			safe[i] = arg
			if reflect.ValueOf(arg).Kind() == reflect.String {
				safe[i] = Line(fmt.Sprint(arg))
			}
		}
	}
	fmt.Fprintf(w, format, safe...)
}

// Block writes text of many lines, each after indent, wrapped to fit a terminal.
func (w *Writer) Block(indent string, text Span) {
	w.Hanging(Plain.Of(indent), text)
}

// Hanging writes text after label, with its further lines indented as far.
// The label's spaces are kept.
func (w *Writer) Hanging(label, text Span) {
	const readable = 110 // longer lines are hard to follow
	lead := Text(label.Text)
	indent := strings.Repeat(" ", Width(lead))
	room := 0
	if w.IsTerminal() {
		room = max(min(w.Width, readable)-len(indent), 10)
	}
	lead = w.paint(label.Style, lead)
	var out strings.Builder
	for line := range strings.SplitSeq(strings.TrimRight(Text(text.Text), "\n"), "\n") {
		for _, part := range wrap(line, room) {
			out.WriteString(strings.TrimRight(lead+w.paint(text.Style, part), " ") + "\n")
			lead = indent
		}
	}
	fmt.Fprint(w, out.String())
}
