package exchange

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"baton/gitstore/importer"
	"baton/schema"
	"baton/schema/phrase"
)

// sheet is the reading of a table's rows.
type sheet struct {
	*list
	*legend
	// keys has the old id for each way in which a cell may name a row. Jira names a parent by a number of its own.
	keys map[string]string
	// nest has the last task at each depth of a list that has a column for that, as Todoist's has.
	nest []*importer.Incoming
	// section is the last row that names one, in such a list.
	section property
	// unclear has the cells whose state could not be told, and passedOver the sections that were taken to mean none.
	unclear    []property
	passedOver []string
}

func (l *list) readCSV(text string, maps []string) error {
	t, err := readTable(text)
	if err != nil {
		return err
	}
	g, err := newLegend(t, maps)
	if err != nil {
		return err
	}
	if err := g.checkColumns(); err != nil {
		return err
	}
	if l.Lacks, l.LooseIDs = g.lacks(), !g.has("id"); t.above != 0 {
		l.skip(importer.NotATask, lineName(t.above), "text above the header")
	}
	s := &sheet{list: l, legend: g, keys: map[string]string{}}
	for _, row := range t.rows {
		where := lineName(row.line)
		switch cells := g.record(row); {
		case trim(strings.Join(row.cells[min(len(row.cells), len(t.header)):], "")) != "":
			l.skip(importer.Unreadable, where, "it has more cells than the header; put quotes around text that contains %q", t.separator)
		case len(cells) == 0:
		case !cells.has(columns["title"]...):
			l.skip(importer.Unreadable, where, "it has no title")
		case cells.has("content") && cells.peek("type") == "note" && s.nest != nil:
			item{s.nest[len(s.nest)-1]}.readNotes(cells.list("content"))
		case cells.has("content") && cells.peek("type") == "section":
			s.section = property{"section", cmp.Or(g.values[wordKey(cells.peek("content"))], cells.peek("content"))}
		case len(cells) == 1 && !g.has("status", "done") && isDivider(show(cells.cell("title").value)):
			s.section = property{"section", cells.cell("title").value}
			l.skip(importer.NotATask, where, "the heading %s, which gives the rows below it their state", s.section.value)
		case cells.has("content") && cells.peek("type") == "meta":
			l.skip(importer.NotATask, where, "the setting %s", cells.peek("content"))
		default:
			s.addRow(row, cells)
		}
	}
	if s.unclear != nil {
		return unclearStates(s.unclear)
	}
	if s.passedOver != nil {
		l.skip(importer.Guessed, "", "these sections are taken to tell no state, so their tasks are open: %s; if one does, say so with --map NAME=done", sampleOf(phrase.Names(s.passedOver)))
	}
	if suspects := g.suspects(); suspects != nil && g.isForeign() {
		l.skip(importer.Guessed, "", "these columns are only kept in the description; if one says that a task is done or archived, map it: %s", strings.Join(suspects, ", "))
	}
	l.RowNumbers = !g.has("created") && !slices.ContainsFunc(l.Tasks, func(in *importer.Incoming) bool { return strings.Trim(in.OldID, "0123456789") != "" })
	s.linkRows()
	return nil
}

// isDivider reports whether a title is a status that is written as a heading, like DONE or "To do:".
func isDivider(title string) bool {
	_, _, known := statusOf(title)
	return known && (title == strings.ToUpper(title) || strings.HasSuffix(title, ":"))
}

func (s *sheet) addRow(row row, cells record) {
	isCard := cells.has("cardid") && !cells.has("id")
	number, it := cells.word("issueid"), s.add(lineName(row.line), cells.word(columns["id"]...))
	if depth, err := strconv.Atoi(cells.word("indent")); err == nil {
		if s.nest = s.nest[:max(0, min(depth-1, len(s.nest)))]; len(s.nest) > 0 {
			it.Within = s.nest[len(s.nest)-1]
		}
		s.nest = append(s.nest, it.Incoming)
	}
	if s.section.value != nil {
		cells["section"] = s.section
	}
	section, hasStatus := trim(show(cells.cell("section").value)), cells.has(columns["status"]...)
	if cell, known := it.readRowStatus(cells, s.has("status", "done") || s.section.value != nil); !known {
		s.unclear = append(s.unclear, cell)
	} else if _, _, known := statusOf(section); !known && section != "" && !hasStatus && it.Status == schema.Open && it.Deleted == nil {
		s.passedOver = append(s.passedOver, section)
	}
	it.readRow(cells)
	if it.Formerly.Title = it.Title; slices.Contains(row.cells, "'"+it.Title) {
		it.Formerly.Title = "'" + it.Title
	}
	if it.Formerly.OldID = cmp.Or(it.OldID, number); isCard || it.Formerly.OldID == "" {
		it.Formerly.OldID = derivedID(it.Formerly.Title)
	}
	it.OldID = cmp.Or(it.OldID, number, derivedID(it.Title))
	s.keys[cmp.Or(number, it.OldID)] = it.OldID
}

