package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/gittest"
	"baton/mcp"
)

// reach is how a probe touches the board, beyond needing scopes.
type reach uint8

const (
	whole   reach = iota // nothing more
	reads                // a thing in each project in turn
	alters               // likewise
	names                // each project in turn, to read it
	filesIn              // each project in turn, to add to it
	bulk                 // deletes all
	leads                // becomes the lead
	owners               // is the owner's alone
	public
)

// probe is one call of a tool, or of a route, which has a space in it.
type probe struct {
	call, arguments string
	needs           access.Scopes
	reach           reach
	// otherwise is what a caller who may make the call is told, if not ok.
	otherwise string
}

func probes() []probe {
	const r, w = access.Read, access.Write
	return []probe{
		{"status", `{}`, r, whole, ""},
		{"guide", `{}`, 0, whole, ""},
		{"message_list", `{}`, r, whole, ""},
		{"claims_list", `{"all": true}`, r, whole, ""},
		{"task_list", `{}`, r, whole, ""},
		{"recall_context", `{"query": "signing key", "max_items": 50}`, r, whole, ""},
		{"todo", `{"action": "list", "item_status": "all"}`, r, whole, ""},
		{"todo", `{"action": "list", "item_status": "deleted"}`, r, whole, ""},
		{"todo", `{"action": "list", "project_id": "{project}"}`, r, names, ""},
		{"todo", `{"action": "get", "todo_id": "{id}"}`, r, reads, ""},
		{"todo", `{"action": "history", "todo_id": "{id}"}`, r, reads, ""},
		{"task_pull", `{}`, r | w, whole, ""},
		{"task_pull", `{}`, r | w, whole, "none"},
		{"todo", `{"action": "create", "content": "Rotate the signing key of the server", "client_mutation_id": "k", "project_id": "{project}"}`, w, filesIn, ""},
		{"todo", `{"action": "update", "todo_id": "{id}", "expected_version": 99, "note": "n"}`, w, alters, "version_conflict"},
		{"todo", `{"action": "update", "todo_id": "{id}", "expected_version": {version}, "note": "n"}`, w, alters, ""},
		{"task_update", `{"task_id": "{id}", "status": "blocked", "note": "n"}`, w, alters, ""},
		{"todo", `{"action": "complete", "todo_id": "{id}"}`, w, alters, ""},
		{"forget", `{"target": "{id}"}`, w, alters, ""},
		{"todo", `{"action": "restore", "todo_id": "{id}"}`, w, alters, ""},
		{"forget", `{"target": "{memory}"}`, w, alters, ""},
		{"task_create", `{"title": "Rotate the signing key of the server"}`, w, whole, ""},
		{"task_create", `{"tasks": [{"key": "a", "title": "A"}, {"title": "B", "depends_on": ["a"]}]}`, w, whole, ""},
		{"remember", `{"content": "A fact", "project_id": "{project}"}`, w, filesIn, ""},
		{"claim", `{"paths": ["claimed"], "reason": "r"}`, w, whole, "conflict"},
		{"claim", `{"paths": ["shared"], "reason": "r"}`, w, whole, ""},
		{"claim", `{"paths": [".tasks/lead"], "reason": "r"}`, w, leads, ""},
		{"renew", `{}`, w, whole, ""},
		{"release", `{}`, w, whole, ""},
		{"message_send", `{"to": "human", "text": "t"}`, w, whole, ""},
		{"todo", `{"action": "delete_all", "confirm_delete_all": true}`, w, bulk, ""},

		{"GET /api/v1/todos", `{"item_status": "all"}`, r, whole, ""},
		{"GET /api/v1/todos", `{"item_status": "deleted"}`, r, whole, ""},
		{"GET /api/v1/todos", `{"project_id": "{project}"}`, r, names, ""},
		{"GET /api/v1/todos/{id}", `{}`, r, reads, ""},
		{"GET /api/v1/todos/{id}/history", `{}`, r, reads, ""},
		{"POST /api/v1/todos", `{"content": "Rotate the signing key of the server", "project_id": "{project}"}`, w, filesIn, ""},
		{"PATCH /api/v1/todos/{id}", `{"expected_version": 99, "note": "n"}`, w, alters, "version_conflict"},
		{"PATCH /api/v1/todos/{id}", `{"expected_version": {version}, "note": "n"}`, w, alters, ""},
		{"POST /api/v1/todos/{id}/complete", `{}`, w, alters, ""},
		{"DELETE /api/v1/todos/{id}", `{}`, w, alters, ""},
		{"POST /api/v1/todos/{id}/restore", `{}`, w, alters, ""},
		{"GET /api/v1/openapi.json", "", 0, whole, ""},
		{"GET /healthz", "", 0, public, ""},
		{"GET /signin", "", 0, public, ""},
		{"POST /ui/signin", "", 0, public, "forbidden"},
		{"POST /ui/signin/renew", "", 0, public, ""},
		{"GET /", "", 0, public, ""},
		{"GET /task/{id}", "", 0, public, ""},
		{"GET /inbox", "", 0, public, ""},
		{"GET /plan", "", 0, public, ""},
		{"GET /agents", "", 0, public, ""},
		{"GET /messages", "", 0, public, ""},
		{"GET /trash", "", 0, public, ""},
		{"GET /static/main.js", "", 0, public, ""},
		{"GET /nothing", "", 0, whole, "not_found"},
		{"GET /ui/events", "", 0, owners, ""},
		{"GET /ui/status", "", 0, owners, ""},
		{"GET /ui/cards", "", 0, owners, ""},
		{"GET /ui/task/{id}", "", 0, owners, ""},
		{"GET /ui/task/{id}/commits", "", 0, owners, ""},
		{"GET /ui/task/{id}/log", "", 0, owners, ""},
		{"GET /ui/commit/HEAD", "", 0, owners, ""},
		{"POST /ui/merge", "", 0, owners, ""},
		{"GET /ui/inbox", "", 0, owners, ""},
		{"GET /ui/plan", "", 0, owners, ""},
		{"POST /ui/deletions/{id}/restore", "", 0, owners, ""},
		{"POST /ui/messages", "", 0, owners, ""},
		{"POST /ui/messages/read", "", 0, owners, ""},
		{"POST /ui/signout", "", 0, owners, ""},
	}
}

