package exchange

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"baton/gitstore/importer"
	"baton/schema"
)

var todoDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{4}[-/.]\d\d?[-/.]\d\d?$`)
})

// doneFile is where the tools move finished lines to.
const doneFile = "done.txt"

func isTodoPriority(word string) bool {
	return len(word) == 3 && word[0] == '(' && word[2] == ')' && 'A' <= word[1] && word[1] <= 'Z'
}

// isTodoTag reports a +project or an @context. "+1" and "@5pm" are prose.
func isTodoTag(word string) bool {
	first, _ := utf8.DecodeRuneInString(word[1:])
	return (word[0] == '+' || word[0] == '@') && unicode.IsLetter(first)
}

func cutTodoKey(word, key string) (string, bool) {
	name, value, _ := strings.Cut(word, ":")
	return value, value != "" && strings.EqualFold(name, key)
}

// countTodoTxtMarks counts the lines of text, and those with something that only todo.txt would have.
func countTodoTxtMarks(text string) (marked, lines int) {
	for line := range strings.Lines(text) {
		words := strings.FieldsFunc(line, invisible)
		if len(words) == 0 {
			continue
		}
		lines++
		if words[0] == "x" || isTodoPriority(words[0]) || todoDate().MatchString(words[0]) ||
			slices.ContainsFunc(words[1:], func(word string) bool { _, due := cutTodoKey(word, "due"); return due || isTodoTag(word) }) {
			marked++
		}
	}
	return marked, lines
}

// readTodoTxt names file, unless it is "", with each line.
func (l *list) readTodoTxt(file, text string) {
	n := 0
	for line := range strings.Lines(text) {
		n++
		where := strings.TrimSpace(file + " " + lineName(n))
		switch words := strings.FieldsFunc(line, invisible); {
		case len(words) == 0:
		case words[0] == "#" || squash(line) == "" && line[0] < utf8.RuneSelf:
			l.skip(importer.NotATask, where, "%s", trim(line))
		default:
			it := l.add(where, "")
			it.readTodoText(it.readTodoHead(words))
			if file == doneFile {
				it.Status = schema.Done
			}
			it.OldID = derivedID(it.Title, it.CreatedAt.String())
		}
	}
}

// readTodoHead reads "x", the priority and the dates, and returns the words after them.
func (it item) readTodoHead(words []string) []string {
	next := func(fits func(string) bool) (word string) {
		if len(words) > 1 && fits(words[0]) {
			word, words = words[0], words[1:]
		}
		return word
	}
	// A capital X is a word, as in "X server crashes", unless a date follows.
	done := next(func(word string) bool { return word == "x" || word == "X" && todoDate().MatchString(words[1]) }) != ""
	priority := next(isTodoPriority)
	if done {
		it.Status = schema.Done
		it.Since = it.time("completed", next(todoDate().MatchString))
		it.UpdatedAt = it.Since
		if priority == "" {
			priority = next(isTodoPriority)
		}
	}
	it.CreatedAt = it.time("created", next(todoDate().MatchString))
	if priority != "" {
		it.setTodoPriority(priority[1])
	}
	return words
}

func (it item) setTodoPriority(letter byte) {
	it.Priority = max(schema.Urgent-schema.Priority(letter-'A'), schema.Low)
	if letter > 'D' {
		it.Keep("priority", string(letter))
	}
}

// readTodoText reads the tags. Those that end the line leave the title; the others are part of its sentence.
func (it item) readTodoText(words []string) {
	var title []string
	prose, dated := 0, false
	for _, word := range words {
		if due, ok := cutTodoKey(word, "due"); ok && !dated {
			it.setDue(due)
			dated = true
			continue
		}
		if threshold, ok := cutTodoKey(word, "t"); ok && todoDate().MatchString(threshold) && it.DeferUntil.IsZero() {
			it.setDeferral(threshold)
			continue
		}
		if letter, ok := cutTodoKey(word, "pri"); ok && isTodoPriority("("+letter+")") {
			it.setTodoPriority(letter[0])
			continue
		}
		title = append(title, word)
		if isTodoTag(word) {
			it.Labels = append(it.Labels, strings.TrimRight(strings.TrimPrefix(word, "+"), ".,;:!?"))
		} else {
			prose = len(title)
		}
	}
	it.Title = strings.Join(title[:prose], " ")
	if prose == 0 {
		it.Title = strings.Join(words, " ")
	}
}
