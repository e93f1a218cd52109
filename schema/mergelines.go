package schema

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Piece is a run of lines in the merge of two edits. Where both sides have changed it differently, or have added
// different lines at one place, it is a clash: Lines then has the first side's, and Other the second's.
type Piece struct {
	Lines []string `json:"lines"`
	Other []string `json:"other"`
	Clash bool     `json:"clash,omitempty"`
}

// MergePieces merges two edits of a text by line.
func MergePieces(base, a, b string) (pieces []Piece) {
	// The last line has no line end to compare, so it is split off like any other.
	was, linesA, linesB := strings.Split(base, "\n"), strings.Split(a, "\n"), strings.Split(b, "\n")
	editsA, editsB := lcs.DiffLines(was, linesA), lcs.DiffLines(was, linesB)
	next := 0
	for len(editsA)+len(editsB) > 0 {
		region, inA, inB := nextRegion(editsA, editsB)
		editsA, editsB = editsA[len(inA):], editsB[len(inB):]
		piece := Piece{Lines: applyEdits(was, linesA, region, inA)}
		other := applyEdits(was, linesB, region, inB)
		// With no text to start from, the side that has all of the other's has lost nothing.
		hasAll := base == "" && strings.Contains(a, b)
		if len(inA) == 0 {
			piece.Lines = other
		} else if len(inB) > 0 && !slices.Equal(piece.Lines, other) && !hasAll {
			piece.Other, piece.Clash = other, true
		}
		pieces, next = append(pieces, Piece{Lines: was[next:region.start]}, piece), region.end
	}
	return append(pieces, Piece{Lines: was[next:]})
}

// mergeLines is [MergePieces] as one text. Where the sides clash, a's lines stand and clean is false.
func mergeLines(base, a, b string) (merged string, clean bool) {
	var lines []string
	clean = true
	for _, piece := range MergePieces(base, a, b) {
		lines, clean = append(lines, piece.Lines...), clean && !piece.Clash
	}
	return strings.Join(lines, "\n"), clean
}

// nextRegion returns the first run of base lines that edits touch, and the edits of each side in it.
func nextRegion(a, b []lcs.Diff) (region span, inA, inB []lcs.Diff) {
	first := b
	if len(b) == 0 || len(a) > 0 && a[0].Start <= b[0].Start {
		first = a
	}
	region = span{first[0].Start, first[0].Start}
	overlaps := func(d lcs.Diff) bool { return d.Start < region.end || d.Start == region.start }
	for i, j := 0, 0; ; {
		switch {
		case i < len(a) && overlaps(a[i]):
			region.end, i = max(region.end, a[i].End), i+1
		case j < len(b) && overlaps(b[j]):
			region.end, j = max(region.end, b[j].End), j+1
		default:
			return region, a[:i], b[:j]
		}
	}
}

// applyEdits returns what one side made of a region of the base.
func applyEdits(base, side []string, region span, edits []lcs.Diff) []string {
	var lines []string
	next := region.start
	for _, d := range edits {
		lines = append(append(lines, base[next:d.Start]...), side[d.ReplStart:d.ReplEnd]...)
		next = d.End
	}
	return append(lines, base[next:region.end]...)
}
