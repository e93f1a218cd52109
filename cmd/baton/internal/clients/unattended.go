package clients

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Unattended says how a client is started for one prompt on its standard input, with nobody present. It may edit
// files in its folder and call Baton's tools. All else is left to the user's own settings for that client.
type Unattended struct {
	Argv, Env []string
	// Entry, unless nil, must be in the project's file meanwhile, since the client takes a server from nowhere else.
	Entry *Part
}

// UnattendedNames lists the clients that can be started so.
var UnattendedNames = []string{"claude", "codex", "gemini", "opencode"}

// asJSON is also TOML, for a string or a list of them.
func asJSON[T string | []string](value T) string {
	text, _ := json.Marshal(value) // which these types cannot fail
	return string(text)
}

// StartUnattended returns that for a client. server is the command line of `baton mcp`.
func StartUnattended(client string, server []string) (Unattended, error) {
	switch strings.ToLower(strings.TrimSpace(client)) {
	case "claude":
		entry := `"command": ` + asJSON(server[0]) + `, "args": ` + asJSON(server[1:])
		return Unattended{Argv: []string{"claude", "--print", "--mcp-config", `{"mcpServers": {"baton": {` + entry + `, "alwaysLoad": true}}}`,
			"--allowedTools", "mcp__baton", "--permission-mode", "acceptEdits", "--output-format", "stream-json", "--verbose"}}, nil
	case "codex":
		const table = "mcp_servers.baton."
		return Unattended{Argv: []string{"codex", "exec", "--sandbox", "workspace-write", "--json",
			"-c", table + "command=" + asJSON(server[0]), "-c", table + "args=" + asJSON(server[1:]), "-c", table + "env_vars=" + asJSON(needed)}}, nil
	case "gemini": // which loads no server and allows no edit in a folder that it has not been told to trust
		gemini, err := Find(client)
		return Unattended{Argv: []string{"gemini", "--approval-mode", "auto_edit", "--output-format", "stream-json"},
			Env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, Entry: new(gemini.Server(true))}, err
	case "opencode":
		return Unattended{Argv: []string{"opencode", "run", "--format", "json"},
			Env: []string{`OPENCODE_CONFIG_CONTENT={"mcp": {"baton": {"type": "local", "command": ` + asJSON(server) + `}}}`}}, nil
	}
	return Unattended{}, fmt.Errorf("%q is not a client that can be started for you; use %s, or give any agent's command after --", client, strings.Join(UnattendedNames, ", "))
}

// Usage is what a client says that it has spent.
type Usage struct {
	Tokens int     `json:"tokens,omitempty"`
	Cost   float64 `json:"cost_usd,omitempty"`
}

// Add adds other to u.
func (u *Usage) Add(other Usage) { u.Tokens, u.Cost = u.Tokens+other.Tokens, u.Cost+other.Cost }

// event has the fields of all four clients' lines of output. Each fills its own.
type event struct {
	Type, Role, Result string
	Content, Message   json.RawMessage
	Cost               float64 `json:"total_cost_usd"`
	Usage              struct {
		Input      int `json:"input_tokens"`
		Output     int `json:"output_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
	}
	Stats struct {
		Total int `json:"total_tokens"`
	}
	Item struct{ Type, Text string }
	Part struct {
		Text   string
		Cost   float64
		Tokens struct {
			Input, Output, Reasoning int
			Cache                    struct{ Read, Write int }
		}
	}
	Error json.RawMessage
}

// ReadEvent returns what a line of an unattended client's output reports as spent, and what it says to a person.
// A line that is no event is all for a person.
func ReadEvent(line []byte) (spent Usage, said string) {
	var e event
	_ = json.Unmarshal(line, &e) // a field of another shape is skipped, and leaves the others
	var content string
	switch tokens := e.Part.Tokens; {
	case e.Type == "":
		return Usage{}, string(line)
	case slices.Contains([]string{"result", "turn.completed"}, e.Type):
		spent = Usage{e.Stats.Total + e.Usage.Input + e.Usage.Output + e.Usage.CacheRead + e.Usage.CacheWrite, e.Cost}
	case e.Type == "step_finish":
		spent = Usage{tokens.Input + tokens.Output + tokens.Reasoning + tokens.Cache.Read + tokens.Cache.Write, e.Part.Cost}
	case e.Type == "error":
		content = string(e.Message)
	case e.Role == "assistant" && json.Unmarshal(e.Content, &content) == nil:
		return Usage{}, content // which comes in pieces
	case e.Item.Type == "agent_message":
		content = e.Item.Text
	}
	if said = cmp.Or(e.Result, e.Part.Text, content, string(e.Error)); said != "" {
		said += "\n"
	}
	return spent, said
}
