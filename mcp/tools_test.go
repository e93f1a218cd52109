package mcp

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/gittest"
)

var update = flag.Bool("update", false, "rewrite the snapshots of the tools, and docs/tools.md")

func golden(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		must(t, os.WriteFile(path, []byte(want), 0o666))
	}
	if diff := cmp.Diff(readFile(t, path), want); diff != "" {
		t.Errorf("%s is stale; run `go test ./mcp -update` and review the change:\n%s", path, diff)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestSnapshots(t *testing.T) {
	for _, tool := range allTools() {
		var out bytes.Buffer
		must(t, json.Indent(&out, encode(tool.definition()), "", "  "))
		golden(t, "testdata/"+tool.name+".json", out.String()+"\n")
	}
	golden(t, "testdata/instructions.txt", instructions(Options{}, "")+"\n")
}

func TestGroupsAndBudgets(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	for _, tc := range []struct {
		groups        string
		tools, budget int
	}{{"", 16, 18_000}, {"all", 16, 18_000}, {"todo", 2, 6_000}, {"Tasks, memory", 6, 18_000}, {"swarm", 8, 18_000}} {
		groups, err := ParseGroups(tc.groups)
		must(t, err)
		c := connect(t, repo, readWrite, Options{Groups: groups})
		list, err := c.session.ListTools(t.Context(), nil)
		must(t, err)
		data, err := json.Marshal(list)
		must(t, err)
		const envelope = len(`{"jsonrpc":"2.0","id":1234,"result":}` + "\n")
		t.Logf("%q: %d bytes", tc.groups, len(data)+envelope)
		if len(list.Tools) != tc.tools || len(data)+envelope >= tc.budget {
			t.Errorf("%q: %d tools in %d bytes; want %d in under %d", tc.groups, len(list.Tools), len(data)+envelope, tc.tools, tc.budget)
		}
		for _, name := range []string{"recall_context", "task_pull", "claim"} {
			if served, told := bytes.Contains(data, []byte(`"name":"`+name+`"`)), strings.Contains(c.session.InitializeResult().Instructions, name); served != told {
				t.Errorf("%q: %s is served: %v; in the instructions: %v", tc.groups, name, served, told)
			}
		}
	}
	if _, err := ParseGroups("todo,task"); err == nil || !strings.Contains(err.Error(), "tasks, swarm") {
		t.Errorf("a mistyped group: %v", err)
	}
}

func TestDefinitionsArePortable(t *testing.T) {
	tools := allTools()
	for _, tl := range tools {
		def := tl.definition()
		if len(encode(def.InputSchema)) >= 5000 || len(def.Description) >= 2000 {
			t.Errorf("%s: the input schema or the description is too long", tl.name)
		}
		if !slices.ContainsFunc(tools, func(other tool) bool {
			return other.name != tl.name && regexp.MustCompile(`use (a )?`+other.name+`\b`).MatchString(def.Description)
		}) {
			t.Errorf("%s does not say which tool to use instead", tl.name)
		}
		checkPortable(t, tl.name+" input", parse(t, string(encode(def.InputSchema))))
		checkPortable(t, tl.name+" output", parse(t, string(encode(def.OutputSchema))))
	}
}

func checkPortable(t *testing.T, where string, value any) {
	t.Helper()
	s, _ := value.(map[string]any)
	if _, one := s["type"].(string); !one || (s["type"] == "array") != (s["items"] != nil) {
		t.Errorf("%s: want one type, and items on an array: %v", where, value)
	}
	for _, key := range slices.Sorted(maps.Keys(s)) {
		switch key {
		case "type", "description":
		case "enum":
			if s["type"] != "string" {
				t.Errorf("%s: an enum that is not of strings", where)
			}
		case "required":
			for _, name := range s[key].([]any) {
				if at(s, "properties."+name.(string)) == nil {
					t.Errorf("%s: requires the unknown %s", where, name)
				}
			}
		case "items":
			checkPortable(t, where+"[]", s[key])
		case "properties":
			for name, property := range s[key].(map[string]any) {
				checkPortable(t, where+"."+name, property)
			}
		default:
			t.Errorf("%s: %s is not portable", where, key)
		}
	}
}

func TestEveryToolRefusesWhatItCannotUse(t *testing.T) {
	c := start(t)
	before := c.repo.State()
	for _, tool := range allTools() {
		refused := func(r reply, field string) {
			t.Helper()
			if tool.family == todoFamily {
				r.fails("invalid", field)
			} else {
				r.ends("invalid", "").is(`"field":%q`, field)
			}
		}
		refused(c.call(tool.name, `"agent":"ada", "bogus":1`), "bogus")
		for _, p := range tool.params(tool.request(), &board.Call{}) {
			refused(c.call(tool.name, `%q:{"not":"this"}`, p.name), p.name)
		}
		if null, none := c.callRaw(tool.name, "null"), c.call(tool.name, ""); null.str("status") != none.str("status") {
			t.Errorf("%s: null gives %s, and {} gives %s", tool.name, null, none)
		}
	}
	if c.repo.State() != before {
		t.Error("the repository changed")
	}
}

func TestReadOnlyToolsNeedNoWriteScope(t *testing.T) {
	t.Parallel()
	c := connect(t, gittest.New(t), access.Caller{Scopes: access.Read}, Options{})
	for _, tool := range allTools() {
		if tool.definition().Annotations.ReadOnlyHint {
			c.same(tool.name, `"agent":"ada"`).is(`"status":"ok"`)
		}
	}
}

func TestGuide(t *testing.T) {
	c := start(t)
	pages, err := guidePages.ReadDir("guide")
	must(t, err)
	overview := c.call("guide", "").is(`"topic":"overview"`).says("text", "task_pull")
	if len(overview.list("topics")) != len(pages) {
		t.Errorf("%d pages, but the topics are %v", len(pages), overview.list("topics"))
	}
	for _, topic := range overview.list("topics") {
		c.call("guide", `"topic":%q`, strings.ToUpper(topic.(string))).ends("ok", "").is(`"topic":%q`, topic)
	}
	c.call("guide", `"topic":"results"`).says("text", "warnings", "lost", "inbox_more", "persist_error")
	c.call("guide", `"topic":"weather"`).ends("invalid", "").says("message", "claims")
}

func TestReferenceIsCurrent(t *testing.T) {
	const path, marker = "../docs/tools.md", "<!-- The rest of this page is generated: go test ./mcp -update -->\n"
	written, _, ok := strings.Cut(readFile(t, path), marker)
	if !ok {
		t.Fatalf("%s lacks the line %s", path, marker)
	}
	page := written + marker + "\n| Tool | Arguments | Result |\n|---|---|---|\n"
	for _, tool := range allTools() {
		var arguments []string
		for _, p := range tool.params(tool.request(), &board.Call{}) {
			if !p.hidden && (!p.common || p.required) && (tool.name != "todo" || p.required) {
				arguments = append(arguments, p.name+map[bool]string{true: "*"}[p.required])
			}
		}
		page += fmt.Sprintf("| `%s` | %s | %s |\n", tool.name, code(arguments), code(resultFields(tool)))
	}
	page += "\n| Action of `todo` | Arguments |\n|---|---|\n"
	for _, a := range todoActions() {
		page += fmt.Sprintf("| `%s` | %s |\n", a.name, code(strings.Fields(a.takes)))
	}
	golden(t, path, page)
}

func resultFields(t tool) (fields []string) {
	for _, f := range ownFields(reflect.TypeOf(t.result).Elem()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			fields = append(fields, name)
		}
	}
	return fields
}

func code(names []string) string {
	return strings.TrimSuffix("`"+strings.Join(names, "`, `")+"`", "``")
}
