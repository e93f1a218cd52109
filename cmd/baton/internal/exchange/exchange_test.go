package exchange

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"baton/gitstore/board"
	"baton/gitstore/gittest"
	"baton/gitstore/importer"
	"baton/schema"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func sample(t testing.TB, name string) string {
	t.Helper()
	return strings.ReplaceAll(string(must(os.ReadFile(filepath.Join("testdata", name)))(t)), "\r\n", "\n")
}

var samples = map[string]string{
	"beads.jsonl": Beads, "taskmaster.json": TaskMaster, "tirith.json": Tirith, "baton.jsonl": Baton, "todo.txt": TodoTxt, "checklist.md": Markdown,
	"github.json": GitHub, "jira.csv": CSV, "linear.csv": CSV,
}

// outline gives each task's title, with its status unless open, its links, and then the findings.
func outline(req importer.List) string {
	var parts []string
	for _, in := range req.Tasks {
		part := in.Title
		if in.Resolution != "" {
			part += " [" + in.Resolution + "]"
		} else if in.Status != schema.Open {
			part += " [" + string(in.Status) + "]"
		}
		if in.Criteria != nil {
			part += fmt.Sprint(" ", in.Checklist())
		}
		if in.Deleted != nil {
			part += " [deleted]"
		}
		for _, id := range in.DependsOn {
			part += " >" + id
		}
		if in.Within != nil {
			part += " ^" + in.Within.Title
		} else if in.Parent != "" {
			part += " ^" + in.Parent
		}
		parts = append(parts, part)
	}
	for _, f := range req.Problems {
		parts = append(parts, fmt.Sprintf("%s at %s", f.Kind, f.Where))
	}
	return strings.Join(parts, "; ")
}

