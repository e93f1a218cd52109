package schema

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"
)

// check runs a property from a fixed seed. -rapid.seed and -rapid.checks search further.
func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if !given[name] {
			same(t, flag.Set(name, value), nil)
		}
	}
	rapid.Check(t, property)
}

// anyText favours the pieces that mean something to YAML.
func anyText() *rapid.Generator[string] {
	pieces := append(strings.Fields(`a b é 日 😀 - -- --- ... : # ? , [ ] { } & * ! | > ' " % @ \ ~ . _ + = << 0 1 0x e 1e3 no null .inf 2026-01-02 <<<<<<< =======`),
		" ", "  ", "\n", "\n", "\n\n", "\t", "\r", "\r\n", "\x00", "\x1b", "\u0085", "\u00a0", "\u2028", "\ufeff", "\ufffd", ": ", " #", "- ")
	return rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8), func(s []string) string { return strings.Join(s, "") }))
}

// fewTexts makes it likely that two sides choose the same value, or edit the same line.
func fewTexts() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "# d"}), 0, 4), func(s []string) string { return strings.Join(s, "\n") })
}

// mutate gives some of task's fields new values, and returns their keys.
func mutate(t *rapid.T, task *Task, text *rapid.Generator[string], most int) (keys []string) {
	instant := rapid.Map(rapid.Int64Range(0, 6), func(n int64) time.Time { return time.UnixMilli(1.7e12 + n*750).UTC() })
	for _, f := range rapid.SliceOfN(rapid.SampledFrom(task.fields()[1:]), 0, most).Draw(t, "fields") {
		keys = append(keys, f.key)
		switch p := f.ptr.(type) {
		case *string:
			*p = text.Draw(t, f.key)
		case *[]string:
			*p = rapid.SliceOfNDistinct(text, 0, 5, rapid.ID).Draw(t, f.key)
		case *[]Receipt:
			*p = append(*p, NewReceipt(fmt.Sprint(len(*p), rapid.Int().Draw(t, f.key)), nil))
		case *[]Note:
			*p = append(*p, Note{At: rapid.OneOf(instant, rapid.Just(time.Time{})).Draw(t, "at"), By: text.Draw(t, "by"), Text: text.Draw(t, "text")})
		case *Status:
			*p = rapid.SampledFrom([]Status{Open, InProgress, Blocked, Done}).Draw(t, f.key)
		case **Proof: // it cannot change by itself, and has a property of its own
		case *Priority:
			*p = Priority(rapid.Int().Draw(t, f.key))
		case *version:
			*p++
		case *time.Time:
			*p = instant.Draw(t, f.key)
		case *time.Duration:
			*p = time.Duration(rapid.Int64Min(0).Draw(t, f.key))
		case *Due:
			*p = rapid.SampledFrom([]Due{{}, {at("2026-09-04T00:00:00Z"), DueDate}, {at("2026-09-04T00:00:00Z"), DueLocal}, {at("2026-09-04T01:02:03.4Z"), DueInstant}}).Draw(t, f.key)
		default:
			t.Fatalf("no generator for %s", f.key)
		}
	}
	if task.Title == "" {
		task.Title = "T"
	}
	// A resolution goes only with done, and an original only with a duplicate.
	if task.Resolution != "" && ResolutionOf(task.Resolution) == "" {
		task.Resolution = rapid.SampledFrom([]string{Cancelled, Duplicate}).Draw(t, "kind")
	}
	if task.Status != Done && task.Resolution != "" {
		task.Resolution, keys = "", append(keys, "resolution")
	}
	if task.Resolution != Duplicate && task.DuplicateOf != "" {
		task.DuplicateOf, keys = "", append(keys, "duplicate_of")
	}
	return keys
}

func anyTask(t *rapid.T, text *rapid.Generator[string]) *Task {
	task := parse("title: T")
	mutate(t, task, text, 40)
	return task
}

func TestAnyTextSurvives(t *testing.T) {
	check(t, func(t *rapid.T) {
		textSurvives(t, anyText().Draw(t, "text"))
	})
}

// textSurvives also reads the file as any other program would, for which text must be text.
func textSurvives(t fataler, s string) {
	task := parse("title: T")
	task.Description, task.Labels, task.Paths, task.Notes = s, []string{s, s}, []string{s, strings.Repeat("x", flowWidth)}, []Note{{By: s, Text: s}}
	data := must(RenderTask(nil, task))
	same(t, parse(string(data)), task)
	var other struct{ Labels, Paths []any }
	same(t, yaml.Unmarshal(data, &other), nil)
	same(t, []any{other.Labels[0], other.Paths[0]}, []any{s, s})
}

