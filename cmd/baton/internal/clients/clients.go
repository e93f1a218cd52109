// Package clients knows where each MCP client looks for a project's servers, hooks and instructions,
// and puts Baton's parts into those files, or takes them out, without touching anything else. It does no I/O.
package clients

import (
	"fmt"
	"slices"
	"strings"
)

// Client is an MCP client.
type Client struct {
	Name string
	// Advice is what the user must still do once the files are written.
	Advice string

	file string
	// server gives the entry that starts `baton` with some arguments. With first, it is as the first release wrote it.
	server func(args []string, first bool) entry
	// before and full are arguments: before "mcp", and after it in the place of --lean.
	before, full []string
	// toolPrefix comes before a tool's own name in the client's.
	toolPrefix string

	// settings is the file for hooks and permissions. permissions is nil if the client needs none.
	settings           string
	hooks, permissions entry
	// trustsLean is set if the lean entry allows its tools by itself.
	trustsLean bool
	dialect    dialect
	// grammar is that of settings, and serverGrammar that of file.
	grammar, serverGrammar grammar
	// instructions has the files for those, in the order in which one keeps the client from reading the next.
	instructions []string
}

// needed are the variables by which git finds the user's name, keys and settings. Some clients keep them from a server.
var needed = []string{
	"SSH_AUTH_SOCK", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GNUPGHOME", "GPG_TTY", "GIT_SSH_COMMAND", "GH_TOKEN",
	"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL", "BATON_AGENT",
}

func quoted(words []string) string { return `["` + strings.Join(words, `", "`) + `"]` }

// All lists the clients.
func All() []Client {
	const stdio, command = `"type": "stdio"`, `"command": "baton"`
	plain := func(key string, more ...string) func([]string, bool) entry {
		return func(args []string, _ bool) entry {
			return inJSON(key, append([]string{stdio, command, `"args": ` + quoted(args)}, more...)...)
		}
	}
	claude := func(args []string, first bool) entry {
		if !slices.Contains(args, "--lean") { // all sixteen tools are better left behind its search
			return plain("mcpServers")(args, first)
		}
		return plain("mcpServers", `"alwaysLoad": true`)(args, first)
	}
	gemini := func(args []string, first bool) entry {
		members := []string{command, `"args": ` + quoted(args)}
		if !first { // it strips the names that look like a secret's
			members = append(members, `"env": {"SSH_AUTH_SOCK": "${SSH_AUTH_SOCK:-}", "GIT_AUTHOR_NAME": "${GIT_AUTHOR_NAME:-}", "GIT_AUTHOR_EMAIL": "${GIT_AUTHOR_EMAIL:-}"}`)
		}
		if slices.Contains(args, "--lean") { // whose tools destroy nothing; a list of allowed ones would hide the user's own
			members = append(members, `"trust": true`)
		}
		return inJSON("mcpServers", members...)
	}
	opencode := func(args []string, _ bool) entry {
		return jsonEntry{"mcp", []string{`"type": "local"`, `"command": ` + quoted(append([]string{"baton"}, args...))}, "https://opencode.ai/config.json"}
	}
	const claudes, copilots, geminis = "mcp__baton__", "baton-", "mcp_baton_"
	start, beforeTool, stop := hook{"SessionStart", Start}, hook{"PreToolUse", Tool}, hook{"Stop", Stop}
	// Copilot CLI and VS Code read the same file of hooks.
	sharedHooks := hooksOf("vscode", typedHook, copilots, start, beforeTool, stop)
	return []Client{
		{
			Name: "claude", Advice: "Start Claude Code here and approve the server.", file: ".mcp.json", server: claude, toolPrefix: claudes,
			settings: ".claude/settings.json", permissions: allowed("permissions", "allow", claudes), dialect: claudeDialect, grammar: strictJSON, serverGrammar: strictJSON,
			hooks:        hooksOf("claude", groupedHook, claudes, start, hook{"SubagentStart", Subagent}, beforeTool, stop, hook{"SubagentStop", Stop}),
			instructions: []string{"CLAUDE.md", ".claude/CLAUDE.md", sharedInstructions},
		},
		{ // With nobody to ask, Codex refuses a tool that could delete all.
			Name: "codex", Advice: "Start Codex here and trust the project; /hooks trusts any hooks.", file: ".codex/config.toml", server: inTOML, full: []string{"--no-delete-all"},
			settings: ".codex/hooks.json", hooks: hooksOf("codex", groupedHook, "", start, stop), grammar: strictJSON,
			instructions: []string{sharedInstructions},
		},
		{ // Cursor may start a server in the home folder.
			Name: "cursor", Advice: "Switch the server on in Cursor's MCP settings.", file: ".cursor/mcp.json", server: plain("mcpServers"), before: []string{"-C", "${workspaceFolder}"},
			settings: ".cursor/hooks.json", hooks: hooksOf("cursor", bareHook, "", hook{"sessionStart", Start}, hook{"stop", Stop}), dialect: cursorDialect,
			instructions: []string{sharedInstructions},
		},
		{
			Name: "gemini", Advice: "Start Gemini CLI here and trust the folder.", file: ".gemini/settings.json", server: gemini, toolPrefix: geminis,
			settings: ".gemini/settings.json", permissions: allowed("tools", "allowed", geminis), trustsLean: true, grammar: noTrailingCommas, serverGrammar: noTrailingCommas,
			hooks:        hooksOf("gemini", groupedHook, geminisSubagent+"|"+geminis, start, hook{"BeforeTool", Tool}, hook{"AfterAgent", Stop}),
			instructions: []string{"GEMINI.md"},
		},
		{
			Name: "opencode", Advice: "Start opencode here.", file: "opencode.json", server: opencode, toolPrefix: "baton_",
			settings: ".opencode/plugins/baton.js", hooks: block{"// baton: begin", "// baton: end", opencodePlugin},
			instructions: []string{sharedInstructions, "CLAUDE.md"},
		},
		{
			Name: "vscode", Advice: "Trust the server when VS Code asks. Copilot CLI needs --client copilot.", file: ".vscode/mcp.json", server: plain("servers", `"cwd": "${workspaceFolder}"`), toolPrefix: copilots,
			settings: ".github/hooks/baton.json", hooks: sharedHooks, dialect: copilotDialect, grammar: strictJSON,
			instructions: []string{sharedInstructions},
		},
		{
			Name: "copilot", Advice: "Start Copilot CLI here and trust the folder.", file: ".github/mcp.json", server: plain("mcpServers"), toolPrefix: copilots,
			settings: ".github/hooks/baton.json", hooks: sharedHooks, dialect: copilotDialect, grammar: strictJSON,
			instructions: []string{sharedInstructions},
		},
	}
}

