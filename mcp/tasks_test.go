package mcp

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"baton/gitstore/board"
	"baton/gitstore/gittest"
	"baton/schema"
)

const setStatus = `"agent":%q, "task_id":%q, "status":%q, %s`

func TestTaskUpdate(t *testing.T) {
	c := start(t)
	id := c.commits("task_create", `"agent":"lead", "title":"A", "priority":5`).ends("ok", "").
		is(`"task.title":"A", "task.description":"", "task.priority":5, "task.version":1, "task.depends_on":[], "task.paths":[], "task.notes":[],
			"task.created_by":"lead", "task.state":{"status":"todo"}, "task.status":"todo"`).has("task.created_at", "task.updated_at", "task.file").str("task.id")

	since := c.commits("task_update", setStatus, "ada", id[:4], "IN_PROGRESS", `"note":"on it"`).
		is(`"task.state":{"status":"in_progress","owner":"ada"}, "task.owner":"ada"`).lacks("warnings").str("task.since")
	c.same("task_update", setStatus, "ada", id, "in_progress", `"note":"on it"`).ends("ok", "").is(`"task.notes.*.text":["on it"]`)
	c.commits("task_update", setStatus, "ada", id, "in_progress", `"note":"half"`).is(`"task.notes.*.text":["on it","half"]`)
	for _, status := range []string{"todo", "in_progress", "blocked", "done"} {
		c.same("task_update", setStatus, "bob", id, status, `"force":false`).ends("conflict", "").is(`"owner":"ada", "since":%q`, since)
	}
	if _, err := time.Parse(time.RFC3339, since); err != nil {
		t.Error(err)
	}

	c.commits("task_update", setStatus, "ada", id, "blocked", `"note":"no key"`).
		is(`"task.state":{"status":"blocked","owner":"ada","reason":"no key"}, "task.reason":"no key"`)
	c.commits("task_update", setStatus, "bob", id, "completed", `"note":""`).is(`"task.state":{"status":"done","by":"bob"}, "task.by":"bob"`)
	c.commits("task_update", setStatus, "cy", id, "open", `"note":null`).is(`"task.state":{"status":"todo"}`).lacks("task.owner", "task.by")
	c.commits("task_update", setStatus, "cy", id, "blocked", `"note":"wait"`).is(`"task.owner":"cy"`)

	later := c.add("B", fmt.Sprintf(`"depends_on":[%q]`, id))
	c.commits("task_update", setStatus, "ada", later, "in_progress", `"note":""`).says("warnings", "not ready")
	c.repo.Check()
}

func TestTaskUpdateRefusals(t *testing.T) {
	c := start(t)
	c.repo.Write(".tasks/fix-a.yaml", "title: A\n")
	c.repo.Write(".tasks/fix-b.yaml", "title: B\n")
	c.same("task_update", `"agent":"ada", "task_id":"fix", "status":"done"`).ends("invalid", "").is(`"candidates":["fix-a","fix-b"]`).says("message", "fix-a", "fix-b")
	c.same("task_update", `"agent":"ada", "task_id":"zz", "status":"done"`).ends("not_found", "").is(`"field":"task_id"`)
	for args, field := range map[string]string{
		`"task_id":"fix-a", "status":"done"`:                                "agent",
		`"agent":"human", "task_id":"fix-a", "status":"done"`:               "agent",
		`"agent":"ada", "status":"done"`:                                    "task_id",
		`"agent":"ada", "task_id":"fix-a"`:                                  "status",
		`"agent":"ada", "task_id":"fix-a", "status":" ", "note":""`:         "status",
		`"agent":"ada", "task_id":"fix-a", "status":"paused"`:               "status",
		`"agent":"ada", "task_id":"fix-a", "status":"done", "content":"no"`: "content",
	} {
		c.same("task_update", "%s", args).ends("invalid", "").is(`"field":%q`, field)
	}
	c.same("task_update", `"agent":"ada", "task_id":"fix-a", "status":"done", "note":%q`, strings.Repeat("x", schema.MaxNote+1)).ends("invalid", "too_large")
}

func TestForceAndTheLead(t *testing.T) {
	c := start(t)
	id := c.add("A", `"status":"in_progress", "agent":"ada"`)
	c.commits("task_update", setStatus, "bob", id, "in_progress", `"force":"true"`).is(`"task.owner":"bob"`).says("task.notes.0.text", "ada", "bob")
	c.call("renew", `"agent":"ada"`).is(`"lost.*.task":[%q], "lost.0.owner":"bob"`, id).has("lost.0.at")
	c.call("renew", `"agent":"ada"`).lacks("lost")

	c.same("claim", `"agent":"lee", "paths":[".tasks/lead"], "reason":"leading"`).ends("ok", "")
	c.same("task_update", setStatus, "ada", id, "todo", `"force":true`).ends("conflict", "").is(`"lead":"lee", "owner":"bob"`)
	c.commits("task_update", setStatus, "lee", id, "todo", `"force":true`).is(`"task.status":"todo"`)
	c.commits("task_update", setStatus, "ada", id, "blocked", `"note":"no key"`)
	c.call("status", `"agent":"lee"`).is(`"lead":"lee", "inbox.0.from":"ada"`).says("inbox.0.text", id, "no key")
}

