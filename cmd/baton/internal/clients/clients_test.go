package clients

import (
	"encoding/json"
	"path"
	"strings"
	"testing"
)

var tomlTable = All()[1].Server(false).Example()

func find(t *testing.T, name string) Part {
	t.Helper()
	c, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return c.Server(false)
}

func partsOf(c Client) []Part {
	none := func(string) []byte { return nil }
	instructions, _ := c.Instructions(none)
	return append(c.Basics(false, none), c.Server(true), c.Hooks(), instructions)
}

func TestInstallKeepsAllElse(t *testing.T) {
	const entry = "\"baton\": {\n      \"type\": \"stdio\",\n      \"command\": \"baton\",\n      \"args\": [\"mcp\"]\n    }"
	const alone = "{\n  \"mcpServers\": {\n    " + entry + "\n  }\n}\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for _, c := range []struct{ name, client, old, want string }{
		{"no file", "claude", "", alone},
		{"blank", "Claude", " \n", alone},
		{"empty object", "claude", "{}\n", alone},
		{"byte order mark and CRLF", "claude", "\ufeff{\r\n}\r\n", "\ufeff" + crlf(alone)},
		{"other settings", "copilot", "{\n  \"z\": 1.50, /* why */\n  \"a\": \"\\u00e9\" // last\n}", "{\n  \"z\": 1.50, /* why */\n  \"a\": \"\\u00e9\", // last\n  \"mcpServers\": {\n    " + entry + "\n  }\n}"},
		{"trailing comma", "copilot", "{\n  \"mcpServers\": {\n    \"db\": {},\n    // \"baton\": {}\n  },\n}", "{\n  \"mcpServers\": {\n    \"db\": {},\n    // \"baton\": {}\n    " + entry + ",\n  },\n}"},
		{"the user's own entry", "claude", `{"mcpServers":{"baton":{"command":"/opt/baton"}}}`, `{"mcpServers":{"baton":{"command":"/opt/baton"}}}`},
		{"no TOML file", "codex", "", tomlTable},
		{"other tables", "codex", "# Ours\r\nmodel = 'm'\r\n[mcp_servers.db]\r\ncommand = 'db' # last", crlf("# Ours\nmodel = 'm'\n[mcp_servers.db]\ncommand = 'db' # last\n" + tomlTable)},
		{"only named in a comment", "codex", "# [mcp_servers.baton]\n", "# [mcp_servers.baton]\n\n" + tomlTable},
		{"the user's own keys", "codex", "[mcp_servers]\n\"baton\" = {command = 'b'}\n", "[mcp_servers]\n\"baton\" = {command = 'b'}\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			client := find(t, c.client)
			got, changed, err := client.Install([]byte(c.old))
			if string(got) != c.want || changed != (c.old != c.want) || err != nil {
				t.Fatalf("got %q, %v, %v\nwant %q", got, changed, err, c.want)
			}
			if again, changed, err := client.Install(got); string(again) != c.want || changed || err != nil {
				t.Errorf("a second run gives %q, %v, %v", again, changed, err)
			}
		})
	}
}

func TestInstallRefusesWhatItCannotRead(t *testing.T) {
	for _, c := range []struct{ client, old, why string }{
		{"claude", "{\n\"a\": }", "line 2"},
		{"claude", "[]", "JSON object"},
		{"claude", "{} // ours\n", "a comment, for which the client rejects"},
		{"claude", "{\n\"a\": [1,]}", "line 2 ends a list with a comma"},
		{"gemini", `{"a": 1, /* ours */}`, "with a comma"},
		{"claude", `{"mcpServers": []}`, "not an object"},
		{"claude", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "mcp_servers = {db = {command = 'db'}}\n", "no table can be added"},
	} {
		if _, changed, err := find(t, c.client).Install([]byte(c.old)); changed || err == nil || !strings.Contains(err.Error(), c.why) {
			t.Errorf("%q: got %v, want an error about %q", c.old, err, c.why)
		}
	}
}

func TestNewFilesAreStrictJSON(t *testing.T) {
	for _, c := range All() {
		for _, p := range partsOf(c) {
			if strings.HasSuffix(p.File, ".json") && !json.Valid([]byte(p.Example())) {
				t.Errorf("%s:\n%s", p.File, p.Example())
			}
		}
	}
}

func TestRemoveKeepsAllElse(t *testing.T) {
	for _, c := range []struct{ name, client, file string }{
		{"no file", "claude", ""},
		{"no TOML file", "codex", ""},
		{"other settings", "copilot", "\ufeff{\n  \"z\": 1.50, /* why */\n  \"a\": \"b\" // last\n}"},
		{"other servers", "vscode", "{\r\n  \"servers\": {\r\n    \"db\": {},\r\n    // \"baton\": {}\r\n  },\r\n}"},
		{"other tables", "codex", "# Ours\nmodel = 'm'\n[mcp_servers.batons]\ncommand = 'db' # last\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			client := find(t, c.client)
			with, _, _ := client.Install([]byte(c.file))
			if got, changed, err := client.Remove(with); string(got) != c.file || !changed || err != nil {
				t.Errorf("got %q, %v, %v\nwant %q", got, changed, err, c.file)
			}
			if _, changed, err := client.Remove([]byte(c.file)); changed || err != nil {
				t.Errorf("without an entry: %v, %v", changed, err)
			}
		})
	}
	const rest = "# The database\n[mcp_servers.db]\ncommand = 'db'\n"
	codex := find(t, "codex")
	if _, changed, err := codex.Remove([]byte(tomlTable + "[mcp_servers.baton.tools.todo]\napproval_mode = 'approve'\n" + rest)); changed || err == nil {
		t.Errorf("with the user's table below Baton's: got %v, %v", changed, err)
	}
	if _, changed, err := codex.Remove([]byte("[mcp_servers]\nbaton = {command = 'b'}\n")); changed || err == nil {
		t.Errorf("an inline entry: got %v, %v", changed, err)
	}
}

