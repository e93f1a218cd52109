package exchange

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"baton/gitstore/importer"
)

// tag is one of Task Master's separate lists. The default one has no name
// here, so that its ids stay the same when Task Master adds tags to an old file.
type tag struct {
	name  string
	tasks []object
}

// findTags reads {tasks: […]} and {TAG: {tasks: […]}}. It is nil for any other value.
func findTags(value any) []tag {
	var tags []tag
	add := func(name string, holder any) {
		r, _ := asRecord(holder)
		if tasks, ok := r["tasks"].value.([]any); ok {
			if name == "master" {
				name = ""
			}
			tags = append(tags, tag{name, numbered(strings.TrimSpace(name+" task")+" ", tasks)})
		}
	}
	top, _ := value.(map[string]any)
	if top["id"] != nil && top["title"] != nil {
		return nil // it is one task
	}
	add("", value)
	for _, name := range slices.Sorted(maps.Keys(top)) {
		add(name, top[name])
	}
	return tags
}

func (l *list) readTaskMaster(tags []tag) {
	for _, t := range tags {
		l.readTaskMasterTasks(t.name, t.tasks, nil)
	}
}

// readTaskMasterTasks reads a tag's tasks, or the subtasks of parent. Their ids are "TAG/7" and "TAG/7.3".
func (l *list) readTaskMasterTasks(tagName string, tasks []object, parent *importer.Incoming) {
	top := ""
	if tagName != "" {
		top = tagName + "/"
	}
	prefix := top
	if parent != nil {
		prefix = parent.OldID + "."
	}
	full := func(id string) string {
		if parent != nil && strings.HasPrefix(top+id, prefix) {
			return top + id
		}
		return prefix + id
	}
	var read []item
	siblings := map[string]bool{}
	l.eachRecord(tasks, func(where string, r record) {
		if !r.has("id", "title") {
			l.skip(importer.Unreadable, where, "it has neither an id nor a title")
			return
		}
		title, id := r.word("title"), r.word("id")
		if id == "" {
			id = derivedID(title)
		}
		it := l.add(where, full(id))
		it.Title, it.Within = title, parent
		read, siblings[it.OldID] = append(read, it), true
		subtasks := r.list("subtasks")
		it.readTaskMasterFields(r, tagName)
		for i, subtask := range subtasks {
			if title, ok := subtask.(string); ok {
				subtasks[i] = map[string]any{"id": strconv.Itoa(i + 1), "title": title}
			}
		}
		l.readTaskMasterTasks(tagName, numbered(where+".", subtasks), it.Incoming)
	})
	for _, it := range read {
		for i, id := range it.DependsOn {
			// A subtask's "3" is its sibling if it has one by that number, and otherwise the task.
			it.DependsOn[i] = top + id
			if siblings[prefix+id] {
				it.DependsOn[i] = prefix + id
			}
		}
	}
}

func (it item) readTaskMasterFields(r record, tagName string) {
	it.section("", r.text("description"))
	it.section("Details", r.text("details"))
	it.section("Test strategy", r.text("teststrategy"))
	it.setStatus(r.word("status"))
	it.setOwner(r.word("assignee"))
	if it.Within != nil {
		it.Priority = it.Within.Priority
		r.drop("parenttaskid", "parentid")
	}
	it.setPriority(r.word("priority"))
	it.setDue(r.word("duedate"))
	it.Labels = r.words("tags", "labels")
	if tagName != "" {
		it.Labels = append(it.Labels, tagName)
	}
	it.DependsOn = r.words("dependencies")
	it.CreatedAt, it.UpdatedAt = it.time("createdAt", r.word("createdat")), it.time("updatedAt", r.word("updatedat"))
	it.keepRest(r)
}
