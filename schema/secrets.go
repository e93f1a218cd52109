package schema

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Secrets are the texts that have been redacted from a board, the longest first.
type Secrets []Secret

// From returns text without any of them.
func (all Secrets) From(text string) string {
	for _, s := range all {
		text = s.From(text)
	}
	return text
}

// Count is how many of them r has in its Texts.
func (all Secrets) Count(r Record) (count int) {
	for _, s := range all {
		for _, text := range Texts(r) {
			if s.In(*text) {
				count++
				break
			}
		}
	}
	return count
}

// FromTask returns t, which may be nil, or a copy of it without any of them.
func (all Secrets) FromTask(t *Task) *Task {
	if t == nil || all.Count(t) == 0 {
		return t
	}
	return t.without(all).withoutTwins()
}

// FromMemory is FromTask for a memory.
func (all Secrets) FromMemory(m *Memory) *Memory {
	if m == nil || all.Count(m) == 0 {
		return m
	}
	m = new(*m)
	m.Paths = slices.Clone(m.Paths)
	for _, s := range all {
		s.Redact(m)
	}
	return m
}

// FromDeletion is FromTask for a deletion.
func (all Secrets) FromDeletion(d *Deletion) *Deletion {
	if d == nil || all.Count(d) == 0 {
		return d
	}
	d = new(*d)
	for _, s := range all {
		s.Redact(d)
	}
	return d
}

// passage is one text of a file, with the key that it is under.
type passage struct{ key, text string }

// passages lists a file's values and comments as YAML reads them, and last the whole file.
func passages(data []byte) (found []passage) {
	var walk func(key string, n *yaml.Node)
	walk = func(key string, n *yaml.Node) {
		found = append(found, passage{key, n.Value}, passage{"#", n.HeadComment}, passage{"#", n.LineComment}, passage{"#", n.FootComment})
		for i, child := range n.Content {
			if n.Kind == yaml.MappingNode && i%2 == 1 {
				walk(n.Content[i-1].Value, child)
			} else {
				walk(key, child)
			}
		}
	}
	if d, err := parseDocument(data); err == nil && d.root != nil {
		walk("", d.root)
	}
	return append(slices.DeleteFunc(found, func(p passage) bool { return p.text == "" }), passage{"", string(data)})
}

// Spot is where a file has a secret. It tells nothing to whoever lacks that file.
type Spot struct {
	Passage int `json:"passage"`
	Start   int `json:"start"`
	Size    int `json:"size"`
}

// SpotIn finds s in a file.
func (s Secret) SpotIn(data []byte) (Spot, bool) {
	for i, p := range passages(data) {
		for _, spelling := range s.spellings() {
			if at := strings.Index(p.text, spelling); at >= 0 {
				return Spot{i, at, len(spelling)}, true
			}
		}
	}
	return Spot{}, false
}

// Read returns the secret at a spot of the file in which it was found.
func (at Spot) Read(data []byte) (Secret, bool) {
	all := passages(data)
	if at.Passage < 0 || at.Passage >= len(all) || at.Start < 0 || at.Size < 0 || at.Size > len(all[at.Passage].text)-at.Start {
		return "", false
	}
	secret, err := ParseSecret(all[at.Passage].text[at.Start:][:at.Size])
	return secret, err == nil
}

// TakenFromFile lists what a file had where a later version has gained the mark of a redaction.
func TakenFromFile(plain, redacted []byte) (secrets Secrets) {
	if !strings.Contains(string(redacted), strings.TrimSpace(markStart)) {
		return nil
	}
	before, after := passages(plain), passages(redacted)
	for _, marked := range after {
		if !strings.Contains(marked.text, markStart) || slices.Contains(before, marked) {
			continue
		}
		for _, old := range before {
			if old.key == marked.key {
				secrets = append(secrets, takenFrom(old.text, marked.text)...)
			}
		}
	}
	// A redaction takes out every occurrence, so what is still there is something else.
	return slices.DeleteFunc(secrets, func(s Secret) bool {
		return slices.ContainsFunc(after, func(p passage) bool { return s.In(p.text) })
	})
}
