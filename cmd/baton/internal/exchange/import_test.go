package exchange

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"baton/gitstore/access"
	"baton/gitstore/board"
	"baton/gitstore/gittest"
	"baton/gitstore/importer"
)

var update = flag.Bool("update", false, "write the golden files in testdata")

func owner() board.Call { return board.Call{Caller: access.Caller{Owner: true}} }

// importInto imports into a new repository, and returns all that it then holds.
func importInto(t *testing.T, req importer.List) board.Dump {
	t.Helper()
	repo := gittest.New(t)
	b := must(board.Open(repo.Dir, board.Options{Now: func() time.Time { return time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC) }}))(t)
	defer func() { equal(t, b.Close(), nil) }()
	must(b.Import(t.Context(), owner(), board.ImportRequest{List: req}))(t)
	equal(t, must(b.Import(t.Context(), owner(), board.ImportRequest{List: req}))(t).Effect, board.Unchanged)
	repo.Check()
	return must(b.Export(t.Context(), owner(), board.ExportRequest{Trash: true, Memories: true}))(t)
}

func exported(t *testing.T, dump board.Dump) (text string) {
	t.Helper()
	for line, err := range ExportLines(dump) {
		text += string(must(line, err)(t)) + "\n"
	}
	return text
}

// The golden files show every field of each sample, with names in place of what is random.
func TestSamplesArriveAndComeBack(t *testing.T) {
	for _, name := range []string{"beads.jsonl", "backlog", "taskmaster.json", "tirith.json", "todo.txt", "checklist.md", "github.json", "jira.csv", "linear.csv"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dump := importInto(t, must(Read(filepath.Join("testdata", name), Options{}))(t))
			text := exported(t, dump)
			equal(t, exported(t, importInto(t, must(ReadStream(strings.NewReader(text), Options{}))(t))), text)

			for i, it := range dump.Items {
				text = strings.ReplaceAll(text, it.ID, fmt.Sprint("#", i+1))
				text = strings.Replace(text, fmt.Sprintf(`,"source_marks":%q,"receipt":%q`, it.SourceMarks, it.Receipt), "", 1)
				if it.Deleted != nil {
					text = strings.ReplaceAll(text, it.Deleted.ID, "#deletion")
				}
			}
			for _, m := range dump.Memories {
				text = strings.ReplaceAll(text, m.ID, "#memory")
			}
			golden := filepath.Join("golden", strings.TrimSuffix(name, filepath.Ext(name))+".jsonl")
			if *update {
				write(t, filepath.Join("testdata", golden), text)
			}
			equal(t, text, sample(t, golden))
		})
	}
}

func TestOwnExportIsLossless(t *testing.T) {
	text := sample(t, "baton.jsonl")
	equal(t, exported(t, importInto(t, must(ReadStream(strings.NewReader(text), Options{}))(t))), text)
}

func TestABeadThatIsDeferredIsNotReadyUntilThen(t *testing.T) {
	const bead = `{"id":%q,"title":"A","issue_type":"task","defer_until":"%[1]s-01-01T00:00:00Z"}` + "\n"
	items := importInto(t, must(ReadStream(strings.NewReader(fmt.Sprintf(bead, "2026")+fmt.Sprintf(bead, "2028")), Options{}))(t)).Items
	equal(t, []bool{items[0].Ready(), items[1].Ready(), items[1].Deferred}, []bool{true, false, true})
}

func TestPlansKeepTheirOrder(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"spec-kit": {`## Phase 1
- [ ] T001 Begin
- [ ] T002 [P] Lint
- [ ] **T003** [P] [US1] Format
## Phase 2
- [ ] T004 [P] Model
- [ ] T005 [P] View (depends on T004)
- [ ] T006 Ship (depends on T001-T002, and the release)
`, "Begin; Lint >Begin; Format [US1] >Begin; Model >Lint >Format; View >Model >Lint >Format; Ship (depends on T001-T002, and the release) >Begin >Lint >Model >View"},
		"a step done early": {"- [ ] T1 A\n- [x] T2 B\n- [ ] T3 C\n  - [ ] a\n  - [ ] b\n", "A; B >A; C >A >B; a; b >a"},
		"no plan":           {"- [ ] T1 line is down\n- [ ] B\n- [ ] C\n", "T1 line is down; B; C"},
		"stories": {`{"userStories":[{"id":"US-1","title":"Late","priority":10,"passes":false,"acceptanceCriteria":["a"]},
{"id":"US-2","title":"Soon","priority":2,"passes":true,"acceptanceCriteria":["b"]}]}`, "Soon [{b true}]; Late [{a false}] >Soon"},
		"stories with links": {`{"userStories":[{"id":"1","title":"A","dependsOn":[]},{"id":"2","title":"B"},{"id":"3","title":"C","dependsOn":["1"]}]}`, "A; B; C >A"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			items, titles := importInto(t, must(ReadStream(strings.NewReader(c.text), Options{}))(t)).Items, map[string]string{}
			var parts []string
			for _, it := range items {
				part := it.Title
				if titles[it.ID] = it.Title; it.Labels != nil {
					part += fmt.Sprint(" ", it.Labels)
				} else if it.Criteria != nil {
					part += fmt.Sprint(" ", it.Checklist())
				}
				for _, id := range it.DependsOn {
					part += " >" + titles[id]
				}
				parts = append(parts, part)
			}
			equal(t, strings.Join(parts, "; "), c.want)
		})
	}
}
