package exchange

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"baton/gitstore/importer"
)

// object is one value of a JSON file: a line, an element of a list, or the whole.
type object struct {
	where string
	value any
}

// unfenced blanks out the fence of a chat's code block around text. Lines keep their numbers.
func unfenced(text string) string {
	if inner, ok := strings.CutSuffix(trim(text), "```"); ok && strings.HasPrefix(inner, "```") {
		_, inner, _ = strings.Cut(inner, "\n")
		return "\n" + inner
	}
	return text
}

func (l *list) readJSON(text string) error {
	objects, err := l.splitJSON(unfenced(text))
	if err != nil {
		return err
	}
	var tags []tag
	if len(objects) == 1 {
		tags = findTags(objects[0].value)
		if r, _ := asRecord(objects[0].value); r.hasAll("totalcount", "items") { // GitHub's search
			objects = numbered("item ", r.list("items"))
		} else if r.has("userstories") && (l.Format == "" || l.Format == PRD) {
			l.Format, objects, tags = PRD, numbered("story ", r.list("userstories")), nil
			l.Name = r.word("branchname") // a runner replaces the file for each feature
		}
	}
	if tags != nil {
		objects = nil
		for _, t := range tags {
			objects = append(objects, t.tasks...)
		}
	}
	if l.Format == "" {
		if len(objects) == 0 {
			return errors.New("it has no tasks")
		}
		if l.Format = detectJSON(objects, tags); l.Format == "" {
			return errUnknownFormat()
		}
	}
	switch l.Format {
	case TaskMaster:
		if tags == nil {
			tags = []tag{{tasks: objects}}
		}
		l.readTaskMaster(tags)
	case GitHub:
		l.readGitHub(objects)
	case Beads:
		l.eachRecord(objects, l.readBead)
	case PRD:
		l.readStories(objects)
	case Tirith:
		l.eachRecord(objects, l.readTirith)
	case Baton:
		l.KeepIDs = true
		l.eachRecord(objects, l.readBaton)
	}
	return nil
}

func (l *list) eachRecord(objects []object, read func(where string, r record)) {
	for i, o := range objects {
		if r, ok := asRecord(o.value); ok {
			read(o.where, r)
		} else if o.value != nil {
			l.skip(importer.Unreadable, o.where, "not a JSON object: %s", show(o.value))
		}
		objects[i].value = nil // a large file is not held twice
	}
}

// splitJSON reads a document, lists or JSON Lines. Only the last can be read
// in part, since only there does damage end with its line.
func (l *list) splitJSON(text string) ([]object, error) {
	objects, err := decodeLoosely(text, 1)
	if err != nil {
		if objects = l.salvageLines(text); objects == nil {
			return nil, err
		}
	}
	// The pages of an API come as one list after another, or as a list of lists.
	for len(objects) > 0 && !slices.ContainsFunc(objects, func(o object) bool { _, isList := o.value.([]any); return !isList }) {
		var elements []any
		for _, o := range objects {
			elements = append(elements, o.value.([]any)...)
		}
		objects = numbered("item ", elements)
	}
	return objects, nil
}

// decodeLoosely is decodeValues, which for a single value allows comments and a comma before a closing bracket.
func decodeLoosely(text string, line int) ([]object, *syntaxError) {
	const mostBrackets = 200_000 // hujson takes a frame of the stack for each level
	objects, err := decodeValues(text, line)
	if err == nil || strings.Count(text, "[")+strings.Count(text, "{") > mostBrackets {
		return objects, err
	}
	standard, looseErr := hujson.Standardize([]byte(text + "\n"))
	if looseErr == nil {
		return decodeValues(string(standard), line)
	}
	// If it got further, the first error was only a comment or a comma.
	var at int
	_, _ = fmt.Sscanf(looseErr.Error(), "hujson: line %d", &at)
	if at = line + min(at-1, strings.Count(strings.TrimRight(text, "\n"), "\n")); at > err.line {
		err = &syntaxError{at, errors.Unwrap(looseErr)}
	}
	return objects, err
}

// salvageLines reads the lines that are whole, and reports the others. It is nil for text that is not JSON Lines.
func (l *list) salvageLines(text string) []object {
	var objects []object
	n := 0
	for line := range strings.Lines(text) {
		n++
		if line = trim(line); strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#") {
			continue
		}
		values, err := decodeLoosely(strings.TrimSuffix(line, ","), n)
		objects = append(objects, values...)
		if err == nil {
			continue
		}
		if objects == nil && (line[0] == '[' || strings.HasSuffix(line, "{") || strings.HasSuffix(line, "[")) {
			return nil // a document starts here
		}
		l.skip(importer.Unreadable, lineName(n), "not JSON (%v): %.200s", err.cause, line)
	}
	return objects
}

func numbered(prefix string, values []any) []object {
	objects := make([]object, len(values))
	for i, value := range values {
		objects[i] = object{fmt.Sprint(prefix, i+1), value}
	}
	return objects
}

type syntaxError struct {
	line  int
	cause error
}

func (e *syntaxError) Error() string {
	return fmt.Sprintf("line %d is not valid JSON: %v; mend it and try again", e.line, e.cause)
}

// decodeValues reads the JSON values in text, which starts at the given line.
func decodeValues(text string, line int) ([]object, *syntaxError) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var objects []object
	for counted := 0; ; {
		start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\n"))
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		var value any
		switch err := decoder.Decode(&value); {
		case err == nil:
			objects = append(objects, object{lineName(line), value})
		case errors.Is(err, io.EOF):
			return objects, nil
		default:
			// A decoder's offsets leave out what it skipped between values.
			end := len(strings.TrimRight(text, " \t\n"))
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text[start:end]), new(struct{}))); ok {
				end, err = start+int(max(syntax.Offset-1, 0)), syntax
			}
			return nil, &syntaxError{line + strings.Count(text[start:end], "\n"), err}
		}
	}
}
