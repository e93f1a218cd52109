package mcp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/gitstore/board"
	"baton/gitstore/gittest"
)

// lean is a client of the lean profile, whose results are plain text.
type lean struct{ *client }

func startLean(t *testing.T) lean {
	t.Parallel()
	return lean{connect(t, gittest.New(t), readWrite, Options{Lean: true})}
}

// says calls a tool, whose whole result must match the pattern. It returns that text, and the pattern's first group.
func (l lean) says(pattern, tool, format string, args ...any) (text, group string) {
	l.t.Helper()
	res, err := l.session.CallTool(l.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage("{" + fmt.Sprintf(format, args...) + "}")})
	must(l.t, err)
	text = res.Content[0].(*sdk.TextContent).Text
	match := regexp.MustCompile(`(?s)\A` + pattern + `\z`).FindStringSubmatch(text)
	if match == nil || res.StructuredContent != nil {
		l.t.Fatalf("%s says %q, want %s", tool, text, pattern)
	}
	return text, append(match, "")[1]
}

func (l lean) file(format string, args ...any) string {
	l.t.Helper()
	_, id := l.says(`Filed (\w+)\..*`, "task_create", `"agent":"lead", `+format, args...)
	return id
}

func TestTheLeanProfileKeepsToItsBudgets(t *testing.T) {
	l := startLean(t)
	list, err := l.session.ListTools(t.Context(), nil)
	must(t, err)
	if size := len(encode(list)); len(list.Tools) != 6 || size > 5400 {
		t.Errorf("%d tools in %d bytes", len(list.Tools), size)
	}
	for _, tool := range leanProfile() {
		checkPortable(t, tool.name, parse(t, string(encode(tool.definition().InputSchema))))
		for _, shown := range tool.lean {
			if name := strings.TrimSuffix(strings.Fields(shown)[0], "*"); !strings.Contains(string(encode(tool.definition())), `"`+name+`":`) {
				t.Errorf("%s has no %s", tool.name, name)
			}
		}
	}
	for i := range 25 {
		l.file(`"title":"Task %d, with a title that goes on for much longer than there is room for in a list", "priority":1, "description":"Do this. Then that."`, i)
	}
	if text, _ := l.says(`.*\n5 more: .*`, "task_list", ``); len(text) > 1500 {
		t.Errorf("a list of 20 has %d bytes:\n%s", len(text), text)
	}
	_, id := l.says(`Took (\w+): Task 0, [^\n]*\nDescription: Do this\. Then that\.`, "task_pull", ``)
	for i := range 30 {
		l.says(`Saved\.`, "task_update", `"task_id":%q, "note":"Step %d"`, id, i)
	}
	l.says(`You already hold .*Step 0\n\(27 more notes.*Step 28\n.*Step 29\n.*`, "task_pull", ``)
	l.says(`Saved: done\.`, "task_update", `"task_id":%q, "status":"done"`, id[:5])
}

func TestARetriedLeanCallDoesNoHarm(t *testing.T) {
	l := startLean(t)
	id := l.file(`"title":"One"`)
	for _, c := range [][4]string{
		{"task_create", `"tasks":[{"key":"a","title":"A"},{"title":"B","depends_on":["a"]}]`, `Filed: 2=\w+ a=\w+`, `You had already filed: .*`},
		{"task_create", `"title":"Two"`, `Filed \w+\.`, `You had already filed \w+\.`},
		{"task_pull", ``, `Took ` + id + `: One`, `You already hold ` + id + `.*`},
		{"task_update", `"task_id":"` + id + `", "note":"Half way"`, `Saved\.`, `Already so\.`},
		{"task_update", `"task_id":"` + id + `", "status":"done", "note":"All of it"`, `Saved: done\.`, `Already so\.`},
		{"remember", `"content":"Use UTC"`, `Remembered as \w+\.`, `Already remembered as \w+\.`},
	} {
		l.says(c[2], c[0], "%s", c[1])
		before := l.repo.Head()
		if l.says(c[3], c[0], "%s", c[1]); l.repo.Head() != before {
			t.Errorf("a second %s has made a commit", c[0])
		}
	}
	l.says(`there is no task "nothing".* Call task_list\.`, "task_update", `"task_id":"nothing", "status":"done"`)
}

func TestALeanPullReservesPathsAndTellsAMemoryOnce(t *testing.T) {
	l := startLean(t)
	first, second := l.file(`"title":"First", "paths":["auth/"]`), l.file(`"title":"Second", "paths":["auth/"]`)
	l.says(`Remembered.*`, "remember", `"agent":"lead", "content":"Keys are P-256", "paths":["auth/"]`)
	all := connect(t, l.repo, readWrite, Options{})
	const claim = `"agent":"bob", "paths":["auth/key.go"], "reason":"r"`

	l.says(`Took `+first+`.*Keys are P-256`, "task_pull", `"agent":"ada"`)
	all.call("claim", claim).ends("conflict", "")
	l.repo.Write("auth/key.go", "package auth\n")
	l.says(`Saved\.\nWarning: .*does not travel with the note: auth/`, "task_update", `"agent":"ada", "task_id":%q, "note":"Begun"`, first)
	l.says(`Saved: todo\.\nWarning: .*does not travel with the task: auth/`, "task_update", `"agent":"ada", "task_id":%q, "status":"todo"`, first)
	l.says(`Took `+second+`: Second\nPaths: auth/`, "task_pull", `"agent":"ada"`)
	l.says(`Saved: done.*`, "task_update", `"agent":"ada", "task_id":%q, "status":"done"`, second)
	all.call("claim", claim).ends("ok", "")
	l.says(`Took `+first+`.*not reserved.*`, "task_pull", `"agent":"ada"`)
}