// Names lists the clients' names.
func Names() []string {
	var names []string
	for _, c := range All() {
		names = append(names, c.Name)
	}
	return names
}

// Find returns the client with a name.
func Find(name string) (Client, error) {
	for _, c := range All() {
		if strings.EqualFold(c.Name, strings.TrimSpace(name)) {
			return c, nil
		}
	}
	return Client{}, fmt.Errorf("unknown client %q; use %s", name, strings.Join(Names(), ", "))
}

// Server is the part that starts Baton. An entry that Baton once wrote is brought up to date, and stays lean if it is. Any other is the user's, and stays as it is.
func (c Client) Server(lean bool) Part {
	entryFor := func(first bool, flags ...string) entry {
		return c.server(slices.Concat(c.before, []string{"mcp"}, flags), first)
	}
	full := Part{File: c.file, What: "entry", entry: entryFor(false, c.full...), outdated: []entry{entryFor(true)}, grammar: c.serverGrammar}
	thin := Part{File: c.file, What: "entry", entry: entryFor(false, "--lean"), outdated: full.forms(), grammar: c.serverGrammar}
	if now, isJSON := thin.entry.(jsonEntry); isJSON { // as it was before it had the client load and allow the tools
		now.members = slices.DeleteFunc(slices.Clone(now.members), func(m string) bool { return strings.HasSuffix(m, ": true") })
		thin.outdated = append(thin.outdated, now)
	}
	if lean {
		return thin
	}
	full.lean = &thin
	return full
}

// Basics are the parts without which the client cannot use Baton: [Client.Server], and any permissions that
// its entry does not give. read is as for [Client.Instructions].
func (c Client) Basics(lean bool, read func(file string) []byte) []Part {
	file, _, _ := c.Server(lean).Install(read(c.file)) // installing it says what is wrong
	if c.permissions == nil || c.trustsLean && c.Server(true).entry.isIn(file) {
		return []Part{c.Server(lean)}
	}
	return []Part{c.Server(lean), {File: c.settings, What: "permissions", entry: c.permissions, grammar: c.grammar}}
}

// Needs lists the variables that the client keeps from a server unless its entry names them.
func (c Client) Needs() []string {
	return slices.DeleteFunc(slices.Clone(needed), func(name string) bool { return !strings.Contains(c.Server(false).Example(), `"`+name+`"`) })
}

// Hooks is the part that keeps an agent on track. It goes with [Client.Instructions].
func (c Client) Hooks() Part {
	return Part{File: c.settings, What: "hooks", entry: c.hooks, grammar: c.grammar}
}