func TestAnyTaskSurvivesYAMLAndJSON(t *testing.T) {
	check(t, func(t *rapid.T) {
		task := anyTask(t, anyText())
		same(t, parse(string(must(RenderTask(nil, task)))), task)
		var back *Task
		task.SetChecklist(task.Checklist()) // a tick without its criterion means nothing
		same(t, json.Unmarshal(must(json.Marshal(task)), &back), nil)
		same(t, back, task)
	})
}

func TestAnEditTouchesOnlyItsLines(t *testing.T) {
	check(t, func(t *rapid.T) {
		task := anyTask(t, anyText())
		eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
		indent := rapid.SampledFrom([]string{"", "  "}).Draw(t, "indent")
		var keys, parts []string
		add := func(key, text string) {
			keys, parts = append(keys, key), append(parts, strings.ReplaceAll(text, "\n", eol))
		}
		for i, f := range rapid.Permutation(task.fields()).Draw(t, "order") {
			if !f.empty() {
				e := emitter{}
				e.write(indent, strings.ToUpper(f.key), ":")
				e.value(indent, f, "")
				add(f.key, string(e.out))
				add("", rapid.SampledFrom([]string{"", "\n", "# comment\n", fmt.Sprintf("%sx%d:   [1,2] # own\n", indent, i)}).Draw(t, "gap"))
			}
		}
		changed := mutate(t, task, anyText(), 4)
		rest := string(must(RenderTask([]byte(strings.Join(parts, "")), task)))
		same(t, parse(rest), task)
		for i, part := range parts {
			var found bool
			if slices.Contains(changed, keys[i]) {
				continue
			}
			if _, rest, found = strings.Cut(rest, part); !found {
				t.Fatalf("lost or moved %q", part)
			}
		}
	})
}

// diverged returns a file and two edits of it, each with a comment and a key of its own.
func diverged(t *rapid.T) (base, ours, theirs []byte) {
	task := anyTask(t, fewTexts())
	base = must(RenderTask(nil, task))
	side := func(name string) []byte {
		changed := task.Clone()
		mutate(t, changed, fewTexts(), 12)
		data := must(RenderTask(base, changed))
		if rapid.Bool().Draw(t, "by hand") {
			data = fmt.Appendf(nil, "# %s\n%s%[1]s: 1\n", name, data)
		}
		return data
	}
	ours, theirs = side("ours"), side("theirs")
	if rapid.Bool().Draw(t, "both added") {
		base = nil
	}
	return base, ours, theirs
}

func TestMergeIsSymmetricAndDropsNothing(t *testing.T) {
	check(t, func(t *rapid.T) {
		base, ours, theirs := diverged(t)
		merged := string(must(Merge("a", base, ours, theirs)))
		same(t, string(must(Merge("a", base, theirs, ours))), merged)

		ancestor, _ := ParseTask("a", base)
		a, b, got := parse(string(ours)), parse(string(theirs)), parse(merged)
		same(t, MergeTasks(ancestor, b, a), got)
		same(t, a, parse(string(ours)))
		same(t, append(NewNotes(got.Notes, a.Notes), NewNotes(got.Notes, b.Notes)...), nil)
		if !got.State.Equal(a.State) && !got.State.Equal(b.State) {
			t.Fatalf("the state is a mixture: %+v", got.State)
		}
		if !got.Equal(a) && !got.Equal(b) && got.Version <= max(a.Version, b.Version) {
			t.Fatalf("version %d is not above both sides", got.Version)
		}
		for _, line := range []string{"# ours\n", "# theirs\n", "ours: 1\n", "theirs: 1\n"} {
			same(t, strings.Count(merged, line), strings.Count(string(ours)+string(theirs), line))
		}
	})
}

func TestMergeIsIdempotent(t *testing.T) {
	check(t, func(t *rapid.T) {
		base, ours, theirs := diverged(t)
		merged := must(Merge("a", base, ours, theirs))
		for _, side := range [][]byte{ours, theirs, merged} {
			same(t, string(must(Merge("a", base, merged, side))), string(merged))
		}
	})
}

func TestRevertUndoesTheLatestChange(t *testing.T) {
	check(t, func(t *rapid.T) {
		before := anyTask(t, fewTexts())
		after := before.Clone()
		mutate(t, after, fewTexts(), 12)
		got, collisions := Revert(before, after, after)
		same(t, collisions, nil)
		same(t, Changes(before, got), nil)
		same(t, got.Notes, after.Notes)
	})
}
