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
	// server gives the entry that starts `baton` with some arguments, with the variables that git needs or, as the first release wrote it, without.
	server func(args []string, environment bool) entry
	// before and full are arguments: before "mcp", and after it in the place of --lean.
	before, full []string

	hookFile     string
	hooks        entry
	instructions string
	dialect      dialect
}

// needed are the variables by which git finds the user's name, keys and settings. Some clients keep them from a server.
var needed = []string{
	"SSH_AUTH_SOCK", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GNUPGHOME", "GPG_TTY", "GIT_SSH_COMMAND", "GH_TOKEN",
	"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL", "BATON_AGENT",
}

func quoted(words []string) string { return `["` + strings.Join(words, `", "`) + `"]` }

func all() []Client {
	const stdio, command = `"type": "stdio"`, `"command": "baton"`
	plain := func(key string, more ...string) func([]string, bool) entry {
		return func(args []string, _ bool) entry {
			return inJSON(key, append([]string{stdio, command, `"args": ` + quoted(args)}, more...)...)
		}
	}
	gemini := func(args []string, environment bool) entry {
		members := []string{command, `"args": ` + quoted(args)}
		if environment { // it strips the names that look like a secret's
			members = append(members, `"env": {"SSH_AUTH_SOCK": "${SSH_AUTH_SOCK:-}", "GIT_AUTHOR_NAME": "${GIT_AUTHOR_NAME:-}", "GIT_AUTHOR_EMAIL": "${GIT_AUTHOR_EMAIL:-}"}`)
		}
		return inJSON("mcpServers", members...)
	}
	opencode := func(args []string, _ bool) entry {
		return inJSON("mcp", `"type": "local"`, `"command": `+quoted(append([]string{"baton"}, args...)))
	}
	return []Client{
		{Name: "claude", Advice: "Start Claude Code here and approve the server.", file: ".mcp.json", server: plain("mcpServers"),
			hookFile: ".claude/settings.json", hooks: groupedHooks("claude", "Stop"), instructions: "CLAUDE.md"},
		// With nobody to ask, Codex refuses a tool that could delete all.
		{Name: "codex", Advice: "Start Codex here and trust the project; /hooks trusts any hooks.", file: ".codex/config.toml", server: inTOML, full: []string{"--no-delete-all"},
			hookFile: ".codex/hooks.json", hooks: groupedHooks("codex", "Stop"), instructions: "AGENTS.md"},
		// Cursor may start a server in the home folder.
		{Name: "cursor", Advice: "Switch the server on in Cursor's MCP settings.", file: ".cursor/mcp.json", server: plain("mcpServers"), before: []string{"-C", "${workspaceFolder}"},
			hookFile: ".cursor/hooks.json", hooks: jsonHooks{"cursor", "sessionStart", "stop", `{"command": %q}`, true}, instructions: "AGENTS.md", dialect: cursorDialect},
		{Name: "gemini", Advice: "Start Gemini CLI here and trust the folder.", file: ".gemini/settings.json", server: gemini,
			hookFile: ".gemini/settings.json", hooks: groupedHooks("gemini", "AfterAgent"), instructions: "GEMINI.md"},
		{Name: "opencode", Advice: "Start opencode here.", file: "opencode.json", server: opencode,
			hookFile: ".opencode/plugins/baton.js", hooks: block{"// baton: begin", "// baton: end", opencodePlugin}, instructions: "AGENTS.md"},
		{Name: "vscode", Advice: "Trust the server when VS Code asks.", file: ".vscode/mcp.json", server: plain("servers", `"cwd": "${workspaceFolder}"`),
			hookFile: ".github/hooks/baton.json", hooks: jsonHooks{"vscode", "SessionStart", "Stop", `{"type": "command", "command": %q}`, false}, instructions: "AGENTS.md", dialect: vscodeDialect},
	}
}

// Names lists the clients' names.
func Names() []string {
	var names []string
	for _, c := range all() {
		names = append(names, c.Name)
	}
	return names
}

// Find returns the client with a name.
func Find(name string) (Client, error) {
	for _, c := range all() {
		if strings.EqualFold(c.Name, strings.TrimSpace(name)) {
			return c, nil
		}
	}
	return Client{}, fmt.Errorf("unknown client %q; use %s", name, strings.Join(Names(), ", "))
}

// Server is the part that starts Baton. An entry that Baton once wrote is brought up to date, and stays lean if it is. Any other is the user's, and stays as it is.
func (c Client) Server(lean bool) Part {
	entryFor := func(environment bool, flags ...string) entry {
		return c.server(slices.Concat(c.before, []string{"mcp"}, flags), environment)
	}
	p := Part{File: c.file, What: "entry", entry: entryFor(true, c.full...), outdated: []entry{entryFor(false)}, lean: entryFor(true, "--lean")}
	if lean {
		p.entry, p.outdated = p.lean, append(p.outdated, p.entry)
	}
	return p
}

// Needs lists the variables that the client keeps from a server unless its entry names them.
func (c Client) Needs() []string {
	return slices.DeleteFunc(slices.Clone(needed), func(name string) bool { return !strings.Contains(c.Server(false).Example(), `"`+name+`"`) })
}

// Hooks are the parts that keep an agent on track.
func (c Client) Hooks() []Part {
	return []Part{
		{File: c.hookFile, What: "hooks", entry: c.hooks},
		{File: c.instructions, What: "instructions", entry: block{"<!-- baton: begin -->", "<!-- baton: end -->", instructions}},
	}
}

const instructions = `## Tasks

This project's tasks are kept in Baton. Use its MCP tools, and don't edit or stage ` + "`.tasks/`" + `.

- Call recall_context when you start, and after your context has been compacted.
- Take work with task_pull, and file what else you find with task_create.
- Before you stop, commit your code and call task_update: done, or a note of where you are.
`
