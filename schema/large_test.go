package schema

import (
	"fmt"
	"strings"
	"testing"
)

func withKeys(n int) []byte {
	var file strings.Builder
	file.WriteString("title: Large\n")
	for i := range n {
		fmt.Fprintf(&file, "k%x: 1\n", i)
	}
	return []byte(file.String())
}

func addNote(tb testing.TB, file []byte) {
	tb.Helper()
	task, err := ParseTask("large", file)
	if err == nil {
		_, err = RenderTask(file, task.WithNotes([]Note{{Text: "One more"}}))
	}
	if err != nil {
		tb.Fatal(err)
	}
}

func TestAnUnknownKeyCostsLittleMoreThanParsingIt(t *testing.T) {
	const keys = 2000
	file := withKeys(keys)
	parsing := testing.AllocsPerRun(1, func() { _, _ = parseDocument(file) })
	// A note reads the file three times: for the task, to edit it, and to check the edit.
	if noting := testing.AllocsPerRun(1, func() { addNote(t, file) }); noting > 3*parsing+4*keys {
		t.Errorf("a note took %.0f allocations, and parsing the file %.0f", noting, parsing)
	}
}

func BenchmarkANoteOnTheLargestFile(b *testing.B) {
	file := withKeys(390_000)
	for b.Loop() {
		addNote(b, file)
	}
}
