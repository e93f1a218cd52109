package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"baton/schema"
	"baton/schema/phrase"
)

// columns has the names, squashed, that spreadsheets and trackers have for each kind of column. The first that has
// a value counts.
var columns = map[string][]string{
	"title":       {"title", "summary", "taskname", "task", "name", "subject", "cardname", "item", "todo", "content"},
	"id":          {"issuekey", "key", "id", "taskid", "identifier", "number", "cardid"},
	"description": {"description", "details", "body", "notes", "carddescription", "taskcontent"},
	"status":      {"status", "state"},
	"category":    {"statuscategory"},
	// A section is where a board shows the task, which may or may not be by its state.
	"section": {"listname", "sectioncolumn", "progress", "stage", "column", "list", "section", "bucketname"},
	"done": {"done", "completed", "complete", "completedat", "completeddate", "resolved", "closed", "closedat", "iscompleted",
		"finished", "datecompleted", "completedon", "completiondate", "datefinished", "finishedon", "datedone", "dateclosed"},
	"archived":   {"archived", "archivedat", "archive", "isarchived"},
	"resolution": {"resolution"},
	"priority":   {"priority"},
	"due":        {"duedate", "due", "dueat", "deadline"},
	"assignee":   {"assignee", "assignees", "assignedto", "owner", "members", "responsible"},
	"labels":     {"labels", "label", "tags"},
	"type":       {"issuetype", "type"},
	"depends_on": {"blockedby", "dependson", "dependencies", "inwardissuelinkblocks", "blockedbydependencies", "blockers", "predecessors"},
	"parent":     {"parentkey", "parentissue", "parent", "parentid", "customfieldepiclink", "parenttask", "parentitem"},
	"criteria":   {"acceptancecriteria", "customfieldacceptancecriteria", "criteria"},
	"comments":   {"comment", "comments"},
	"created":    {"created", "createdat"},
	"updated":    {"updated", "updatedat", "lastmodified"},
	"creator":    {"reporter", "creator", "createdby"},
}

// keep is the kind of a column that is only to be kept in the description.
const keep = "keep"

// kindOf returns the kind of a column with some name, or "".
func kindOf(name string) string {
	name = squash(name)
	for kind, names := range columns {
		if slices.Contains(names, name) {
			return kind
		}
	}
	return ""
}

func hasColumn(header []string, kinds ...string) bool {
	return slices.ContainsFunc(header, func(name string) bool { return slices.Contains(kinds, kindOf(name)) })
}

func isTaskHeader(header []string) bool {
	return hasColumn(header, "title") && hasColumn(header, "status", "done", "due", "priority", "assignee", "archived")
}

// wordKey is what two spellings of a column's name or of a value have in common.
func wordKey(word string) string { return cmp.Or(squash(word), trim(word)) }

// legend says what a table's columns and values mean.
type legend struct {
	table
	columns []column
	// values has what the user has said that values mean, by wordKey.
	values map[string]string
}

type column struct {
	heading string
	// name is the key under which a row's record has its cell.
	name string
	// kind is "" if it is not known. mapped means that the user has given it.
	kind   string
	mapped bool
}

// newLegend reads maps, which are texts like FROM=TO.
func newLegend(t table, maps []string) (*legend, error) {
	g := &legend{table: t, values: map[string]string{}}
	for i, heading := range t.header {
		heading = cmp.Or(trim(heading), fmt.Sprint("column ", i+1))
		g.columns = append(g.columns, column{heading: heading, name: wordKey(heading), kind: kindOf(heading)})
	}
	for _, text := range maps {
		if err := g.readMap(text); err != nil {
			return nil, fmt.Errorf("--map %s: %w", phrase.ShellWord(text), err)
		}
	}
	return g, nil
}

func (g *legend) readMap(text string) error {
	at := strings.LastIndex(text, "=")
	if at <= 0 {
		return errors.New("it needs the form FROM=TO")
	}
	from, to := wordKey(text[:at]), trim(text[at+1:])
	kind := kindOf(to)
	if to == keep {
		kind = keep
	}
	_, _, isStatus := statusOf(to)
	_, notPriority := schema.ParsePriority(to)
	switch isColumn := slices.ContainsFunc(g.columns, func(c column) bool { return wordKey(c.heading) == from }); {
	case isColumn && kind != "":
		g.rename(from, kind)
	case isStatus || notPriority == nil || to == "yes" || to == "no":
		g.values[from] = to
	case isColumn:
		return errors.New("a column can be " + columnKinds())
	case kind != "" && to != statusBlank:
		return fmt.Errorf("there is no such column; it has %.300s", strings.Join(g.header, ", "))
	default:
		return errors.New("a value can be " + statusWords + ", or a priority")
	}
	return nil
}

const statusWords = "open, in_progress, blocked, done, cancelled or deleted"

func columnKinds() string {
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(columns)), func(kind string) bool { return kindOf(kind) == "" })
	return strings.Join(kinds, ", ") + " or " + keep
}

// rename gives the columns with a name a kind. Others of that kind are then only kept, unless they add up.
func (g *legend) rename(from, kind string) {
	for i, c := range g.columns {
		isRival := !c.mapped && c.kind == kind && kind != "labels" && kind != "comments"
		if isMeant := wordKey(c.heading) == from; isMeant && kind != keep {
			g.columns[i] = column{c.heading, columns[kind][0], kind, true}
		} else if isMeant || isRival {
			g.columns[i] = column{c.heading, "'" + wordKey(c.heading), keep, true} // no reader asks for this name
		}
	}
}

// record leaves out empty cells. Columns with one name, as Jira has for labels and comments, give a list.
func (g *legend) record(row row) record {
	r := record{}
	for i, cell := range row.cells[:min(len(row.cells), len(g.columns))] {
		if trim(cell) == "" {
			continue
		}
		if len(cell) > 1 && cell[0] == '\'' && strings.Contains("-+=@>", cell[1:2]) { // which keeps a spreadsheet from taking it for a formula
			cell = cell[1:]
		}
		c := g.columns[i]
		if slices.Contains([]string{"status", "category", "section", "done", "archived", "resolution", "priority"}, c.kind) {
			cell = cmp.Or(g.values[wordKey(cell)], cell)
		}
		switch earlier := r[c.name].value.(type) {
		case nil:
			r[c.name] = property{c.heading, cell}
		case []any:
			r[c.name] = property{c.heading, append(earlier, cell)}
		default:
			r[c.name] = property{c.heading, []any{earlier, cell}}
		}
	}
	return r
}

// has reports whether the table has a column of one of some kinds.
func (g *legend) has(kinds ...string) bool {
	return slices.ContainsFunc(g.columns, func(c column) bool { return slices.Contains(kinds, c.kind) })
}

// lacks lists the keys of the fields that the table has no column for.
func (g *legend) lacks() (keys []string) {
	for key, kinds := range map[string][]string{
		"status": {"status", "category", "section", "done", "archived", "resolution"}, "description": {"description"}, "criteria": {"description", "criteria"}, "met": {"description", "criteria"},
		"priority": {"priority"}, "due": {"due"}, "assignee": {"assignee"}, "labels": {"labels"}, "depends_on": {"depends_on"}, "parent": {"parent"},
	} {
		if !g.has(kinds...) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
