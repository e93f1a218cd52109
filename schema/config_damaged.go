package schema

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// YAML gives up on a whole file for one bad line. The settings in a config have nothing
// to do with each other, so each is then read by itself.

// setting is the lines from one key at the margin up to the next.
type setting struct {
	line  int // from 1
	lines []string
}

// readEachSetting reads a config for which readConfig gives the error whole.
func readEachSetting(data []byte, whole error) (Config, error) {
	const largest = 64 << 10
	text, _, err := decodeText(data)
	if err != nil || len(text) > largest || checkText(text) != nil {
		return Config{}, whole
	}
	var c Config
	firstLine := map[string]int{}
	for _, s := range splitSettings(text) {
		d, alone, err := readConfig([]byte(strings.Join(s.lines, "")))
		if bad, ok := errors.AsType[*ParseError](err); ok {
			line, cause := s.line+min(max(bad.Line, 1), len(s.lines))-1, bad.Cause
			if at, better := misreadCheck(s); at > 0 && slices.Index(s.keys(), "checks") == 0 {
				line, cause = at, "checks: "+better
			}
			c.spoil(line, cause, s.keys()...)
			continue
		} else if err != nil {
			return Config{}, err
		}
		for _, key := range slices.Sorted(maps.Keys(alone.Unreadable)) {
			c.spoil(s.line+alone.Unreadable[key].Line-1, alone.Unreadable[key].Message, key)
		}
		for _, e := range d.entries {
			i, line := fieldIndex(c.fields(), e.name), s.line+e.key.Line-1
			_, spoilt := c.Unreadable[e.name]
			switch {
			case i < 0 || spoilt:
			case firstLine[e.name] == 0:
				firstLine[e.name] = line
				c.fields()[i].set(alone.fields()[i])
			case !c.fields()[i].equal(alone.fields()[i]):
				c.spoil(line, alreadySet(e.name, firstLine[e.name]), e.name)
			}
		}
	}
	if c.Unclear == nil { // each part is sound, as when a key is repeated with its value
		at, _ := errors.AsType[*ParseError](whole)
		c.spoil(at.Line, at.Cause)
	}
	c.settle()
	return c, nil
}

func splitSettings(text string) (settings []setting) {
	for i, line := range splitLines(text) {
		if i == 0 || !strings.ContainsAny(line[:1], " \t\r\n#-]}") {
			settings = append(settings, setting{line: i + 1})
		}
		last := &settings[len(settings)-1]
		last.lines = append(last.lines, line)
	}
	return settings
}

// keys lists the settings that a line of s begins with, however it is indented or goes on.
func (s setting) keys() (keys []string) {
	fields := new(Config).fields()
	endsKey := func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' }
	for _, line := range s.lines {
		words := strings.FieldsFunc(line, endsKey)
		if isGap(line) || len(words) == 0 {
			continue
		}
		if i := fieldIndex(fields, words[0]); i >= 0 {
			keys = append(keys, fields[i].key)
		}
	}
	return keys
}
