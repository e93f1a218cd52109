package schema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"baton/schema/phrase"
)

// Check is a shell command with a name.
type Check struct {
	Name    string `json:"name"`
	Command string `json:"command"`
}

// CheckNames gives each check's name in a form that is short enough for a sentence or a proof.
func CheckNames(checks []Check) (names []string) {
	for _, check := range checks {
		names = append(names, phrase.Clip(phrase.OneLine(check.Name), 40))
	}
	return names
}

// WithCheck returns checks with one that runs command, named after its first words, unless one does already.
func WithCheck(checks []Check, command string) []Check {
	if slices.ContainsFunc(checks, func(c Check) bool { return strings.TrimSpace(c.Command) == command }) {
		return checks
	}
	words := cmp.Or(firstWords().FindString(command), "check")
	name := words
	for n := 2; slices.Contains(CheckNames(checks), name); n++ {
		name = fmt.Sprint(words, " ", n)
	}
	return append(slices.Clip(checks), Check{name, command})
}

var firstWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][\w-]{0,11}( [a-z][\w-]{0,11}){0,2}\b`) })

// check writes a check's name and command after lead, which ends at the name's column.
func (e *emitter) check(lead string, c Check) {
	e.write(lead, inline(c.Name, false), ":")
	e.text(strings.Repeat(" ", len(lead)), c.Command, "")
}

// addChecks puts the checks that f has after those of was below the last line of entry i, if that is a plain
// list of names and commands. It reports whether it could.
func (l *layout) addChecks(i int, was, f field) bool {
	want, isChecks := f.ptr.(*[]Check)
	value := l.entries[i].value
	if !isChecks || value.Kind == yaml.ScalarNode || value.Kind == yaml.AliasNode || value.Style&yaml.FlowStyle != 0 {
		return false
	}
	have := *was.ptr.(*[]Check)
	if len(have) > len(*want) || !slices.Equal(have, (*want)[:len(have)]) {
		return false
	}
	lead := strings.Repeat(" ", indentOf(l.lines[value.Content[0].Line-1]))
	if value.Kind == yaml.SequenceNode {
		lead += "- "
	}
	e := emitter{noBlocks: l.noBlocks}
	for _, c := range (*want)[len(have):] {
		e.check(lead, c)
	}
	l.insert(l.spans[i].end, string(e.out))
	return true
}

var errChecks = errors.New(`expected a name and a command on each line, like "unit: go test ./..."`)

// readChecks also takes commands without names, which are then their own.
func readChecks(n *yaml.Node) (checks []Check, err error) {
	if n.Kind != yaml.MappingNode {
		for _, item := range noteNodes(n) {
			if item.Kind == yaml.ScalarNode {
				item = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{item, item}}
			} else if item.Kind != yaml.MappingNode || len(item.Content) != 2 {
				return nil, errChecks
			}
			more, err := readChecks(item)
			checks = append(checks, more...)
			if err != nil {
				return nil, err
			}
		}
		return checks, nil
	}
	for pair := range slices.Chunk(n.Content, 2) {
		command, err := readText(resolve(pair[1]))
		if err != nil || strings.TrimSpace(command) == "" {
			return nil, errChecks
		}
		checks = append(checks, Check{pair[0].Value, command})
	}
	return checks, nil
}
