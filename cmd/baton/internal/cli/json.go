package cli

import (
	"bytes"
	"encoding/json"
	"fmt"

	"baton/cmd/baton/internal/terminal"
	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema"
)

// printJSON prints the object v, with any news for the agent, on one line or indented for a terminal. Characters that
// could control a terminal are escaped, which changes nothing for a parser.
func (a *app) printJSON(v any) error {
	if news := a.news(); len(news.Lost)+len(news.Changed) > 0 {
		v = wire.Joined{v, news}
	}
	data, err := schema.JSON(v)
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

func taskJSON(it board.Item) wire.Task { return wire.Task{Item: it, SaysNotReady: true} }

// takenJSON is part of what a command prints that takes a task.
type takenJSON struct {
	PartOf  *board.Aim          `json:"part_of,omitempty"`
	Earlier []board.EarlierWork `json:"earlier_work,omitempty"`
	wire.Checks
}

func tasksJSON(items []board.Item) []wire.Task {
	tasks := make([]wire.Task, len(items))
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
