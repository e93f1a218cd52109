package exchange

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/width"
)

// decode turns a file's bytes into text whose lines end in "\n".
func decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	text := strings.TrimRight(string(data), "\x1a") // the end-of-file mark of DOS
	if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", errors.New("it is not Unicode text; save it as UTF-8 (from a spreadsheet, as \"CSV UTF-8\")")
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), nil
}

// squash drops what the spellings of a key or a keyword differ in.
func squash(word string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			r = cmp.Or(width.LookupRune(r).Folded(), r)
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, word)
}

// invisible reports white space, and the marks that editors and joined files leave in a line.
func invisible(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

func trim(s string) string { return strings.TrimFunc(s, invisible) }

// trimSigns takes off the emoji that people put beside a word.
func trimSigns(word string) string {
	return strings.TrimFunc(word, func(r rune) bool {
		return invisible(r) || unicode.In(r, unicode.So, unicode.Sk, unicode.Cf, unicode.Variation_Selector)
	})
}

// derivedID stands in for the id of an item that has none. It follows from
// what the item says, so that it stays when lines move.
func derivedID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(strings.Join(parts, " \x00 ")), " ")))
	return hex.EncodeToString(sum[:5])
}
