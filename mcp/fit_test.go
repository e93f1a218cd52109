package mcp

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"baton/schema"
)

// The harness checks every result's size. These tests check that what was cut is accounted for.

func TestALargeTaskIsCutAndCounted(t *testing.T) {
	c := start(t)
	description := strings.Repeat("é", schema.MaxDescription/2)
	file := "title: Large\ndescription: " + description + "\nnotes:\n"
	for i := range 40 {
		file += fmt.Sprintf("  - text: note %d %s\n", i, strings.Repeat("n", 5000))
	}
	c.repo.Write(".tasks/large.yaml", file)
	for range 5 {
		c.call("message_send", `"agent":"bob", "to":"ada", "text":%q`, strings.Repeat("m", schema.MaxMessage))
	}
	for key, r := range map[string]reply{
		"item": c.call("todo", `"action":"get", "todo_id":"large"`),
		"task": c.call("task_pull", `"agent":"ada"`).is(`"inbox.4.text":%q`, strings.Repeat("m", schema.MaxMessage)),
	} {
		r.is(`"%[1]s.truncated":true, "%[1]s.file":".tasks/large.yaml"`, key)
		notes := r.list(key + ".notes.*.text")
		if len(notes)+r.num(key+".notes_omitted") != 40 || !strings.HasPrefix(notes[len(notes)-1].(string), "note 39 ") {
			t.Errorf("%s: %d notes and %d omitted; want the latest of 40", key, len(notes), r.num(key+".notes_omitted"))
		}
		shown := strings.TrimSuffix(r.str(key+".description"), "…")
		if !strings.HasPrefix(description, shown) || utf8.RuneCountInString(shown)+r.num(key+".description_omitted") != schema.MaxDescription/2 {
			t.Errorf("%s: %d bytes of the description and %d characters omitted do not add up", key, len(shown), r.num(key+".description_omitted"))
		}
		if len(r.text) < 50_000 {
			t.Errorf("%s: cut to %d bytes, further than it had to be", key, len(r.text))
		}
	}
}

func TestLargePagesGiveUpRowsNotText(t *testing.T) {
	c := start(t)
	title := strings.Repeat("t", schema.MaxTitle)
	for i := range 11 {
		c.repo.Write(fmt.Sprintf(".tasks/t%d.yaml", i), "title: "+title+"\n")
	}
	for _, list := range []struct{ tool, args, rows, title, next string }{
		{"todo", `"action":"list", "cursor":%q`, "items", "content", "next_cursor"},
		{"task_list", `"agent":"ada", "before":%q`, "tasks", "title", "next_before"},
	} {
		var ids []any
		seen := map[any]bool{}
		for cursor := ""; len(ids) == 0 || cursor != ""; {
			r := c.call(list.tool, list.args, cursor).is(`"total":11, "%s.0.%s":%q`, list.rows, list.title, title)
			ids, cursor = append(ids, r.list(list.rows+".*.id")...), r.str(list.next)
		}
		for _, id := range ids {
			seen[id] = true
		}
		if len(ids) != 11 || len(seen) != 11 {
			t.Errorf("%s paged through %v", list.tool, ids)
		}
	}
}

func TestALargeHistoryIsPaged(t *testing.T) {
	c := start(t)
	id := c.add("A")
	for version := 1; version <= 3; version++ {
		c.call("todo", `"action":"update", "todo_id":%q, "expected_version":%d, "description":%q`, id, version, strings.Repeat(fmt.Sprint(version), 40_000))
	}
	events := 0
	for cursor := ""; events == 0 || cursor != ""; {
		r := c.call("todo", `"action":"history", "todo_id":%q, "cursor":%q`, id, cursor).has("events.0").lacks("events_omitted")
		events, cursor = events+len(r.list("events")), r.str("next_cursor")
	}
	if events != 4 {
		t.Errorf("paged through %d events of 4", events)
	}
}

func TestLongListsAreCounted(t *testing.T) {
	c := start(t)
	var tasks []string
	for i := range 230 {
		tasks = append(tasks, fmt.Sprintf(`{"key":"%0300d", "title":"Task %d"}`, i, i))
	}
	plan := c.call("task_create", `"agent":"lead", "tasks":[%s]`, strings.Join(tasks, ",")).is(`"truncated":true`)
	if ids := at(plan.value, "ids").(map[string]any); len(ids)+plan.num("ids_omitted") != 230 {
		t.Errorf("%d ids and %d omitted", len(ids), plan.num("ids_omitted"))
	}
	r := c.call("todo", `"action":"delete_all", "confirm_delete_all":true`).is(`"deleted_count":230, "truncated":true`).has("deletion_id")
	if len(r.list("items"))+r.num("items_omitted") != 230 {
		t.Errorf("%d items and %d omitted", len(r.list("items")), r.num("items_omitted"))
	}
}

func TestEverythingAtItsLimitStillFits(t *testing.T) {
	c := start(t)
	// A control character takes six bytes in JSON.
	text := func(n int) string { return string(encode("x" + strings.Repeat("\x01", n-1))) }
	var names []string
	for i := range schema.MaxList {
		names = append(names, fmt.Sprintf("%0250d", i))
	}
	for range 5 {
		c.call("message_send", `"agent":"bob", "to":"ada", "text":%s`, text(schema.MaxMessage))
	}
	c.call("todo", `"action":"create", "client_mutation_id":"k", "agent":"ada", "status":"blocked", "content":%s, "description":%s, "note":%s, "labels":%s, "paths":%[4]s`,
		text(schema.MaxTitle), text(schema.MaxDescription), text(schema.MaxNote), encode(names)).is(`"status":"created", "item.truncated":true`).is(`"inbox_more":4`).has("inbox.0", "item.labels_omitted").lacks("inbox.0.truncated")
	c.call("task_list", `"agent":"ada"`).is(`"count":1, "tasks.0.truncated":true`)
	c.call("message_list", `"agent":"ada"`).has("next_before")
	c.call("claim", `"agent":"ada", "reason":"all", "paths":%s`, encode(names)).has("new_paths_omitted")
	c.call("status", "").has("claims_omitted")
	c.call("recall_context", `"max_tokens":100000`).is(`"status":"ok"`)
}