// pageLink is what Notion puts after the title of a page that it links to.
var pageLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \((?:https?://[^()\s]*|[^()\s]*\.(?:md|csv))\)`) })

// linkRows reads links that name a row by a key or by its title. Of rows with one title, it is the last one above,
// or else the first.
func (s *sheet) linkRows() {
	titled := map[string]string{}
	for _, in := range slices.Backward(s.Tasks) {
		titled[in.Title], s.keys[in.OldID] = in.OldID, cmp.Or(s.keys[in.OldID], in.OldID)
	}
	find := func(name string) string {
		name = trim(pageLink().ReplaceAllString(name, ""))
		return cmp.Or(s.keys[name], titled[name], name)
	}
	for _, in := range s.Tasks {
		var ids []string
		for names := in.DependsOn; len(names) > 0; { // a title may have commas, at which it has been cut
			n := min(len(names), 8)
			for n > 1 && s.keys[find(strings.Join(names[:n], ", "))] == "" {
				n--
			}
			ids, names = append(ids, find(strings.Join(names[:n], ", "))), names[n:]
		}
		in.Parent, in.DependsOn = find(in.Parent), ids
		titled[in.Title] = in.OldID
	}
}

func (it item) readRow(r record) {
	it.Title = r.word(columns["title"]...)
	it.section("", r.text(columns["description"]...))
	it.setOriginal(r.word("duplicateof", "outwardissuelinkduplicate"))
	it.setAssignees(r.words(columns["assignee"]...))
	if priority := r.word("priority"); priority != "" && strings.Trim(priority, "-.0123456789") == "" {
		it.reject("priority", priority, errors.New("a number may count up or down; say what it means, as with --map "+priority+"=high"))
	} else {
		it.setPriority(priority)
	}
	it.setDue(isoTime(strings.TrimSuffix(r.word(columns["due"]...), " 12:00 AM"))) // which is how Jira writes a date
	it.Labels = r.words(columns["labels"]...)
	it.addType(r.word(columns["type"]...))
	it.DependsOn = r.words(columns["depends_on"]...)
	it.Parent = r.word(columns["parent"]...)
	it.CreatedAt, it.CreatedBy = it.time("created", isoTime(r.word(columns["created"]...))), r.word(columns["creator"]...)
	it.UpdatedAt = it.time("updated", isoTime(r.word(columns["updated"]...)))
	for _, comment := range r.list(columns["comments"]...) {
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

// cell returns the first cell of a kind that has a value. It takes nothing.
func (r record) cell(kind string) property {
	if i := slices.IndexFunc(columns[kind], func(name string) bool { return r.has(name) }); i >= 0 {
		return r[columns[kind][i]]
	}
	return property{}
}

// someDate matches a date even if it is not clear which number is the day.
var someDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d{1,4}[./-] ?\d{1,2}[./-] ?\d{2,4}\b`) })

// readSign reads a cell that says yes, or since when, or no.
func readSign(text string) (yes bool, since time.Time, known bool) {
	at, err := schema.ParseDue(isoTime(text), time.UTC)
	status, ending, isStatus := statusOf(text)
	yes = isYes(text) || isStatus && (status == schema.Done || ending == deleted) || text != "" && err == nil || someDate().MatchString(text)
	isNo := slices.Contains([]string{"", "false", "no", "n", "0", "unchecked", "-", "❌", "✗", "✘", "☐", "⬜"}, strings.ToLower(text))
	return yes, at.At, yes || isNo || isStatus
}

// readRowStatus goes by the first that it knows of: how the task ended, its status, that status's category, the
// sign that it is done, and its section. What is archived and unfinished goes to the trash. If the state cannot be
// told, it returns the cell that was not understood. A section is that only if the table has nothing better.
func (it item) readRowStatus(r record, hasBetter bool) (unclear property, known bool) {
	stated, sign, section, shelf := r.cell("status"), r.cell("done"), r.cell("section"), r.cell("archived")
	status, category, done := r.word(columns["status"]...), r.word("statuscategory"), r.word(columns["done"]...)
	finished, finishedAt, signKnown := readSign(done)
	archived, _, shelfKnown := readSign(trim(show(shelf.value)))
	resolution := schema.ResolutionOf(r.peek("resolution"))
	isKnown := func(word string) bool { _, _, known := statusOf(word); return known }
	isOpen := func(word string) bool { status, _, _ := statusOf(word); return status != schema.Done }
	own, place := status, trim(show(section.value))
	switch {
	case !shelfKnown:
		return shelf, false
	case resolution != "":
		status = resolution
	case schema.ResolutionOf(squash(status)) != "":
	case r.has("canceled", "cancelled") && !slices.Contains([]string{"false", "no", "0"}, squash(r.peek("canceled")+r.peek("cancelled"))):
		status = "cancelled"
	case isKnown(status) && (!isYes(done) || category != "") && (squash(category) != "done" || !isOpen(status)):
	case isKnown(category):
		status = category
	case isKnown(done):
		status = done
	case finished || r.flag("duecomplete"):
		status = "done"
	case status != "":
		return stated, false
	case !signKnown:
		return sign, false
	case isKnown(place):
		status = place
	case place != "" && !hasBetter && !archived:
		return section, false
	}
	if it.setStatus(status); status != own {
		it.Keep("its own status", own)
	}
	if it.Status == schema.Done {
		it.Since = finishedAt
	} else if archived {
		it.State, it.Deleted = schema.State{Status: schema.Open}, &schema.Deleted{}
	}
	return property{}, true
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
