package message

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/schema"
	"baton/schema/phrase"
)

// Step is what one commit did to one task, before `baton tidy` folded it into another.
// It has no text: that is in the task's file.
type Step struct {
	At       time.Time
	Action   schema.Action
	Task, By string
	// Fields are those that it changed, the state aside.
	Fields []string
	Notes  int
	// Ticks is how many criteria were met after it, if it changed that.
	Ticks int
	// Via is the command that made it, if that was undo, recover or fix.
	Via string
}

const maxSteps = 1000

func (s Step) line() string {
	with := slices.Clone(s.Fields)
	if s.Ticks > 0 {
		with = append(with, phrase.Plural(s.Ticks, "tick"))
	}
	if s.Via != "" {
		with = append(with, "via "+s.Via)
	}
	if s.Notes > 0 {
		with = append(with, phrase.Plural(s.Notes, "note"))
	}
	line := fmt.Sprintf("- %s %s %s by %s", s.At.UTC().Format(time.RFC3339), s.Action, s.Task, Value(s.By))
	for ; len(with) > 0; with = with[1:] { // a field that is left out is told with another step
		if whole := line + "; with " + strings.Join(with, ", "); length(whole) <= longestLine {
			return whole
		}
	}
	return line
}

func parseStep(line string) (s Step, ok bool) {
	words := strings.SplitN(line, " ", 4)
	if len(words) < 4 || words[0] != "-" {
		return s, false
	}
	at, err := time.Parse(time.RFC3339, words[1])
	rest, with, _ := strings.Cut(words[3], "; with ")
	s.At, s.Action = at, schema.Action(words[2])
	s.Task, s.By, ok = strings.Cut(rest, " by ")
	for _, item := range phrase.Names(strings.Split(with, ",")) {
		if count, _, isNotes := strings.Cut(item, " note"); isNotes {
			s.Notes, _ = strconv.Atoi(count)
		} else if count, _, isTicks := strings.Cut(item, " tick"); isTicks {
			s.Ticks, _ = strconv.Atoi(count)
		} else if via, isVia := strings.CutPrefix(item, "via "); isVia {
			s.Via = via
		} else {
			s.Fields = append(s.Fields, item)
		}
	}
	return s, ok && err == nil && s.Action != "" && strings.Trim(words[2], "abcdefghijklmnopqrstuvwxyz") == ""
}

// stepLines has all of a task's steps or none. A task without any reads as one change.
func stepLines(steps []Step) string {
	untold := map[string]bool{}
	for i, s := range steps {
		back, ok := parseStep(s.line())
		if !ok || back.Task != Value(s.Task) || length(s.line()) > longestLine || i >= maxSteps {
			untold[s.Task] = true
		}
	}
	var lines strings.Builder
	for _, s := range steps {
		if !untold[s.Task] {
			lines.WriteString(s.line() + "\n")
		}
	}
	return lines.String()
}