func (p probe) isRoute() bool { return strings.Contains(p.call, " ") }

// expects is the access rules, stated apart from the code that enforces them.
func (k kind) expects(p probe, target string) string {
	confined := k.Project != outside
	foreign := confined && target != k.Project
	switch {
	case p.reach == public:
	case k.forge != nil:
		return "unauthorized"
	case p.reach == owners, !k.Scopes.Has(p.needs), p.reach == leads && confined:
		return "forbidden"
	case p.reach == bulk && (confined || k.Widget):
		return "unsafe"
	case (p.reach == reads || p.reach == alters) && foreign:
		return "not_found"
	case (p.reach == names || p.reach == filesIn) && foreign && target != outside:
		return "forbidden"
	case (p.reach == alters || p.reach == filesIn) && !confined && target != outside:
		return "forbidden"
	}
	return cmp.Or(p.otherwise, "ok")
}

// verdict is "ok", or why not, for a tool's result or a REST answer.
func verdict(result string) string {
	var r struct {
		Status, Code string
		Error        struct{ Code string }
	}
	_ = json.Unmarshal([]byte(result), &r) // a page has no status
	if slices.Contains([]string{"", "created", "updated", "completed", "deleted", "restored", "unchanged", "replayed", "remembered"}, r.Status) {
		return "ok"
	}
	return cmp.Or(r.Error.Code, r.Code, r.Status)
}

// way is a way in. It returns a function that makes a call and gives its verdict and all that came back.
type way func(w *world, k kind) func(call, arguments string) (verdict, all string)

func overHTTP(w *world, k kind) func(string, string) (string, string) {
	token := k.token(w.site)
	return func(call, arguments string) (string, string) {
		line, body := call, arguments
		if !strings.Contains(call, " ") {
			line, body = "POST /mcp", toolCall(call, arguments)
		}
		r := must(w.try(line, token, body))(w.t)
		all := fmt.Sprint(r.header) + r.body
		if token != "" && strings.Contains(all, token[strings.Index(token, "."):]) {
			w.t.Errorf("%s repeats the token", call)
		}
		var rpc struct {
			Result struct{ StructuredContent json.RawMessage }
		}
		switch {
		case r.code == 401:
			return "unauthorized", all
		case line != "POST /mcp":
			equal(w.t, call+" succeeds by its status code", r.code < 300, verdict(r.body) == "ok")
			return verdict(r.body), all
		case json.Unmarshal([]byte(r.body), &rpc) != nil || rpc.Result.StructuredContent == nil:
			return "no result", all
		}
		return verdict(string(rpc.Result.StructuredContent)), all
	}
}

func overStdio(w *world, k kind) func(string, string) (string, string) {
	session := w.stdio(access.Caller{Scopes: k.Scopes, Project: k.Project, Widget: k.Widget})
	return func(tool, arguments string) (string, string) {
		result := must(callTool(w.t.Context(), session, tool, arguments))(w.t)
		return verdict(result), result
	}
}

