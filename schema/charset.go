package schema

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// decodeText returns a file's text, and the encoding that its byte order mark
// names, to write it back in.
func decodeText(data []byte) (string, encoding.Encoding, error) {
	var enc encoding.Encoding
	switch {
	case bytes.HasPrefix(data, []byte{0xef, 0xbb, 0xbf}):
		return string(data[3:]), unicode.UTF8BOM, nil
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		enc = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		enc = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return string(data), encoding.Nop, nil
	}
	// The decoder replaces what it can't read; only the way back shows that.
	if text, err := enc.NewDecoder().Bytes(data); err == nil {
		if back, err := enc.NewEncoder().Bytes(text); err == nil && bytes.Equal(back, data) {
			return string(text), enc, nil
		}
	}
	return "", nil, errorAt(0, "the file starts as UTF-16 but is damaged; save it as UTF-8")
}

// checkText refuses what the YAML parser would refuse without a line, or misread.
func checkText(text string) error {
	line := 0
	for rest := text; rest != ""; {
		line++
		s := rest[:lineLength(rest)]
		rest = rest[len(s):]
		if strings.HasPrefix(s, "<<<<<<<") || strings.HasPrefix(s, ">>>>>>>") || strings.TrimRight(s, "\r\n") == "=======" {
			return errorAt(line, "unresolved merge conflict; keep the lines you want and remove the markers")
		}
		for i, r := range s {
			switch {
			case ' ' <= r && r < 0x7f, r == '\n', r == '\r', r == '\t', r == 0x85:
			case r == 0, r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd"):
				return errorAt(line, "the file is not UTF-8 text; save it as UTF-8")
			case r < 0xa0, r == 0xfffe, r == 0xffff:
				return errorAt(line, `control character %U; remove it, or write it as \u%04x inside double quotes`, r, r)
			}
		}
	}
	return nil
}

// lineLength returns the length of the first line of s with its line end. It
// knows the same line ends as the YAML parser, so that line numbers agree.
func lineLength(s string) int {
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\r' && strings.HasPrefix(s[i:], "\r\n"), c == 0xc2 && strings.HasPrefix(s[i:], "\u0085"):
			return i + 2
		case c == '\n', c == '\r':
			return i + 1
		case c == 0xe2 && (strings.HasPrefix(s[i:], "\u2028") || strings.HasPrefix(s[i:], "\u2029")):
			return i + 3
		}
	}
	return len(s)
}

// lineEnd returns the line end that text uses first.
func lineEnd(text string) string {
	switch i := strings.IndexAny(text, "\r\n"); {
	case i < 0:
		return "\n"
	case strings.HasPrefix(text[i:], "\r\n"):
		return "\r\n"
	default:
		return text[i : i+1]
	}
}

// AsUTF8 returns a file that can be read, without its byte order mark and in UTF-8.
func AsUTF8(data []byte) []byte {
	text, _, _ := decodeText(data) // it can be read
	return []byte(text)
}
