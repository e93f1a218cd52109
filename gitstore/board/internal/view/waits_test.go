package view

import (
	"slices"
	"testing"
)

func TestWhatATaskWaitsFor(t *testing.T) {
	const done, cancelled = "status: done", "status: done\nresolution: cancelled"
	const duplicate = "status: done\nresolution: duplicate\nduplicate_of: "
	for name, c := range map[string]struct {
		tasks files
		want  []string // what the task a waits for
	}{
		"an open dependency":     {files{"a": "depends_on: [b]", "b": ""}, []string{"b"}},
		"a finished dependency":  {files{"a": "depends_on: [b]", "b": done}, nil},
		"a cancelled dependency": {files{"a": "depends_on: [b]", "b": cancelled}, nil},
		"a deleted dependency":   {files{"a": "depends_on: [b]", "trash/b": ""}, nil},
		"a missing dependency":   {files{"a": "depends_on: [b]"}, []string{"b"}},

		"a duplicate's original": {files{"a": "depends_on: [b]", "b": duplicate + "c", "c": ""}, []string{"c"}},
		"its own duplicate":      {files{"a": "depends_on: [b]", "b": duplicate + "a"}, nil},
		"a ring of duplicates":   {files{"a": "depends_on: [b]", "b": duplicate + "c", "c": duplicate + "b"}, nil},

		"its unfinished parts":       {files{"a": "", "b": "parent: a", "c": "parent: a\n" + done}, []string{"b"}},
		"neither parent nor sibling": {files{"a": "parent: b", "b": "", "c": "parent: b"}, nil},
		"its parent's dependency":    {files{"a": "parent: b", "b": "depends_on: [c]", "c": ""}, []string{"c"}},
		"a blocked grandparent":      {files{"a": "parent: b", "b": "parent: c", "c": "status: blocked"}, []string{"c"}},
		"a cancelled parent":         {files{"a": "parent: b", "b": cancelled}, []string{"b"}},
		"a deferred parent":          {files{"a": "parent: b", "b": "defer_until: 2030-01-03"}, []string{"b"}},
		"a parent whose day is here": {files{"a": "parent: b", "b": "defer_until: 2030-01-02"}, nil},

		"not a parent's dependency that waits for it": {files{"a": "parent: b", "b": "depends_on: [c]", "c": "depends_on: [a]"}, nil},
		"a dependency that its parent has too, once":  {files{"a": "parent: b\ndepends_on: [c]", "b": "depends_on: [c]", "c": ""}, []string{"c"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := viewOf(t, c.tasks)
			a := entry(t, v, "a")
			if got := slices.Collect(v.Obstacles(a)); !slices.Equal(got, c.want) {
				t.Errorf("it waits for %v, want %v", got, c.want)
			}
			if ready := c.want == nil; v.Ready(a) != ready || (v.WhyNotReady(a) == "") != ready {
				t.Errorf("ready is %v with the reason %q, want %v", v.Ready(a), v.WhyNotReady(a), ready)
			}
		})
	}
}

func TestWhatAnUrgentTaskWaitsForIsOfferedFirst(t *testing.T) {
	for name, c := range map[string]struct {
		tasks files // besides b, whose priority is high
		want  bool  // a is offered before b
	}{
		"nothing waits for it":       {files{"a": ""}, false},
		"a dependency":               {files{"a": "", "u": "priority: urgent\ndepends_on: [a]"}, true},
		"a dependency's dependency":  {files{"a": "", "c": "depends_on: [a]", "u": "priority: urgent\ndepends_on: [c]"}, true},
		"a part":                     {files{"a": "parent: u", "u": "priority: urgent"}, true},
		"a sibling":                  {files{"a": "parent: c", "c": "", "u": "priority: urgent\nparent: c"}, false},
		"the urgent one is deferred": {files{"a": "", "u": "priority: urgent\ndepends_on: [a]\ndefer_until: 2031-01-01"}, false},
		"the urgent one is finished": {files{"a": "", "u": "priority: urgent\ndepends_on: [a]\nstatus: done"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.tasks["b"] = "priority: high"
			v := viewOf(t, c.tasks)
			if got := v.Rank(entry(t, v, "a"), ByOffer).Compare(v.Rank(entry(t, v, "b"), ByOffer)) < 0; got != c.want {
				t.Errorf("offered first is %v, want %v", got, c.want)
			}
		})
	}
}
