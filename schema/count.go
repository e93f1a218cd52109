package schema

import (
	"math"
	"strings"
)

// countValues counts the keys and list entries of YAML text, and stops once that is past MaxValues or nested too deep to be read.
// The parser needs about 200 bytes for each and cannot be stopped, so they are counted before it starts.
func countValues(text string) int {
	c := counter{textBelow: math.MaxInt}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		c.line(line)
		if c.values > MaxValues || c.brackets > maxDepth {
			break
		}
	}
	return c.values
}

// counter knows just enough YAML to tell punctuation from text.
type counter struct {
	values    int
	brackets  int  // that are open
	quote     byte // that is open, or 0
	inWord    bool // a text without quotes has begun
	owner     int  // the column of the last key or dash
	textBelow int  // lines that are indented further continue a text
}

func (c *counter) line(line string) {
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if indent == len(line) || indent > c.textBelow {
		return
	}
	c.textBelow, c.inWord = math.MaxInt, c.inWord && c.brackets > 0
	space := func(i int) bool { return i < 0 || i >= len(line) || line[i] == ' ' || line[i] == '\t' }
	began := indent // the column of the current text
	for i := indent; i < len(line) && c.values <= MaxValues && c.brackets <= maxDepth; i++ {
		b := line[i]
		if c.quote == 0 && !c.inWord {
			began = i
		}
		switch {
		case c.quote == '"' && b == '\\':
			i++
		case c.quote != 0:
			if b == c.quote {
				c.quote, c.inWord = 0, b == '"' || space(i+1) || line[i+1] != b // two single quotes stand for one
			}
		case space(i):
		case b == '#' && space(i-1):
			i = len(line)
		case !c.inWord && (b == '"' || b == '\''):
			c.quote = b
		case !c.inWord && (b == '&' || b == '!'):
			for !space(i+1) && (c.brackets == 0 || !strings.Contains(",[]{}", line[i+1:i+2])) {
				i++
			}
		default:
			c.mark(b, space(i+1), began)
		}
	}
	if c.inWord && c.brackets == 0 && c.quote == 0 {
		c.textBelow = c.owner
	}
}

// mark takes a character outside quotes, which may be punctuation.
func (c *counter) mark(b byte, beforeSpace bool, began int) {
	inList := c.brackets > 0
	switch {
	case (b == '[' || b == '{') && (inList || !c.inWord):
		c.brackets++
	case (b == ']' || b == '}') && inList:
		c.brackets, c.inWord = c.brackets-1, false
		return
	case b == ',' && inList:
	case beforeSpace && (b == ':' || !c.inWord && (b == '-' || b == '?')):
		c.owner = began
	default:
		c.inWord = true
		return
	}
	c.values, c.inWord = c.values+1, false
}
