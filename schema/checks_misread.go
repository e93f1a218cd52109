package schema

import (
	"regexp"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// A shell command is often no YAML, or YAML that says something else. Such a line is refused, and not read
// as it was typed, because a teammate's older Baton would still misread it.

// doubtAboutChecks returns the first line of a config, from 1, that may keep a check from running as it was
// meant. It is 0 if there is none.
func (d *document) doubtAboutChecks() (line int, cause string) {
	index := d.find("checks")
	if index < 0 {
		for _, e := range d.entries {
			if !e.known && withinOneTypo(fold(e.name), "checks") {
				return e.key.Line, "the key " + excerpt(e.name) + " has no effect; write: checks:"
			}
		}
		return 0, ""
	}
	first, lines := d.entries[index].key.Line, splitLines(d.text)
	if d.isFlow() {
		return misreadInFlow(setting{first, lines[first-1:]})
	}
	if next := d.entries[index+1:]; len(next) > 0 {
		lines = lines[:next[0].key.Line-1]
		isApart := strings.TrimSpace(lines[len(lines)-1]) == "" && !isNull(d.entries[index].value)
		if !next[0].known && next[0].about == "" && !isApart {
			return next[0].key.Line, "indent this line if it is a check, or else put an empty line above it"
		}
	}
	return misreadCheck(setting{first, lines[first-1:]})
}

var (
	// checkLine parts a line into its indent with any dash, any name with its colon, and the command.
	checkLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^( *(?:- +)?)((?:"[^"]*"|'[^']*'|[^\s"'!\[{][^"]*?) *:(?:\s+|$))?(.*?)\s*$`)
	})
	blockHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[|>][-+\d]*(\s+#.*)?$`) })
	tagInFlow   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\[{,:]\s*!`) })
)

// misreadCheck is doubtAboutChecks for the lines of the setting checks, which need not be valid YAML.
func misreadCheck(s setting) (line int, cause string) {
	// After a command, lines that are indented further than its own belong to it.
	depth, mayGoOn := -1, false
	for i, text := range s.lines {
		if isGap(text) || isDocumentMark(text) {
			continue
		}
		m := checkLine().FindStringSubmatch(strings.TrimRight(text, "\r\n"))
		lead, command := m[1]+m[2], m[3]
		switch isBare := strings.TrimSpace(lead) == ""; {
		case depth >= 0 && indentOf(text) > depth && mayGoOn:
			continue
		case depth >= 0 && isBare && indentOf(text) >= depth:
			return s.line + i, `YAML joins this line to the one before; for several commands, put "|" after the name, and them below it`
		case command == "" || command[0] == '#':
			depth = -1
			continue
		case (i == 0 || i == 1 && isBare) && strings.ContainsAny(command[:1], "[{") && !strings.HasPrefix(command, "[ -"):
			return misreadInFlow(s)
		}
		value, isText := textOf(command)
		depth, mayGoOn = indentOf(text), blockHeader().MatchString(command) || opensQuote(command)
		if !mayGoOn && (!isText || !isAsTyped(value, command)) {
			return s.line + i, "YAML does not read this command as it was typed; " + correction{text: lead + inline(command, false)}.advice()
		}
	}
	return 0, ""
}

// misreadInFlow is misreadCheck for checks that are all within one pair of brackets.
func misreadInFlow(s setting) (line int, cause string) {
	for i, text := range s.lines {
		if tagInFlow().MatchString(text) {
			return s.line + i, "YAML drops the ! at the start of a command; put quotes around it"
		}
	}
	return 0, ""
}

// textOf returns what YAML makes of a value that is all on one line. An alias is taken at its word.
func textOf(typed string) (text string, ok bool) {
	if typed[0] == '*' || typed[0] == '&' {
		return typed, true
	}
	d, err := parseDocument([]byte("key: " + typed))
	if err != nil {
		return "", false
	}
	value := d.root.Content[1]
	return value.Value, value.Kind == yaml.ScalarNode
}

func opensQuote(typed string) bool {
	return strings.ContainsAny(typed[:1], `"'`) && strings.Count(typed, typed[:1]) == 1
}

// isAsTyped reports whether value is all of a typed command, but for quotes around it, or a comment that a
// shell would leave out too.
func isAsTyped(value, typed string) bool {
	if strings.ContainsAny(typed[:1], `"'`) || value == typed {
		return true
	}
	return strings.HasPrefix(typed, value) && value != "" && strings.Count(value, `"`)%2 == 0 && strings.Count(value, "'")%2 == 0
}
