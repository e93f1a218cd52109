package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/schema/phrase"
)

// GitHub takes comments of up to 65,536 characters.
const (
	markdownBudget = 60000 // bytes
	longestText    = 2000  // characters of one title, value or note
	mostDetails    = 20    // of one task
)

// diffMarkdown renders a diff for a pull request. No line begins with a
// user's text, and all of that goes through prose or fenced.
func diffMarkdown(d board.Diff) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### Tasks\n\nOn %s since it left %s: %s.\n", codeSpan(d.Head), codeSpan(d.Base), tally(d))
	if len(d.Holds) > 0 {
		fmt.Fprintf(&out, "\n**Still held after a merge:** %s\n", codeSpan(strings.Join(d.Holds, ", ")))
	}
	if len(d.Settings) > 0 {
		out.WriteString("\n#### Settings\n\n" + markdownDetails("", settingsOf(d)))
	}
	if len(d.Files) > 0 {
		out.WriteString("\n#### Other changes\n\n" + markdownFiles(d))
	}
	left := len(d.Events)
	for _, s := range sectionsOf(d) {
		part := "\n#### " + s.title + "\n\n"
		for _, about := range s.about {
			part += strings.ToUpper(about.label[:1]) + about.label[1:] + ": " + prose(about.text) + "\n\n"
		}
		for _, ev := range s.events {
			part += "- " + codeSpan(ev.TaskID) + " " + prose(ev.Title)
			if ev.By != "" {
				part += " (" + prose(ev.By) + ")"
			}
			part += "\n" + markdownDetails("  ", detailsOf(ev))
			if out.Len()+len(part) > markdownBudget {
				return out.String() + fmt.Sprintf("\nLeft out for length: %d more, which `baton diff` shows.\n", left)
			}
			out.WriteString(part)
			part, left = "", left-1
		}
	}
	return out.String()
}

// withoutOrders changes the words that would skip a host's checks or close an issue. A squash merge copies a pull
// request's text into a commit's message, where code spans do not shield them.
func withoutOrders(text string) string {
	for _, order := range [][2]string{
		{`\[([^\[\]\n]*(?:skip[ _-]*(?:ci|actions)|(?:ci|actions)[ _-]*skip|no[ _-]ci)[^\[\]\n]*)\]`, "($1)"},
		{`(skip)-(checks)|(no)_(ci)\b`, "$1$3 $2$4"},
		{`\b((?:clos|fix|resolv|implement)(?:e|es|ed|ing|s)?:?\s+\S*?(?:#|/issues/|\bgh-))(\d)`, "$1 $2"},
	} {
		text = regexp.MustCompile("(?i)"+order[0]).ReplaceAllString(text, order[1])
	}
	return text
}

// markdownFiles takes at most half of the room.
func markdownFiles(d board.Diff) (text string) {
	files, rewritten := otherFiles(d)
	if rewritten != "" {
		text = "- " + rewritten + "\n"
	}
	for i, f := range files {
		part := "- " + codeSpan(f.File) + ": " + f.Action + "\n"
		for _, c := range f.Changes[:min(len(f.Changes), mostDetails)] { // here a field's name is a user's text too
			part += "  - " + codeSpan(c.Field) + ": " + prose(cmp.Or(c.Old, "(none)")) + " → " + prose(cmp.Or(c.New, "(none)")) + "\n"
		}
		if len(f.Changes) > mostDetails {
			part += fmt.Sprintf("  - and %d more\n", len(f.Changes)-mostDetails)
		}
		if len(text)+len(part) > markdownBudget/2 {
			return text + fmt.Sprintf("- and %d more, which `baton diff` shows\n", len(files)-i)
		}
		text += part
	}
	return text
}

func markdownDetails(indent string, details []detail) (text string) {
	for i, d := range details {
		if i == mostDetails {
			return text + fmt.Sprintf("%s- and %d more\n", indent, len(details)-i)
		}
		text += indent + "- " + d.label
		if d.by != "" {
			text += " by " + prose(d.by)
		}
		switch {
		case d.patch:
			text += ":\n" + fenced(indent+"  ", "diff", d.text)
		case strings.Contains(strings.TrimSpace(d.value()), "\n"):
			text += ":\n" + fenced(indent+"  ", "text", d.value())
		case d.old != "":
			text += ": " + prose(d.old) + " → " + prose(d.text) + "\n"
		default:
			text += ": " + prose(d.text) + "\n"
		}
	}
	return text
}

// A plain word means nothing to Markdown or to a git host, unless the host links it by its shape.
var (
	plainWord  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\(?[\pL\pM\pN'’]+(-[\pL\pM]+)*[.,;:?!)]*$`) })
	linkedWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)[0-9a-f]{7}|www\.`) })
)

// prose is text on one line, with all but its plain words in code spans.
// Backslashes would not do: hosts look for mentions and links in the rendered text, and skip only code.
func prose(text string) string {
	var parts, code []string
	flush := func() {
		if len(code) > 0 {
			parts, code = append(parts, codeSpan(strings.Join(code, " "))), nil
		}
	}
	for word := range strings.FieldsSeq(terminal.Line(phrase.Clip(text, longestText))) {
		if plainWord().MatchString(word) && !linkedWord().MatchString(word) {
			flush()
			parts = append(parts, word)
		} else {
			code = append(code, word)
		}
	}
	flush()
	return strings.Join(parts, " ")
}

// codeSpan quotes with the shortest run of backticks that text lacks; renderers give up on very long ones.
func codeSpan(text string) string {
	text = terminal.Line(phrase.Clip(text, longestText))
	runs := map[int]bool{}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		runs[len(run)] = true
	}
	quote := "`"
	for runs[len(quote)] {
		quote += "`"
	}
	if len(runs) > 0 || text == "" {
		text = " " + text + " "
	}
	return quote + text + quote
}

// fenced is text as a code block. A line that could end it is indented too far to.
func fenced(indent, language, text string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(strings.TrimRight(terminal.Text(phrase.Clip(text, longestText)), "\n"), "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), "~~~") {
			line = "    " + line
		}
		out.WriteString(indent + line + "\n")
	}
	return indent + "~~~" + language + "\n" + out.String() + indent + "~~~\n"
}
