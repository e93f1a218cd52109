package fold

import (
	"bytes"
	"strings"
)

// Needle is a folded word to look for in many texts.
type Needle struct {
	word []byte
	rare int // where its rarest byte is
}

// commonFirst has the bytes of folded English, the most frequent first. Other languages only search more slowly.
const commonFirst = " etaoinsrhldcumfpgwybvkxjqz"

// Needles prepares words.
func Needles(words []string) []Needle {
	needles := make([]Needle, len(words))
	for i, word := range words {
		n, rarest := Needle{word: []byte(word)}, uint(0)
		for at := range len(word) {
			// A byte that is not listed ranks last, and the end of a character tells more than its start.
			if rank := uint(strings.IndexByte(commonFirst, word[at])); rank >= rarest {
				n.rare, rarest = at, rank
			}
		}
		needles[i] = n
	}
	return needles
}

// Is reports whether n is just text.
func (n Needle) Is(text string) bool { return string(n.word) == text }

// In is bytes.Contains. That stops at every occurrence of the word's first byte, and this only at its rarest.
func (n Needle) In(text []byte) bool {
	for misses, skipped := 0, 0; len(text) >= len(n.word); misses++ {
		if misses > 4+skipped/16 || len(n.word) == 0 { // not so rare here
			return bytes.Contains(text, n.word)
		}
		i := bytes.IndexByte(text[n.rare:len(text)-len(n.word)+n.rare+1], n.word[n.rare])
		if i < 0 {
			return false
		}
		if text[i] == n.word[0] && bytes.HasPrefix(text[i:], n.word) {
			return true
		}
		text, skipped = text[i+1:], skipped+i
	}
	return false
}
