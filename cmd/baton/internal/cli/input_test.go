package cli

import (
	"strings"
	"testing"

	"baton/gitstore/board"
	"baton/schema"
)

func TestTextReadsTheSameHoweverItWasSaved(t *testing.T) {
	read := func(saved string) (string, error) {
		return (&app{in: strings.NewReader(saved)}).textOf(t.Context(), "-")
	}
	for _, saved := range []string{"é\nb", "é\nb\n", "\ufeffé\r\nb\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"} {
		if got, err := read(saved); got != "é\nb" || err != nil {
			t.Errorf("%q reads as %q (%v)", saved, got, err)
		}
	}
	if _, err := read(strings.Repeat("x", schema.MaxRequest+1)); !board.HasCode(err, board.TooLarge) {
		t.Errorf("past the limit, the error is %v", err)
	}
}
