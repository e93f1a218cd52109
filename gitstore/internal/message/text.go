package message

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// Lengths are in UTF-16 units, which is how commitlint counts.
const (
	lineWidth   = 72
	longestLine = 100
)

func length(s string) int { return len(utf16.Encode([]rune(s))) }

// cut parts s after at most n units.
func cut(s string, n int) (head, rest string) {
	for i, r := range s {
		n -= utf16.RuneLen(r)
		if n < 0 {
			return s[:i], s[i:]
		}
	}
	return s, ""
}

func clip(s string, n int) string {
	if _, rest := cut(s, n); rest == "" {
		return s
	}
	head, _ := cut(s, n-1)
	return head + "…"
}

// printable keeps line ends and tabs, and drops what would steer a terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s)
}

func singleLine(s string) string { return strings.Join(strings.Fields(printable(s)), " ") }

// wrap breaks a line of prose, and a word that is too long for any line.
func wrap(line string) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(line) {
		for word != "" {
			var part string
			part, word = cut(word, lineWidth)
			switch last := &lines[len(lines)-1]; {
			case *last == "":
				*last = part
			case length(*last)+1+length(part) > lineWidth:
				lines = append(lines, part)
			default:
				*last += " " + part
			}
		}
	}
	return lines
}

// order is one form in which a message tells a git host, or a tracker beside it, what to do.
type order struct {
	// signs has a character of which the form needs one. Most texts have none, and spare compiling the pattern.
	signs   string
	pattern func() *regexp.Regexp
	defused string
}

func newOrder(signs, pattern, defused string) order {
	return order{signs, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), defused}
}

var orders = []order{
	newOrder("[", `\[`, "("), // [skip ci], and whatever else a service looks for in brackets
	newOrder("]", `\]`, ")"),
	newOrder("#", `#\b`, "# "),                   // #12, owner/repo#12, #close
	newOrder("@", `(^|[^0-9A-Za-z])@\b`, "$1@ "), // a mention, but no address
	newOrder("/", `(?i)(/(?:issues|pull|merge_requests|work_items|discussions|browse|issue)/)\b`, "$1 "),
	newOrder("-_", `(?i)\b(gh)-(\d)|(skip)-(checks)|(no)_(ci)`, "$1$3$5 $2$4$6"),
}

var (
	closingWord = newOrder("", `(?i)\b(clos|fix|resolv|implement|complet)(e|es|ed|ing|s)?\b`, "")
	trackerKey  = newOrder("", `\b([A-Z][A-Z0-9_]+)-(\d)`, "$1 $2")
)

// defuse keeps a text from skipping a host's checks, closing an issue or notifying anyone.
func defuse(text string) string {
	if !strings.ContainsAny(text, "[]#@/-_") {
		return text
	}
	for _, o := range orders {
		if strings.ContainsAny(text, o.signs) {
			text = o.pattern().ReplaceAllString(text, o.defused)
		}
	}
	if strings.Contains(text, "-") && closingWord.pattern().MatchString(text) { // as in "Fixes ENG-12"
		text = trackerKey.pattern().ReplaceAllString(text, trackerKey.defused)
	}
	return text
}

// disarm marks as quoted a line that git, a host or a release tool would take for a comment, a patch, a command or a trailer.
func disarm(line string) string {
	lower := strings.ToLower(line)
	key, _, _ := strings.Cut(lower, ":")
	special := key != lower && strings.Contains(key, "-") && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz-") == ""
	for _, start := range []string{"#", "---", "diff -", "index: ", "task:", "agent:", "implements:", "breaking change", "* ", "/"} {
		special = special || strings.HasPrefix(lower, start)
	}
	if special {
		return "> " + line
	}
	return line
}
