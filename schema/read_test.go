package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestHandWrittenFilesReadLikeCleanOnes(t *testing.T) {
	const clean = "title: Grüße\nstatus: in_progress\npriority: high\ndue_at: 2026-09-04\ndepends_on: [b]\ndescription: |\n  x\n  y\n"
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"byte order mark":  "\ufeff" + clean,
		"UTF-16 LE":        utf16(unicode.LittleEndian, clean),
		"UTF-16 BE":        utf16(unicode.BigEndian, clean),
		"no last line end": strings.TrimSpace(clean),
		"document marks":   "%YAML 1.1\n---\n" + clean + "---\n",
		"indented":         "  " + strings.ReplaceAll(clean, "\n", "\n  "),
		"stale id":         "id: other\n" + clean,
		"empty values":     clean + "owner:\nlabels: ~\nnotes: []\nsince: ''\nversion: null\n",
		"other spellings":  "TITLE: Grüße\nStatus: In Progress\nPriority: HIGH\nDue Date: 4 Sep 2026\ndependsOn: b\nDescription: \"x\\ny\\n\"\n",
		"JSON":             `{"title": "Grüße", "status": "in-progress", "priority": 1.0, "due": "2026/09/04", "depends_on": ["b"], "description": "x\ny\n"}`,
		"alias":            "x: &list [b]\n" + strings.Replace(clean, "[b]", "*list", 1),
	} {
		t.Run(name, func(t *testing.T) { same(t, parse(text), parse(clean)) })
	}
	same(t, parse("title: T"), &Task{ID: "a", Title: "T", State: State{Status: Open}, Version: 1})
}

func TestScalarsAreReadAsTyped(t *testing.T) {
	for _, text := range []string{"1.10", "no", "007", "0x1F", "1e3", "null", "2026-09-04", "12:30", "~"} {
		task := parse(fmt.Sprintf("title: %s\nlabels: [%[1]s]\nnotes: [%[1]s]\n", text))
		same(t, []string{task.Title, task.Labels[0], task.Notes[0].Text}, []string{text, text, text})
	}
}

func TestListsAndNotesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string][]string{
		"labels: good first issue":       {"good first issue"},
		"labels: bug, ui":                {"bug", "ui"},
		"labels: 'bug, ui'":              {"bug, ui"},
		"labels:\n- area: api\n-\n- bug": {"area: api", "bug"},
	} {
		same(t, parse("title: T\n"+text).Labels, want)
	}
	same(t, parse("title: T\nnotes:\n- plain\n- TODO: check\n- {Text: full, At: 2026-09-04 10:00}").Notes,
		[]Note{{Text: "plain"}, {Text: "TODO: check"}, {At: at("2026-09-04T10:00:00Z"), Text: "full"}})
}

func TestUnreadableFilesNameLineAndCause(t *testing.T) {
	bomb := "title: T\na0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"", 1, "needs a line like"},
		{"status: open\ntitle:\n", 2, "needs a line like"},
		{"just words\n", 1, "key: value"},
		{"title: Fix: this\n", 1, "write: title: \""},
		{"id: a\ntitle: Fix: this\n", 2, "write: title: \""},
		{"id: a\ntitle: [WIP] this\n", 2, "write: title: \""},
		{"# top\nid: a\nstatus: open\ntitle: [WIP] this\nx: 1\n", 4, "write: title: \""},
		{"title:\u00a0T\nstatus: open\n", 1, "space after the colon"},
		{"title: T\nstatus:done\nx: 1\n", 2, "space after the colon"},
		{"```yaml\ntitle: T\n```\n", 1, "code fence"},
		{"id: a\ntitle: [WIP]\n", 2, "write: title: \""},
		{"id: a\ntitle: !important thing\n", 2, `write: title: "!important thing"`},
		{"id: a\ntitle: *bold\n", 2, `write: title: "*bold"`},
		{"id: a\ntitle: \"open\n", 2, "close the quote"},
		{"id: a\ntitle: \"C:\\Users\"\n", 2, "single quotes"},
		{"title: T\nlabels: [a, b\nstatus: open\n", 2, "not valid YAML"},
		{"title: T\nlabels:\n\t- a\n", 3, "indent with spaces"},
		{"title: T\nnotes:\n- text: a\n- by: me\n", 4, `needs a "text"`},
		{"title: T\nnotes:\n- text: a\n  at: then\n", 4, "not a date"},
		{"{title: T,\n status: open,\n Status: done}\n", 3, "already set on line 2"},
		{"title: T\n<<: {status: done}\n", 2, "plain word"},
		{"title: T\n<<<<<<< HEAD\nstatus: done\n=======\nstatus: open\n>>>>>>> b\n", 2, "merge conflict"},
		{"---\ntitle: T\n---\nBody\n", 4, "description: |"},
		{"id: a\r\ntitle: caf\xe9\r\n", 2, "save it as UTF-8"},
		{"id: a\ntitle: \x1b[1m\n", 2, "control character"},
		{"\xff\xfet\x00\x00\xd8", 0, "UTF-16"},
		{bomb, 6, "aliases"},
		{"title: T\nx: &x [*x]\n", 2, "nested"},
		{"title: T\nx: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), 2, "nested"},
		{"title: T\nx: " + strings.Repeat("[", 1<<20), 2, "nested"},
		{strings.Repeat("#", MaxFile+1), 0, "4 MiB"},
	} {
		_, err := ParseTask("a", []byte(c.text))
		if e, ok := errors.AsType[*ParseError](err); !ok || e.Line != c.line || !strings.Contains(e.Cause, c.cause) {
			t.Errorf("%s: got %v, want line %d: %s", excerpt(c.text), err, c.line, c.cause)
		}
	}
}

