package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// JSON is json.Marshal with <, > and & left as they are, for a person or a model to read.
func JSON[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// MarshalJSON writes t with the file's keys. The keys id,
// title, status, priority and version are always there, and each criterion has its tick. HTML is left as it is,
// though encoding/json escapes it afterwards unless told SetEscapeHTML(false).
func (t Task) MarshalJSON() ([]byte, error) { return t.JSONWithout() }

// JSONWithout is MarshalJSON with some keys left out.
func (t Task) JSONWithout(keys ...string) ([]byte, error) {
	t.fillDefaults()
	var members []string
	for _, f := range t.fields() {
		always := slices.Contains([]string{"id", "title", "priority", "version"}, f.key)
		if f.empty() && !always || slices.Contains(keys, f.key) || f.key == "met" {
			continue
		}
		value := f.jsonValue()
		if f.key == "criteria" {
			value = t.Checklist()
		}
		data, err := JSON(value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.key, err)
		}
		members = append(members, `"`+f.key+`":`+string(data))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (f field) jsonValue() any {
	switch p := f.ptr.(type) {
	case *time.Time, *time.Duration:
		return f.text()
	case *Priority:
		if p.named() {
			return p.Name()
		}
	}
	return f.ptr
}

// UnmarshalJSON reads what MarshalJSON writes, with values in any spelling that
// a file may have. It ignores unknown keys.
func (t *Task) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil || values == nil {
		return err
	}
	var read Task
	if raw, ok := values["criteria"]; ok {
		var list []Criterion
		if err := json.Unmarshal(raw, &list); err != nil {
			return fmt.Errorf("criteria: %w", err)
		}
		read.SetChecklist(list)
		delete(values, "criteria")
	}
	for _, f := range read.fields() {
		if raw, ok := values[f.key]; ok && string(raw) != "null" {
			if err := f.readJSON(raw); err != nil {
				return fmt.Errorf("%s: %w", f.key, err)
			}
		}
	}
	read.fillDefaults()
	*t = read
	return nil
}

func (f field) readJSON(raw json.RawMessage) error {
	if p, ok := f.ptr.(**Proof); ok {
		if json.Unmarshal(raw, p) != nil { // the key had another use in that file
			*p = nil
		}
		return nil
	}
	if _, isList := f.items(); isList {
		return json.Unmarshal(raw, f.ptr)
	}
	text := string(raw)
	switch raw[0] {
	case '[', '{':
		return errors.New("expected one value, not a list or an object")
	case '"':
		if err := json.Unmarshal(raw, &text); err != nil {
			return err
		}
	}
	return f.parse(text)
}
