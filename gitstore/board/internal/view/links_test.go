package view

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"baton/gitstore/board/internal/answer"
)

func TestLinksSayWhatATaskWaitsFor(t *testing.T) {
	type links = []answer.Link
	cases := map[string]struct {
		tasks files
		want  links
	}{
		"nothing":                         {files{"a": ""}, nil},
		"an open and a done dependency":   {files{"a": "depends_on: [b, c]", "b": "", "c": "status: done"}, links{{ID: "b", Waiting: true}, {ID: "c"}}},
		"a missing dependency":            {files{"a": "depends_on: [b]"}, links{{ID: "b", Waiting: true}}},
		"a part that is a dependency too": {files{"a": "depends_on: [b]", "b": "parent: a"}, links{{ID: "b", Waiting: true}}},
		"a part in the trash":             {files{"a": "", "trash/b": "parent: a"}, nil},
		"a duplicate and its original":    {files{"a": "depends_on: [b]", "b": "status: done\nresolution: duplicate\nduplicate_of: c", "c": ""}, links{{ID: "b"}, {ID: "c", Waiting: true}}},
		"its parent's dependency":         {files{"a": "parent: b", "b": "depends_on: [c]", "c": ""}, links{{ID: "c", Inherited: true, Waiting: true}}},
		"a parent that is blocked":        {files{"a": "parent: b", "b": "status: blocked"}, nil},
		"nothing any more":                {files{"a": "status: done\ndepends_on: [b]", "b": ""}, links{{ID: "b"}}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			v := viewOf(t, tc.tasks)
			if diff := cmp.Diff(tc.want, v.links(entry(t, v, "a"))); diff != "" {
				t.Error(diff)
			}
		})
	}
}
