package exchange

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"baton/gitstore/importer"
	"baton/schema"
)

// The names of columns, squashed, that spreadsheets, Jira and Linear have for a field. The first that has a value counts.
var (
	titleColumns  = []string{"title", "summary", "taskname", "task", "name", "subject", "cardname", "item", "todo"}
	idColumns     = []string{"issuekey", "key", "id", "taskid", "identifier", "number"}
	statusColumns = []string{"status", "state"}
	doneColumns   = []string{"done", "completed", "complete", "completedat", "resolved", "closed", "closedat"}
	dueColumns    = []string{"duedate", "due", "dueat", "deadline"}
)

// tableReader reads text with the separator that its header has most of.
func tableReader(text string) *csv.Reader {
	var separator rune
	header, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	if named, ok := strings.CutPrefix(header, "sep="); ok && len(named) == 1 { // as Excel is told
		separator, text = rune(named[0]), strings.Replace(text, header, "", 1)
	} else {
		unquoted := ""
		for i, part := range strings.Split(header[:min(len(header), 4096)], `"`) {
			if i%2 == 0 {
				unquoted += part
			}
		}
		separator = slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int {
			return cmp.Compare(strings.Count(unquoted, string(a)), strings.Count(unquoted, string(b)))
		})
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// tableColumns returns the squashed header of what begins as a table, or nil.
func tableColumns(text string) (columns []string) {
	const sample = 1 << 20
	r := tableReader(text[:min(len(text), sample)])
	r.LazyQuotes = true
	header, _ := r.Read()
	first, _ := r.Read()
	if len(header) < 2 || len(first) != len(header) || hasCheckbox(header[0]) || strings.HasPrefix(header[0], "# ") {
		return nil
	}
	if marked, _ := countTodoTxtMarks(strings.Join(header, " ")); marked > 0 {
		return nil
	}
	for _, name := range header {
		columns = append(columns, squash(name))
	}
	return columns
}

func isTaskHeader(columns []string) bool {
	return hasOneOf(columns, titleColumns) && hasOneOf(columns, slices.Concat(statusColumns, doneColumns, dueColumns, []string{"priority", "assignee"}))
}

func hasOneOf(columns, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(columns, name) })
}

func (l *list) readCSV(text string) error {
	err := l.readRows(tableReader(text))
	if errors.Is(err, csv.ErrBareQuote) { // as in 5" nail. Any other quote out of place could hide the rows after it.
		r := tableReader(text)
		l.Tasks, l.Problems, r.LazyQuotes = nil, nil, true
		err = l.readRows(r)
	}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf("the row that starts on line %d is not valid CSV: %w; mend it and try again", bad.StartLine, bad.Err)
	}
	return err
}

func (l *list) readRows(r *csv.Reader) error {
	header, err := r.Read()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(header, func(name string) bool { return slices.Contains(titleColumns, squash(name)) }) {
		return fmt.Errorf("its first line (%.100s) names no column for the titles; call one of them Title", strings.Join(header, ", "))
	}
	keys := map[string]string{} // Jira names a parent by a number of its own
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		line, _ := r.FieldPos(0)
		switch cells := recordOf(header, row); {
		case trim(strings.Join(row[min(len(row), len(header)):], "")) != "":
			l.skip(importer.Unreadable, lineName(line), "it has more cells than the header; put quotes around text that contains %q", r.Comma)
		case len(cells) == 0:
		case !cells.has(titleColumns...):
			l.skip(importer.Unreadable, lineName(line), "it has no title")
		default:
			number, it := cells.word("issueid"), l.add(lineName(line), cells.word(idColumns...))
			it.readRow(cells)
			it.OldID = cmp.Or(it.OldID, number, derivedID(it.Title))
			keys[cmp.Or(number, it.OldID)] = it.OldID
		}
	}
	for _, in := range l.Tasks {
		in.Parent = cmp.Or(keys[in.Parent], in.Parent)
	}
	return nil
}