func TestNoOneWorksFromStaleFacts(t *testing.T) {
	l := startLean(t)
	id := l.file(`"title":"Rotate", "description":"For a day."`)
	l.says(`Took .*`, "task_update", `"agent":"ada", "task_id":%q, "status":"in_progress"`, id)
	l.says(`Saved\.`, "task_update", `"agent":"lead", "task_id":%q, "description":"For a week.", "labels":"None", "title":"undefined"`, id)
	l.says(id+` is not finished.*\n`+id+` has changed:\n  description: For a week\.`, "task_update", `"agent":"ada", "task_id":%q, "status":"done"`, id)
	l.says(`Saved: blocked\.`, "task_update", `"agent":"ada", "task_id":%q, "status":"blocked", "note":"Which curve?"`, id)
	l.says(`Saved: todo\.`, "task_update", `"agent":"lead", "task_id":%q, "status":"todo", "note":"P-256"`, id)
	l.says(id+` Rotate\n`+id+` has changed:\n  note by lead: P-256\n  status: open`, "task_list", `"agent":"ada"`)
	l.says(id+`: Rotate\nDescription: For a week\.\nNote by ada[^\n]*\nNote by lead[^\n]*`, "task_list", `"agent":"ada", "task_id":%q`, id)
}

func TestWordsForNothingSetNothing(t *testing.T) {
	c := start(t)
	id := c.add("Kept", `"description":"Text", "labels":["a"]`)
	for _, nothing := range []string{`"null"`, `"None"`, `" undefined "`, `["null"]`, `"[None]"`, `"NULL"`} {
		c.same("todo", `"action":"update", "todo_id":%q, "expected_version":1, "content":%[2]s, "description":%[2]s, "labels":%[2]s, "parent":%[2]s, "due_at":%[2]s, "agent":%[2]s`, id, nothing).
			is(`"status":"unchanged"`)
	}
	c.call("task_list", `"agent":"ada", "query":"undefined"`).says("warnings.0", "query")
}

func TestAReadByNobodyMakesNoAgent(t *testing.T) {
	c := start(t)
	c.call("recall_context", "")
	c.call("todo", `"action":"list"`)
	c.call("status", "").is(`"agents":[]`)
}

func TestAnAgentThatMayHaveMovedGetsOneHint(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	c := connectBoard(t, repo, openBoard(t, repo, board.Options{Watch: true}), readWrite, Options{})
	c.call("task_create", `"agent":"ada", "title":"One"`).lacks("warnings")
	repo.Git("worktree", "add", "-q", filepath.Join(t.TempDir(), "feature"))
	c.call("task_create", `"agent":"ada", "title":"Two"`).says("warnings.0", "feature", "pass that as worktree")
	c.call("task_create", `"agent":"ada", "title":"Three"`).lacks("warnings")
}

func TestWhatWasFinishedOrDeletedCanBeFiledAgain(t *testing.T) {
	l := startLean(t)
	first := l.file(`"title":"Run the backup"`)
	l.says(`Saved: done\.`, "task_update", `"task_id":%q, "status":"done"`, first)
	second := l.file(`"title":"Run the backup"`)
	_, err := l.board.Delete(t.Context(), board.Call{Caller: readWrite}, board.DeleteRequest{IDs: []string{second}})
	must(t, err)
	l.file(`"title":"Run the backup"`)

	const plan = `"tasks":[{"key":"a","title":"A"},{"key":"b","title":"B"}]`
	filed, a := l.says(`Filed: a=(\w+) b=\w+`, "task_create", plan)
	l.says(`Saved: done\.`, "task_update", `"task_id":%q, "status":"done"`, a)
	again, _ := l.says(`Filed: a=(\w+) b=\w+`, "task_create", plan)
	if strings.Contains(again, a) || strings.HasSuffix(again, filed[len(filed)-len(a):]) {
		t.Errorf("%q has a task of %q", again, filed)
	}
	l.says("You had already "+strings.ToLower(again), "task_create", plan)
}

func TestUnnamedClientsDoNotShareTheirRetries(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	for range 2 {
		l := lean{connectBoard(t, repo, openBoard(t, repo, board.Options{Watch: true}), readWrite, Options{Lean: true})}
		l.says(`Filed \w+\..*`, "task_create", `"title":"Mine"`)
	}
}

func TestLongNewsArrivesWholeInBothProfiles(t *testing.T) {
	l := startLean(t)
	for agent, listener := range map[string]*client{"ada": l.client, "bob": connect(t, l.repo, readWrite, Options{})} {
		id := l.file(`"title":%q, "description":%q`, agent, strings.Repeat("d", 100_000))
		l.says(`Took .*`, "task_update", `"agent":%q, "task_id":%q, "status":"in_progress"`, agent, id)
		for i := range 6 {
			l.says(`Saved\.`, "task_update", `"agent":"lead", "task_id":%q, "note":"%s end %d"`, id, strings.Repeat(`line\n`, 3000), i)
		}
		var heard string
		for range 6 {
			res, err := listener.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "recall_context", Arguments: json.RawMessage(`{"max_tokens":50,"agent":"` + agent + `"}`)})
			must(t, err)
			text := res.Content[0].(*sdk.TextContent).Text
			if heard += text; len(text) >= maxResult {
				t.Errorf("a result has %d bytes", len(text))
			}
		}
		for i := range 6 {
			if n := strings.Count(heard, fmt.Sprint(" end ", i)); n != 1 {
				t.Errorf("%s heard note %d %d times", agent, i, n)
			}
		}
	}
}
