package schema

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"baton/schema/phrase"
)

// A sentence that is typed without quotes may be cut short at " #", or be no YAML at all. There is one cure, so Baton offers it.

// correction is a line, from 1, as it should be. Its text has no line end.
type correction struct {
	line int
	text string
}

func (c correction) advice() string { return "write: " + phrase.Clip(strings.TrimSpace(c.text), 200) }

// Quote returns a task's file with the corrections that its Fixable problems show.
func Quote(data []byte) []byte {
	for range mostCorrections {
		var corrections []correction
		if f, _, err := readUndoubled("", data); err == nil {
			data, corrections = f.data, f.doc.cuts()
		} else if c, ok := correctionFor(data, err); ok {
			corrections = []correction{c}
		}
		if corrections == nil {
			break
		}
		data = corrected(data, corrections...)
	}
	return data
}

const mostCorrections = 20

func splitLines(text string) (lines []string) {
	for text != "" {
		n := lineLength(text)
		lines, text = append(lines, text[:n]), text[n:]
	}
	return lines
}

func corrected(data []byte, corrections ...correction) []byte {
	text, enc, _ := decodeText(data) // the corrections come from it
	lines := splitLines(text)
	for _, c := range corrections {
		old := lines[c.line-1]
		lines[c.line-1] = c.text + old[len(strings.TrimRight(old, "\r\n")):]
	}
	out, _ := enc.NewEncoder().Bytes([]byte(strings.Join(lines, "")))
	return out
}

// cuts finds the texts that end at a comment. One that is meant as a comment has a space after its mark.
func (d *document) cuts() (found []correction) {
	lines := sync.OnceValue(func() []string { return splitLines(d.text) })
	check := func(n *yaml.Node) {
		if c := n.LineComment; n.Kind != yaml.ScalarNode || n.Style != 0 || len(c) < 2 || c[1] == ' ' {
			return
		}
		line := []rune(strings.TrimRight(lines()[n.Line-1], " \t\r\n"))
		if at := min(n.Column-1, len(line)); strings.HasSuffix(string(line[at:]), n.LineComment) {
			found = append(found, correction{n.Line, string(line[:at]) + inline(string(line[at:]), false)})
		}
	}
	for _, e := range d.entries {
		switch {
		case d.isFlow():
		case e.name == "title" || e.name == "description" || e.name == "reason":
			check(e.value)
		case e.known && (e.name == "notes" || e.name == "comments" || e.name == "criteria"):
			for _, note := range noteNodes(e.value) {
				check(note)
				for _, n := range note.Content {
					check(n)
				}
			}
		}
	}
	return found
}

func (d *document) cutTexts() (found []Problem) {
	for _, c := range d.cuts() {
		found = append(found, Problem{Kind: "slip", Line: c.line, Message: `YAML takes " #" for the start of a comment; ` + c.advice(), Warning: true, Fixable: true})
	}
	return found
}

var lineOfText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^( *(?:- +)?(?i:title|description|reason|text|body): +| *- +)(\S.*?)\s*$`)
})

// correctionFor finds the quotes that get a file past err, if there are such.
func correctionFor(data []byte, err error) (c correction, ok bool) {
	const largest = 64 << 10
	text, _, _ := decodeText(data[:min(len(data), largest)])
	at, ok := errors.AsType[*ParseError](err)
	lines := splitLines(text)
	if !ok || len(data) > largest || at.Line < 1 || at.Line > len(lines) || checkText(text) != nil {
		return c, false
	}
	m := lineOfText().FindStringSubmatch(lines[at.Line-1])
	if m == nil || !isSentence(m[2]) {
		return c, false
	}
	c = correction{at.Line, m[1] + inline(m[2], false)}
	_, err = readTask("", corrected(data, c))
	next, failed := errors.AsType[*ParseError](err)
	return c, !failed || next.Line > at.Line
}

// isSentence rules out a note's other keys, and text of which it is a guess whether its quotes belong to it.
func isSentence(text string) bool {
	if quote := text[:1]; quote == `"` || quote == "'" {
		return strings.Count(text, quote) > 1 && !strings.HasSuffix(text, quote)
	}
	return !strings.HasPrefix(text, "at:") && !strings.HasPrefix(text, "by:") && !strings.HasPrefix(text, "{")
}
