// Package message writes the messages of Baton's commits, and reads them back.
package message

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"baton/schema"
	"baton/schema/phrase"
)

// Message describes a commit. Its texts may be a user's: they are cut short, and made safe for git, a
// git host and a terminal. Of what users write it takes titles only, since no later commit can change a message.
type Message struct {
	// Verb and Subject make the first line: "PREFIX: VERB SUBJECT".
	Verb, Subject string
	Body          string
	// Steps are those of the commits that this one stands for, oldest first.
	Steps []Step
	// Tasks and Agent become the trailers Task and Agent.
	Tasks []string
	Agent string
}

// Style is what a team asks of every message.
type Style struct {
	// Prefix stands before the subject's colon; "" is DefaultPrefix.
	Prefix string
	// SignedOffBy is "NAME <ADDRESS>", or "" for no such trailer.
	SignedOffBy string
}

// DefaultPrefix is the prefix where the config names none.
const DefaultPrefix = "task"

// verbs are all that Baton's subjects have.
var verbs = strings.Fields("add take finish cancel block release reopen edit note delete restore remember import undo recover fix redact configure record adopt tidy")

const (
	maxBody     = 6000
	maxTrailers = 50
)

// About describes a change to tasks, with a body that holds no user's text. With one task, its id and
// title are the subject; with several, their number and as many titles as there is room for.
func About(verb, body string, tasks ...*schema.Task) Message {
	m := Message{Verb: verb, Subject: phrase.Plural(len(tasks), "task"), Body: body}
	for _, t := range tasks {
		m.Tasks = append(m.Tasks, t.ID)
	}
	if len(tasks) == 1 {
		m.Subject = tasks[0].ID + " " + tasks[0].Title
		return m
	}
	m.Body += "\n\n"
	separator := ": "
	for _, t := range tasks[:min(len(tasks), maxTrailers)] {
		title := clip(phrase.OneLine(t.Title), 60)
		m.Subject, separator = m.Subject+separator+title, "; "
		m.Body += fmt.Sprintf("- %s %s\n", t.ID, title)
	}
	if len(tasks) > maxTrailers {
		m.Body += fmt.Sprintf("- and %d more\n", len(tasks)-maxTrailers)
	}
	return m
}

// Text is the whole message. It keeps to the limits of Conventional Commits as commitlint checks them.
func (m Message) Text(style Style) string {
	text := Subject(cmp.Or(style.Prefix, DefaultPrefix)+": ", m.Verb+" "+m.Subject) + "\n\n"
	if body := strings.TrimSpace(defuse(printable(clip(m.Body, maxBody)))); body != "" {
		for line := range strings.Lines(body) {
			for _, part := range wrap(line) {
				text += disarm(part) + "\n"
			}
		}
		text += "\n"
	}
	if steps := stepLines(m.Steps); steps != "" {
		text += steps + "\n"
	}
	if len(m.Tasks) <= maxTrailers {
		for _, id := range m.Tasks {
			text += "Task: " + Value(id) + "\n"
		}
	}
	text += "Agent: " + Value(m.Agent) + "\n"
	if style.SignedOffBy != "" {
		text += "Signed-off-by: " + style.SignedOffBy + "\n"
	}
	return text
}

// Subject is a first line of start and a user's text.
func Subject(start, text string) string {
	return strings.TrimRight(clip(start+defuse(singleLine(text)), lineWidth), ". \ufeff")
}

// Value is a name or an id as a trailer has it.
func Value(text string) string {
	return clip(defuse(singleLine(text)), longestLine-len(implementsKey+beforeKey))
}

// FirstLine is the subject of any commit's message.
func FirstLine(text string) string {
	subject, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return subject
}

// Split parts a first line that has one of Baton's verbs after its prefix.
func Split(subject string) (prefix, verb, rest string, ok bool) {
	prefix, rest, _ = strings.Cut(subject, ": ")
	verb, rest, _ = strings.Cut(rest, " ")
	return prefix, verb, rest, slices.Contains(verbs, verb)
}

// Parse returns the Verb, Subject, Steps and Agent of a message that Baton wrote, whatever its prefix.
// A squash on a git host strings messages together, and is not one.
func Parse(text string) (m Message, ok bool) {
	text = strings.TrimSpace(text)
	subject, body, _ := strings.Cut(text, "\n")
	if _, m.Verb, m.Subject, ok = Split(subject); !ok || strings.Contains(body, "\n* ") {
		return Message{}, false
	}
	for line := range strings.Lines(body) {
		line = strings.TrimSuffix(line, "\n")
		if agent, found := strings.CutPrefix(line, "Agent: "); found {
			m.Agent = agent
		} else if step, found := parseStep(line); found {
			m.Steps = append(m.Steps, step)
		}
	}
	if m.Agent == "" {
		return Message{}, false
	}
	return m, true
}

// Resubject gives a message another first line, and takes out the trailers that make it Baton's.
func Resubject(text, subject string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n")[1:], func(line string) bool {
		return strings.HasPrefix(line, "Task: ") || strings.HasPrefix(line, "Agent: ")
	})
	return strings.TrimSpace(subject+"\n"+strings.Join(lines, "\n")) + "\n"
}
