package schema

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Status is where a task stands.
type Status string

// The statuses, as a task file spells them.
const (
	Open       Status = "open"
	InProgress Status = "in_progress"
	Blocked    Status = "blocked"
	Done       Status = "done"
)

// Priority orders tasks, higher first. Any integer is allowed.
type Priority int

// The priorities that have names.
const (
	Low    Priority = -1
	Medium Priority = 0
	High   Priority = 1
	Urgent Priority = 2
)

// ParseStatus reads a status in any of its spellings and any letter case.
func ParseStatus(text string) (Status, error) {
	switch fold(text) {
	case "open", "todo", "pending", "new", "notstarted":
		return Open, nil
	case "inprogress", "doing", "started", "wip":
		return InProgress, nil
	case "blocked", "onhold":
		return Blocked, nil
	case "done", "completed", "complete", "closed", "finished", "resolved", "fixed":
		return Done, nil
	}
	return "", fmt.Errorf("%s is not a status; use open, in_progress, blocked or done", excerpt(text))
}

// ResolutionOf is the resolution that a status such as "won't do" means, or "".
func ResolutionOf(word string) string {
	switch strings.ReplaceAll(strings.ReplaceAll(fold(word), "'", ""), "’", "") {
	case "cancelled", "canceled", "wontdo", "wontfix", "notplanned", "declined", "rejected", "abandoned", "dropped", "obsolete":
		return Cancelled
	case "duplicate":
		return Duplicate
	}
	return ""
}

// ParsePriority reads a priority's name, in any letter case, or an integer.
func ParsePriority(text string) (Priority, error) {
	if n, err := parseInteger(text); err == nil {
		return Priority(n), nil
	}
	switch fold(text) {
	case "lowest", "trivial", "p4":
		return Low - 1, nil
	case "low", "minor", "p3":
		return Low, nil
	case "medium", "normal", "p2":
		return Medium, nil
	case "high", "major", "p1":
		return High, nil
	case "urgent", "critical", "highest", "blocker", "p0":
		return Urgent, nil
	}
	return 0, fmt.Errorf("%s is not a priority; use low, medium, high, urgent or an integer", excerpt(text))
}

// Name returns the name of the nearest priority that has one.
func (p Priority) Name() string {
	return [...]string{"low", "medium", "high", "urgent"}[min(max(p, Low), Urgent)-Low]
}

// String returns p's name if it has one, else the integer.
func (p Priority) String() string {
	if p.named() {
		return p.Name()
	}
	return strconv.Itoa(int(p))
}

func (p Priority) named() bool { return Low <= p && p <= Urgent }

// parseInteger reads a decimal integer, also as programs that know only floats write it.
func parseInteger(text string) (int, error) {
	whole, fraction, _ := strings.Cut(strings.TrimSpace(text), ".")
	n, err := strconv.Atoi(whole)
	if err != nil || strings.Trim(fraction, "0") != "" {
		return 0, fmt.Errorf("%s is not an integer", excerpt(text))
	}
	return n, nil
}

// fold drops what spellings of one word differ in: letter case, character width and punctuation.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			r = cmp.Or(width.LookupRune(r).Folded(), r)
		}
		if r == '_' || r == '-' || r == '.' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
}
