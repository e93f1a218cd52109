package importer

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"baton/schema"
	"baton/schema/phrase"
)

const (
	untitled = "(no title)"
	// keptHeading begins the part of a description that has what no field could hold.
	keptHeading = "## From "
)

// fit brings a within the limits. What a field has no room for moves to the
// description, and what that has no room for to notes.
func (a *arrival) fit(format string) {
	if phrase.Blank(a.Title) {
		a.Title = untitled
		a.Remark(Guessed, "it has no title, and is called %s", untitled)
	}
	a.fitText("title", &a.Title, schema.MaxTitle)
	if len(a.Reason) > schema.MaxNote {
		a.fitText("reason", &a.Reason, schema.MaxNote/utf8.UTFMax)
	}
	for _, name := range []*string{&a.Owner, &a.DoneBy, &a.Assignee, &a.CreatedBy, &a.Scope, &a.Bucket, &a.Team} {
		a.fitText("name", name, schema.MaxName)
	}
	a.fitList("labels", &a.Labels, schema.MaxName)
	a.fitList("paths", &a.Paths, schema.MaxPath)
	a.fitList("criteria", &a.Criteria, schema.MaxCriterion)
	a.Met = slices.DeleteFunc(a.Met, func(text string) bool { return !slices.Contains(a.Criteria, text) })
	a.describeKept(format)

	var notes []schema.Note
	if parts := splitText(a.Description, schema.MaxDescription); len(parts) > 1 {
		notes = []schema.Note{{At: a.CreatedAt, By: a.CreatedBy, Text: a.Description[len(parts[0]):]}}
		a.Description = parts[0]
		a.Remark(OverLimit, "the description continues in the first notes")
	}
	if slices.ContainsFunc(a.Notes, func(n schema.Note) bool { return len(n.Text) > schema.MaxNote }) {
		a.Remark(OverLimit, "a long note is split into several")
	}
	notes, a.Notes = append(notes, a.Notes...), nil
	for _, n := range notes {
		for _, n.Text = range splitText(n.Text, schema.MaxNote) {
			a.Notes = append(a.Notes, n)
		}
	}
	a.fitFile()
}

func (a *arrival) fitText(key string, text *string, limit int) {
	if cut := phrase.Clip(*text, limit); cut != *text {
		a.Keep("full "+key, *text)
		a.Remark(OverLimit, "the %s is cut to %d characters, and is whole in the description", key, limit)
		*text = cut
	}
}

func (a *arrival) fitList(key string, list *[]string, limit int) {
	var fitting, rest []string
	for _, entry := range *list {
		if len(fitting) < schema.MaxList && utf8.RuneCountInString(entry) <= limit {
			fitting = append(fitting, entry)
		} else {
			rest = append(rest, entry)
		}
	}
	*list = fitting
	if len(rest) > 0 {
		a.Keep("further "+key, strings.Join(rest, ", "))
		a.Remark(OverLimit, "%d of its %s are too long or too many, and are in the description", len(rest), key)
	}
}

func (a *arrival) describeKept(format string) {
	if len(a.kept) == 0 {
		return
	}
	var text strings.Builder
	if !phrase.Blank(a.Description) {
		text.WriteString(strings.TrimRight(a.Description, "\n") + "\n\n")
	}
	text.WriteString(keptHeading + format + "\n")
	for _, k := range a.kept {
		text.WriteString("\n- " + phrase.OneLine(k.key) + ": " + strings.ReplaceAll(strings.TrimSpace(k.value), "\n", "\n  "))
	}
	a.Description = text.String()
}

// fitFile leaves out the last notes of a task that no file could hold, with room to spare for new ones.
// It is the only rule by which an item loses text.
func (a *arrival) fitFile() {
	const growth = 8 // the most that YAML's escapes and indentation make of a byte
	size := len(a.Description)
	for _, n := range a.Notes {
		size += len(n.Text) + len(n.By) + 16
	}
	if size*growth < schema.MaxFile/2 {
		return
	}
	if _, err := schema.RenderTask(nil, &a.Task); err == nil {
		return
	}
	notes := a.Notes
	kept := sort.Search(len(notes), func(n int) bool {
		a.Notes = notes[:n+1]
		data, err := schema.RenderTask(nil, &a.Task)
		return err != nil || len(data) > schema.MaxFile-8*schema.MaxNote
	})
	a.Notes = notes[:kept]
	if kept < len(notes) {
		lost := fmt.Sprintf("the last %d of %s did not fit in a task's file of %d MiB, and are only in the original", len(notes)-kept, phrase.Plural(len(notes), "note"), schema.MaxFile>>20)
		a.Notes = append(a.Notes, schema.Note{At: a.UpdatedAt, Text: "On import, " + lost + "."})
		a.problems = append(a.problems, Problem{Kind: OverLimit, Where: a.Where, OldID: a.OldID, Detail: lost, LeftOut: true})
	}
}

// splitText cuts text into parts of at most limit bytes, after a line where one ends near the limit.
func splitText(text string, limit int) []string {
	var parts []string
	for len(text) > limit {
		end := strings.LastIndexByte(text[:limit], '\n') + 1
		if end < limit/2 {
			for end = limit; end > limit-utf8.UTFMax && !utf8.RuneStart(text[end]); {
				end--
			}
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}
