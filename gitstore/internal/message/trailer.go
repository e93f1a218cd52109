package message

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"baton/schema/phrase"
)

// implementsKey begins the trailer that ties a code commit to a task.
const implementsKey = "Implements: "

// beforeKey parts that word from an id like ENG-12, which together would close an issue on GitLab or in Linear.
const beforeKey = "task "

var (
	likeIssueKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-\d|^` + beforeKey) })
	trailerLine  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([A-Za-z0-9-]+: |BREAKING CHANGE: |\(cherry picked from commit )`)
	})
)

// Trailers lists the lines by which a code commit may name a task. The first is the one to write.
func Trailers(id string) []string {
	if id = Value(id); likeIssueKey().MatchString(id) {
		return []string{implementsKey + beforeKey + id, implementsKey + id}
	}
	return []string{implementsKey + id}
}

// Implements lists the tasks that a message names in such trailers. A squash may have indented them.
func Implements(text string) (ids []string) {
	for line := range strings.Lines(text) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), implementsKey); ok {
			ids = append(ids, strings.TrimPrefix(id, beforeKey))
		}
	}
	return phrase.Names(ids)
}

// WithImplements returns a message, byte for byte, and after it a trailer for each of the tasks that it does not name yet.
func WithImplements(text string, ids []string) string {
	named := Implements(text)
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(named, Value(id)) })
	if len(ids) == 0 || strings.TrimSpace(text) == "" { // a trailer by itself would be the subject
		return text
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if !takesTrailer(text) {
		text += "\n"
	}
	for _, id := range ids {
		text += Trailers(id)[0] + "\n"
	}
	return text
}

// takesTrailer reports whether a message ends with an empty line, or with a paragraph of nothing but trailers.
func takesTrailer(text string) bool {
	isFolded := false
	for _, line := range slices.Backward(slices.Collect(strings.Lines(text))) {
		if strings.TrimSpace(line) == "" {
			return !isFolded
		}
		if isFolded = line[0] == ' ' || line[0] == '\t'; !isFolded && !trailerLine().MatchString(line) {
			return false
		}
	}
	return false // the subject's paragraph
}

var fixupOfID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:fixup|squash|amend)! +)+([0-9a-f]{4,64})\r?(?:\n|$)`)
})

// Retarget follows a commit that `git rebase --autosquash` is told of by its id, as in "fixup! 1a2b3c4".
// now gives the whole new id for the start of an old one, or "".
func Retarget(text string, now func(start string) string) string {
	at := fixupOfID().FindStringSubmatchIndex(text)
	if at == nil {
		return text
	}
	old := text[at[2]:at[3]]
	id := now(old)
	if id == "" || strings.HasPrefix(id, old) {
		return text
	}
	const unambiguous = 12
	return text[:at[2]] + id[:max(len(old), unambiguous)] + text[at[3]:]
}
