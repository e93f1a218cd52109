package cli

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"baton/gitstore/board"
	"baton/schema"
)

func TestADraftReadsBackAndUntouchedChangesNothing(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"a", " ", ": ", " #", "\n---\n", "null", "~", "1.10", "no", "[", ",", "- ", "*", "&", "!", "'", "|", "\r\n"}))
	text := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(piece, 1, 3).Draw(t, "pieces"), "") })
	rapid.Check(t, func(t *rapid.T) {
		task := &schema.Task{
			Title: text.Filter(func(s string) bool { return strings.TrimSpace(s) != "" }).Draw(t, "title"), State: schema.State{Status: schema.Open},
			Labels: rapid.SliceOfNDistinct(text, 0, 3, rapid.ID).Draw(t, "labels"), Source: text.Draw(t, "source"), Description: text.Draw(t, "description"),
		}
		want := draftOf(task)
		got, err := parseDraft(want.String())
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatalf("%v\n%s\n%s", err, diff, want)
		}
		if diff := cmp.Diff(board.UpdateRequest{Base: task}, got.changesFrom(task)); diff != "" {
			t.Fatalf("request %s", diff)
		}
	})
}

func TestADraftThatWouldLoseTextIsRefused(t *testing.T) {
	for text, why := range map[string]string{
		"title: Fix bug #12\nstatus: open\n---\n":        "cut short",
		"title: a\nstatus: open\nnote: #12 is it\n---\n": "cut short",
		"title: Fix: login\nstatus: open\n---\n":         "needs quotes",
		"title: [a]\nstatus: open\n---\n":                "one text",
		"title: a\nstatus: open\nlabels: a, b\n---\n":    "is a list",
		"title: a\ntitle: b\nstatus: open\n---\n":        "already defined",
		"title: a\nstatus: open\nThe description\n":      "is missing",
		"status: open\n---\n":                            "needs a title",
	} {
		if _, err := parseDraft(text); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%q: got %v, want an error with %q", text, err, why)
		}
	}
}