func TestConfig(t *testing.T) {
	same(t, must(ParseConfig(nil)), Config{Format: 1})
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "2 Hours": 2 * time.Hour, "1d 30 min": 1470 * time.Minute, "1.5d": 36 * time.Hour} {
		same(t, must(ParseConfig([]byte("Lease: "+text))).Lease, want)
	}
	_, err := ParseConfig([]byte("lease: {new: shape}\nformat: 3\n"))
	if e, ok := errors.AsType[*FormatError](err); !ok || e.Format != 3 || !strings.Contains(e.Error(), "upgrade") {
		t.Errorf("newer format: got %v", err)
	}
	for _, line := range []string{"timezone: Mars/Base", "timezone: Local", "lease: -1h", "lease: " + strings.Repeat("1d", 1<<20), "lease: 999999999d", "remote: --mirror", "remote_ref: main", "remote_ref: refs/a:refs/b", "signoff: sometimes", `commit_prefix: "a: b"`, `commit_prefix: "a\nb"`} {
		c := must(ParseConfig([]byte("projects: [web]\n" + line)))
		if len(c.Unclear) != 1 || c.Unclear[0].Line != 2 {
			t.Errorf("%s: got %v", excerpt(line), c.Unclear)
		}
		c.Unclear, c.Unreadable = nil, nil
		same(t, c, Config{Format: 1, Projects: []string{"web"}})
	}
	same(t, must(ParseConfig([]byte("remote: origin\nremote_ref: main\n"))).Remote, "")
	for old, want := range map[string]string{
		"# ours\n":                      "# ours\nformat: 2\nprojects: [web]\n",
		"format: 1 # keep\r\nx: y\r\n":  "format: 2 # keep\r\nprojects: [web]\r\nx: y\r\n",
		"projects:\n  - old\nlease: 1h": "format: 2\nprojects:\n  - web\n",
	} {
		same(t, string(must(RenderConfig([]byte(old), Config{Projects: []string{"web"}}))), want)
	}
}

func TestDeletionOfAWholeBoard(t *testing.T) {
	d := &Deletion{ID: "d"}
	for range 100_000 {
		d.IDs = append(d.IDs, NewID())
	}
	same(t, strings.Join(must(ParseDeletion("d", must(RenderDeletion(d)))).IDs, " "), strings.Join(d.IDs, " "))
}

func TestMemoryNeedsContentAndAKnownKind(t *testing.T) {
	same(t, must(ParseMemory("m", []byte("Content: x"))), &Memory{ID: "m", Kind: Fact, Content: "x"})
	for _, text := range []string{"kind: fact", "content: x\nkind: rumour"} {
		if _, err := ParseMemory("m", []byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestLongLivedBranches(t *testing.T) {
	for config, want := range map[string]string{
		"":                            "release-1 release/2.x stable maint-3",
		"long_lived: []":              "",
		"long_lived: [lts/*, stable]": "stable lts/a/b",
	} {
		c := must(ParseConfig([]byte(config)))
		got := slices.DeleteFunc(strings.Fields("release-1 release/2.x stable maint-3 prerelease lts/a/b"), func(b string) bool { return !c.IsLongLived(b) })
		same(t, strings.Join(got, " "), want)
	}
}
