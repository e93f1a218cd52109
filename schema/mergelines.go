package schema

import (
	"slices"
	"strings"
	"unicode"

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
func MergePieces(base, a, b string) []Piece {
	// The last line has no line end to compare, so it is split off like any other.
	t := threeTexts{was: strings.Split(base, "\n"), a: strings.Split(a, "\n"), b: strings.Split(b, "\n")}
	// With no text to start from, the side that has all of the other's has lost nothing.
	t.hasAll = base == "" && strings.Contains(a, b)
	return t.merge(span{0, len(t.was)}, lcs.DiffLines(t.was, t.a), lcs.DiffLines(t.was, t.b))
}

// threeTexts has the lines of a text, and of two edits of it.
type threeTexts struct {
	was, a, b []string
	hasAll    bool
}

// merge gives the pieces for a run of the base's lines, in which the two sides have made these edits.
func (t threeTexts) merge(whole span, editsA, editsB []lcs.Diff) (pieces []Piece) {
	next := whole.start
	for len(editsA)+len(editsB) > 0 {
		region, inA, inB := nextRegion(editsA, editsB)
		editsA, editsB = editsA[len(inA):], editsB[len(inB):]
		pieces = append(append(pieces, Piece{Lines: t.was[next:region.start]}), t.mergeRegion(region, inA, inB)...)
		next = region.end
	}
	return append(pieces, Piece{Lines: t.was[next:whole.end]})
}

func (t threeTexts) mergeRegion(region span, inA, inB []lcs.Diff) []Piece {
	linesA, linesB := applyEdits(t.was, t.a, region, inA), applyEdits(t.was, t.b, region, inB)
	if len(inA) == 0 {
		return []Piece{{Lines: linesB}}
	} else if len(inB) == 0 || slices.Equal(linesA, linesB) || t.hasAll {
		return []Piece{{Lines: linesA}}
	}
	// A diff makes one edit of neighbouring lines, of which only some may clash.
	if finerA, finerB := byLine(t.was, t.a, inA), byLine(t.was, t.b, inB); len(finerA)+len(finerB) > len(inA)+len(inB) {
		return t.merge(region, finerA, finerB)
	}
	return []Piece{{Lines: linesA, Other: linesB, Clash: true}}
}

// byLine splits off, from both ends of each edit, the lines that have only been reworded.
func byLine(base, side []string, edits []lcs.Diff) (finer []lcs.Diff) {
	for _, d := range edits {
		isReworded := func(old, now int) bool {
			return d.Start < d.End && d.ReplStart < d.ReplEnd && areAlike(base[old], side[now])
		}
		for ; isReworded(d.Start, d.ReplStart); d.Start, d.ReplStart = d.Start+1, d.ReplStart+1 {
			finer = append(finer, lcs.Diff{Start: d.Start, End: d.Start + 1, ReplStart: d.ReplStart, ReplEnd: d.ReplStart + 1})
		}
		middle := len(finer)
		for ; isReworded(d.End-1, d.ReplEnd-1); d.End, d.ReplEnd = d.End-1, d.ReplEnd-1 {
			finer = append(finer, lcs.Diff{Start: d.End - 1, End: d.End, ReplStart: d.ReplEnd - 1, ReplEnd: d.ReplEnd})
		}
		if d.Start < d.End || d.ReplStart < d.ReplEnd {
			finer = append(finer, d)
		}
		slices.Reverse(finer[middle:])
	}
	return finer
}

// areAlike reports whether two lines have more than half of the shorter one's words in common. A bullet is no word.
func areAlike(a, b string) bool {
	words := func(line string) []string {
		found := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		slices.Sort(found)
		return slices.Compact(found)
	}
	wordsA, wordsB := words(a), words(b)
	all := slices.Concat(wordsA, wordsB)
	slices.Sort(all)
	shared := len(wordsA) + len(wordsB) - len(slices.Compact(all))
	return 2*shared > min(len(wordsA), len(wordsB))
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
