package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"baton/gitstore/board"
	"baton/schema"
)

// draft is a task as a person edits it: its fields as YAML, a rule, and the
// description as plain Markdown. Values stay as typed, for the board to read.
type draft struct{ board.Fields }

const draftRule = "---"

// draftField is one key of a draft. It is a text or a list.
type draftField struct {
	key  string
	text *string
	list *[]string
	rare bool // left out while empty
}

// fields lists the keys above the rule: the task's in the order of its file, and so the note last.
func (d *draft) fields() (fields []draftField) {
	for _, f := range schema.Fields {
		if arg := f.Argument; arg != nil && arg.Name != "description" {
			text, _ := arg.Of(&d.Fields).(*string)
			list, _ := arg.Of(&d.Fields).(*[]string)
			fields = append(fields, draftField{arg.Name, text, list, arg.Rare})
		}
	}
	return fields
}

func draftOf(t *schema.Task) draft {
	d := draft{schema.InputOf(t)}
	d.Description = tidyDescription(strings.ReplaceAll(t.Description, "\r\n", "\n"))
	return d
}

// tidyDescription drops the blank lines that editors and people put around text.
func tidyDescription(text string) string {
	return strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\r\n")
}

func (d draft) String() string {
	var out strings.Builder
	out.WriteString("# Save and close to apply; empty the file to cancel. A note is added to the\n# task's notes. The description goes below the line of dashes.\n")
	for _, f := range d.fields() {
		switch {
		case f.list != nil:
			var items []string
			for _, item := range *f.list {
				items = append(items, yamlText(item, true))
			}
			fmt.Fprintf(&out, "%s: [%s]\n", f.key, strings.Join(items, ", "))
		case *f.text != "":
			fmt.Fprintf(&out, "%s: %s\n", f.key, yamlText(*f.text, false))
		case !f.rare:
			fmt.Fprintf(&out, "%s:\n", f.key)
		}
	}
	return out.String() + draftRule + "\n" + d.Description + "\n"
}

// yamlText writes s on one line, bare if it reads back so. YAML knows all of Go's escapes.
func yamlText(s string, inList bool) string {
	quoted := strconv.Quote(s)
	var read struct{ Key string }
	if quoted != `"`+s+`"` || s == "" || inList && strings.ContainsAny(s, ",[]{}:?") || yaml.Unmarshal([]byte("key: "+s), &read) != nil || read.Key != s {
		return quoted
	}
	return s
}

func parseDraft(text string) (draft, error) {
	var d draft
	lines := strings.Split(text, "\n")
	rule := slices.IndexFunc(lines, func(line string) bool { return strings.TrimRight(line, " \t") == draftRule })
	if rule < 0 {
		return d, errors.New("the line " + draftRule + " between the fields and the description is missing")
	}
	d.Description = tidyDescription(strings.Join(lines[rule+1:], "\n"))
	var values map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(lines[:rule], "\n")), &values); err != nil {
		return d, fmt.Errorf("%s (text that holds a colon needs quotes)", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	var keys []string
	for _, f := range d.fields() {
		if node, ok := values[f.key]; ok {
			if err := f.read(&node, lines[min(node.Line-1, rule)]); err != nil {
				return d, fmt.Errorf("line %d: %s %w", node.Line, f.key, err)
			}
		}
		keys = append(keys, f.key)
		delete(values, f.key)
	}
	for key, node := range values {
		return d, fmt.Errorf("line %d: there is no field %q; there are %s", node.Line, key, strings.Join(keys, ", "))
	}
	if strings.TrimSpace(d.Title) == "" || strings.TrimSpace(d.Status) == "" {
		return d, errors.New("a task needs a title and a status")
	}
	return d, nil
}

func (f draftField) read(node *yaml.Node, line string) error {
	switch {
	case strings.Contains(line, " #") && node.Kind == yaml.ScalarNode && node.Style == 0 && (f.key == "title" || f.key == "note"):
		return errors.New("would be cut short at the #; put it in quotes")
	case f.text != nil && node.Decode(f.text) != nil:
		return errors.New("is one text; put it in quotes")
	case f.list != nil && node.Decode(f.list) != nil:
		return errors.New("is a list, like [one, two]")
	}
	return nil
}

// changesFrom is the request for what d has changed in the draft of base. The board merges that with others' changes since.
func (d draft) changesFrom(base *schema.Task) board.UpdateRequest {
	req, opened := board.UpdateRequest{ID: base.ID, Base: base}, draftOf(base)
	for _, arg := range schema.Arguments {
		typed := arg.Texts(&d.Fields)
		switch {
		case slices.Equal(typed, arg.Texts(&opened.Fields)):
		case len(typed) == 0:
			req.Clear = append(req.Clear, arg.Name)
		default:
			switch value := arg.Of(&req.Fields).(type) {
			case *string:
				*value = typed[0]
			case *[]string:
				*value = typed
			}
		}
	}
	return req
}
