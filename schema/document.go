package schema

import (
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"gopkg.in/yaml.v3"
)

// document is a parsed file: a mapping, with what it takes to write it back as it was.
type document struct {
	text     string // UTF-8 without a byte order mark; ends with a line end
	encoding encoding.Encoding
	eol      string
	root     *yaml.Node // nil if the file has only comments
	entries  []entry
	// hasOuterComment means that there is one above or below all keys, which root does not show.
	hasOuterComment bool
}

// entry is one key of a mapping, with its value.
type entry struct {
	name       string // the field's key if known, else the key as typed
	known      bool
	key, value *yaml.Node
	// about is set if the entry is kept as it was typed, though it speaks of the field with that key.
	about string
	// doubt says why, unless it is plain what the entry means.
	doubt string
}

// maxDepth is far above what any file needs, and bounds every walk of a document.
const maxDepth = 64

func parseDocument(data []byte) (*document, error) {
	if len(data) > MaxFile {
		return nil, errorAt(0, "%v", errFileTooLarge())
	}
	text, enc, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	if err := checkText(text); err != nil {
		return nil, err
	}
	if len(text) > MaxValues && countValues(text) > MaxValues {
		return nil, errorAt(0, "the file has more than the limit of %d keys and list entries; keep data like that outside .tasks", MaxValues)
	}
	d := &document{text: text, encoding: enc, eol: lineEnd(text)}
	// A block scalar on the last line must not depend on whether the editor ends that line.
	if text != "" && !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\r") {
		d.text += d.eol
	}
	for decoder := yaml.NewDecoder(strings.NewReader(d.text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return d, nil
		} else if err != nil {
			return nil, syntaxError(err, d.text)
		}
		switch root := doc.Content[0]; {
		case isNull(root) && root.Value == "":
		case d.root != nil:
			return nil, errorAt(root.Line, `more follows after "---"; a file holds one set of keys, and long text goes under "description: |"`)
		case root.Kind != yaml.MappingNode:
			return nil, errorAt(root.Line, `expected lines like "key: value", with an ordinary space after the colon`)
		default:
			budget := 4*len(d.text) + 64<<10
			if err := checkSize(root, 0, &budget); err != nil {
				return nil, err
			}
			d.root, d.hasOuterComment = root, doc.HeadComment+doc.FootComment != ""
		}
	}
}

func errFileTooLarge() error { return &LimitError{"file", MaxFile, "bytes"} }

// checkSize walks n as a reader would, through aliases, and stops as soon as
// that goes too deep or costs much more than the file is long.
func checkSize(n *yaml.Node, depth int, budget *int) error {
	if depth > maxDepth {
		return errorAt(n.Line, "nested more than %d levels deep", maxDepth)
	}
	*budget -= 1 + len(n.Value)
	if *budget < 0 {
		return errorAt(n.Line, "aliases (*name) make this file too large to read; write the values out")
	}
	if n.Kind == yaml.AliasNode {
		err := checkSize(n.Alias, depth+1, budget)
		if at, ok := errors.AsType[*ParseError](err); ok {
			at.Line = n.Line
		}
		return err
	}
	for _, child := range n.Content {
		if err := checkSize(child, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// find returns the index of the entry with a name, or -1.
func (d *document) find(name string) int {
	for i, e := range d.entries {
		if e.name == name {
			return i
		}
	}
	return -1
}

// line returns the line of a key, or 0 if the file lacks it.
func (d *document) line(name string) int {
	if i := d.find(name); i >= 0 {
		return d.entries[i].key.Line
	}
	return 0
}

// unknown returns the values of the keys that Baton doesn't know, in a form fit to compare.
func (d *document) unknown() map[string]string {
	values := make(map[string]string, max(0, len(d.entries)-len(Fields)))
	for _, e := range d.entries {
		if !e.known {
			values[e.name] = flowText(e.value)
		}
	}
	return values
}

// hasUnknown reports whether [document.unknown] would return values.
func (d *document) hasUnknown(values map[string]string) bool {
	count := 0
	for _, e := range d.entries {
		if e.known {
			continue
		}
		if value, ok := values[e.name]; !ok || value != flowText(e.value) {
			return false
		}
		count++
	}
	return count == len(values)
}
