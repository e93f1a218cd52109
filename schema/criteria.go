package schema

import (
	"encoding/json"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"baton/schema/phrase"
)

// Criterion is something that must be true before a task is done, as callers see it.
type Criterion struct {
	Text string `json:"text"`
	Met  bool   `json:"met"`
}

// UnmarshalJSON also takes a bare text.
func (c *Criterion) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.Text) == nil {
		return nil
	}
	type keys Criterion
	return json.Unmarshal(data, (*keys)(c))
}

// Line is c as the nth entry of a checklist.
func (c Criterion) Line(n int) string {
	if c.Met {
		return fmt.Sprintf("%d. [x] %s", n, c.Text)
	}
	return fmt.Sprintf("%d. [ ] %s", n, c.Text)
}

// Checklist lists t's criteria with their ticks.
func (t *Task) Checklist() (list []Criterion) {
	met := setOf(t.Met)
	for _, text := range t.Criteria {
		list = append(list, Criterion{text, met[text]})
	}
	return list
}

// SetChecklist gives t those criteria and ticks.
func (t *Task) SetChecklist(list []Criterion) {
	t.Criteria, t.Met = nil, nil
	for _, c := range list {
		t.Criteria = append(t.Criteria, c.Text)
		if c.Met {
			t.Met = append(t.Met, c.Text)
		}
	}
}

// Unmet lists the numbers, from 1, of the criteria without a tick.
func (t *Task) Unmet() (numbers []int) {
	for i, c := range t.Checklist() {
		if !c.Met {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// readSentences reads a list whose entries may hold commas. A single text has one on each line, perhaps after a bullet.
func readSentences(n *yaml.Node) ([]string, error) {
	if n.Kind != yaml.ScalarNode {
		return readList[string](n)
	}
	text, err := readText(n)
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		for _, mark := range []string{"- ", "* ", "[ ] "} {
			line = strings.TrimPrefix(strings.TrimSpace(line), mark)
		}
		lines[i] = line
	}
	return phrase.Names(lines), err
}
