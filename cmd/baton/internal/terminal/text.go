package terminal

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/clipperhouse/displaywidth"
)

// Unsafe reports whether r could move the cursor, start an escape sequence or
// reorder the text around it.
func Unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Text makes s safe to print, keeping its line ends and tabs. Other unsafe
// characters, and bytes that are not UTF-8, show as U+FFFD, so that a reader
// can tell that something is there.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || !Unsafe(r):
			return r
		case r == '\u200e' || r == '\u200f' || r == '\u061c':
			return -1 // direction marks are ordinary in Hebrew and Arabic
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line is [Text] on one line: a run of line ends and tabs becomes a space.
func Line(s string) string {
	return strings.Join(strings.FieldsFunc(Text(s), func(r rune) bool { return r == '\n' || r == '\t' }), " ")
}

// Width is how many columns a clean line takes.
func Width(s string) int { return displaywidth.String(s) }

// Truncate cuts a clean line to width columns, ending it with an ellipsis.
func Truncate(s string, width int) string { return displaywidth.TruncateString(s, width, "…") }

// wrap breaks a clean line at spaces, and anywhere in a word that is too long.
// Further lines keep the indent of the first. A width of 0 leaves the line whole.
func wrap(line string, width int) []string {
	if width == 0 {
		return []string{line}
	}
	line = strings.ReplaceAll(line, "\t", "    ")
	margin := len(line) - len(strings.TrimLeft(line, " -*"))
	if margin > width/2 {
		margin = 0
	}
	var lines []string
	indent := ""
	start, pos, used := 0, 0, 0 // of the line being filled
	word, wordAt := 0, 0        // where its last word starts, in bytes and in columns
	for g := displaywidth.StringGraphemes(line); g.Next(); {
		space := g.Value() == " "
		if !space && used+g.Width() > width-len(indent) && pos > start {
			if word <= max(start, margin) || g.Width() > 1 {
				word, wordAt = pos, used
			}
			lines = append(lines, indent+strings.TrimRight(line[start:word], " "))
			start, used, indent = word, used-wordAt, strings.Repeat(" ", margin)
		}
		pos, used = pos+len(g.Value()), used+g.Width()
		if space {
			word, wordAt = pos, used
		}
	}
	return append(lines, indent+strings.TrimRight(line[start:], " "))
}

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]|[^\n]*\r+([^\r\n])`) })

// Output is [Text] for what a program has printed. Its colours go, and so do the lines that it has written over.
func Output(s string) string { return Text(escapes().ReplaceAllString(s, "$1")) }