func TestEveryPartComesOutAsItWentIn(t *testing.T) {
	files := map[string][]string{
		".json": {"", `{"a":1}`, "{ \"a\": 1 /* why */ }\n", "\ufeff{\r\n\t\"a\": 1 // last\r\n\r\n}",
			`{"hooks":{"Stop":[{"command":"mine"}],"stop":[ 1, ],"AfterAgent":[2 // mine` + "\n" + `]},"mcp":{"a":1},"mcpServers":{"a":1}}`},
		".toml": {"", "a = 1", "a = 1\r\n", "a = 1\n\n\n", "# Ours\n"},
		".md":   {"", "# Ours", "# Ours\r\n", "Ours\n\n\n"},
		".js":   {""},
	}
	for _, c := range All() {
		for _, p := range partsOf(c) {
			for _, file := range files[path.Ext(p.File)] {
				if p.grammar.check([]byte(strings.TrimPrefix(file, byteOrderMark))) != nil {
					continue
				}
				with, changed, err := p.Install([]byte(file))
				_, again, _ := p.Install(with)
				got, removed, removeErr := p.Remove(with)
				if !changed || again || !removed || err != nil || removeErr != nil || string(got) != file {
					t.Errorf("%s of %s: %q became %q (%v), and then %q (%v)", p.What, c.Name, file, with, err, got, removeErr)
				}
			}
		}
	}
}

func TestOnlyBatonsOwnEntryIsBroughtUpToDate(t *testing.T) {
	const released = "[mcp_servers.baton]\ncommand = \"baton\"\nargs = [\"mcp\"]\nenv_vars = [\"SSH_AUTH_SOCK\"]\n"
	codex := All()[1]
	full, lean := codex.Server(false), codex.Server(true)
	for _, c := range []struct {
		part      Part
		old, want string
	}{
		{full, released, full.Example()}, {lean, released, lean.Example()}, {lean, full.Example(), lean.Example()}, {full, lean.Example(), lean.Example()},
		{lean, released + "tool_timeout_sec = 90\n", released + "tool_timeout_sec = 90\n"},
	} {
		if got, _, err := c.part.Install([]byte(c.old)); string(got) != c.want || err != nil {
			t.Errorf("%q became %q, %v", c.old, got, err)
		}
	}
}

func TestALeanEntryOfTheLastReleaseStaysLean(t *testing.T) {
	const released = `{"mcpServers": {"baton": {"type": "stdio", "command": "baton", "args": ["mcp", "--lean"]}}}`
	claude := All()[0]
	if got, _, err := claude.Server(false).Install([]byte(released)); string(got) != claude.Server(true).Example() || err != nil {
		t.Errorf("it became %q, %v", got, err)
	}
}

func TestInstructionsGoWhereTheClientReadsTheProjectsOwn(t *testing.T) {
	onlyBatons := instructionsIn("").Example()
	for _, c := range []struct {
		client string
		files  map[string]string
		want   string
	}{
		{"claude", nil, "AGENTS.md"},
		{"claude", map[string]string{"AGENTS.md": "Ours"}, "AGENTS.md"},
		{"claude", map[string]string{"AGENTS.md": "Ours", "CLAUDE.md": "Ours"}, "CLAUDE.md"},
		{"claude", map[string]string{"AGENTS.md": "Ours", ".claude/CLAUDE.md": "Ours"}, ".claude/CLAUDE.md"},
		{"claude", map[string]string{"AGENTS.md": "Ours", "CLAUDE.md": "See @AGENTS.md.\n"}, "AGENTS.md"},
		{"claude", map[string]string{"AGENTS.md": "Ours", "CLAUDE.md": onlyBatons}, "AGENTS.md"},
		{"claude", map[string]string{"CLAUDE.md": onlyBatons}, "CLAUDE.md"},
		{"opencode", map[string]string{"CLAUDE.md": "Ours"}, "CLAUDE.md"},
		{"gemini", map[string]string{"AGENTS.md": "Ours"}, "GEMINI.md"},
		{"gemini", map[string]string{"GEMINI.md": "@./AGENTS.md"}, "AGENTS.md"},
		{"gemini", map[string]string{".gemini/settings.json": `{"context": {"fileName": "AGENTS.md"}}`}, "AGENTS.md"},
	} {
		client, _ := Find(c.client)
		part, _ := client.Instructions(func(file string) []byte {
			if text, ok := c.files[file]; ok {
				return []byte(text)
			}
			return nil
		})
		if part.File != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.client, c.files, part.File, c.want)
		}
	}
}

func TestTheHookBeforeAToolAllowsOnlyBatonsHarmlessOnes(t *testing.T) {
	copilot, _ := Find("copilot")
	for tool, want := range map[string]string{"baton-task_pull": "allow", "baton-forget": "", "baton-x-run": "", "bash": "", "task_pull": ""} {
		if got := copilot.BeforeTool(HookInput{Tool: tool}).Permission; got != want {
			t.Errorf("%s: got %q, want %q", tool, got, want)
		}
	}
}