func TestReaders(t *testing.T) {
	const bead = `{"id":"a-1","title":"One","issue_type":"task"}` + "\n"
	for name, c := range map[string]struct{ file, text, format, want string }{
		"a damaged line":        {"", bead + "{\"id\":\"a-2\",\"tit\n" + bead, Beads, "One; One; unreadable at line 2"},
		"a merge's markers":     {"", "<<<<<<< ours\n" + bead + "=======\n>>>>>>> theirs\n", Beads, "One; unreadable at line 1; unreadable at line 3; unreadable at line 4"},
		"other records":         {"", `{"_schema":"1"}` + "\n" + bead + `{"_type":"event"}` + "\n7", Beads, "One; not_a_task at line 3; unreadable at line 4"},
		"a list of issues":      {"", "[" + bead + "," + bead + "]", Beads, "One; One"},
		"two parents":           {"", `{"id":"c","title":"C","status":"hooked","dependencies":[{"depends_on_id":"a","type":"parent-child"},{"depends_on_id":"b","type":"parent-child"}]}`, Beads, "C [in_progress] ^a"},
		"an untagged file":      {"", `{"tasks":[{"id":1.0,"title":"A","dependencies":[],"subtasks":[{"id":1,"title":"B"},{"id":2,"title":"C","dependencies":["1",7,"7.3"]},"D"]}]}`, TaskMaster, "A; B ^A; C >1.1 >7 >7.3 ^A; D ^A"},
		"a nested state":        {"", `{"tasks":[{"id":"a","title":"A","version":2,"status":"todo","depends_on":["b"],"paths":[],"created_by":"lead","state":{"status":"done","by":"ada"}}]}`, Tirith, "A [done] >b"},
		"a listing":             {"", `{"tasks":[{"id":"a","title":"A","status":"open","priority":"low","version":1,"ready":true}],"total":1}`, Baton, "A"},
		"a bad value":           {"", `{"id":"a","title":"A","status":"open","priority":0,"version":1}` + "\n" + `{"id":"b","title":"B","version":1,"status":"?"}`, Baton, "A; unreadable at line 2"},
		"a note's loose time":   {"", `{"id":"a","title":"A","status":"open","priority":0,"version":1,"notes":[{"at":"2026/08/24 10:40","text":"x"}]}`, Baton, "A"},
		"plain lines":           {"todo.txt", "Buy milk\n# Later\n----\nX server crashes\nx\n", TodoTxt, "Buy milk; X server crashes; x; not_a_task at line 2; not_a_task at line 3"},
		"marked lines":          {"list", "x (A) Done +p\nX 2026-01-02 Also\n+only @tags\nGive +1", TodoTxt, "Done [done]; Also [done]; +only @tags; Give +1"},
		"boxes as typed":        {"a.txt", "-[ ] a\n* [] b\n+ [ x ]c\n[x] d\n1) [/] e\n> - [ ] f\n-\u00a0[\u00a0] g", Markdown, "a; b; c [done]; d [done]; e [in_progress]; f; g"},
		"links":                 {"", "- [x](http://a)\n- [1] Note\n- [ ] [a](b)\n- [ ]\n", Markdown, "[a](b); not_a_task at line 4; not_a_task at line 1"},
		"nesting by eye":        {"", "    - [ ] a\n\t\t- [ ] b\n\t\t- note\n\t\t\t- [ ] c\n     - [ ] d\n", Markdown, "a; b ^a; c ^a; d"},
		"a heading ends it":     {"", "- [ ] a\n# Next\n  - [ ] b\n", Markdown, "a; b"},
		"code and comments":     {"", "````\n```\n- [ ] no\n````\n<!--\n- [ ] no\n-->\n- [ ] yes\n  ~~~\n  - [ ] no\n  ~~~\n", Markdown, "yes; not_a_task at line 1"},
		"an open fence":         {"", "- [ ] a\n```\n- [ ] b\n", Markdown, "a; unreadable at line 2; not_a_task at line 2"},
		"JSON in a checklist":   {"", "```json\n{\"a\":1}\n{\"b\":2}\n```\n- [ ] a\n", Markdown, "a; not_a_task at line 1"},
		"marks of spec tools":   {"", "- [-] Wire the form\n- [ ]* Optional step\n- [ ]**Bold**\n- [?] Perhaps\n- [ ] ~~Dropped~~\n", Markdown, "Wire the form [in_progress]; Optional step; Bold; Perhaps [blocked]; Dropped [blocked]"},
		"headings as tasks":     {"", "# Plan\n### [ ] Step\nHow.\n- [x] part\n#### [ ] Detail\n### [x] Next\n## Later\n- [ ] free\n", Markdown, "Step; part [done] ^Step; Detail ^Step; Next [done]; free"},
		"a folded list":         {"", "<details>\n- [ ] a\n  - [ ] b\n</details>\n", Markdown, "a; b ^a; not_a_task at line 1"},
		"commas in a list":      {"", "- [ ] a, b\n- [ ] c, d\n", Markdown, "a, b; c, d"},
		"GitHub's API":          {"", `[{"id":901,"number":7,"title":"Slow start","state":"closed","created_at":"2026-01-02T03:04:05Z"}]`, GitHub, "Slow start [done]"},
		"pages of it":           {"", `[{"number":1,"title":"A","state":"open","pull_request":{}}][{"number":2,"title":"B","state":"open"}]`, GitHub, "B; not_a_task at item 1"},
		"its search":            {"", `{"total_count":1,"items":[{"number":2,"title":"B","state":"closed","state_reason":"not_planned"}]}`, GitHub, "B [cancelled]"},
		"a box in a cell":       {"", "Title,Status,Notes\nA,Done,\"x\n- [ ] a\"\nB,,\n", CSV, "A [done]; B"},
		"semicolons":            {"", "sep=;\nTask;Done\nA, or so;x\nB 5\" nail;\n", CSV, "A, or so [done]; B 5\" nail"},
		"tabs":                  {"a.tsv", "Name\tDepends on\tID\nA\t\t1\nB\t1\t2\n\t\t3\nD\t\t4\tmore\n\t\t\n", CSV, "A; B >1; unreadable at line 4; unreadable at line 5"},
		"quotes between tabs":   {"a.tsv", "Title\tStatus\n6\" nail\tdone\n\"Big\" deal\topen\nA 2\"\topen\n", CSV, `6" nail [done]; "Big" deal; A 2"`},
		"quotes between commas": {"a.csv", "Title,Status\n6\" nail,done\n\"Big\" deal,open\nLast,open\n", CSV, `6" nail [done]; "Big" deal; Last`},
		"a title above":         {"", "Plan for May,,\n\nTask,Status,Priority\nA,✅ Done,🔴 High\nB,🚧 In progress,\nC,✅,\n", CSV, "A [done]; B [in_progress]; C [done]; not_a_task at line 1"},
		"Trello":                {"a.csv", "Card ID,Card Name,List Name,Archived\n1,A,Done,true\n2,B,Doing,false\n3,C,Ideas,true\n", CSV, "A [done]; B [in_progress]; C [deleted]"},
		"Linear":                {"a.csv", "ID,Title,Status,Archived\nE-1,'-v is ignored,Todo,2026-01-02T03:04:05Z\n", CSV, "-v is ignored [deleted]"},
		"Asana": {"a.csv", "Task ID,Name,Section/Column,Completed At,Parent task,Blocked By (Dependencies)\n1,\"A, B\",Sales,2026-01-02,,\n2,C,Doing,,\"A, B\",\n3,D,Sales,,,\"A, B, 2\"\n",
			CSV, "A, B [done]; C [in_progress] ^1; D >1 >2; guessed at "},
		"Todoist":              {"a.csv", "TYPE,CONTENT,PRIORITY,INDENT\nsection,To do,,\ntask,A,4,1\nnote,Hm,,\ntask,B,4,2\nsection,Done,,\ntask,C,4,1\n", CSV, "A; B ^A; C [done]"},
		"a table in a fence":   {"", "```\nTitle\tStatus\nA\tdone\n```\n", CSV, "A [done]"},
		"any date is a finish": {"a.csv", "Task,Date finished\nA,03.10.2026\nB,\n", CSV, "A [done]; B"},
		"dividing rows":        {"a.csv", "Task,Notes\nTO DO,\nReview,\nDone:,\nB,b\n", CSV, "Review; B [done]; not_a_task at line 2; not_a_task at line 4"},
		"a category":           {"a.csv", "Summary,Status,Status Category\nA,Ready,Done\n", CSV, "A [done]"},
		"no-break spaces":      {"", "# Plan\n\n-\u00a0[x]\u00a0T001\u00a0A\n- [ ] T002 B\n", Markdown, "A [done]; B"},
		"links to another repository": {"", `[{"number":1,"title":"A","state":"open","url":"https://example.com/o/r/issues/1","parent":{"number":2,"url":"https://example.com/o/x/issues/2"},
"blockedBy":{"nodes":[{"number":2,"url":"https://example.com/o/r/issues/2"},{"number":2,"repository":{"nameWithOwner":"o/x"}}]}}]`, GitHub, "A >2 >o/x#2 ^o/x#2"},
		"a parent's URL":      {"", `[{"number":1,"title":"A","state":"open","html_url":"https://example.com/o/r/issues/1","parent_issue_url":"https://api.example.com/repos/o/r/issues/2"}]`, GitHub, "A ^2"},
		"criteria in groups":  {"", `[{"number":2,"title":"B","state":"open","body":"## Acceptance criteria\n### Speed\n- [ ] a\n### Looks\n- [x] b\n## Notes\n- c"}]`, GitHub, "B [{a false} {b true}]"},
		"a duplicate":         {"", `[{"number":2,"title":"B","state":"closed","state_reason":"duplicate"}]`, GitHub, "B [duplicate]"},
		"criteria in a text":  {"", `[{"number":2,"title":"B","state":"open","body":"Why.\r\n\r\n**Acceptance criteria:**\r\n- [x] a, b\r\n- [ ] c\r\n## Notes\r\n- d"}]`, GitHub, "B [{a, b true} {c false}]"},
		"criteria as a field": {"", `{"id":"a","title":"A","issue_type":"task","acceptance_criteria":"1. a\n2. b"}`, Beads, "A [{a false} {b false}]"},
		"criteria in a cell":  {"a.csv", "Title,Acceptance Criteria\nA,\"a\nb\"\n", CSV, "A [{a false} {b false}]"},
		"numbered criteria":   {"task-1 - t.md", "---\nid: task-1\ntitle: A\nstatus: To Do\n---\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 a\n<!-- AC:END -->\n", Backlog, "A [{a true}]"},
		"beads that are no work": {"", `{"id":"a","title":"A","issue_type":"task","ephemeral":true}
{"id":"b","title":"B","pinned":true}
{"id":"c","title":"C","status":"pinned"}
{"id":"d","title":"D","dependencies":[{"depends_on_id":"a","type":"waits-for"}]}
{"id":"e","title":"E","issue_type":"gate"}
{"id":"f","title":"F","status":"closed","ephemeral":true}`, Beads, "A [blocked]; B [blocked]; C [blocked]; D >a; E [blocked]; F [done]"},
		"one Backlog.md task": {"task-1 - t.md", "---\nid: task-1\ntitle: [WIP] a: b\nstatus: Done\ndependencies: [task-2, @x]\n---\n- [ ] criterion\n", Backlog, "[WIP] a: b [done] >task-2 >@x"},
	} {
		t.Run(name, func(t *testing.T) {
			l := must(parse(c.file, []byte(c.text), ""))(t)
			equal(t, l.Format, c.format)
			equal(t, outline(l.List), c.want)
		})
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct{ file, text, format, want string }{
		"empty":                {"todo.txt", " \n", "", "is empty"},
		"prose":                {"notes.txt", "Dear Ada,\nall is well.\n", "", "no format that Baton can tell"},
		"a table":              {"", "what,who\n\"x\n- [ ] a\",Ask @ada\n", "", "--format"},
		"no titles":            {"a.csv", "what,who\na,b\n", "", "which column has the titles"},
		"an unknown status":    {"a.csv", "Title,Status\nA,Parked\n", "", "Status: Parked"},
		"an unknown sign":      {"a.csv", "Task,Done\nA,maybe\n", "", "Done: maybe"},
		"an unknown list":      {"a.csv", "Card Name,List Name\nA,Shipped\n", "", "List Name: Shipped"},
		"a row like a header":  {"a.csv", "Art,Stand,Wer\nTask,Done,ada\n", "", "which column has the titles"},
		"an empty status":      {"a.csv", "Name,Status,Erledigt\nA,,ja\n", "", "which column has the states"},
		"an unknown column":    {"a.csv", "Name,Zustand\nA,Erledigt\n", "", "which column has the states"},
		"a quote that hides":   {"a.csv", "Title,Status\n6\" nail\n\"Big\" deal,open\nLast,open\n", "", "starts on line 3"},
		"an open quote":        {"a.csv", "title,status\n\"a,open\nb,open\n", "", "starts on line 2"},
		"another tool's tasks": {"", `{"tasks":[{"id":"S-1","title":"A","passes":true}]}`, "", "github, csv, beads"},
		"another tool's rows":  {"", `{"id":"S-1","title":"A","status":"shipped","created_at":"2026-01-02"}`, "", "--format"},
		"another tool's card":  {"login.md", "---\nid: c-1\ntitle: Log in\nstatus: doing\ncreated: 2026-01-02\n---\n- [ ] form\n", "", "--format"},
		"Windows-1251":         {"todo.txt", "\xcf\xf0\xe8\xe2\xe5\xf2\n", "", "save it as UTF-8"},
		"deep quotations":      {"a.md", strings.Repeat(">", 1<<20) + "- [ ] a\n", "", "inside each other"},
		"deep lists":           {"", "// x\n" + strings.Repeat("[", 8<<20), Beads, "not valid JSON"},
		"other JSON":           {"package.json", `{"name":"x","version":"1"}`, "", "no format that Baton can tell"},
		"no checkbox":          {"a.md", "# Plan\n- one\n", "", "no checkbox"},
		"only in code":         {"a.md", "```\n- [ ] a\n```\n", "", "no checkbox"},
		"no tasks":             {"", `{"master":{"tasks":[]}}`, "", "no tasks"},
		"a binary":             {"", "PK\x03\x04\x00", "", "not Unicode text"},
		"a cut document":       {"", "{\"tasks\": [\n{\"id\":1,\"title\":\"A\"},\n{\"id\":2,", "", "line 3 is not valid JSON"},
		"a typo":               {"", "\n[\n{\"id\":1},\n{id:2}\n]\n", "", "line 4 is not valid JSON"},
		"the wrong format":     {"", `{"tasks":[{"name":"A"}]}`, Beads, "neither an id nor a title"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := parse(c.file, []byte(c.text), c.format); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want one with %q", err, c.want)
			}
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, format := range samples {
		text := sample(t, name)
		clean := must(parse("", []byte(text), ""))(t)
		equal(t, clean.Format, format)
		saved := map[string]string{
			"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"), "BOM": "\ufeff" + text, "no last line end": strings.TrimSpace(text),
			"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))(t),
		}
		if strings.Contains(name, ".json") {
			saved["fenced"], saved["commented"] = "```json\n"+text+"```\n", "// exported\n"+text
			saved["trailing commas"] = strings.ReplaceAll(strings.ReplaceAll(text, `"}`, `",}`), `"]`, `", ]`)
		}
		for how, text := range saved {
			t.Run(name+"/"+how, func(t *testing.T) {
				l := must(parse("", []byte(text), ""))(t)
				equal(t, len(l.Tasks), len(clean.Tasks))
				for i, in := range l.Tasks[:min(len(l.Tasks), len(clean.Tasks))] {
					equal(t, &in.Task, &clean.Tasks[i].Task)
					equal(t, in.OldID, clean.Tasks[i].OldID)
				}
			})
		}
	}
}

func TestDerivedIDsSurviveEdits(t *testing.T) {
	ids := func(name, text string) []string {
		var ids []string
		for _, in := range must(parse(name, []byte(text), ""))(t).Tasks {
			ids = append(ids, in.OldID)
		}
		slices.Sort(ids)
		return slices.Compact(ids)
	}
	equal(t, ids("todo.txt", "x 2026-02-02 2026-01-01 b +p pri:A\na due:2026-03-03"), ids("todo.txt", "a\n(A) 2026-01-01 b"))
	before := ids("", "- [ ] a\n  - [ ] test\n- [ ] b\n  - [ ] test\n")
	equal(t, len(before), 4)
	equal(t, ids("", "* [x] b\n    * [x] test\n* [ ] a\n    * [ ] test\n"), before)
}

func TestFolders(t *testing.T) {
	const want = "Eggs [done] [deleted]; Desserts: all of them; Bake the crème brûlée [in_progress] >BACK-4.1 ^BACK-4; not_a_task at docs/"
	project := t.TempDir()
	if err := os.CopyFS(filepath.Join(project, "backlog"), os.DirFS("testdata/backlog")); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{project, filepath.Join(project, "backlog")} {
		req := must(Read(dir, Options{}))(t)
		equal(t, outline(req), want)
		equal(t, req.Origin, filepath.Join(project, "backlog"))
	}
	write(t, filepath.Join(project, ".beads", "issues.jsonl"), sample(t, "beads.jsonl"))
	if _, err := Read(project, Options{}); err == nil || !strings.Contains(err.Error(), "several lists (.beads/issues.jsonl, backlog)") {
		t.Errorf("a folder with two lists gives %v", err)
	}
	equal(t, len(must(Read(project, Options{Format: "Beads"}))(t).Tasks), 4)
	equal(t, outline(must(Read(project, Options{Format: "Backlog.md"}))(t)), want)
}

func TestAFolderIsReadWhole(t *testing.T) {
	card := func(id, status string) string {
		return fmt.Sprintf("---\nid: task-%s\ntitle: %s\nstatus: %[2]s\nmilestone: m-0\n---\n", id, status)
	}
	for want, files := range map[string]map[string]string{
		"a; b [done]; c [done]": {"todo.txt": "a\n", "done.txt": "x 2026-01-02 b\nc\n"},
		"Idee; Im Bau [in_progress]; Fertig [done]; guessed at config; guessed at config; guessed at config": {
			"backlog.config.yml":            "backlog_directory: docs/plan\nstatuses: [Idee, Im Bau, Fertig]\n",
			"docs/plan/tasks/task-1 - a.md": card("1", "Idee"), "docs/plan/tasks/task-2 - b.md": card("2", "Im Bau"), "docs/plan/tasks/task-3 - c.md": card("3", "Fertig"),
		},
		"A; guessed at issues.jsonl":   {".beads/issues.jsonl": `{"id":"a","title":"A"}`, ".beads/embeddeddolt/db": ""},
		"`bd export | baton import -`": {".beads/metadata.json": "{}"},
		"--format":                     {"tasks/tasks.json": `{"tasks":[{"id":"S-1","title":"A","passes":true}]}`},
		"no task list was found":       {"tasks/login.md": "---\nid: c-1\ntitle: Log in\nstatus: doing\n---\n"},
	} {
		dir := t.TempDir()
		for name, text := range files {
			write(t, filepath.Join(dir, name), text)
		}
		if list, err := Read(dir, Options{}); err == nil {
			equal(t, outline(list), want)
		} else if !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestLinksAreNotFollowedOutOfAFolder(t *testing.T) {
	outside, backlog, project := t.TempDir(), t.TempDir(), t.TempDir()
	write(t, filepath.Join(outside, "secret.md"), "---\nid: task-2\ntitle: Secret\nstatus: Done\n---\n")
	write(t, filepath.Join(backlog, "tasks", "task-1 - a.md"), "---\nid: task-1\ntitle: Ours\nstatus: To Do\n---\n")
	if err := errors.Join(
		os.Symlink(filepath.Join(outside, "secret.md"), filepath.Join(backlog, "tasks", "b.md")),
		os.Symlink(outside, filepath.Join(backlog, "drafts")),
		os.Symlink(outside, filepath.Join(project, "backlog")),
		os.Symlink(filepath.Join(outside, "secret.md"), filepath.Join(project, "todo.txt")),
	); err != nil {
		t.Skip("no symlinks here:", err)
	}
	equal(t, outline(must(Read(backlog, Options{}))(t)), "Ours; unreadable at drafts; unreadable at tasks/b.md")
	if _, err := Read(project, Options{}); err == nil || !strings.Contains(err.Error(), "not followed") {
		t.Errorf("a folder of links gives %v", err)
	}
}

func TestTooLarge(t *testing.T) {
	name := filepath.Join(t.TempDir(), "todo.txt")
	write(t, name, "")
	if err := os.Truncate(name, schema.MaxImport+1); err != nil {
		t.Fatal(err)
	}
	_, fromFile := Read(name, Options{})
	_, fromFolder := Read(filepath.Dir(name), Options{})
	_, fromStream := readAtMost(strings.NewReader("12345"), 4)
	for _, err := range []error{fromFile, fromFolder, fromStream} {
		if _, ok := errors.AsType[*schema.LimitError](err); !ok {
			t.Errorf("got %v, want a LimitError", err)
		}
	}
}

func TestChecklistReadsBack(t *testing.T) {
	const odd = "**a** [b](c) <d> `e` \\* &amp;"
	items := []board.Item{
		{Task: &schema.Task{ID: "b", Title: "Two\nlines", Parent: "a", State: schema.State{Status: schema.Done}}},
		{Task: &schema.Task{ID: "a", Title: odd}},
		{Task: &schema.Task{ID: "c", Title: "Its own parent", Parent: "c"}, Deleted: &schema.Deleted{}},
	}
	text := strings.Join(slices.Collect(ChecklistLines(items)), "\n")
	equal(t, outline(must(parse("", []byte(text), ""))(t).List), odd+"; Two lines [done] ^"+odd+"; Its own parent [cancelled]")
}