func (s *site) stdio(caller access.Caller) *sdk.ClientSession {
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer func() { _ = toClient.Close() }()
		_ = mcp.ServeStdio(context.Background(), fromClient, toClient, func() (*board.Board, error) { return s.board, nil }, caller, mcp.Options{}) // calls would fail too
	}()
	s.t.Cleanup(func() { <-ended })
	return s.session(&sdk.IOTransport{Reader: fromServer, Writer: toServer})
}

// asArgument passes k's token as mount_capability, on a connection with both scopes.
func asArgument(connect way) way {
	return func(w *world, k kind) func(string, string) (string, string) {
		call, capability := connect(w, kinds()[2]), k.token(w.site)
		return func(name, arguments string) (string, string) {
			got, all := call(name, with(with(arguments, "project_id", k.Project), "mount_capability", capability))
			if k.forge != nil && got == "forbidden" {
				got = "unauthorized"
			}
			if strings.Contains(all, capability) {
				w.t.Errorf("%s repeats the capability", name)
			}
			return got, all
		}
	}
}

// with adds an argument to a JSON object that has no value for it.
func with(object, name, value string) string {
	var arguments map[string]json.RawMessage
	if json.Unmarshal([]byte(object), &arguments) == nil && len(arguments[name]) <= len(`""`) {
		arguments[name], _ = json.Marshal(value)
		data, _ := json.Marshal(arguments)
		return string(data)
	}
	return object
}

func TestEveryCallerOnEveryToolAndRoute(t *testing.T) {
	t.Parallel()
	tools := func(p probe) bool { return !p.isRoute() }
	mountable := func(p probe) bool {
		return slices.Contains([]string{"todo", "forget", "remember", "recall_context"}, p.call)
	}
	mounts := func(k kind) bool { return k.Project != outside && k.name != "none" }
	anyKind := func(kind) bool { return true }
	template := newWorld(serve(t, gittest.New(t), Options{}))
	refused := template.copy(t) // shared by the callers that can change nothing
	for _, entrance := range []struct {
		name    string
		way     way
		takes   func(kind) bool
		applies func(probe) bool
	}{
		{"MCP", overHTTP, anyKind, tools},
		{"routes", overHTTP, anyKind, probe.isRoute},
		{"stdio", overStdio, func(k kind) bool { return k.forge == nil }, tools},
		{"MCP argument", asArgument(overHTTP), mounts, mountable},
		{"stdio argument", asArgument(overStdio), mounts, mountable},
		{"REST argument", asArgument(overHTTP), mounts, func(p probe) bool { return p.isRoute() && p.arguments != "" }},
	} {
		for _, k := range kinds() {
			if !entrance.takes(k) {
				continue
			}
			t.Run(entrance.name+"/"+k.name, func(t *testing.T) {
				t.Parallel()
				w := refused.sharedWith(t)
				if k.forge == nil {
					w = template.copy(t)
				}
				call, seen := entrance.way(w, k), ""
				for _, p := range probes() {
					if entrance.applies(p) {
						seen += w.run(p, k, call)
					}
				}
				// The secrets are there to be seen by those who may.
				if k.forge == nil && k.Scopes.Has(access.Read) && !strings.Contains(seen, "A note of "+cmp.Or(k.Project, zebra)) {
					t.Error("the caller never saw what it may see")
				}
			})
		}
	}
}

// run makes one probe, at each project if it has a target, and returns all that came back.
func (w *world) run(p probe, k kind, call func(string, string) (string, string)) (seen string) {
	targets := []string{outside}
	if slices.Contains([]reach{reads, alters, names, filesIn}, p.reach) {
		targets = []string{outside, apple, zebra}
	}
	for _, target := range targets {
		id := w.task[target]
		fill := strings.NewReplacer("{id}", id, "{memory}", w.memory[target], "{project}", target, "{version}", fmt.Sprint(w.item(id).Version))
		name, arguments := fill.Replace(p.call), with(fill.Replace(p.arguments), "agent", "probe")
		before := w.repo.Read(".git/refs/heads/main")
		got, all := call(name, arguments)
		if want := k.expects(p, target); got != want {
			w.t.Errorf("%s %s at %q: got %s, want %s\n%.600s", p.call, p.arguments, target, got, want, all)
		}
		if got != "ok" && w.repo.Read(".git/refs/heads/main") != before {
			w.t.Errorf("%s %s at %q was refused, but made a commit", p.call, p.arguments, target)
		}
		w.checkSecrets(k, name+" "+arguments, all)
		seen += all
	}
	return seen
}

