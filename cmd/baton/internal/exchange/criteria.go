package exchange

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"baton/schema"
)

const criteriaHeading = "Acceptance criteria"

// texts is a text, or each entry of a list as a bullet.
func (r record) texts(keys ...string) (lines []string) {
	value := r.take(keys...)
	list, isList := value.([]any)
	if !isList {
		return []string{show(value)}
	}
	for _, entry := range list {
		lines = append(lines, "- "+name(entry, "text"))
	}
	return lines
}

// liftCriteria takes the criteria out of the part of a description under their heading, where
// most tools keep them. They are the entries of its list, or without one its lines.
func (it item) liftCriteria() {
	lines := strings.Split(it.Description, "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return len(line) < 40 && squash(line) == squash(criteriaHeading) })
	if start < 0 || strings.Count(strings.Join(lines[:start], "\n"), "```")%2 == 1 {
		return
	}
	end := start + 1
	for end < len(lines) && !endsCriteria(lines[start:end], lines[end]) {
		end++
	}
	var found []schema.Criterion
	var prose []string
	var hasGroups bool
	listed, inEntry := slices.ContainsFunc(lines[start+1:end], isListEntry), false
	for _, line := range lines[start+1 : end] {
		switch text := trim(line); {
		case text == "" || strings.HasPrefix(text, "<!-- AC:"):
		case rank(line) != 0:
			inEntry, hasGroups = false, true
		case inEntry && listed && indentation(line) >= 2:
			found[len(found)-1].Text += "\n" + text
		case isListEntry(line) || !listed:
			found, inEntry = append(found, criterionOf(text)), true
		default:
			prose, inEntry = append(prose, line), false
		}
	}
	seen := map[string]bool{"": true}
	it.SetChecklist(slices.DeleteFunc(found, func(c schema.Criterion) bool { was := seen[c.Text]; seen[c.Text] = true; return was }))
	if hasGroups { // the text stays too, since a criterion may make sense only under its sub-heading
		return
	}
	if prose != nil {
		prose = slices.Concat([]string{lines[start], ""}, prose, []string{""})
	}
	it.Description = strings.TrimSpace(strings.Join(slices.Concat(lines[:start], prose, lines[end:]), "\n"))
}

// endsCriteria reports whether a line ends the part that has the lines before it, of which the first is its heading.
// A lower heading does not. Nor does a bold line under a real heading, if the part begins with such a line.
func endsCriteria(before []string, line string) bool {
	if rank(line) != boldRank {
		return strings.HasPrefix(line, "```") || rank(line) != 0 && rank(line) <= cmp.Or(rank(before[0]), boldRank)
	}
	first := slices.IndexFunc(before[1:], func(line string) bool { return trim(line) != "" })
	return rank(before[0]) == boldRank || first >= 0 && rank(before[1+first]) != boldRank
}

const boldRank = 7

// rank is a heading's level, boldRank for a line that is bold instead, and otherwise 0.
func rank(line string) int {
	if rest := strings.TrimLeft(line, "#"); rest != line && strings.HasPrefix(rest, " ") {
		return len(line) - len(rest)
	} else if strings.HasPrefix(line, "**") && strings.HasSuffix(strings.TrimRight(line, ": "), "**") {
		return boldRank
	}
	return 0
}

func isListEntry(line string) bool { return listMark().MatchString(line) || hasCheckbox(line) }

var listMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:[-*+•]|\d{1,3}[.)])\s+`) })

func criterionOf(line string) schema.Criterion {
	mark, text, boxed := cutCheckbox(line)
	if !boxed {
		text = listMark().ReplaceAllString(line, "")
	}
	if number, rest, _ := strings.Cut(text, " "); boxed && len(number) > 1 && strings.TrimRight(number, "0123456789") == "#" { // as Backlog.md counts them
		text = rest
	}
	return schema.Criterion{Text: trim(text), Met: strings.EqualFold(mark, "x")}
}