// recordOf leaves out empty cells. Columns with one name, as Jira has for labels and comments, give a list.
func recordOf(header, row []string) record {
	r := record{}
	for i, cell := range row[:min(len(row), len(header))] {
		if trim(cell) == "" {
			continue
		}
		key := cmp.Or(trim(header[i]), fmt.Sprint("column ", i+1))
		name := cmp.Or(squash(key), key)
		switch earlier := r[name].value.(type) {
		case nil:
			r[name] = property{key, cell}
		case []any:
			r[name] = property{key, append(earlier, cell)}
		default:
			r[name] = property{key, []any{earlier, cell}}
		}
	}
	return r
}

func (it item) readRow(r record) {
	it.Title = r.word(titleColumns...)
	it.section("", r.text("description", "details", "body", "notes", "carddescription"))
	it.readRowStatus(r)
	it.setOriginal(r.word("duplicateof", "outwardissuelinkduplicate"))
	it.setAssignees(r.words("assignee", "assignees", "assignedto", "owner"))
	if priority := r.word("priority"); priority != "" && strings.Trim(priority, "-.0123456789") == "" {
		it.reject("priority", priority, errors.New("a number may count up or down; use low, medium, high or urgent"))
	} else {
		it.setPriority(priority)
	}
	it.setDue(isoTime(strings.TrimSuffix(r.word(dueColumns...), " 12:00 AM"))) // which is how Jira writes a date
	it.Labels = r.words("labels", "label", "tags")
	it.addType(r.word("issuetype", "type"))
	it.DependsOn = r.words("blockedby", "dependson", "dependencies", "inwardissuelinkblocks")
	it.Parent = r.word("parentkey", "parentissue", "parent", "parentid", "customfieldepiclink")
	it.CreatedAt, it.CreatedBy = it.time("created", isoTime(r.word("created", "createdat"))), r.word("reporter", "creator", "createdby")
	it.UpdatedAt = it.time("updated", isoTime(r.word("updated", "updatedat", "lastmodified")))
	for _, comment := range r.list("comment", "comments") {
		note := schema.Note{Text: show(comment)}
		if parts := strings.SplitN(note.Text, ";", 3); len(parts) == 3 { // Jira's: time, author, text
			if at, err := schema.ParseDue(isoTime(parts[0]), time.UTC); err == nil {
				note = schema.Note{At: at.At, By: parts[1], Text: parts[2]}
			}
		}
		it.Notes = append(it.Notes, note)
	}
	it.keepRest(r)
}

// readRowStatus goes by the first that it knows of: how the task ended, its status, that status's category, and the sign that it is done.
func (it item) readRowStatus(r record) {
	status, category, done := r.word(statusColumns...), r.word("statuscategory"), r.word(doneColumns...)
	finishedAt, err := schema.ParseDue(isoTime(done), time.UTC)
	finished := isYes(done) || squash(done) == "done" || done != "" && err == nil
	resolution := schema.ResolutionOf(r.peek("resolution"))
	_, _, known := statusOf(status)
	stated := status
	switch {
	case resolution != "":
		status = resolution
	case schema.ResolutionOf(status) != "":
	case r.has("canceled", "cancelled") && !slices.Contains([]string{"false", "no", "0"}, squash(r.peek("canceled")+r.peek("cancelled"))):
		status = "cancelled"
	case known && (!isYes(done) || category != ""):
	case category != "":
		status = category
	case finished:
		status = "done"
	case status == "" && !slices.Contains([]string{"", "false", "no", "n", "0", "unchecked"}, squash(done)):
		status = "done: " + done
	}
	it.setStatus(status)
	if status != stated {
		it.Keep("its own status", stated)
	}
	if it.Status == schema.Done {
		it.Since = finishedAt.At
	}
}

// isoTime respells the times of Jira and of Linear, and leaves any other as it is.
func isoTime(text string) string {
	zoneless, _, _ := strings.Cut(text, " (")
	for _, layouts := range [][2]string{
		{"2/Jan/06 3:04 PM", time.RFC3339}, {"2/Jan/06 15:04", time.RFC3339}, {"2/Jan/06", time.DateOnly}, {"Mon Jan 2 2006 15:04:05 GMT-0700", time.RFC3339},
	} {
		if at, err := time.Parse(layouts[0], zoneless); err == nil {
			return at.Format(layouts[1])
		}
	}
	return text
}
