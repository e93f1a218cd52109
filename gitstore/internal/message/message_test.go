package message

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"baton/schema"
)

func TestATitleGivesTheHostNoOrders(t *testing.T) {
	for title, want := range map[string]string{
		"Docs [skip ci] [No CI] [ci-skip]":      "Docs (skip ci) (No CI) (ci-skip)",
		"***NO_CI*** skip-checks: true":         "***NO CI*** skip checks: true",
		"Fixes #12, o/r#3 and GH-4":             "Fixes # 12, o/r# 3 and GH 4",
		"Closes https://h.test/o/r/issues/5":    "Closes https://h.test/o/r/issues/ 5",
		"Resolves ENG-12 #done":                 "Resolves ENG 12 # done",
		"@ada, ask (@org/team) or a@b.test":     "@ ada, ask (@ org/team) or a@b.test",
		"[skip\u202e ci] #\x0012 @\u202eada":    "(skip ci) # 12 @ ada",
		"Port C# to UTF-8, at last... ":         "Port C# to UTF-8, at last",
		"@@ada ##12":                            "@@ ada ## 12",
		"two\nlines\n\nCo-authored-by: someone": "two lines Co-authored-by: someone",
	} {
		if got := FirstLine(About("add", "", &schema.Task{ID: "a", Title: title}).Text(Style{})); got != "task: add a "+want {
			t.Errorf("%q gave %q", title, got)
		}
	}
}

func TestAMessageReadsBackWhateverItsPrefix(t *testing.T) {
	at := time.Date(2026, 8, 24, 9, 0, 0, 0, time.UTC)
	steps := []Step{{At: at, Action: "taken", Task: "a b", By: "claude@shop"}, {At: at, Action: "edited", Task: "a b", By: "Lin Wu", Fields: []string{"title", "priority"}, Notes: 2}}
	unwritable := Step{At: at, Action: "taken", Task: "#1", By: "ada"}
	for _, style := range []Style{{}, {Prefix: "chore(tasks)", SignedOffBy: "Lin <lin@example.com>"}} {
		got, ok := Parse(Message{Verb: "tidy", Subject: "2 tasks", Steps: append(steps, unwritable), Agent: "ada"}.Text(style))
		if diff := cmp.Diff(Message{Verb: "tidy", Subject: "2 tasks", Steps: steps, Agent: "ada"}, got); diff != "" || !ok {
			t.Errorf("%v (-want +got):\n%s", ok, diff)
		}
	}
	for _, text := range []string{"feat: add a login", "feat: add a login (#3)\n\n* feat: code\n\n* task: finish a A\n\nTask: a\nAgent: ada\n"} {
		if _, ok := Parse(text); ok {
			t.Errorf("%q is taken for Baton's", text)
		}
	}
}

func TestATrailerIsAddedAndNothingElseChanges(t *testing.T) {
	const trailer = "Implements: a1\n"
	for text, added := range map[string]string{
		"fix: subject\n":                          "\n" + trailer,
		"No line end":                             "\n\n" + trailer,
		"Subject\n\nhttps://example.com/1\n":      "\n" + trailer,
		"Subject\n\nstd::vector\n":                "\n" + trailer,
		"Subject\n\nProse\nNote: this\n":          "\n" + trailer,
		"Subject\n\n    indented code\n":          "\n" + trailer,
		"Subject\n\nAcked-by: A\n  B\nSee: C\n":   trailer,
		"Subject\r\n\r\nSigned-off-by: A <a>\r\n": trailer,
		"Subject\n\n":                             trailer,
		"Subject\n\n" + trailer:                   "",
		"":                                        "",
	} {
		if got := WithImplements(text, []string{"a1"}); got != text+added {
			t.Errorf("%q became %q", text, got)
		}
	}
}
