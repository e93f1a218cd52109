package schema

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// writer changes task files as the board does: each change raises the version, is dated, and has a receipt.
type writer struct {
	*rand.Rand
	now time.Time
}

func (w *writer) change(data []byte, zone Zones) []byte {
	task := must(ParseTask("a", data))
	w.now = w.now.Add(time.Second)
	text := fmt.Sprint("text ", w.now.Unix())
	switch choice := w.IntN(4); {
	case zone == CommentsZone:
		task.Notes = append(task.Notes, Note{At: w.now, By: "peer", Text: text})
	case zone == FieldsZone && choice < 2:
		task.Title, task.Priority = text, Priority(w.IntN(3))
	case zone == FieldsZone:
		task.Description = []string{"", text + "\nand more\n"}[choice-2]
		task.Labels = append(task.Labels, text)
	case choice == 0 && task.Owner == "ada":
		task.Notes = append(task.Notes, Note{At: w.now, By: "ada", Text: text})
	default:
		task.State = []State{{Status: InProgress, Owner: "ada"}, {Status: Done, DoneBy: "ada"}, {Status: Open}, {Status: Blocked, Owner: "ada", Reason: text}}[choice]
		if task.Since = w.now; w.IntN(2) == 0 {
			task.Notes = append(task.Notes, Note{At: w.now, By: "ada", Text: text})
		}
	}
	task.Version, task.UpdatedAt, task.Receipts = task.Version+1, w.now, append(task.Receipts, NewReceipt(text, nil))
	return must(RenderTask(data, task))
}

func (w *writer) changes(data []byte, count int, zones ...Zones) []byte {
	for range count {
		data = w.change(data, zones[w.IntN(len(zones))])
	}
	return data
}

// mergeByLine is what a git host does.
func mergeByLine(t *testing.T, base, ours, theirs []byte) (merged []byte, clean bool) {
	args := []string{"merge-file", "--stdout"}
	for i, data := range [][]byte{ours, base, theirs} {
		args = append(args, filepath.Join(t.TempDir(), fmt.Sprint(i)))
		same(t, os.WriteFile(args[len(args)-1], data, 0o666), nil)
	}
	merged, err := exec.Command("git", args...).Output()
	return merged, err == nil
}

var everyZone = []Zones{FieldsZone, CommentsZone, HoldersZone}

func TestWritersOfDifferentZonesMergeByLineAsByField(t *testing.T) {
	for seed := range uint64(150) {
		w := &writer{rand.New(rand.NewPCG(seed, 0)), at("2026-08-24T09:00:00Z")}
		base := must(RenderTask(nil, &Task{ID: "a", Title: "T", CreatedAt: w.now, UpdatedAt: w.now, CreatedBy: []string{"lead", ""}[seed%2]}))
		base = w.changes(base, w.IntN(4), everyZone...)
		own := everyZone[w.IntN(3)]
		ours := w.changes(base, 1+w.IntN(3), own)
		theirs := w.changes(base, 1+w.IntN(3), slices.DeleteFunc(slices.Clone(everyZone), func(z Zones) bool { return z == own })...)
		merged, clean := mergeByLine(t, base, ours, theirs)
		if !clean {
			t.Fatalf("seed %d:\n%s", seed, merged)
		}
		same(t, string(must(Merge("a", base, ours, theirs))), string(merged))
		if want := MergeTasks(must(ParseTask("a", base)), must(ParseTask("a", ours)), must(ParseTask("a", theirs))); !must(ParseTask("a", merged)).Equal(want) {
			t.Fatalf("seed %d: want %+v, got\n%s", seed, want, merged)
		}
	}
}

// One side may have laid the file out anew. A clean merge must then not put a key in twice, or drop a note.
func TestAFileOfFormat1MergesWholeOrConflicts(t *testing.T) {
	for seed := range uint64(150) {
		w := &writer{rand.New(rand.NewPCG(seed, 1)), at("2026-09-24T09:00:00Z")}
		base := sample(t, []string{"r7c2m9qd.yaml", "b8n4t6we.yaml", "trash/t2g7y5cx.yaml", "k/k3v9x2ma.yaml"}[seed%4])
		ours, theirs, laidOut := w.changes(base, 1+w.IntN(2), everyZone...), base, w.IntN(3) > 0
		if laidOut {
			theirs = must(LayOut(base))
		}
		theirs = w.changes(theirs, w.IntN(3), everyZone...)
		results := [][]byte{must(Merge("a", base, ours, theirs))}
		same(t, isInZones(results[0]), laidOut)
		if merged, clean := mergeByLine(t, base, ours, theirs); clean {
			results = append(results, merged)
		}
		for _, merged := range results {
			got, err := ParseTask("a", merged)
			if err != nil || len(NewNotes(got.Notes, must(ParseTask("a", ours)).Notes))+len(NewNotes(got.Notes, must(ParseTask("a", theirs)).Notes)) > 0 {
				t.Fatalf("seed %d: %v in\n%s", seed, err, merged)
			}
		}
	}
}

func TestEachZoneKeepsItsLatestReceipts(t *testing.T) {
	w := &writer{rand.New(rand.NewPCG(1, 2)), at("2026-09-24T09:00:00Z")}
	before := w.change(sample2("fix-login.yaml"), FieldsZone)
	receipts := must(ParseTask("a", w.changes(before, MaxReceipts+5, CommentsZone))).Receipts
	same(t, len(receipts), MaxReceipts+1)
	same(t, receipts[0], must(ParseTask("a", before)).Receipts[0])
	same(t, receipts[MaxReceipts], NewReceipt(fmt.Sprint("text ", w.now.Unix()), nil))
}

func TestAKeyCommentsOfAnotherMeaningStaysAsItIs(t *testing.T) {
	for _, line := range []string{"comments: 3\n", "comments: [looks good]\n", "Comments:\n  - {author: lin, body: Hello}\n"} {
		old := []byte("title: T\n" + line + "created_at:\ncreated_by:\n")
		same(t, must(ParseTask("a", old)), &Task{ID: "a", Title: "T", State: State{Status: Open}, Version: 1})
		noted := (&writer{rand.New(rand.NewPCG(1, 2)), at("2026-09-24T09:00:00Z")}).change(old, CommentsZone)
		same(t, strings.Contains(string(noted), line), true)
		same(t, len(must(ParseTask("a", noted)).Notes), 1)
	}
}

func TestLayOutKeepsCommentsUnknownKeysAndLineEnds(t *testing.T) {
	old := "# Ours\r\nstatus: done # at last\r\ntitle: T\r\n# what we found\r\nnotes:\r\n  - One\r\nestimate: 3d\r\ncreated_by: lin\r\n# the end\r\n"
	want := "# Ours\r\ntitle: T\r\nestimate: 3d\r\ncreated_at: \"\"\r\ncreated_by: lin\r\nstatus: done # at last\r\n# what we found\r\nnotes:\r\n  - One\r\n# the end\r\n"
	same(t, string(must(LayOut([]byte(old)))), want)
	same(t, isInZones(must(LayOut([]byte(`{"status": "done", "title": "T"}`)))), true)
}

// isInZones reports whether a task's file is laid out in zones.
func isInZones(data []byte) bool {
	f, err := readTask("", data)
	return err == nil && f.stored.inZones
}
