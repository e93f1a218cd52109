package schema

import (
	"fmt"
	"strings"
	"testing"
)

func TestAKeyThatAMergeHasDoubledIsReadOnce(t *testing.T) {
	for _, c := range []struct{ doubled, once, problem string }{
		{"priority: high\nscope: s\npriority: high\n", "priority: high\nscope: s\n", "slip 4 true"},
		{"labels: [a]\nscope: s\nlabels: [b, a]\n", "labels: [a, b]\nscope: s\n", "slip 4 true"},
		{"notes:\n  - One\nscope: s\nnotes:\n  - Two\n", "notes:\n  - One\n  - text: Two\nscope: s\n", "slip 5 true"},
		{"version: 2\nversion: 3\n", "version: 3\n", "slip 3 true"},
		{"assignee: kim\nAssignee: bob\n", "assignee: kim\n# Assignee: bob\n", "unclear 3 true"},
		{"estimate: 1\nestimate: 2\n", "estimate: 1\n# estimate: 2\n", "unclear 3 true"},
		{"status: open\nstatus: done\n", "status: open\n# status: done\n", "unclear 3 false"},
	} {
		data := []byte("title: T\n" + c.doubled)
		task := must(ParseTask("t", data))
		same(t, task, must(ParseTask("t", []byte("title: T\n"+c.once))))
		p := task.Unclear[0]
		same(t, fmt.Sprint(p.Kind, " ", p.Line, " ", p.Warning), c.problem)
		task.Title = "U"
		same(t, string(must(RenderTask(data, task))), "title: U\n"+c.once)
	}
}

func TestARenamedOrRedatedTaskKeepsItsWork(t *testing.T) {
	task := &Task{ID: "old", Title: "T", CreatedAt: at("2026-08-24T09:00:00Z")}
	filed := must(RenderTask(nil, task))
	task.State = State{Status: Done, DoneBy: "ada"}
	done := string(must(RenderTask(filed, task)))
	renamed, redated := strings.Replace(done, "id: old", "id: new", 1), strings.NewReplacer("created_at: 2026", "created_at: 2025")
	same(t, must(ParseTask("new", []byte(renamed))).Status, Done)
	same(t, must(ParseTask("old", []byte(redated.Replace(done)))).Status, Done)
	same(t, must(ParseTask("new", []byte(redated.Replace(renamed)))).Status, Open)
}
