package terminal

import (
	"fmt"
	"strings"
)

// Live is some lines at the end of a terminal's output that are drawn again and again.
type Live struct {
	w     *Writer
	drawn int
}

// Live returns such lines, or nil if the cursor cannot be moved.
func (w *Writer) Live() *Live {
	if !w.moves {
		return nil
	}
	return &Live{w: w}
}

// Draw puts lines in the place of the last ones. Without any it wipes those, so that other output can follow.
func (l *Live) Draw(lines ...Span) {
	var out strings.Builder
	if l.drawn > 0 {
		fmt.Fprintf(&out, "\r\x1b[%dA\x1b[J", l.drawn)
	}
	for _, line := range lines {
		out.WriteString(l.w.paint(line.Style, Truncate(Line(line.Text), l.w.Width-1)) + "\n")
	}
	l.drawn = len(lines)
	fmt.Fprint(l.w, out.String())
}