// checkSecrets fails if an answer tells of a hidden part anything that the request did not.
func (w *world) checkSecrets(k kind, request, answer string) {
	for project, secrets := range w.secrets {
		if k.forge == nil && (k.Project == outside || k.Project == project) {
			continue
		}
		for _, secret := range secrets {
			if strings.Contains(answer, secret) && !strings.Contains(request, secret) {
				w.t.Errorf("%s shows %q of the project %q:\n%.2000s", request, secret, project, answer)
			}
		}
	}
}

func TestTheTableLeavesNothingOut(t *testing.T) {
	s := newSite(t)
	var all []string
	for _, p := range probes() {
		all = append(all, p.call, p.arguments)
	}
	for _, tool := range must(s.connect(s.token()).ListTools(t.Context(), nil))(t).Tools {
		if !slices.Contains(all, tool.Name) {
			t.Errorf("no probe calls the tool %s", tool.Name)
		}
		var input struct {
			Properties struct{ Action struct{ Enum []string } }
		}
		if err := json.Unmarshal(must(json.Marshal(tool.InputSchema))(t), &input); err != nil {
			t.Fatal(err)
		}
		for _, action := range input.Properties.Action.Enum {
			if !strings.Contains(strings.Join(all, ""), `"action": "`+action+`"`) {
				t.Errorf("no probe has the action %s", action)
			}
		}
	}
	for _, rt := range s.routes() {
		if call := strings.NewReplacer("{$}", "", "{file}", "main.js", "{commit}", "HEAD").Replace(rt.pattern); call != "/mcp" && !slices.Contains(all, call) {
			t.Errorf("no probe takes the route %s", rt.pattern)
		}
	}
}

// These are the calls that name a hidden thing other than as their subject, or whose error lists things.
func TestACapabilityLearnsNothingSideways(t *testing.T) {
	w, k := newWorld(newSite(t)), kinds()[4]
	w.repo.Worktree("zebra-work")
	call := overHTTP(w, k)
	mine, theirs := w.task[apple], w.task[zebra]
	for _, c := range [][3]string{
		{"task_create", `{"title": "t", "depends_on": ["` + theirs + `"]}`, "invalid"},
		{"task_create", `{"title": "t", "parent": "` + theirs + `"}`, "invalid"},
		{"task_update", `{"task_id": "` + theirs[:6] + `", "status": "done"}`, "not_found"},
		{"task_update", `{"task_id": "zebra-broken", "status": "done"}`, "not_found"},
		{"task_list", `{"owner": "zebra-agent"}`, "ok"},
		{"todo", `{"action": "list", "search": "zebra"}`, "ok"},
		{"todo", `{"action": "list", "project_id": "unknown"}`, "forbidden"},
		{"todo", `{"action": "history", "todo_id": "` + w.memory[zebra] + `"}`, "not_found"},
		{"todo", `{"action": "history", "todo_id": "` + w.secrets[apple][1] + `"}`, "ok"},
		{"todo", `{"action": "update", "todo_id": "` + mine + `", "expected_version": 2, "clear": ["depends_on"]}`, "ok"},
		{"todo", `{"action": "history", "todo_id": "` + mine + `"}`, "ok"},
		{"todo", `{"action": "restore", "deletion_id": "` + w.deletion + `"}`, "ok"},
		{"remember", `{"content": "c", "todo_id": "` + theirs + `"}`, "not_found"},
		{"message_send", `{"to": "human", "text": "t", "reply_to": "` + w.message[zebra] + `"}`, "not_found"},
		{"message_list", `{"agent": "zebra-agent"}`, "forbidden"},
		{"claims_list", `{"agent": "zebra-agent"}`, "forbidden"},
		{"release", `{"agent": "zebra-agent"}`, "forbidden"},
		{"recall_context", `{"agent": "zebra-agent"}`, "forbidden"},
		{"status", `{"agent": "zebra-agent"}`, "forbidden"},
		{"message_list", `{"agent": "human"}`, "invalid"},
		{"task_list", `{"worktree": "nowhere"}`, "invalid"},
	} {
		got, all := call(c[0], with(c[1], "agent", "probe"))
		equal(t, c[0]+" "+c[1], got, c[2])
		w.checkSecrets(k, c[1], all)
	}
	equal(t, "links that the caller could not see, and so not clear", len(w.item(mine).DependsOn), 2)
	for project, deleted := range map[string]bool{outside: true, apple: false, zebra: true} {
		equal(t, "still in the trash in "+wordOf(project), w.item(w.secrets[project][2]).Deleted != nil, deleted)
	}
	equal(t, "claims", len(must(w.board.Claims(t.Context(), ownerCall(), "", true))(t)), 3)
}
