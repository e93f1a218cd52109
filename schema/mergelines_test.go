package schema

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// sides writes a merge with one side of each clash.
func sides(pieces []Piece, theirs bool) string {
	var lines []string
	for _, p := range pieces {
		if p.Clash && theirs {
			p.Lines = p.Other
		}
		lines = append(lines, p.Lines...)
	}
	return strings.Join(lines, "/")
}

func TestNeighboursOfAClashAreMerged(t *testing.T) {
	for _, c := range []struct{ base, mine, theirs, withMine, withTheirs string }{
		{"- a/- b/- c", "- a me/- b me/- c", "- a/- b bot/- c bot", "- a me/- b me/- c bot", "- a me/- b bot/- c bot"},
		{"a/b/c", "a me/b me/c me", "a bot/b/c bot", "a me/b me/c me", "a bot/b me/c bot"},
		{"a/b", "a me/b me/new", "a/b bot", "a me/b me/new", "a me/b bot/new"},
		{"a/b", "new/a me/b me", "a/b bot", "new/a me/b me", "new/a me/b bot"},
		{"a/b", "all/rewritten", "a/b bot", "all/rewritten", "a/b bot"},
	} {
		lines := strings.NewReplacer("/", "\n").Replace
		pieces := MergePieces(lines(c.base), lines(c.mine), lines(c.theirs))
		if mine, theirs := sides(pieces, false), sides(pieces, true); mine != c.withMine || theirs != c.withTheirs {
			t.Errorf("%q with %q gives %q or %q", c.mine, c.theirs, mine, theirs)
		}
	}
}

func TestEveryNewLineIsInTheMergeOrInAClash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	base := strings.Fields("a b c d e f")
	edit := func(who string) (lines []string) {
		for _, line := range base {
			lines = append(lines, [][]string{{line}, {line}, {line + " " + who}, {}, {line, who + line}, {who + line}}[random.IntN(6)]...)
		}
		return lines
	}
	for range 2000 {
		mine, theirs := edit("me"), edit("bot")
		pieces := MergePieces(strings.Join(base, "\n"), strings.Join(mine, "\n"), strings.Join(theirs, "\n"))
		for merged, lines := range map[string][]string{sides(pieces, false): mine, sides(pieces, true): theirs} {
			for _, line := range lines {
				if len(line) > 1 && strings.Count("/"+merged+"/", "/"+line+"/") != 1 {
					t.Fatalf("%q with %q gives %q, which lacks %q or repeats it", mine, theirs, merged, line)
				}
			}
		}
	}
}
