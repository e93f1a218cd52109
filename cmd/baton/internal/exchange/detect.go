package exchange

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// A list that is read as the wrong format arrives with wrong statuses, and nobody is told.
// So a format is chosen only on what no other tool would write.

func errUnknownFormat() error {
	return fmt.Errorf("it is in no format that Baton can tell for sure; if it is one of %s, say which with --format", strings.Join(Formats(), ", "))
}

// detectText tells the formats apart that are not JSON. For JSON it returns "".
func detectText(name, text string) (string, error) {
	name = strings.ToLower(path.Base(name))
	extension := strings.TrimSuffix(path.Ext(name), ".")
	plain, markedUp := extension == ".txt" || extension == "", extension == ".md" || extension == ".markdown"
	front, _, _ := cutFrontMatter(text)
	header := tableColumns(text)
	switch {
	case isBacklogTask(name, text):
		return Backlog, nil
	case readFrontMatter(front).hasAll("id", "title"): // another tool's card, whose checkboxes are not its tasks
		return "", errUnknownFormat()
	case looksLikeJSON(text):
		return "", nil
	case extension == ".csv" || extension == ".tsv" || isTaskHeader(header):
		return CSV, nil
	case (markedUp || plain && header == nil) && hasCheckbox(text):
		return Markdown, nil
	case markedUp:
		return "", errNoCheckbox
	case strings.HasSuffix(name, "todo.txt") || name == "done.txt":
		return TodoTxt, nil
	}
	// Any line is a todo.txt task, so it takes more than being readable as one.
	if marked, lines := countTodoTxtMarks(text); plain && header == nil && 2*marked >= lines {
		return TodoTxt, nil
	}
	return "", errUnknownFormat()
}

// looksLikeJSON allows for a comment, a code fence or a merge's marker above the first value.
func looksLikeJSON(text string) bool {
	for line := range strings.Lines(unfenced(text)) {
		switch line = trim(line); {
		case line == "", strings.HasPrefix(line, "<<<<<<<"), strings.HasPrefix(line, "//"):
		case line[0] == '[':
			rest := strings.TrimLeft(line, "[ \t")
			return rest == "" || rest[0] == ']' && !strings.Contains(rest, " ") || rest[0] == '{'
		default:
			return line[0] == '{' || strings.HasPrefix(line, "/*") || !hasCheckbox(text) && strings.Contains(text, "}\n{\"")
		}
	}
	return false
}

// detectJSON tells the format from the first tasks. tags is nil unless they were under a "tasks" key.
func detectJSON(objects []object, tags []tag) string {
	for _, o := range objects[:min(len(objects), 100)] {
		r, _ := asRecord(o.value)
		memory, _ := asRecord(r[memoryKey].value)
		kind, state := r.peek("_type"), strings.ToLower(r.peek("state"))
		switch {
		case memory.hasAll("id", "content"), r.hasAll("id", "title", "status", "priority", "version") && !r.has("state", "dependencies") && r.peek("status") != "todo":
			return Baton
		case r.hasAll("number", "title") && slices.Contains([]string{"open", "closed", "merged"}, state):
			return GitHub
		case kind == "memory" && r.has("key"), r.hasAll("id", "title") && (kind == "issue" || r["issuetype"].key == "issue_type" || hasBeadsEdge(r)):
			return Beads
		case tags != nil && r.hasAll("id", "title") && (r.has("teststrategy") || r.hasAll("dependencies", "subtasks") || r.hasAll("dependencies", "details")):
			return TaskMaster
		case r.hasAll("id", "title", "dependson", "paths", "createdby") && r.has("status", "state"):
			return Tirith
		}
	}
	return ""
}

func hasBeadsEdge(r record) bool {
	edges, _ := r["dependencies"].value.([]any)
	return slices.ContainsFunc(edges, func(edge any) bool { e, _ := asRecord(edge); return e.has("dependsonid") })
}
