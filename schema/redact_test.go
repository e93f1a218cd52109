package schema

import (
	"strings"
	"testing"
)

func TestRedactingAFile(t *testing.T) {
	const mark = "(redacted 7 bytes)"
	blank := func() Record { return &Task{ID: "a"} }
	for name, c := range map[string]struct{ secret, file, want string }{
		"everywhere": {"hunter2", "# was hunter2\ntitle: Use hunter2\nlabels: [hunter2]\nmine: {key: hunter2}\n",
			"# was " + mark + "\ntitle: Use " + mark + "\nlabels: [" + mark + "]\nmine: {key: " + mark + "}\n"},
		"escaped":         {"hunter2", `title: "hun\x74er2"` + "\n", "title: " + mark + "\n"},
		"over lines":      {"one\r\ntwo\n", "title: T\r\ndescription: |\r\n  key:\r\n  one\r\n  two\r\n", "title: T\r\ndescription: |\r\n  key:\r\n  " + mark + "\r\n"},
		"unreadable":      {"hunter2", "title: [hunter2\n", "title: [" + mark + "\n"},
		"a key is spared": {"title", "title: No title\n", "title: No (redacted 5 bytes)\n"},
	} {
		secret := must(ParseSecret(c.secret))
		if !secret.InFile([]byte(c.file)) {
			t.Errorf("%s: it is not found", name)
		}
		same(t, string(must(secret.FromFile([]byte(c.file), blank))), c.want)
	}
	for _, text := range []string{"", " abc ", "bytes", "\xff\xff\xff\xff"} {
		if _, err := ParseSecret(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestARedactionSurvivesMergingAnOlderCopy(t *testing.T) {
	const secret = Secret("s3cr3t-value")
	const note = "title: T\nnotes:\n- {at: 2026-01-01, text: Log in with s3cr3t-value for now}\n"
	const described = "title: T\ndescription: |\n  Steps\n  key: s3cr3t-value\n"
	for name, c := range map[string]struct{ base, redacted, older, kept string }{
		"another note":          {note, note, note + "- Is s3cr3t-value still good?\n", "still good?"},
		"no base":               {"", note, note + "- Later\n", "Later"},
		"both added the note":   {"title: T\n", note, note + "status: blocked\nreason: s3cr3t-value is refused\n", "is refused"},
		"the same line":         {described, described, strings.Replace(described, "key:", "the key:", 1), "the key:"},
		"edited since":          {described, described + "  More\n", described + "# s3cr3t-value\nmine: s3cr3t-value\n", "mine:"},
		"a description no base": {"", described, described + "  More\n", "More"},
	} {
		redacted := must(secret.FromFile([]byte(c.redacted), func() Record { return &Task{ID: "a"} }))
		for _, merged := range [][]byte{must(Merge("a", []byte(c.base), redacted, []byte(c.older))), must(Merge("a", []byte(c.base), []byte(c.older), redacted))} {
			if secret.InFile(merged) || !strings.Contains(string(merged), c.kept) || strings.Count(string(merged), "Log in") > 1 {
				t.Errorf("%s:\n%s", name, merged)
			}
		}
	}
}

func TestAMarkTakesNoOtherTextWithIt(t *testing.T) {
	redacted := &Task{Title: "T", Description: "key: (redacted 12 bytes)"}
	merged := MergeTasks(nil, redacted, &Task{Title: "T", Description: "key: see the vault, second shelf"})
	if !Has(merged, "see the vault, second shelf") {
		t.Errorf("got %+v", merged)
	}
}
