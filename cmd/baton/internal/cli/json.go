package cli

import (
	"bytes"
	"encoding/json"
	"fmt"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
)

// printJSON prints the object v, with any news for the agent, on one line or indented for a terminal. Characters that
// could control a terminal are escaped, which changes nothing for a parser.
func (a *app) printJSON(v any) error {
	if news := a.news(); len(news.Lost)+len(news.Changed) > 0 {
		v = joined{v, news}
	}
	data, err := marshal(v)
	if err != nil {
		return err
	}
	if a.out.IsTerminal() {
		var indented bytes.Buffer
		if err := json.Indent(&indented, data, "", "  "); err != nil {
			return err
		}
		data = indented.Bytes()
	}
	_, err = a.out.Write(safeJSON(data))
	return err
}

// safeJSON returns data with a last line end, and without what could control a terminal.
func safeJSON(data []byte) []byte {
	var out bytes.Buffer
	for _, r := range string(data) {
		if r != '\n' && terminal.Unsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return append(out.Bytes(), '\n')
}

// marshal is json.Marshal without the escaping of HTML.
func marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(out.Bytes()), err
}

// joined is one JSON object with the keys of several. Embedding cannot do
// that for a type with a MarshalJSON of its own, as a task is.
type joined []any

func (j joined) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, part := range j {
		data, err := marshal(part)
		if err != nil {
			return nil, err
		}
		if data[0] == '{' && len(data) > len("{}") {
			members = append(members, data[1:len(data)-1])
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// taskJSON is a task with its file's keys, and what the board knows besides. It says so also if the task is not ready.
func taskJSON(it board.Item) joined {
	standing := wire.StandingOf(it)
	return joined{it.Task, struct {
		Ready bool `json:"ready"`
		wire.Standing
		File string `json:"file,omitempty"`
	}{standing.Ready, standing, it.File}}
}

// partOfJSON is part of what a command prints that takes a task.
type partOfJSON struct {
	PartOf *board.Aim `json:"part_of,omitempty"`
}

func tasksJSON(items []board.Item) []joined {
	tasks := make([]joined, len(items))
	for i, it := range items {
		tasks[i] = taskJSON(it)
	}
	return tasks
}

// outcomeJSON is part of what every command that may write prints.
type outcomeJSON struct {
	Effect   string   `json:"effect"`
	Branch   string   `json:"branch,omitempty"`
	Commit   string   `json:"commit,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func outcomeOf(o board.Outcome) outcomeJSON {
	return outcomeJSON{wire.Status("changed", o), o.Branch, o.Commit, o.AllWarnings()}
}

// orEmpty makes a nil list print as [] and not as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
