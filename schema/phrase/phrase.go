// Package phrase trims, cuts and counts text for messages.
package phrase

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// OneLine turns every run of white space and control characters into one space.
func OneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Clip cuts s to at most n characters, marking the cut.
func Clip(s string, n int) string {
	count, cut := 0, 0
	for i := range s {
		count++
		if count == n {
			cut = i
		} else if count > n {
			return s[:cut] + "…"
		}
	}
	return s
}

// Some lists the first few names and counts the rest.
func Some(names []string) string {
	const most = 8
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Plural is "1 task" or "2 tasks".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Blank reports whether s is empty but for white space.
func Blank(s string) bool { return strings.TrimSpace(s) == "" }

// Names trims names and drops the empty and the repeated. It is nil if none is left.
func Names(names []string) []string {
	var out []string
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if name = strings.TrimSpace(name); name != "" && !seen[name] {
			seen[name] = true
			out = append(out, name)
		}
	}
	return out
}

// UnlessBlank is s, or "" if s is blank.
func UnlessBlank(s string) string {
	if Blank(s) {
		return ""
	}
	return s
}

// HasPrefixFold is strings.HasPrefix without regard to letter case.
func HasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// Roughly is a length of time in one unit.
func Roughly(d time.Duration) string {
	switch {
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}

// Ago says roughly how long before now t was. It is "" if t is not set.
func Ago(t, now time.Time) string {
	switch d := now.Sub(t); {
	case t.IsZero():
		return ""
	case d < time.Minute:
		return "just now"
	default:
		return Roughly(d) + " ago"
	}
}

// ShellWord quotes s, if need be, for a command that is to be copied.
func ShellWord(s string) string {
	if !strings.ContainsAny(s, " \t'\"$`&|;<>()*?[]{}!#") {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Commit is the start of a commit's id, as messages name it.
func Commit(hex string) string { return hex[:min(len(hex), 8)] }