func TestALapsedHoldIsOffered(t *testing.T) {
	t.Parallel()
	var ahead atomic.Int64
	repo := gittest.New(t)
	b := openBoard(t, repo, board.Options{Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }})
	c := connectBoard(t, repo, b, readWrite, Options{})
	id := c.add("A", `"status":"in_progress", "agent":"ada"`)
	c.same("task_pull", `"agent":"bob"`).ends("none", "").says("message", "1 held")
	ahead.Store(int64(2 * time.Hour))
	c.call("task_list", `"agent":"bob"`).is(`"tasks.0.lapsed":true`)
	c.commits("task_pull", `"agent":"bob"`).is(`"task.id":%q, "task.owner":"bob"`, id)
	c.same("task_update", setStatus, "ada", id, "done", `"note":""`).ends("conflict", "").is(`"lost.0.task":%q`, id)
}

func TestPlanAndPull(t *testing.T) {
	c := start(t)
	c.same("task_pull", `"agent":"ada"`).ends("none", "").says("message", "nothing is left")
	const file = `"agent":"lead", "client_mutation_id":"p", "priority":0, "tasks":[
		{"key":"db", "title":"Table", "priority":"high", "paths":["db/"]},
		{"key":"api", "title":"Serve", "depends_on":["db"], "paths":["api/"], "description":null},
		{"title":"Docs", "labels":["docs"], "priority":-1}]`
	plan := c.commits("task_create", file).ends("ok", "").has("ids.db", "ids.api", "ids.3")
	db, api, docs := plan.str("ids.db"), plan.str("ids.api"), plan.str("ids.3")
	c.same("task_create", file).is(`"replayed":true, "ids.db":%q`, db)
	c.same("task_create", `"agent":"lead", "client_mutation_id":"p", "tasks":[{"title":"Other"}]`).ends("conflict", "").is(`"field":"client_mutation_id"`)

	c.commits("task_pull", `"agent":"bob", "labels":["docs"]`).is(`"task.id":%q`, docs)
	c.commits("task_pull", `"agent":"ada"`).is(`"task.id":%q, "task.state":{"status":"in_progress","owner":"ada"}`, db).lacks("handoff", "memory", "also_holding")
	c.call("task_update", setStatus, "ada", db, "done", `"note":"the key is a uuid"`)
	c.call("remember", `"content":"Handlers return problem+json", "paths":["api/"]`)
	c.call("claim", `"agent":"ada", "paths":["api/routes.go"], "reason":"tidying"`)
	c.commits("task_pull", `"agent":"bob"`).is(`"task.id":%q, "handoff.0.id":%q, "handoff.0.notes.*.text":["the key is a uuid"],
		"memory.*.content":["Handlers return problem+json"], "also_holding":[%q], "waiting_on":[{"path":"api/","owner":"ada"}]`, api, db, docs)

	first := c.same("task_list", `"agent":"ada", "limit":2`).is(`"tasks.*.title":["Serve","Table"], "count":2, "total":3, "truncated":true`)
	c.call("task_list", `"agent":"ada", "before":%q`, first.str("next_before")).is(`"tasks.*.title":["Docs"], "truncated":false`).lacks("next_before")
	c.call("task_list", `"agent":"ada", "status":"in_progress", "owner":"bob"`).is(`"total":2`)
	c.call("task_list", `"agent":"ada", "status":"todo"`).is(`"tasks":[], "count":0`)
	c.call("task_list", `"agent":"ada", "before":"yesterday"`).ends("invalid", "").is(`"field":"before"`)
}

func TestPlanRefusals(t *testing.T) {
	c := start(t)
	for _, tc := range []struct{ args, says string }{
		{`"description":"only"`, "title"},
		{`"title":"A", "tasks":[{"title":"B"}]`, "title does not go with tasks"},
		{`"labels":["x"], "tasks":[{"title":"B"}]`, "labels"},
		{`"tasks":{"title":"B"}`, "a list of tasks"},
		{`"tasks":[{"title":"A"}, {"title":"B", "due":"x"}]`, `task 2 of the plan: a task has no argument "due"`},
		{`"tasks":"[{\"title\":\"A\"}, {\"key\":\"b\"}]"`, "title"},
		{`"tasks":[{"key":"a", "title":"A", "depends_on":["b"]}, {"key":"b", "title":"B", "depends_on":["a"]}]`, "cycle"},
		{`"tasks":[{"title":"A"}, {"title":"B", "depends_on":["nowhere"]}]`, "nowhere"},
	} {
		c.same("task_create", `"agent":"lead", %s`, tc.args).ends("invalid", "").says("message", tc.says)
	}
	c.same("task_create", `"agent":"lead", "tasks":[%s{"title":"x"}]`, strings.Repeat(`{"title":"x"},`, 1500)).ends("invalid", "too_large")
}

func TestAFinishNeedsItsProof(t *testing.T) {
	c := start(t)
	ids := c.call("task_create", `"agent":"lead", "tasks":[{"key":"all","title":"Release","description":"By Friday","criteria":["Tagged"]},
		{"key":"part","title":"Notes","parent":"all","due_at":"2999-01-01","criteria":["Short, and plain","True"]}]`)
	part := ids.str("ids.part")
	c.call("task_pull", `"agent":"ada"`).is(`"task.id":%q, "task.due_at":"2999-01-01", "part_of.description":"By Friday"`, part)
	c.same("task_update", `"agent":"ada", "task_id":%q, "status":"done", "met":[1]`, part).ends("conflict", "").says("message", "criterion 2 (True)")
	c.same("todo", `"action":"complete", "agent":"ada", "todo_id":%q`, part).fails("conflict", "status")
	c.call("task_update", `"agent":"ada", "task_id":%q, "status":"done", "met":"all"`, part).is(`"task.status":"done", "task.landed":true`)
	c.call("task_update", `"agent":"ada", "task_id":%q, "status":"cancelled"`, ids.str("ids.all")).
		is(`"task.status":"done", "task.resolution":"cancelled", "task.progress":{"done":1,"total":1}`)
}
