package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"baton/gitstore/board"
	"baton/mcp/wire"
	"baton/schema/phrase"
)

func todoTool() tool {
	return tool{
		name: "todo",
		description: `The project's to-do list, kept in its git repository. Use it to add, find, read, edit or complete an item. By action (* required):
create: content*, client_mutation_id*, fields. Search first; similar items are returned.
update: todo_id*, expected_version*, content, fields, clear
complete: todo_id*, note, met (criteria, from 1), expected_version
list: item_status, due_before, search, labels, assignee, parent, limit, cursor
get: todo_id*. With all notes and its commits.
history: todo_id*, limit, cursor
restore: todo_id or deletion_id, from the trash
delete_all: confirm_delete_all*, note, item_status, due_before, labels. Only when the user has asked for it. To delete one item use forget.
Fields: ` + fieldNames() + `.
To take the next piece of work use task_pull. Lasting facts go to remember. Money records don't belong here.`,
		family: todoFamily, effects: destructive, shows: "agent worktree project_id mount_capability owner_timezone",
		request: func() request { return &todoRequest{} }, result: &todoResult{},
	}
}

type todoRequest struct {
	action, id, key, deletionID, cursor string
	content, query                      string // other names for fields.Title and filter.Search
	version, limit                      int
	confirm, force                      bool
	clear, met, unmet, addCriteria      []string
	original                            string
	fields                              board.Fields
	filter                              board.Filter
}

func (r *todoRequest) params() []param {
	var actions []string
	for _, a := range todoActions() {
		actions = append(actions, a.name)
	}
	f := &r.fields
	return slices.Concat([]param{
		{name: "action", into: &r.action, required: true, enum: strings.Join(actions, " ")},
		{name: "todo_id", into: &r.id, field: "id", doc: "The item's exact id"},
		{name: "content", into: &r.content, field: "title", doc: "What is to be done, in a line"},
		{name: "title", into: &f.Title, doc: "Same as content"},
		{name: "client_mutation_id", into: &r.key, field: "key", doc: "A unique key that you make up; reuse it only to retry"},
		{name: "expected_version", into: &r.version, doc: "The item's version as you last read it"},
		{name: "status", into: &f.Status, enum: "open in_progress blocked completed cancelled", doc: "To set; lists filter by item_status"},
	}, fieldParams(f, "title", "status"), []param{
		{name: "met", into: (*wire.Numbers)(&r.met)},
		{name: "unmet", into: (*wire.Numbers)(&r.unmet), hidden: true},
		{name: "add_criteria", into: &r.addCriteria, hidden: true},
		{name: "duplicate_of", into: &r.original, hidden: true},
		{name: "clear", into: &r.clear, doc: "Names of fields to empty"},
		{name: "item_status", into: &r.filter.Status, field: "status", enum: "open in_progress blocked review completed cancelled all ready deleted", doc: "Default: unfinished for list, all for delete_all"},
		{name: "due_before", into: &r.filter.DueBefore, doc: "Date or time, exclusive"},
		{name: "search", into: &r.filter.Search, doc: "Words that must all occur"},
		{name: "query", into: &r.query, field: "search", doc: "Same as search"},
		limitParam(&r.limit),
		{name: "cursor", into: &r.cursor, doc: "next_cursor of the last page"},
		{name: "confirm_delete_all", into: &r.confirm, field: "confirm"},
		{name: "deletion_id", into: &r.deletionID, doc: "Restores all that one deletion took"},
		{name: "force", into: &r.force, hidden: true},
	})
}

func fieldNames() string { return names(fieldParams(new(board.Fields), "title")) }

// todoAction is one action, with its own arguments. A * follows those that are required.
type todoAction struct {
	name, takes string
	run         func(*todoRequest, context.Context, *call) (*todoResult, error)
}

func todoActions() []todoAction {
	fields := " " + strings.ReplaceAll(fieldNames(), ",", "")
	return []todoAction{
		{"create", "content title client_mutation_id*" + fields + " force", (*todoRequest).create},
		{"update", "todo_id* expected_version* client_mutation_id content title" + fields + " met unmet add_criteria duplicate_of clear force", (*todoRequest).update},
		{"complete", "todo_id* note met expected_version client_mutation_id force", (*todoRequest).complete},
		{"list", "item_status due_before search query labels assignee parent limit cursor", (*todoRequest).list},
		{"get", "todo_id*", (*todoRequest).get},
		{"history", "todo_id* limit cursor", (*todoRequest).history},
		{"restore", "todo_id deletion_id", (*todoRequest).restore},
		{"delete_all", "confirm_delete_all note item_status due_before labels", (*todoRequest).deleteAll},
	}
}

func (r *todoRequest) actionName() string {
	return phrase.Clip(strings.ToLower(strings.TrimSpace(r.action)), 60)
}

func (r *todoRequest) run(ctx context.Context, c *call) (result, error) {
	actions := todoActions()
	i := slices.IndexFunc(actions, func(a todoAction) bool { return a.name == r.actionName() })
	if i < 0 {
		return nil, wire.Invalid("action", "there is no action %q; use one of: %s. To delete one item, use the tool forget", r.actionName(), c.arg("action").enum)
	}
	if actions[i].name == "delete_all" && c.server.opts.NoDeleteAll {
		return nil, &board.Error{Code: board.Unsafe, Field: "action", Message: "this server does not delete all; use forget for each item, or ask the user to run `baton rm`"}
	}
	if err := cmp.Or(
		c.narrow(actions[i]),
		unite(&r.fields.Title, r.content, "title", "content"),
		unite(&r.filter.Search, r.query, "search", "query"),
	); err != nil {
		return nil, err
	}
	r.filter.Labels, r.filter.Assignee, r.filter.Parent = r.fields.Labels, r.fields.Assignee, r.fields.Parent
	return actions[i].run(r, ctx, c)
}

// narrow leaves the call with the arguments of its action, and refuses any other that has a value.
func (c *call) narrow(action todoAction) error {
	takes := strings.Fields(action.takes)
	var kept []param
	for _, p := range c.params {
		p.required = slices.Contains(takes, p.name+"*")
		if p.required || p.common || p.name == "action" || slices.Contains(takes, p.name) {
			kept = append(kept, p)
		} else if p.given {
			return wire.Invalid(p.name, "%s does not belong to the action %s, which takes: %s", p.name, action.name, strings.Join(takes, ", "))
		}
	}
	c.params = kept
	return c.checkRequired("the action " + action.name)
}

// unite puts in value what was given under either of its two names.
func unite(value *string, other, name, otherName string) error {
	if *value != "" && other != "" && *value != other {
		return wire.Invalid(name, "%s and %s are two names for one thing, and they differ; give only one", otherName, name)
	}
	*value = cmp.Or(*value, other)
	return nil
}
